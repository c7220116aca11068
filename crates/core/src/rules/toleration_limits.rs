//! Judges tolerations by what they tolerate, not by how they are spelt.
//!
//! Reads `tolerations` and the containers' resources, and `tolerations.allow`, `tolerations.deny`
//! and the Namespace's whitelist.

use crate::Finding;
use crate::kubernetes::{Effect, Pod, Toleration};
use crate::message::{Quoted, examples};
use crate::settings::EffectiveSettings;

/// Judges the pod's tolerations at these indexes.
pub fn check(pod: &Pod<'_>, indexes: impl Iterator<Item = usize>, settings: &EffectiveSettings<'_>) -> Vec<Finding> {
    if settings.allowed_tolerations.is_empty() && settings.denied_tolerations.is_none() {
        return Vec::new();
    }
    let limits = Limits::new(pod, settings);
    let check = |index: usize| limits.check(&pod.tolerations[index], || pod.path(format_args!("tolerations[{index}]")));
    indexes.filter_map(check).collect()
}

pub struct Limits<'a> {
    pod: &'a Pod<'a>,
    settings: &'a EffectiveSettings<'a>,
    built_in: Vec<Toleration>,
}

impl<'a> Limits<'a> {
    pub fn new(pod: &'a Pod<'a>, settings: &'a EffectiveSettings<'a>) -> Self {
        Self { pod, settings, built_in: pod.built_in_tolerations() }
    }

    pub fn check(&self, toleration: &Toleration, path: impl FnOnce() -> String) -> Option<Finding> {
        let mut granted = self.built_in.iter().chain(self.settings.added_tolerations.iter().map(|entry| entry.value));
        if granted.any(|entry| entry.covers(toleration)) {
            return None;
        }
        let shown = Quoted(toleration);

        if let Some(denied) = self.settings.denied_tolerations
            && let Some(entry) = denied.iter().find(|entry| entry.overlaps(toleration))
        {
            let mend = if entry.covers(toleration) { "remove it" } else { "remove it, or narrow it to other taints" };
            let message =
                format!("{shown} tolerates a taint that {} forbids as {}; {mend}", denied.source, Quoted(entry));
            return Some(Finding::violation("toleration-denied", path(), message).under(denied.source));
        }

        let mut lists = self.settings.allowed_tolerations.iter();
        let allowed = lists.find(|entries| !entries.iter().any(|entry| entry.covers(toleration)))?;
        // The ExtendedResourceToleration plugin adds these, and only nodes with the resource can take the pod.
        if toleration.effect == Effect::NoSchedule && self.pod.demand().needs_extended(&toleration.key) {
            return None;
        }
        let instead = match allowed.value {
            [] => String::new(),
            entries => format!(", or keep within {}", examples(entries.iter().map(Quoted))),
        };
        let message = format!("{shown} is not covered by {}; remove it{instead}", allowed.source);
        Some(Finding::violation("toleration-not-allowed", path(), message).under(allowed.source))
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Case;
    use rstest::rstest;

    #[rstest]
    #[case::denied("{deny: sku}", "{key: sku, value: gpu}", &["toleration-denied"])]
    #[case::a_wildcard("{deny: sku}", "{operator: Exists}", &["toleration-denied"])]
    #[case::another_value("{deny: sku=gpu}", "{key: sku, value: cpu}", &[])]
    #[case::not_allowed("{allow: spot}", "{key: sku}", &["toleration-not-allowed"])]
    #[case::allowed("{allow: sku}", "{key: sku, value: gpu}", &[])]
    #[case::added_anyway("{allow: [], add: sku}", "{key: sku}", &[])]
    #[case::the_spelling_that_rancher_keeps("{allow: '[]'}", "{key: sku}", &["toleration-not-allowed"])]
    fn judges(#[case] lists: &str, #[case] toleration: &str, #[case] codes: &[&str]) {
        let case = Case::new(&format!("tolerations: {lists}"), &format!("spec: {{tolerations: [{toleration}]}}"));
        assert_eq!(case.codes(), codes);
    }

    #[rstest]
    #[case::one(&["1"], true)]
    #[case::none(&["0"], false)]
    #[case::read_as_none(&["1e19"], false)]
    #[case::with_a_suffix(&["100E"], false)]
    #[case::only_the_sum_overflows(&["5E", "5E"], false)]
    #[case::beside_a_real_amount(&["1", "9223372036854775807"], false)]
    fn a_resource_earns_its_toleration_only_if_the_scheduler_demands_it(
        #[case] amounts: &[&str],
        #[case] passes: bool,
    ) {
        let containers: Vec<_> =
            amounts.iter().map(|it| format!("{{resources: {{limits: {{a.io/b: '{it}'}}}}}}")).collect();
        let tolerations = "[{key: a.io/b, operator: Exists, effect: NoSchedule}]";
        let pod = format!("spec: {{containers: [{}], tolerations: {tolerations}}}", containers.join(","));
        assert_eq!(Case::new("tolerations: {allow: []}", &pod).codes().is_empty(), passes);
    }
}
