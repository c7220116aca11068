//! Checks that need only the field itself.

use super::{Checked, MOST_ITEMS, MOST_RULES, each, if_set, nodes, tolerations};
use crate::Within;
use crate::fault::{at_most, ensure};
use crate::kubernetes::syntax::{check_label_key, check_label_value, check_namespace};
use crate::kubernetes::{Operator, Requirement, Selector};
use crate::message::Quoted;
use crate::settings::anti_affinity::{AntiAffinityEntry, AwayFrom};
use crate::settings::exempt::Exempt;
use crate::settings::layer::{Layer, Peers};
use crate::settings::loose::Globs;
use crate::settings::matcher::Matcher;
use crate::settings::spread::SpreadEntry;

pub fn layer(layer: &Layer) -> Checked {
    let (spread, anti_affinity) =
        (layer.spread.as_deref().unwrap_or_default(), layer.anti_affinity.as_deref().unwrap_or_default());
    if_set(&layer.zone_key, |key| check_label_key(&key.0)).within("zoneKey")?;
    at_most(spread.len(), MOST_RULES).and_then(|()| each(spread, spread_entry)).within("spread")?;
    at_most(anti_affinity.len(), MOST_RULES)
        .and_then(|()| each(anti_affinity, anti_affinity_entry))
        .within("antiAffinity")?;
    if_set(&layer.peers, peers).within("peers")?;
    if_set(&layer.nodes, nodes::maps)?;
    let in_key_glob = |byte: u8| byte.is_ascii_alphanumeric() || b"-_./*?".contains(&byte);
    let allowed_keys = layer.nodes.as_ref().and_then(|nodes| nodes.allow_keys.as_ref());
    if_set(&allowed_keys, |globs| patterns(&globs.0, "label key", in_key_glob)).within("nodes.allowKeys")?;
    if_set(&layer.autoscaler, |given| if_set(&given.pools, |pools| each(pools, nodes::pool)))
        .within("autoscaler.pools")?;
    if_set(&layer.tolerations, tolerations::lists).within("tolerations")
}

pub fn exempt(exempt: &Exempt) -> Checked {
    if_set(&exempt.namespaces, namespace_globs).within("namespaces")?;
    if_set(&exempt.users, |globs| at_most(globs.0.len(), MOST_ITEMS)).within("users")?;
    if_set(&exempt.groups, |globs| at_most(globs.0.len(), MOST_ITEMS)).within("groups")
}

fn namespace_globs(globs: &Globs) -> Checked {
    patterns(&globs.0, "namespace", |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'*' | b'?'))
}

/// Text such as "a, b" or "team-[ab]" would match nothing, in silence.
fn patterns(patterns: &[String], subject: &str, may_occur: fn(u8) -> bool) -> Checked {
    each(patterns, |pattern| {
        ensure(!pattern.is_empty() && pattern.bytes().all(may_occur), || {
            let wildcards = if may_occur(b'*') { ", with * and ? as the only wildcards" } else { "" };
            format!("{} can match no {subject}; write a list of names{wildcards}", Quoted(pattern))
        })
    })
}

pub fn matcher(matcher: &Matcher) -> Checked {
    let namespaces = matcher.namespaces.get().map(|globs| &globs.0);
    for (field, list) in [
        ("namespaces", namespaces),
        ("ownerKinds", matcher.owner_kinds.as_ref()),
        ("resources", matcher.resources.as_ref()),
    ] {
        let Some(list) = list else { continue };
        ensure(!list.is_empty(), || "an empty list matches no pod; fill it in or remove it".into()).within(field)?;
    }
    let not_cron_job = |kind: &String| {
        ensure(!kind.eq_ignore_ascii_case("CronJob"), || "a CronJob's pods belong to a Job; write Job".into())
    };
    let kinds = matcher.owner_kinds.as_deref().unwrap_or_default();
    if_set(&matcher.namespaces.get(), |globs| namespace_globs(globs)).within("namespaces")?;
    patterns(kinds, "kind", |byte| byte.is_ascii_alphanumeric() || byte == b'-')
        .and_then(|()| each(kinds, not_cron_job))
        .within("ownerKinds")?;
    if_set(&matcher.resources, |names| label_keys(names)).within("resources")?;
    if_set(&matcher.namespace_selector.get(), |given| selector(given)).within("namespaceSelector")?;
    for (key, globs) in matcher.pod_annotations.iter().flatten() {
        let filled =
            || ensure(!globs.0.is_empty(), || "an empty list matches no pod; write \"*\" for any value".into());
        check_label_key(&key.to_lowercase()).and_then(|()| filled().within(key)).within("podAnnotations")?;
        at_most(globs.0.len(), MOST_RULES).within(key).within("podAnnotations")?;
    }
    if_set(&matcher.first_replicas, |&count| at_least_one(count.into())).within("firstReplicas")?;
    if_set(&matcher.pod_selector, |given| selector(given)).within("podSelector")
}

fn label_keys(keys: &[String]) -> Checked {
    each(keys, |key| check_label_key(key))
}

fn at_least_one(number: i64) -> Checked {
    ensure(number >= 1, || format!("{number} is too small; use 1 or more"))
}

fn spread_entry(entry: &SpreadEntry) -> Checked {
    check_label_key(&entry.topology_key.0).within("topologyKey")?;
    at_least_one(entry.max_skew().into()).within("maxSkew")?;
    let Some(domains) = entry.min_domains else { return Ok(()) };
    let needs_hard = || format!("{domains} needs whenUnsatisfiable: DoNotSchedule; set that, or remove minDomains");
    at_least_one(domains.into()).and_then(|()| ensure(entry.is_hard(), needs_hard)).within("minDomains")
}

fn anti_affinity_entry(entry: &AntiAffinityEntry) -> Checked {
    check_label_key(&entry.topology_key.0).within("topologyKey")?;
    if_set(&entry.weight, super::weight).within("weight")?;
    if_set(&entry.away_from(), |target| away_from(target)).within("awayFrom")
}

fn away_from(target: &AwayFrom) -> Checked {
    selector(&target.selector())?;
    label_keys(target.same_labels()).within("sameLabels")?;
    each(target.namespaces(), |name| check_namespace(name)).within("namespaces")?;
    if_set(&target.namespace_selector(), |given| selector(given)).within("namespaceSelector")?;
    ensure(!target.selector().is_empty() || !target.same_labels().is_empty(), || {
        "an empty selector would repel every pod; set matchLabels, matchExpressions or sameLabels, \
         or remove awayFrom to keep away from the pod's own peers"
            .into()
    })
}

fn selector(selector: &Selector) -> Checked {
    for (key, value) in &selector.labels {
        check_label_key(key).and_then(|()| check_label_value(value).within(key)).within("matchLabels")?;
    }
    each(&selector.expressions, expression).within("matchExpressions")
}

fn expression(expression: &Requirement) -> Checked {
    check_label_key(&expression.key).within("key")?;
    let takes_values = matches!(expression.operator, Operator::In | Operator::NotIn);
    let mend = if takes_values { "needs at least one value" } else { "takes no values; remove them" };
    ensure(takes_values != expression.values.is_empty(), || format!("{} {mend}", expression.operator.name()))
        .and_then(|()| each(&expression.values, |value| check_label_value(value)))
        .within("values")
}

fn peers(peers: &Peers) -> Checked {
    let (labels, ignored) =
        (peers.labels.as_deref().unwrap_or_default(), peers.ignore_labels.as_deref().unwrap_or_default());
    label_keys(labels).within("labels")?;
    label_keys(ignored).within("ignoreLabels")?;
    let unlisted = |key: &String| {
        ensure(!labels.contains(key), || format!("{} is also in peers.labels; remove it from one", Quoted(key)))
    };
    each(ignored, unlisted).within("ignoreLabels")
}
