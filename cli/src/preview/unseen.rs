//! Custom resources from which an operator makes pods. Until it has, there is no pod to preview.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::Value;

use crate::input::{Id, Manifest, Origin};

/// By API group, the kinds that make pods. The group's other kinds make none.
const KNOWN: [(&str, &[&str]); 22] = [
    ("acid.zalan.do", &["postgresql"]),
    ("apps.kubeblocks.io", &["Cluster"]),
    (
        "argoproj.io",
        &[
            "Application",
            "ApplicationSet",
            "ArgoCD",
            "CronWorkflow",
            "EventBus",
            "EventSource",
            "Rollout",
            "Sensor",
            "Workflow",
        ],
    ),
    ("ceph.rook.io", &["CephCluster", "CephFilesystem", "CephNFS", "CephObjectStore"]),
    ("clickhouse.altinity.com", &["ClickHouseInstallation"]),
    ("elasticsearch.k8s.elastic.co", &["Elasticsearch"]),
    ("grafana.integreatly.org", &["Grafana"]),
    ("helm.cattle.io", &["HelmChart"]),
    ("helm.toolkit.fluxcd.io", &["HelmRelease"]),
    ("kafka.strimzi.io", &["Kafka", "KafkaBridge", "KafkaConnect", "KafkaMirrorMaker2", "KafkaNodePool"]),
    ("keda.sh", &["ScaledJob"]),
    ("kibana.k8s.elastic.co", &["Kibana"]),
    ("kubevirt.io", &["VirtualMachine", "VirtualMachineInstance"]),
    ("monitoring.coreos.com", &["Alertmanager", "Prometheus", "PrometheusAgent", "ThanosRuler"]),
    ("opentelemetry.io", &["OpenTelemetryCollector"]),
    ("pingcap.com", &["TidbCluster"]),
    ("policies.kubewarden.io", &["PolicyServer"]),
    ("postgresql.cnpg.io", &["Cluster", "Pooler"]),
    ("rabbitmq.com", &["RabbitmqCluster"]),
    ("ray.io", &["RayCluster", "RayJob", "RayService"]),
    ("sparkoperator.k8s.io", &["ScheduledSparkApplication", "SparkApplication"]),
    ("tekton.dev", &["PipelineRun", "TaskRun"]),
];

/// In any other group, one of these near the top of the spec gives it away.
const TELLING_FIELDS: [&str; 9] =
    ["containers", "image", "imageName", "instances", "members", "podSpec", "podTemplate", "replicaCount", "replicas"];
const LEVELS_SEARCHED: usize = 2;

#[derive(Serialize)]
pub struct Unseen {
    #[serde(flatten)]
    pub id: Id,
    #[serde(flatten)]
    pub origin: Origin,
}

/// Leaves out any that controls a workload in the input, as in a dump of a cluster.
pub fn among(manifests: &[Manifest]) -> Vec<Unseen> {
    let workloads = manifests.iter().filter(|each| each.is_workload);
    let seen: HashSet<_> = workloads.filter_map(|each| each.controller.as_ref()).collect();
    let unseen = manifests.iter().filter(|each| !each.is_workload && !seen.contains(&each.id) && makes_pods(each));
    unseen.map(|each| Unseen { id: each.id.clone(), origin: each.origin.clone() }).collect()
}

fn makes_pods(manifest: &Manifest) -> bool {
    match KNOWN.iter().find(|(group, _)| *group == manifest.group) {
        Some((_, kinds)) => kinds.contains(&&*manifest.id.kind),
        // Kubernetes' own kinds, and Cluster API's, whose replicas are machines.
        None if !manifest.group.contains('.') || manifest.group.ends_with(".k8s.io") => false,
        None if manifest.group.ends_with("cluster.x-k8s.io") => false,
        None => manifest.value().is_ok_and(|object| has_telling_field(&object["spec"], LEVELS_SEARCHED)),
    }
}

fn has_telling_field(value: &Value, levels: usize) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| has_telling_field(item, levels)),
        Value::Object(fields) if levels > 0 => {
            fields.iter().any(|(key, value)| TELLING_FIELDS.contains(&&**key) || has_telling_field(value, levels - 1))
        }
        _ => false,
    }
}
