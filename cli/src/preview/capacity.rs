//! Finds the workloads that the settings would leave with no node, whatever `capacity` says.
//!
//! It runs the policy's own capacity check with the settings and without them, and compares.

use anyhow::Result;
use pod_placement_core::kubernetes::Kind;
use pod_placement_core::{Cluster, Decision, Finding, Settings, Severity};
use serde_json::{Value, json};

use super::outcome::Admitted;
use crate::request::{self, kind_of, template_of};
use crate::settings::{Loaded, items, layers, layers_mut};
use crate::{Judge, Native, Question};

pub const NO_NODE: &str = "no-node";

/// The fields that can only give a pod more nodes, and those that say which pods get them.
const HELPFUL: [&str; 5] = ["autoscaler", "tolerations", "overrides", "name", "match"];

pub struct NodeCheck<'a> {
    cluster: &'a (dyn Cluster + Sync),
    /// The settings with `capacity` on. None if it always is.
    checking: Option<Settings>,
    /// Only the helpful fields.
    unhindered: Settings,
    /// The same, with any added toleration widened to all taints. It exposes a mistyped one.
    tolerant: Settings,
}

pub struct Found {
    pub no_node: Option<Finding>,
    /// All that the policy finds with `capacity` on.
    pub findings: Vec<Finding>,
}

impl<'a> NodeCheck<'a> {
    pub fn new(loaded: &Loaded, cluster: &'a (dyn Cluster + Sync)) -> Result<Self> {
        let says_ignore = |layer: &Value| request::text(&layer["capacity"]).eq_ignore_ascii_case("Ignore");
        let is_always_on = !loaded.written["capacity"].is_null() && !layers(&loaded.written).any(says_ignore);
        Ok(Self {
            cluster,
            checking: (!is_always_on).then(|| loaded.changed(turn_on)).transpose()?.map(|it| it.settings),
            unhindered: loaded.changed(|written| keep_helpful(written, None))?.settings,
            tolerant: loaded.changed(|written| keep_helpful(written, Some("*")))?.settings,
        })
    }

    /// `decision` is the policy's on the workload itself, if it judges that.
    pub fn run<'p>(
        &self,
        workload: &Question<'_>,
        decision: Option<&Decision>,
        pods: impl Iterator<Item = &'p Admitted>,
    ) -> Result<Found> {
        if let Some(decision) = decision.filter(|_| is_counted(workload.object)) {
            let findings = match &self.checking {
                Some(settings) => self.findings(settings, workload)?,
                None => decision.findings.clone(),
            };
            return Ok(Found { no_node: self.blame(&findings, workload)?, findings });
        }
        for pod in pods.filter(|pod| pod.written["spec"] != pod.placed["spec"]) {
            let [written, placed] = [&pod.written, &pod.placed].map(|pod| self.as_job(pod));
            let [written, placed] = [&written, &placed].map(|object| Question { object, old: None, ..*workload });
            let findings = self.findings(&self.unhindered, &placed)?;
            if let Some(no_node) = self.blame(&findings, &written)? {
                return Ok(Found { no_node: Some(no_node), findings });
            }
        }
        Ok(Found { no_node: None, findings: Vec::new() })
    }

    /// The first shortage, unless the workload as it was written is just as short of nodes.
    fn blame(&self, findings: &[Finding], written: &Question<'_>) -> Result<Option<Finding>> {
        let Some((first, shortage)) = findings.iter().find_map(|it| Some((it, it.shortage.as_ref()?))) else {
            return Ok(None);
        };
        let is_better_under =
            |settings| Ok::<_, anyhow::Error>(pending(&self.findings(settings, written)?) < pending(findings));
        let has_no_node_at_all = pending(findings) >= shortage.replicas;
        let is_to_blame =
            is_better_under(&self.unhindered)? || (has_no_node_at_all && is_better_under(&self.tolerant)?);
        Ok(is_to_blame.then(|| Finding {
            code: NO_NODE,
            severity: Severity::Violation,
            path: String::new(),
            ..first.clone()
        }))
    }

    fn findings(&self, settings: &Settings, question: &Question<'_>) -> Result<Vec<Finding>> {
        Ok(Native { settings, cluster: self.cluster }.judge(question)?.decision.findings)
    }

    /// For a Job, the policy checks that one pod fits somewhere.
    fn as_job(&self, pod: &Value) -> Value {
        let mut spec = pod["spec"].clone();
        // Its replacement will be scheduled anew.
        if request::is_stored(pod) {
            spec["nodeName"] = Value::Null;
        }
        // A Pod has already been given what its class adds.
        if pod["kind"] == "Pod" && self.cluster.runtime_class(request::text(&spec["runtimeClassName"])).is_ok() {
            spec["runtimeClassName"] = Value::Null;
        }
        let metadata = json!({"labels": pod["metadata"]["labels"], "annotations": pod["metadata"]["annotations"]});
        json!({"apiVersion": "batch/v1", "kind": "Job", "spec": {"template": {"metadata": metadata, "spec": spec}}})
    }
}

/// Whether `capacity` counts this workload's replicas. For any other, its pods are tried one by one.
fn is_counted(object: &Value) -> bool {
    let has_replicas = match kind_of(object) {
        Kind::Pod | Kind::DaemonSet => false,
        Kind::Other(_) => object["spec"]["replicas"].is_u64(),
        _ => true,
    };
    has_replicas && template_of(object)["spec"]["runtimeClassName"].is_null()
}

fn pending(findings: &[Finding]) -> u64 {
    findings.iter().filter_map(|finding| finding.shortage.as_ref()).map(|shortage| shortage.pending).sum()
}

pub fn turn_off(written: &mut Value) {
    layers_mut(written, |layer| drop(layer.remove("capacity")));
}

fn turn_on(written: &mut Value) {
    turn_off(written);
    written["capacity"] = "Warn".into();
}

/// `toleration` takes the place of each list of added ones.
fn keep_helpful(written: &mut Value, toleration: Option<&str>) {
    layers_mut(written, |layer| {
        layer.retain(|field, _| HELPFUL.contains(&&**field));
        if let Some(lists) = layer.get_mut("tolerations") {
            let added = lists["add"].clone();
            let adds_some = items(&added).next().is_some();
            *lists = json!({"add": toleration.filter(|_| adds_some).map_or(added, Value::from)});
        }
    });
    turn_on(written);
}
