//! Judges the pod label that picks a node label's value.
//!
//! Reads the pod's labels, and `fromLabel` and `among` in `nodes.require` and `nodes.prefer`.

use crate::Finding;
use crate::kubernetes::Pod;
use crate::message::{Quoted, examples};
use crate::settings::EffectiveSettings;

pub fn check(pod: &Pod<'_>, settings: &EffectiveSettings<'_>) -> Vec<Finding> {
    let undecided = settings.picked_by_label.iter().filter(|rule| rule.entry.picked_by(pod).is_none());
    undecided
        .filter_map(|rule| {
            let (label, among, source) = (rule.entry.pod_label()?, rule.entry.all(), rule.source);
            let finding = match pod.labels.get(label) {
                Some(value) => Finding::violation(
                    "label-not-among",
                    pod.labels_path(),
                    format!(
                        "{} picks a value for {} that {source} does not offer; use {}",
                        Quoted(format_args!("{label}={value}")),
                        Quoted(rule.key),
                        examples(among.iter().map(Quoted))
                    ),
                ),
                None if among.is_empty() => Finding::warning(
                    "label-missing",
                    pod.labels_path(),
                    format!(
                        "without the label {}, {source} adds no rule on {}; add it",
                        Quoted(label),
                        Quoted(rule.key)
                    ),
                ),
                None => return None,
            };
            Some(finding.under(source))
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use crate::testing::Case;
    use rstest::rstest;

    #[rstest]
    #[case::picked("{fromLabel: rack, among: [r1, r2]}", "{rack: r2}", &["nodes with k=r2"], &[])]
    #[case::unlabelled("{fromLabel: rack, among: [r1, r2]}", "{}", &["nodes with k in (r1,r2)"], &[])]
    #[case::not_offered("{fromLabel: rack, among: [r1, r2]}", "{rack: r3}", &["nodes with k in (r1,r2)"], &["label-not-among"])]
    #[case::any_value("{fromLabel: rack}", "{rack: r3}", &["nodes with k=r3"], &[])]
    #[case::nothing_to_go_by("{fromLabel: rack}", "{}", &[], &["label-missing"])]
    #[case::by_index("{byIndex: [a, b, c]}", "{apps.kubernetes.io/pod-index: '4'}", &["nodes with k=b"], &[])]
    #[case::by_name("{byIndex: [a, b, c]}", "{statefulset.kubernetes.io/pod-name: db-2}", &["nodes with k=c"], &[])]
    #[case::indexed_job("{byIndex: [a, b]}", "{batch.kubernetes.io/job-completion-index: '2'}", &["nodes with k=a"], &[])]
    #[case::no_ordinal("{byIndex: [a, b]}", "{}", &["nodes with k in (a,b)"], &[])]
    fn picks(#[case] rule: &str, #[case] labels: &str, #[case] added: &[&str], #[case] codes: &[&str]) {
        let case = Case::new(&format!("nodes: {{require: {{k: {rule}}}}}"), &format!("labels: {labels}"));
        assert_eq!((case.added(), case.codes()), (added.iter().map(ToString::to_string).collect(), codes.to_vec()));
    }
}
