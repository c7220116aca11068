//! Operators whose members no general rule finds: they make one workload for each member, or have no
//! selector to read.

use crate::kubernetes::Labels;

pub struct Operator {
    /// A label that only its members have, and the values that it may have. With none listed, any.
    marker: (&'static str, &'static [&'static str]),
    /// The labels whose values the members of one group share.
    pub shared: &'static [&'static str],
    /// A label that each member has, with a value of its own.
    pub present: Option<&'static str>,
}

const fn members(marker: &'static str, shared: &'static [&'static str]) -> Operator {
    Operator { marker: (marker, &[]), shared, present: None }
}

const OPERATORS: [Operator; 9] = [
    // Altinity: the replicas of one ClickHouse shard, and the members of one Keeper cluster.
    members(
        "clickhouse.altinity.com/replica",
        &["clickhouse.altinity.com/chi", "clickhouse.altinity.com/cluster", "clickhouse.altinity.com/shard"],
    ),
    members(
        "clickhouse-keeper.altinity.com/replica",
        &["clickhouse-keeper.altinity.com/chk", "clickhouse-keeper.altinity.com/cluster"],
    ),
    // CloudNativePG: a setup Job binds its member's volume, and so decides the member's zone. Both have this label.
    Operator { present: Some("cnpg.io/instanceName"), ..members("cnpg.io/instanceName", &["cnpg.io/cluster"]) },
    // Crunchy PGO
    members(
        "postgres-operator.crunchydata.com/instance-set",
        &["postgres-operator.crunchydata.com/cluster", "postgres-operator.crunchydata.com/instance-set"],
    ),
    // koperator
    members("brokerId", &["kafka_cr", "app"]),
    // KubeRay
    members("ray.io/group", &["ray.io/cluster", "ray.io/node-type", "ray.io/group"]),
    // Rook Ceph
    Operator {
        marker: ("ceph_daemon_type", &["osd", "mon", "mgr", "mds"]),
        shared: &["rook_cluster", "app", "rook_file_system"],
        present: None,
    },
    // Strimzi
    members("strimzi.io/pod-name", &["strimzi.io/cluster", "strimzi.io/name", "strimzi.io/pool-name"]),
    // TiDB operator v2
    members("pingcap.com/instance", &["pingcap.com/cluster", "pingcap.com/component", "pingcap.com/group"]),
];

/// The operator that keeps this pod running. The first shared label names the group, so it must be there too.
pub fn of(labels: &Labels<'_>) -> Option<&'static Operator> {
    OPERATORS.iter().find(|operator| {
        let (key, values) = operator.marker;
        labels.get(key).is_some_and(|value| values.is_empty() || values.contains(&value))
            && labels.has(operator.shared[0])
    })
}
