//! Which requests the API server sends to an instance. A request that is not sent cannot be held up.

use pod_placement_core::kubernetes::names::NAMESPACE_NAME;
use pod_placement_core::kubernetes::syntax::check_label_value;
use pod_placement_core::settings::Exempt;
use serde_json::{Value, json};

const WRITES: [&str; 2] = ["CREATE", "UPDATE"];

fn rule(group: &str, resources: &[&str], operations: &[&str]) -> Value {
    json!({"apiGroups": [group], "apiVersions": ["v1"], "resources": resources, "operations": operations})
}

fn workloads_and(core_resources: &[&str]) -> Vec<Value> {
    vec![
        rule("", &[core_resources, &["replicationcontrollers"]].concat(), &WRITES),
        rule("apps", &["deployments", "statefulsets", "replicasets", "daemonsets"], &WRITES),
        rule("batch", &["jobs", "cronjobs"], &WRITES),
    ]
}

pub fn workloads() -> Vec<Value> {
    workloads_and(&[])
}

pub fn pods_and_workloads() -> Vec<Value> {
    workloads_and(&["pods"])
}

pub fn pods_and_daemon_sets() -> Vec<Value> {
    vec![rule("", &["pods"], &WRITES), rule("apps", &["daemonsets"], &WRITES)]
}

pub fn bindings() -> Vec<Value> {
    vec![rule("", &["pods/binding", "bindings"], &["CREATE"])]
}

pub fn replica_counts() -> Vec<Value> {
    let apps =
        ["deployments", "deployments/scale", "statefulsets", "statefulsets/scale", "replicasets", "replicasets/scale"];
    vec![
        rule("", &["replicationcontrollers", "replicationcontrollers/scale"], &["UPDATE"]),
        rule("apps", &apps, &["UPDATE"]),
    ]
}

fn condition(name: &str, expression: &str) -> Value {
    json!({"name": name, "expression": expression})
}

pub fn placement_may_change() -> Value {
    condition(
        "placement-may-change",
        "request.operation == 'CREATE' || (request.kind.kind == 'Pod' \
         ? ['affinity', 'nodeSelector', 'tolerations', 'topologySpreadConstraints']\
         .exists(field, object.spec[?field] != oldObject.spec[?field]) \
         : object.?spec.?template != oldObject.?spec.?template \
         || object.?spec.?jobTemplate.?spec.?template != oldObject.?spec.?jobTemplate.?spec.?template)",
    )
}

/// The policy judges the DaemonSet instead. A new node may need its agents before the server can run there.
pub fn not_a_daemon_sets_pod() -> Value {
    condition(
        "not-a-daemonset-pod",
        "request.kind.kind != 'Pod' || request.operation != 'CREATE' \
         || request.userInfo.username != 'system:serviceaccount:kube-system:daemon-set-controller'",
    )
}

/// With a new template too, the main instance makes the check.
pub fn only_replicas_change() -> Value {
    condition(
        "only-replicas-change",
        "object.?spec.?replicas != oldObject.?spec.?replicas && object.?spec.?template == oldObject.?spec.?template",
    )
}

/// The audit scanner needs `rules`, and does not read conditions.
pub fn never() -> Value {
    condition("only-in-audits", "false")
}

/// Those that a label selector can hold, and those that need a pattern.
fn exempt_names_and_globs(exempt: &Exempt) -> (Vec<&str>, Vec<&str>) {
    let system = exempt.for_namespace("kube-system").map(|_| "kube-system");
    let others = exempt.namespace_globs().iter().map(String::as_str).filter(|&glob| Some(glob) != system);
    system.into_iter().chain(others).partition(|glob| check_label_value(glob).is_ok())
}

/// As `matchExpressions`, because Kubewarden's controller drops `matchLabels`.
pub fn outside_exempt_names(exempt: &Exempt) -> Option<Value> {
    let (names, _) = exempt_names_and_globs(exempt);
    (!names.is_empty())
        .then(|| json!({"matchExpressions": [{"key": NAMESPACE_NAME, "operator": "NotIn", "values": names}]}))
}

pub fn outside_exempt_globs(exempt: &Exempt) -> Option<Value> {
    let (_, globs) = exempt_names_and_globs(exempt);
    // Valid settings have only letters, digits and dashes beside the wildcards, so nothing needs escaping.
    let pattern = globs.join("|").replace('*', ".*").replace('?', ".");
    (!globs.is_empty()).then(|| condition("not-exempt", &format!("!request.namespace.matches('^({pattern})$')")))
}
