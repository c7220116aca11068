//! Draws the workload, and what it was before an update.

use pod_placement_harness::request::text;
use serde_json::{Value, json};

use crate::Dice;
use crate::generate::{self, inclusion_policy, pruned};
use crate::meaning::{GPU, HOSTNAME, REQUIRED, ZONE};

pub fn deployment(dice: &mut Dice<'_>, namespace: &str) -> Value {
    let keys: &[_] = if dice.one_in(4) { &[ZONE, HOSTNAME, "rack"] } else { &[ZONE, HOSTNAME] };
    let by_key = |map: Value| -> Value { map.as_object().into_iter().flat_map(|map| map.values().cloned()).collect() };
    let spread = by_key(dice.map(keys, 3, |dice, key| {
        let mut constraint = rule(dice, key);
        constraint["whenUnsatisfiable"] = "DoNotSchedule".into();
        constraint["maxSkew"] = dice.pick(&[1, 1, 2, 3]).into();
        constraint["minDomains"] = dice.maybe(5, |dice| dice.between(2, 4).into());
        constraint["nodeAffinityPolicy"] = inclusion_policy(dice);
        constraint["nodeTaintsPolicy"] = inclusion_policy(dice);
        constraint
    }));
    let apart = by_key(dice.map(keys, 4, rule));
    let pools = json!([{"matchExpressions": [{"key": "pool", "operator": "NotIn", "values": ["a"]}]},
                       {"matchExpressions": [{"key": ZONE, "operator": "In", "values": ["z0"]}]}]);
    let ports = dice.maybe(6, |_| json!([{"containerPort": 80, "hostPort": 80}]));
    let spec = json!({
        "containers": [{"name": "main", "image": "web:1", "resources": resources(dice), "ports": ports}],
        "initContainers": dice.maybe(6, |dice| {
            let restart = dice.maybe(2, |_| "Always".into());
            json!([{"name": "first", "image": "first:1", "resources": resources(dice), "restartPolicy": restart}])
        }),
        "terminationGracePeriodSeconds": 0,
        "nodeSelector": dice.maybe(5, |_| json!({"pool": "a"})),
        "tolerations": dice.maybe(3, |_| json!([{"key": "sku", "operator": "Exists"}])),
        "topologySpreadConstraints": spread,
        "affinity": {
            "podAntiAffinity": {REQUIRED: apart},
            "nodeAffinity": dice.maybe(8, |_| json!({REQUIRED: {"nodeSelectorTerms": pools}})),
        },
    });
    let template = json!({"metadata": {"labels": {"app": "web", "tier": "front"}}, "spec": spec});
    let mut workload = generate::object("Deployment", "web", &template);
    workload["metadata"]["namespace"] = namespace.into();
    workload["spec"]["replicas"] = dice.between(1, 8).into();
    workload["spec"]["strategy"] = dice.one_of(json!([
        {}, {}, {"type": "Recreate"}, {"rollingUpdate": {"maxUnavailable": 0, "maxSurge": 1}},
        {"rollingUpdate": {"maxUnavailable": "10%", "maxSurge": 2}},
    ]));
    workload
}

/// It counts the replicas, also other pods, or only other pods.
fn rule(dice: &mut Dice<'_>, key: &str) -> Value {
    let labels = dice.one_of(json!([{"app": "web"}, {"app": "web"}, {"app": "web"}, {"tier": "front"}, {"app": "db"}]));
    let one_revision = dice.maybe(5, |_| json!(["pod-template-hash"]));
    json!({"topologyKey": key, "labelSelector": {"matchLabels": labels}, "matchLabelKeys": one_revision})
}

fn resources(dice: &mut Dice<'_>) -> Value {
    dice.one_of(json!([
        {}, {}, {}, {}, {}, {"requests": {"cpu": "100m"}}, {"requests": {"cpu": "1500m"}, "limits": {"cpu": "8"}},
        {"limits": {"cpu": "2"}}, {"requests": {"cpu": "1", "memory": "6Gi"}}, {"limits": {GPU: "1"}},
    ]))
}

/// With the Deployment's pods, each of which has a claim.
pub fn stateful_set(deployment: &Value) -> Value {
    let claim = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    let mut workload = deployment.clone();
    workload["kind"] = "StatefulSet".into();
    workload["spec"]["strategy"] = Value::Null;
    workload["spec"]["podManagementPolicy"] = "Parallel".into();
    workload["spec"]["volumeClaimTemplates"] = json!([{"metadata": {"name": "data"}, "spec": claim}]);
    pruned(workload)
}

/// With fewer replicas.
pub fn smaller(dice: &mut Dice<'_>, workload: &Value) -> Value {
    let mut before = workload.clone();
    before["spec"]["replicas"] = dice.between(0, replicas_of(workload) - 1).into();
    before
}

/// With another image, and perhaps another rule.
pub fn earlier(dice: &mut Dice<'_>, workload: &Value) -> Value {
    let mut before = revised(workload);
    let spec = &mut before["spec"]["template"]["spec"];
    match dice.between(1, 8) {
        1 | 2 => {
            let term = json!({"topologyKey": HOSTNAME, "labelSelector": {"matchLabels": {"app": "web"}}});
            spec["affinity"]["podAntiAffinity"][REQUIRED] = json!([term]);
        }
        3 => spec["containers"][0]["resources"] = resources(dice),
        4 => spec["nodeSelector"] = dice.maybe(2, |_| json!({"pool": "b"})),
        5 => spec["topologySpreadConstraints"] = Value::Null,
        _ => {}
    }
    pruned(before)
}

/// With another image, which starts a rollout.
pub fn revised(workload: &Value) -> Value {
    let mut next = workload.clone();
    let image = format!("{}1", image_of(&workload["spec"]["template"]));
    next["spec"]["template"]["spec"]["containers"][0]["image"] = image.into();
    next
}

/// That of a Pod or a template. Here it tells the revisions apart.
pub fn image_of(pod: &Value) -> &str {
    text(&pod["spec"]["containers"][0]["image"])
}

/// How many pods a workload wants.
pub fn replicas_of(workload: &Value) -> usize {
    workload["spec"]["replicas"].as_u64().unwrap_or(1) as usize
}
