//! Gives a Pod back the rules that the policy once added, when its manifest is applied again.
//!
//! Applying replaces whole lists, and the API server refuses an update that loses a rule. Only the
//! stored Pod's record is read, and only what the stored Pod has can come back.

use crate::edit::{Change, Edit, Field, RuleAt};
use crate::kubernetes::Pod;
use crate::record::{self, RECORD};

pub fn restore<'a>(old: &Pod<'a>, new: &mut Pod<'a>) -> Vec<Edit> {
    let recorded = record::recorded(old);
    if recorded.is_empty() {
        return Vec::new();
    }
    let mut authors = old.clone();
    for &at in recorded.iter().rev() {
        Change::removing(at, &authors).and_then(|change| change.apply(&mut authors));
    }
    // Each list of a field is either as stored, or as its author wrote it.
    fn lost<T: PartialEq>(new: &T, old: &T, authors: &T) -> Option<bool> {
        (new == old || new == authors).then_some(new != old)
    }
    let either = |lists: [Option<bool>; 2]| lists[0].zip(lists[1]).is_some_and(|(first, second)| first || second);

    let mut changes = Vec::new();
    if lost(&new.spread, &old.spread, &authors.spread) == Some(true) {
        changes.push(Change::Restore(Field::Spread));
    }
    let [now, before, written] = [&*new, old, &authors].map(|pod| &pod.anti_affinity);
    if either([
        lost(&now.required, &before.required, &written.required),
        lost(&now.preferred, &before.preferred, &written.preferred),
    ]) {
        changes.push(Change::Restore(Field::AntiAffinity));
    }
    let [now, before, written] = [&*new, old, &authors].map(|pod| &pod.nodes);
    if either([
        lost(&now.required, &before.required, &written.required),
        lost(&now.preferred, &before.preferred, &written.preferred),
    ]) {
        changes.push(Change::Restore(Field::NodeAffinity));
        (new.nodes.required, new.nodes.preferred) = (before.required.clone(), before.preferred.clone());
    }

    for at in recorded {
        if let Some(change) = toleration(old, at, new) {
            change.apply(new);
            changes.push(change);
        }
    }
    if !changes.is_empty() && !new.annotations.has(RECORD) {
        changes.push(Change::Annotate { key: RECORD, value: old.annotations.get(RECORD).map(str::to_owned) });
    }
    changes.into_iter().map(Change::as_upkeep).collect()
}

fn toleration(old: &Pod<'_>, at: RuleAt, new: &Pod<'_>) -> Option<Change> {
    let RuleAt::Toleration(index) = at else { return None };
    let wanted = &old.tolerations[index];
    let same_taints = new.tolerations.iter().position(|each| each.is_for_same_taints(wanted));
    match same_taints {
        None => Some(Change::AddToleration(wanted.clone())),
        // The API server has put its own 300 seconds back. Any other time is the author's choice.
        Some(index) => (new.tolerations[index].is_api_server_default() && !new.tolerations.contains(wanted))
            .then_some(Change::RetimeToleration { index, seconds: wanted.seconds }),
    }
}
