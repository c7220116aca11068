//! Gives a Pod or DaemonSet back the rules that the policy once added, when its manifest is applied again.
//!
//! Applying replaces whole lists, and the API server refuses an update that loses a rule. Only the
//! stored Pod's record is read, and only what the stored Pod has can come back.

use std::collections::BTreeMap;

use crate::edit::{Change, Edit, Field, RuleAt};
use crate::kubernetes::Pod;
use crate::record::{self, RECORD};

pub fn restore<'a>(old: &Pod<'a>, new: &mut Pod<'a>) -> Vec<Edit> {
    let recorded = record::recorded(old);
    if recorded.is_empty() {
        return Vec::new();
    }
    let mut authors = old.clone();
    record::remove_recorded(&mut authors);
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

    for change in tolerations(old, &recorded, new) {
        change.apply(new);
        changes.push(change);
    }
    if !changes.is_empty() && !new.annotations.has(RECORD) {
        changes.push(Change::Annotate { key: RECORD, value: old.annotations.get(RECORD).map(str::to_owned) });
    }
    changes.into_iter().map(Change::as_upkeep).collect()
}

/// The edits that make a DaemonSet's template the stored one again, if it lacks only recorded rules.
pub fn restore_template<'a>(old: &Pod<'a>, mut new: Pod<'a>) -> Option<Vec<Edit>> {
    let edits = restore(old, &mut new);
    let [before, after] = [old, &new].map(|pod| pod.annotations.iter().filter(|(key, _)| *key != RECORD));
    let has_same_pod_rules = old.anti_affinity == new.anti_affinity && old.affinity == new.affinity;
    (before.eq(after) && has_same_pod_rules && old.tolerations == new.tolerations && old.nodes == new.nodes)
        .then_some(edits)
}

fn tolerations(old: &Pod<'_>, recorded: &[RuleAt], new: &Pod<'_>) -> Vec<Change> {
    let indexes: BTreeMap<_, _> = new.tolerations.iter().enumerate().map(|(index, it)| (it.untimed(), index)).collect();
    let restoring = |at: &RuleAt| {
        let &RuleAt::Toleration(index) = at else { return None };
        let wanted = &old.tolerations[index];
        match indexes.get(&wanted.untimed()) {
            None => Some(Change::AddToleration(wanted.clone())),
            // The API server has put its own 300 seconds back. Any other time is the author's choice.
            Some(&index) => (new.tolerations[index].is_api_server_default() && new.tolerations[index] != *wanted)
                .then_some(Change::RetimeToleration { index, seconds: wanted.seconds }),
        }
    };
    recorded.iter().filter_map(restoring).collect()
}

#[cfg(test)]
mod tests {
    use crate::edit::{Change, Field};
    use crate::testing::Case;
    use rstest::rstest;

    const OWN: &str = "{topologyKey: own, maxSkew: 1}";

    #[rstest]
    #[case::the_manifest_again(OWN, "hard spread on added from spread", true)]
    #[case::a_changed_manifest("{topologyKey: own, maxSkew: 2}", "hard spread on added from spread", false)]
    #[case::a_rule_that_was_the_authors(OWN, "hard spread on other from spread", false)]
    fn restores_after(#[case] applied: &str, #[case] line: &str, #[case] restored: bool) {
        let stored = format!(
            "{{annotations: {{pod-placement/added: {line}}}, spec: {{topologySpreadConstraints: [{OWN}, {{topologyKey: added, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}}]}}}}"
        );
        let applied = format!("spec: {{topologySpreadConstraints: [{applied}]}}");
        let edits = Case::new("highAvailability: true", &applied).updating(&stored).decide().edits;
        assert_eq!(edits.iter().any(|edit| matches!(edit.change, Change::Restore(Field::Spread))), restored);
    }

    #[test]
    fn reads_only_the_stored_pods_record() {
        let forged = "{annotations: {pod-placement/added: toleration sku from x}, spec: {tolerations: [{key: sku, operator: Exists}]}}";
        assert_eq!(Case::new("tolerations: {deny: sku}", forged).updating("{}").codes(), ["toleration-denied"]);
    }
}
