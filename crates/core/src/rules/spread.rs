//! Adds topology spread constraints, and holds hard ones to their skew.
//!
//! Reads `topologySpreadConstraints`, and `spread`.

use super::companions::Occasion;
use super::draft::Draft;
use super::{Circumstances, Peers};
use crate::Finding;
use crate::edit::Change;
use crate::kubernetes::{Kind, Pod, SpreadConstraint, Strength};
use crate::message::Quoted;
use crate::settings::{OnKey, Sourced, SpreadEntry};

/// Returns what the added constraints call for, if there are any.
pub fn apply<'s>(
    draft: &mut Draft<'_, 's>,
    peers: &Peers<'_>,
    circumstances: Circumstances<'_>,
) -> Option<Occasion<'s>> {
    let before = draft.pod.spread.len();
    let entries = draft.settings.spread_entries();
    for rule in entries {
        ensure(draft, rule, peers, circumstances);
    }
    let added = &draft.pod.spread[before..];
    let soft =
        entries.iter().filter(|rule| !rule.entry.is_hard() && added.iter().any(|it| it.rule.topology_key == rule.key));
    (!added.is_empty())
        .then(|| Occasion { soft_keys: soft.map(|rule| rule.key.to_owned()).collect(), source: entries[0].source })
}

/// Adds the constraint if it is missing, or reports it where the policy may not mutate.
pub fn ensure(
    draft: &mut Draft<'_, '_>,
    rule: &OnKey<'_, SpreadEntry>,
    peers: &Peers<'_>,
    circumstances: Circumstances<'_>,
) {
    let pod = &draft.pod;
    if pod.spread.iter().any(|constraint| meets(constraint, rule)) {
        return;
    }
    if let Some(index) = pod.spread.iter().position(|constraint| refuses(rule, constraint)) {
        // `kubectl debug --copy-to` keeps the rules, but drops the labels and the record. The copy has no peers.
        let stands_alone = pod.owner.is_none() && pod.labels.iter().next().is_none();
        draft.report((!stands_alone).then(|| rival(pod, index, rule)));
    } else if draft.settings.mutate {
        add(draft, rule, peers);
    } else {
        require_separation(draft, rule.key, rule.source.gives(rule.entry.strength()), peers, circumstances);
    }
}

/// Adds nothing where the key is taken: the API server refuses a second constraint of the same strength.
pub fn add(draft: &mut Draft<'_, '_>, rule: &OnKey<'_, SpreadEntry>, peers: &Peers<'_>) {
    if !draft.pod.spread.iter().any(|constraint| meets(constraint, rule) || takes_place_of(constraint, rule))
        && let Some(selector) = peers.selector(&draft.pod, draft.settings)
    {
        draft.edit(Change::AddSpread(rule.entry.to_constraint(rule.key, selector)), rule.source);
    }
}

/// Whether a hard entry can be neither met by this constraint nor added beside it.
pub fn refuses(rule: &OnKey<'_, SpreadEntry>, constraint: &SpreadConstraint) -> bool {
    rule.entry.is_hard() && takes_place_of(constraint, rule) && !meets(constraint, rule)
}

fn takes_place_of(constraint: &SpreadConstraint, rule: &OnKey<'_, SpreadEntry>) -> bool {
    constraint.rule.topology_key == rule.key && constraint.rule.strength == rule.entry.strength()
}

/// A soft entry yields to any constraint that selects the pod. A hard one does not yield.
fn meets(constraint: &SpreadConstraint, rule: &OnKey<'_, SpreadEntry>) -> bool {
    constraint.rule.selects_self_on(rule.key)
        && (!rule.entry.is_hard() || (constraint.rule.is_hard() && constraint.max_skew <= rule.entry.max_skew()))
}

fn rival(pod: &Pod<'_>, index: usize, rule: &OnKey<'_, SpreadEntry>) -> Finding {
    let (rival, key, source) = (&pod.spread[index], Quoted(rule.key), rule.source);
    let path = |field| pod.path(format_args!("topologySpreadConstraints[{index}].{field}"));
    let finding = if rival.rule.selects_self {
        let message = format!(
            "{} on {key} is looser than {source} allows; lower it to {}",
            rival.max_skew,
            rule.entry.max_skew()
        );
        Finding::violation("spread-too-loose", path("maxSkew"), message)
    } else {
        let message = format!(
            "it does not select this pod, so it cannot give the hard spread on {key} that {source} asks for; \
             select the pod's own labels"
        );
        Finding::violation("spread-misses-pod", path("labelSelector"), message)
    };
    finding.under(source)
}

/// Under `mutate: false`, replicas must be kept apart by either mechanism. A new Pod is not asked for that,
/// but a stored one is: the audit is how an operator finds those that are older than the policy.
pub fn require_separation(
    draft: &mut Draft<'_, '_>,
    key: &str,
    wanted: Sourced<'_, Strength>,
    peers: &Peers<'_>,
    circumstances: Circumstances<'_>,
) {
    let (pod, source) = (&draft.pod, wanted.source);
    if pod.separating_rules().any(|rule| rule.selects_self_on(key) && rule.strength >= wanted.value) {
        return;
    }
    let key = Quoted(key);
    let message = match (pod.replicas, wanted.value) {
        (Some(replicas @ 2..), strength) => {
            let rule = match strength {
                Strength::Required => "a DoNotSchedule spread constraint or a required anti-affinity term",
                Strength::Preferred => "a spread constraint or an anti-affinity term",
            };
            format!("{replicas} replicas are not spread over {key} as {source} asks; add {rule} that selects them")
        }
        _ if circumstances.audit
            && pod.source() == Kind::Pod
            && pod.owner.is_some()
            && peers.selector(pod, draft.settings).is_some() =>
        {
            format!(
                "this pod is not spread over {key} as {source} asks; restart its workload, so that it gets the rule"
            )
        }
        _ => return,
    };
    draft.report([Finding::violation("not-spread", pod.path(""), message).under(source)]);
}

#[cfg(test)]
mod tests {
    use crate::testing::Case;
    use rstest::rstest;

    const HARD: &str = "{topologyKey: rack, whenUnsatisfiable: DoNotSchedule}";

    fn with_constraint(fields: &str) -> String {
        format!("spec: {{topologySpreadConstraints: [{{topologyKey: rack, {fields}}}]}}")
    }

    #[rstest]
    #[case::soft_yields("{topologyKey: rack}", "maxSkew: 4, labelSelector: {matchLabels: {app: web}}", &[], &[])]
    #[case::its_place_is_taken("{topologyKey: rack}", "whenUnsatisfiable: ScheduleAnyway", &[], &[])]
    #[case::hard_does_not(HARD, "whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: web}}", &["hard spread on rack"], &[])]
    #[case::too_loose(HARD, "maxSkew: 4, labelSelector: {matchLabels: {app: web}}", &[], &["spread-too-loose"])]
    #[case::about_other_pods(HARD, "maxSkew: 1, labelSelector: {matchLabels: {app: db}}", &[], &["spread-misses-pod"])]
    fn beside_the_authors_constraint(
        #[case] entry: &str,
        #[case] own: &str,
        #[case] added: &[&str],
        #[case] codes: &[&str],
    ) {
        let case = Case::new(&format!("{{spread: [{entry}], antiAffinity: []}}"), &with_constraint(own));
        assert_eq!(case.added(), added);
        assert_eq!(case.codes(), codes);
    }

    #[rstest]
    #[case::several_replicas("kind: Deployment", "dev", &["not-spread"])]
    #[case::one_replica("{kind: Deployment, replicas: 1}", "dev", &[])]
    #[case::a_new_pod("owner: ReplicaSet", "dev", &[])]
    #[case::a_stored_pod("{owner: ReplicaSet, name: web-x}", "", &["not-spread"])]
    #[case::a_stored_bare_pod("{}", "", &[])]
    fn without_mutation(#[case] object: &str, #[case] user: &'static str, #[case] codes: &[&str]) {
        assert_eq!(Case::new("{mutate: false, highAvailability: true}", object).by(user).codes(), codes);
    }
}
