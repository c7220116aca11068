//! Checks on node labels: those of `nodes`, and those of an autoscaler's pools.

use super::{Checked, MOST_ITEMS, MOST_RULES, each, if_set, tolerations};
use crate::fault::{at_most, ensure};
use crate::kubernetes::syntax::{check_label_key, check_label_value};
use crate::kubernetes::{Effect, Operator};
use crate::message::Quoted;
use crate::settings::autoscaler::PoolEntry;
use crate::settings::nodes::{Details, NodeField, NodeValues, Nodes};
use crate::{Fault, Within};

pub fn maps(nodes: &Nodes) -> Checked {
    each_entry(nodes, |field, values| match values {
        NodeValues::Listed(values) | NodeValues::Blank(values) => node_values(field, values),
        NodeValues::Detailed(given) => details(field, given),
    })
}

/// The base has nothing to inherit.
pub fn drops_nothing(nodes: &Nodes) -> Checked {
    each_entry(nodes, |_, values| {
        ensure(!values.is_dropped(), || "[] only drops an inherited key; list values, or remove it".into())
    })
}

fn each_entry(nodes: &Nodes, check: impl Fn(NodeField, &NodeValues) -> Checked) -> Checked {
    for field in NodeField::ALL {
        at_most(nodes.entries(field).count(), MOST_RULES).within(field.path())?;
        for (key, values) in nodes.entries(field) {
            check_label_key(key).and_then(|()| check(field, values).within(key)).within(field.path())?;
        }
    }
    Ok(())
}

fn details(field: NodeField, details: &Details) -> Checked {
    let Details { values, from_label, among, by_index, weight } = details;
    let forms = [values.is_some(), from_label.is_some(), by_index.is_some()];
    ensure(forms.iter().filter(|&&given| given).count() == 1, || "write one of values, fromLabel and byIndex".into())?;
    ensure(field != NodeField::Deny || values.is_some(), || {
        "fromLabel and byIndex cannot be denied; use nodes.require".into()
    })?;
    ensure(among.is_none() || from_label.is_some(), || "needs fromLabel".into()).within("among")?;
    ensure(weight.is_none() || field == NodeField::Prefer, || "is only for nodes.prefer".into()).within("weight")?;
    if_set(weight, super::weight).within("weight")?;
    if_set(values, |values| node_values(field, values)).within("values")?;
    if_set(from_label, |key| check_label_key(&key.0)).within("fromLabel")?;
    if_set(among, |values| plain_values(values)).within("among")?;
    if_set(by_index, |values| plain_values(values)).within("byIndex")
}

fn plain_values(values: &[String]) -> Checked {
    ensure(!values.is_empty(), || "list at least one value".into())?;
    each(values, |value| check_label_value(value))
}

pub fn pool(pool: &PoolEntry) -> Checked {
    at_most(pool.labels().count(), MOST_RULES).within("labels")?;
    for (key, values) in pool.labels() {
        check_label_key(key).and_then(|()| plain_values(values).within(key)).within("labels")?;
    }
    ensure(pool.max_nodes.is_none() || pool.labels().next().is_some(), || {
        "needs labels, to tell which of today's nodes are in the pool".into()
    })
    .within("maxNodes")?;
    if_set(&pool.taints, |taints| {
        tolerations::toleration_list(taints)?;
        each(&taints.items, |taint| {
            let is_whole = !taint.key.is_empty() && taint.effect != Effect::Any;
            ensure(is_whole, || format!("{} is not a taint; write key=value:Effect", Quoted(taint)))
        })
    })
    .within("taints")?;
    pool.allocatable.iter().flatten().try_for_each(|(name, _)| check_label_key(name)).within("allocatable")
}

fn node_values(field: NodeField, values: &[String]) -> Checked {
    let requirement = field.requirement("", values);
    at_most(values.len(), MOST_ITEMS)?;
    for value in &requirement.values {
        let cause = match requirement.operator {
            Operator::Gt(_) | Operator::Lt(_) if check_label_value(value).is_ok() => continue,
            Operator::Gt(_) | Operator::Lt(_) | Operator::Unknown => "needs a whole number with no sign, as in \">4\"",
            _ if field == NodeField::Deny && value.starts_with(['>', '<']) => {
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
