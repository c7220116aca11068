//! Keeps a pod inside `nodes.require` and outside `nodes.deny`, and adds `nodes.prefer`.
//!
//! Reads `nodeSelector` and `affinity.nodeAffinity`. Required terms are alternatives, so a limit
//! holds only if it is in every one of them.

use super::draft::Draft;
use super::{node_conflict, stale};
use crate::Finding;
use crate::edit::Change;
use crate::kubernetes::{Labels, Place, Pod, Requirement};
use crate::message::Quoted;
use crate::settings::{EffectiveSettings, Sourced};

/// Terms times limits. More would not fit in an object that the API server accepts.
const MOST_ADDITIONS: usize = 20_000;

type Limit<'s> = Sourced<'s, Requirement>;

/// `running` is a DaemonSet's stored pod, and `from_class` what a RuntimeClass will add to the `nodeSelector`.
pub fn apply(draft: &mut Draft<'_, '_>, running: Option<&Pod<'_>>, from_class: Option<&Labels<'_>>) {
    let settings = draft.settings;
    let moves = settings.mutate && running.is_some_and(|old| stale::has_stale_nodes(old, settings));
    if !settings.node_limits.is_empty() {
        // A selection that cannot be reconciled with the limits stays as it was written.
        let (additions, escapes) = match confine(&draft.pod, settings, running.filter(|_| !moves), from_class) {
            Ok(confined) => confined,
            Err(conflicts) => return draft.report(conflicts),
        };
        draft.report(escapes);
        for (term, limit) in additions {
            draft.edit(Change::RequireNodes { term, requirement: limit.value.clone() }, limit.source);
        }
    }
    for preference in settings.preferred_nodes.iter().filter(|_| settings.mutate) {
        if !draft.pod.nodes.prefers_on(&preference.requirement.key) {
            let (requirement, weight) = (preference.requirement.clone(), preference.weight);
            draft.edit(Change::PreferNodes { requirement, weight }, preference.source);
        }
    }
    draft.report(running.and_then(|old| stale::warn_of_move(old, &draft.pod, settings)));
}

/// The limits to add, each with its term, and the findings for those that are missing and cannot be added.
type Confined<'s> = (Vec<(usize, &'s Limit<'s>)>, Vec<Finding>);

fn confine<'s>(
    pod: &Pod<'_>,
    settings: &'s EffectiveSettings<'s>,
    running: Option<&Pod<'_>>,
    from_class: Option<&Labels<'_>>,
) -> Result<Confined<'s>, Vec<Finding>> {
    let (alternatives, limits) = (pod.nodes.alternatives(), &settings.node_limits);
    if alternatives.len().saturating_mul(limits.len()) > MOST_ADDITIONS {
        let message = format!(
            "{} terms, each with {} node limits, is over the limit of {MOST_ADDITIONS}; use fewer terms",
            alternatives.len(),
            limits.len()
        );
        return Err(vec![Finding::violation("too-many-terms", pod.path("affinity.nodeAffinity"), message)]);
    }
    if node_conflict::exists(&alternatives, settings) {
        return Err(node_conflict::report(pod, &alternatives, settings));
    }

    // Narrowing a running DaemonSet would delete its pods on the other nodes.
    let running_on = running.map(|old| old.nodes.alternatives()).unwrap_or_default();
    let is_class_enough =
        |limit: &Limit<'_>| from_class.and_then(|it| it.get(&limit.key)).is_some_and(|it| limit.holds(Some(it)));
    let (mut addable, mut escapes) = (Vec::new(), Vec::new());
    for limit in limits.iter().filter(|limit| !is_class_enough(limit)) {
        if settings.mutate && running_on.iter().all(|old| old.implies(limit)) {
            addable.push(limit);
        } else if let Some(escape) = alternatives.iter().find(|alternative| !alternative.implies(limit)) {
            escapes.push(escape_finding(pod, escape.place, limit, settings));
        }
    }
    addable.dedup_by(|left, right| left.value == right.value);

    let additions = alternatives.iter().flat_map(|alternative| {
        let term = if let Place::Required(index) = alternative.place { index } else { 0 };
        addable.iter().filter(|limit| !alternative.implies(limit)).map(move |&limit| (term, limit))
    });
    Ok((additions.collect(), escapes))
}

fn escape_finding(pod: &Pod<'_>, place: Place, limit: &Limit<'_>, settings: &EffectiveSettings<'_>) -> Finding {
    let mend = match place {
        _ if settings.mutate => "adding it would delete running DaemonSet pods, so add it yourself",
        Place::Selector => "add it there or as required node affinity",
        _ => "add it to each term",
    };
    let message = format!("it does not ensure {}, which {} asks for; {mend}", Quoted(&limit.value), limit.source);
    Finding::violation("node-limit-missing", pod.path(place), message).under(limit.source)
}

#[cfg(test)]
mod tests {
    use crate::testing::Case;
    use rstest::rstest;

    const TWO_TERMS: &str = "terms: [[{key: pool, operator: In, values: [a]}], [{key: disk, operator: Exists}]]";

    #[rstest]
    #[case::required("{require: {pool: a}}", "{}", &["nodes with pool=a"])]
    #[case::implied("{require: {pool: [a, b]}}", "spec: {nodeSelector: {pool: a}}", &[])]
    #[case::each_term_that_lacks_it("{require: {pool: a}}", TWO_TERMS, &["nodes with pool=a in term 1"])]
    #[case::denied_with_no_value("{deny: {control: }}", "{}", &["nodes with !control"])]
    #[case::required_with_no_value("{require: {worker: }}", "{}", &["nodes with worker"])]
    #[case::preferred("{prefer: {pool: a}}", "{}", &["preferred nodes with pool=a (weight 100)"])]
    #[case::with_a_weight("{prefer: {pool: {values: a, weight: 20}}}", "{}", &["preferred nodes with pool=a (weight 20)"])]
    fn adds(#[case] nodes: &str, #[case] pod: &str, #[case] added: &[&str]) {
        assert_eq!(Case::new(&format!("nodes: {nodes}"), pod).added(), added);
    }

    #[rstest]
    #[case::a_conflict("nodes: {require: {pool: a}}", "spec: {nodeSelector: {pool: b}}", &["node-conflict"])]
    #[case::one_good_term_is_enough("nodes: {deny: {pool: a}}", TWO_TERMS, &[])]
    #[case::an_escape("{mutate: false, nodes: {require: {pool: a}}}", TWO_TERMS, &["node-limit-missing"])]
    fn judges(#[case] settings: &str, #[case] pod: &str, #[case] codes: &[&str]) {
        assert_eq!(Case::new(settings, pod).codes(), codes);
    }
}
