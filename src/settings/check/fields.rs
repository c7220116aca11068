//! Checks that need only the field itself.

use super::{Checked, MOST_ITEMS, MOST_RULES, each, ensure, if_set, tolerations};
use crate::json::{Fault, Within, at_most};
use crate::kubernetes::Operator;
use crate::kubernetes::syntax::{check_label_key, check_label_value, check_namespace};
use crate::message::Quoted;
use crate::settings::Exempt;
use crate::settings::entries::{AntiAffinityEntry, AwayFrom, SpreadEntry};
use crate::settings::loose::{Choice, Globs};
use crate::settings::matcher::Matcher;
use crate::settings::nodes::{Nodes, Stance};
use crate::settings::rules::{Peers, Rules};
use crate::settings::selector::{Expression, MatchLabels, Selector, SetOperator};

pub fn rules(rules: &Rules, is_base: bool) -> Checked {
    let (spread, anti_affinity) =
        (rules.spread.as_deref().unwrap_or_default(), rules.anti_affinity.as_deref().unwrap_or_default());
    if_set(&rules.zone_key, |key| check_label_key(&key.0)).within("zoneKey")?;
    at_most(spread.len(), MOST_RULES).and_then(|()| each(spread, spread_entry)).within("spread")?;
    at_most(anti_affinity.len(), MOST_RULES)
        .and_then(|()| each(anti_affinity, anti_affinity_entry))
        .within("antiAffinity")?;
    if_set(&rules.peers, peers).within("peers")?;
    if_set(&rules.nodes, |given| nodes(given, is_base))?;
    if_set(&rules.tolerations, tolerations::lists).within("tolerations")
}

pub fn exempt(exempt: &Exempt) -> Checked {
    if_set(&exempt.namespaces, namespace_globs).within("namespaces")?;
    if_set(&exempt.users, |globs| at_most(globs.0.len(), MOST_ITEMS)).within("users")?;
    at_most(exempt.groups().len(), MOST_ITEMS).within("groups")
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
    let namespaces = matcher.namespaces.as_ref().map(|globs| &globs.0);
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
    if_set(&matcher.namespaces, namespace_globs).within("namespaces")?;
    patterns(kinds, "kind", |byte| byte.is_ascii_alphanumeric() || byte == b'-')
        .and_then(|()| each(kinds, not_cron_job))
        .within("ownerKinds")?;
    if_set(&matcher.resources, |names| label_keys(names)).within("resources")?;
    if_set(&matcher.namespace_selector, selector).within("namespaceSelector")?;
    if_set(&matcher.pod_selector, selector).within("podSelector")
}

fn label_keys(keys: &[String]) -> Checked {
    each(keys, |key| check_label_key(key))
}

fn at_least_one(number: i32) -> Checked {
    ensure(number >= 1, || format!("{number} is too small; use 1 or more"))
}

fn spread_entry(entry: &SpreadEntry) -> Checked {
    check_label_key(&entry.topology_key.0).within("topologyKey")?;
    at_least_one(entry.max_skew()).within("maxSkew")?;
    let Some(domains) = entry.min_domains else { return Ok(()) };
    let needs_hard = || format!("{domains} needs whenUnsatisfiable: DoNotSchedule; set that, or remove minDomains");
    at_least_one(domains).and_then(|()| ensure(entry.is_hard(), needs_hard)).within("minDomains")
}

fn anti_affinity_entry(entry: &AntiAffinityEntry) -> Checked {
    check_label_key(&entry.topology_key.0).within("topologyKey")?;
    let weight = entry.weight();
    ensure((1..=100).contains(&weight), || format!("{weight} is out of range; use 1 to 100")).within("weight")?;
    if_set(&entry.away_from, away_from).within("awayFrom")
}

fn away_from(target: &AwayFrom) -> Checked {
    selector_parts(&target.match_labels, &target.match_expressions)?;
    label_keys(target.same_labels()).within("sameLabels")?;
    each(target.namespaces(), |name| check_namespace(name)).within("namespaces")?;
    if_set(&target.namespace_selector, selector).within("namespaceSelector")?;
    ensure(target.selector() != Default::default() || !target.same_labels().is_empty(), || {
        "an empty selector would repel every pod; set matchLabels, matchExpressions or sameLabels, \
         or remove awayFrom to keep away from the pod's own peers"
            .into()
    })
}

fn selector(selector: &Selector) -> Checked {
    selector_parts(&selector.match_labels, &selector.match_expressions)
}

fn selector_parts(labels: &Option<MatchLabels>, expressions: &Option<Vec<Expression>>) -> Checked {
    for (key, value) in labels.iter().flatten() {
        check_label_key(key).and_then(|()| check_label_value(&value.0).within(key)).within("matchLabels")?;
    }
    if_set(expressions, |list| each(list, expression)).within("matchExpressions")
}

fn expression(expression: &Expression) -> Checked {
    check_label_key(&expression.key.0).within("key")?;
    let takes_values = matches!(expression.operator, SetOperator::In | SetOperator::NotIn);
    let mend = if takes_values { "needs at least one value" } else { "takes no values; remove them" };
    ensure(takes_values != expression.values().is_empty(), || format!("{} {mend}", expression.operator.name()))
        .and_then(|()| each(expression.values(), |value| check_label_value(value)))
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

fn nodes(nodes: &Nodes, is_base: bool) -> Checked {
    for stance in Stance::ALL {
        at_most(nodes.entries(stance).count(), MOST_RULES).within(stance.field())?;
        for (key, values) in nodes.entries(stance) {
            check_label_key(key).within(stance.field())?;
            ensure(!is_base || !values.is_empty(), || {
                "[] only drops an inherited key; list values, or remove it".into()
            })
            .and_then(|()| node_values(stance, values))
            .within(format_args!("{}.{key}", stance.field()))?;
        }
    }
    let in_key_glob = |byte: u8| byte.is_ascii_alphanumeric() || b"-_./*?".contains(&byte);
    if_set(&nodes.allow_keys, |globs| patterns(&globs.0, "label key", in_key_glob)).within("nodes.allowKeys")
}

fn node_values(stance: Stance, values: &[String]) -> Checked {
    let requirement = stance.requirement("", values);
    at_most(values.len(), MOST_ITEMS)?;
    for value in &requirement.values {
        let cause = match requirement.operator {
            Operator::Gt(_) | Operator::Lt(_) if check_label_value(value).is_ok() => continue,
            Operator::Gt(_) | Operator::Lt(_) | Operator::Unknown => "needs a whole number with no sign, as in \">4\"",
            _ if stance == Stance::Deny && value.starts_with(['>', '<']) => {
                "cannot be denied, because Kubernetes has no opposite for it; use nodes.require"
            }
            _ if value == "*" || value.starts_with(['>', '<']) => "cannot be one of several values; write it alone",
            _ => {
                check_label_value(value)?;
                continue;
            }
        };
        let written = if values.len() == 1 { &values[0] } else { value };
        return Err(Fault::new(format_args!("{} {cause}", Quoted(written))));
    }
    Ok(())
}
