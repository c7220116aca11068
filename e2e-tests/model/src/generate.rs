//! Settings, pods and namespaces over a universe small enough that their rules often meet.

use serde_json::{Value, json};

use crate::Dice;
use crate::meaning::{GPU, HOSTNAME, NODE_KEYS, NOT_READY, POD_INDEX, PREFERRED, REQUIRED, ZONE, items};

/// Every generated object is in this namespace.
pub const NAMESPACE: &str = "shop";
/// The annotations of the two admission plugins.
pub const NODE_SELECTOR: &str = "scheduler.alpha.kubernetes.io/node-selector";
/// See [`NODE_SELECTOR`].
pub const DEFAULTS: &str = "scheduler.alpha.kubernetes.io/defaultTolerations";
/// See [`NODE_SELECTOR`].
pub const WHITELIST: &str = "scheduler.alpha.kubernetes.io/tolerationsWhitelist";

/// The annotation by which a pod opts in to an override.
pub const OPT_IN: &str = "example.com/opt-in";

/// Removes the fields that were left null, as the API server would.
pub fn pruned(value: Value) -> Value {
    match value {
        Value::Object(fields) => {
            fields.into_iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key, pruned(value))).collect()
        }
        Value::Array(list) => list.into_iter().map(pruned).collect(),
        scalar => scalar,
    }
}

/// Settings, most of them valid.
pub fn settings(dice: &mut Dice<'_>) -> Value {
    let mut settings = rules(dice, false);
    settings["namespaceAnnotations"] = dice.maybe(4, |_| true.into());
    settings["overrides"] = dice.list(0, 2, |dice| {
        let mut each = rules(dice, true);
        each["match"] = dice.one_of(json!([
            {"namespaces": "sh*"}, {"namespaces": ["other"]}, {"podSelector": {"matchLabels": {"app": "web"}}},
            {"ownerKinds": ["Deployment", "Job"]}, {"resources": [GPU]},
            {"namespaceSelector": {"matchLabels": {"team": "a"}}},
            {"podAnnotations": {OPT_IN: "y*"}}, {"firstReplicas": 2},
        ]));
        each
    });
    pruned(settings)
}

fn rules(dice: &mut Dice<'_>, in_override: bool) -> Value {
    let rarity = if in_override { 6 } else { 3 };
    let topology_keys = ["zone", "hostname", "rack"];
    let mut node_map = |comparable: bool| {
        dice.map(&NODE_KEYS, 2 * rarity, |dice, key| match key {
            _ if in_override && dice.one_in(4) => json!([]),
            "generation" if comparable => dice.one_of(json!([">3", "<5", 4, [3, 5]])),
            "generation" => dice.one_of(json!(["*", 4, [3, 5]])),
            _ if comparable && dice.one_in(4) => dice.one_of(json!([
                {"fromLabel": "tier"}, {"fromLabel": "tier", "among": ["a", "c"]}, {"byIndex": ["a", "b"]},
            ])),
            _ => dice.one_of(json!(["a", "b", ["a", "b"], "*"])),
        })
    };
    let (require, prefer, deny) = (node_map(true), node_map(true), node_map(false));
    let allow_keys = dice.maybe(3 * rarity, |dice| dice.one_of(json!([[], ["po*"], "*"])));
    let mut tolerations = |times| dice.maybe(times, |dice| dice.list(0, 2, toleration));
    let tolerations =
        json!({"add": tolerations(rarity), "allow": tolerations(2 * rarity), "deny": tolerations(rarity)});
    json!({
        "highAvailability": dice.maybe(rarity, |dice| dice.one_of(json!([true, true, "Light", false]))),
        "zoneKey": dice.maybe(4 * rarity, |_| "rack".into()),
        "spread": dice.maybe(rarity, |dice| dice.map(&topology_keys, 2, spread_entry).as_object().into_iter().flat_map(|by_key| by_key.values().cloned()).collect()),
        "antiAffinity": dice.maybe(rarity, |dice| dice.list(0, 2, |dice| json!({
            "topologyKey": dice.pick(&topology_keys),
            "type": dice.one_of(json!([null, "Required"])),
            "weight": dice.one_of(json!([null, 1, 100])),
            "awayFrom": dice.maybe(3, |dice| dice.one_of(json!([
                {"matchLabels": {"app": "db"}}, {"sameLabels": "tier"}, {"matchLabels": {"tier": "a"}, "sameLabels": ["tier", "app"]},
                {"matchExpressions": [{"key": "app", "operator": "Exists"}], "namespaces": ["data"], "namespaceSelector": {}},
            ]))),
        }))),
        "peers": dice.maybe(2 * rarity, |dice| dice.one_of(json!([{"labels": ["tier"]}, {"ignoreLabels": "app"}]))),
        "nodes": {"require": require, "prefer": prefer, "deny": deny, "allowKeys": allow_keys},
        "tolerations": tolerations,
        "allowNodeName": dice.maybe(3 * rarity, |dice| dice.one_in(2).into()),
        "onViolation": dice.maybe(3 * rarity, |_| "Warn".into()),
    })
}

fn spread_entry(dice: &mut Dice<'_>, key: &str) -> Value {
    let hard = dice.one_in(2);
    json!({
        "topologyKey": key,
        "maxSkew": dice.one_of(json!([null, 2])),
        "whenUnsatisfiable": hard.then_some("DoNotSchedule"),
        "minDomains": dice.maybe(3, |_| json!(hard.then_some(3))),
        "nodeAffinityPolicy": inclusion_policy(dice),
        "nodeTaintsPolicy": inclusion_policy(dice),
    })
}

pub(crate) fn inclusion_policy(dice: &mut Dice<'_>) -> Value {
    dice.one_of(json!([null, null, "Honor", "Ignore"]))
}

/// A toleration that the API server accepts.
pub fn toleration(dice: &mut Dice<'_>) -> Value {
    let key = dice.pick(&["sku", "sku", "sku", "spot", "spot", NOT_READY, GPU, ""]);
    let effect = dice.pick(&[None, Some("NoSchedule"), Some("NoExecute")]);
    let value = dice.pick(&[None, Some("a"), Some("b")]).filter(|_| !key.is_empty());
    let seconds = dice.pick(&[None, Some(30), Some(300)]).filter(|_| effect == Some("NoExecute"));
    let operator = if value.is_some() { "Equal" } else { "Exists" };
    pruned(
        json!({"key": (!key.is_empty()).then_some(key), "operator": operator, "value": value, "effect": effect, "tolerationSeconds": seconds}),
    )
}

/// A Namespace, perhaps with the plugins' annotations.
pub fn namespace(dice: &mut Dice<'_>) -> Value {
    let annotations = dice.map(&[NODE_SELECTOR, DEFAULTS, WHITELIST], 2, |dice, key| match key {
        NODE_SELECTOR => dice.one_of(json!(["pool=a", "pool=b, disk = a", "generation=4", ""])),
        _ => dice.list(0, 3, toleration).to_string().into(),
    });
    let metadata = json!({"name": NAMESPACE, "labels": {"team": dice.pick(&["a", "b"])}, "annotations": annotations});
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})
}

/// A pod's `metadata` and `spec`, with fields that no Kubernetes version has among them.
pub fn template(dice: &mut Dice<'_>) -> Value {
    let mut labels = dice.map(&["app", "app", "tier", "version"], 2, |dice, key| match key {
        "app" => dice.one_of(json!(["web", "web", "db"])),
        _ => dice.one_of(json!(["a", "b"])),
    });
    labels[POD_INDEX] = dice.maybe(5, |dice| dice.between(0, 3).to_string().into());
    let annotations = dice.maybe(3, |dice| json!({OPT_IN: dice.pick(&["yes", "no"])}));
    let resources = dice.maybe(4, |dice| json!({"limits": {GPU: dice.pick(&["1", "1", "0", "1e19"])}}));
    let mut spread = items(&dice.list(0, 2, constraint)).to_vec();
    spread.dedup_by_key(|each| (each["topologyKey"].clone(), each["whenUnsatisfiable"].clone()));
    let spec = json!({
        "containers": [{"name": "main", "image": "web:1", "resources": resources}],
        "future": future(dice),
        "nodeName": dice.maybe(12, |_| "n0".into()),
        "nodeSelector": dice.maybe(3, |dice| dice.map(&NODE_KEYS, 3, node_value)),
        "tolerations": dice.maybe(2, |dice| dice.list(0, 2, |dice| with_future(toleration(dice), dice))),
        "topologySpreadConstraints": dice.maybe(2, |_| spread.into()),
        "affinity": dice.maybe(2, |dice| json!({
            "future": future(dice),
            "nodeAffinity": dice.maybe(2, |dice| json!({
                REQUIRED: dice.maybe(2, |dice| json!({"nodeSelectorTerms": dice.list(1, 3, node_term)})),
                PREFERRED: dice.maybe(3, |dice| json!([{"weight": 7, "preference": node_term(dice)}])),
            })),
            "podAntiAffinity": dice.maybe(2, |dice| json!({
                REQUIRED: dice.maybe(2, |dice| dice.list(0, 2, affinity_term)),
                PREFERRED: dice.maybe(2, |dice| json!([{"weight": 7, "podAffinityTerm": affinity_term(dice)}])),
            })),
        })),
    });
    pruned(json!({"metadata": {"labels": labels, "annotations": annotations}, "spec": spec}))
}

/// An object of this kind around a template.
pub fn object(kind: &str, name: &str, template: &Value) -> Value {
    let selector = json!({"matchLabels": template["metadata"]["labels"]});
    let (api_version, spec) = match kind {
        "Pod" => ("v1", template["spec"].clone()),
        "ReplicationController" => ("v1", json!({"replicas": 3, "template": template})),
        "Job" => ("batch/v1", json!({"template": template})),
        "CronJob" => ("batch/v1", json!({"schedule": "@daily", "jobTemplate": {"spec": {"template": template}}})),
        "DaemonSet" => ("apps/v1", json!({"selector": selector, "template": template})),
        "Rollout" => ("argoproj.io/v1alpha1", json!({"replicas": 3, "selector": selector, "template": template})),
        _ => ("apps/v1", json!({"replicas": 3, "selector": selector, "template": template})),
    };
    let mut metadata = if kind == "Pod" { template["metadata"].clone() } else { json!({}) };
    metadata["name"] = name.into();
    pruned(json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec}))
}

fn future(dice: &mut Dice<'_>) -> Value {
    dice.maybe(4, |_| json!({"big": 9_007_199_254_740_993_u64, "text": "naïve \"日本\" \\ \n"}))
}

fn with_future(mut value: Value, dice: &mut Dice<'_>) -> Value {
    value["future"] = future(dice);
    value
}

fn node_value(dice: &mut Dice<'_>, key: &str) -> Value {
    dice.pick(if key == "generation" { &["3", "4", "5"] } else { &["a", "b", "c"] }).into()
}

fn node_term(dice: &mut Dice<'_>) -> Value {
    let expressions = dice.list(0, 2, |dice| {
        let key = dice.pick(&NODE_KEYS);
        let operators = ["In", "In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"];
        let operator = dice.pick(&operators[..if key == "generation" { 7 } else { 5 }]);
        let values = match operator {
            "In" | "NotIn" => dice.list(1, 2, |dice| node_value(dice, key)),
            "Gt" | "Lt" => json!([node_value(dice, key)]),
            _ => Value::Null,
        };
        json!({"key": key, "operator": operator, "values": values})
    });
    let fields = dice
        .maybe(8, |dice| json!([{"key": "metadata.name", "operator": dice.pick(&["In", "NotIn"]), "values": ["n0"]}]));
    json!({"matchExpressions": expressions, "matchFields": fields, "future": future(dice)})
}

fn pod_rule(dice: &mut Dice<'_>) -> Value {
    let selector = dice.one_of(json!([
        {"matchLabels": {"app": "web"}}, {"matchLabels": {"app": "web"}}, {"matchLabels": {"app": "db"}}, {}, null,
        {"matchExpressions": [{"key": "app", "operator": "Exists"}]},
    ]));
    let label_keys = dice.maybe(5, |_| json!((!selector.is_null()).then_some(["tier"])));
    json!({"topologyKey": dice.pick(&[ZONE, HOSTNAME, "rack"]), "labelSelector": selector, "matchLabelKeys": label_keys, "future": future(dice)})
}

fn constraint(dice: &mut Dice<'_>) -> Value {
    let mut constraint = pod_rule(dice);
    constraint["maxSkew"] = dice.between(1, 3).into();
    constraint["whenUnsatisfiable"] = dice.pick(&["ScheduleAnyway", "DoNotSchedule"]).into();
    constraint
}

fn affinity_term(dice: &mut Dice<'_>) -> Value {
    let mut term = pod_rule(dice);
    term["namespaces"] = dice.maybe(5, |dice| json!([dice.pick(&[NAMESPACE, "data"])]));
    term
}
