//! Judges what a workload's RuntimeClass will add to its pods. A Pod arrives with that already merged in.
//!
//! Reads `runtimeClassName` and the class's `scheduling`, and the limits on tolerations and nodes.

use super::draft::Draft;
use super::toleration_limits::Limits;
use super::{node_conflict, node_keys};
use crate::kubernetes::{Kind, LabelValues, Pod, Requirement, Scheduling, Toleration};
use crate::message::Quoted;
use crate::settings::EffectiveSettings;
use crate::{Cluster, Finding};

/// Read only where a limit is in force.
pub fn of<'c>(draft: &mut Draft<'_, '_>, cluster: &'c dyn Cluster) -> Option<Scheduling<'c>> {
    let name = draft.pod.runtime_class().filter(|_| draft.pod.source() != Kind::Pod)?;
    draft.settings.any_limit()?;
    match cluster.runtime_class(name) {
        Ok(class) => class.scheduling,
        Err(cause) => {
            let message = format!("its pods may yet be refused: {}", cause.for_object("RuntimeClass", name));
            draft.report([Finding::warning("runtime-class-unread", draft.pod.path("runtimeClassName"), message)]);
            None
        }
    }
}

pub fn check(class: &Scheduling<'_>, pod: &Pod<'_>, settings: &EffectiveSettings<'_>) -> Vec<Finding> {
    let (limits, path) = (Limits::new(pod, settings), || pod.path("runtimeClassName"));
    let tolerations = class.tolerations.iter().flatten().cloned().map(Toleration::from);
    let mut findings: Vec<_> = tolerations.filter_map(|each| limits.check(&each, path)).collect();
    for (key, value) in class.node_selector.iter() {
        findings.extend(node_keys::check_key(key, path, settings));
        let clashing = settings
            .node_limits_by_key()
            .filter(|on| on[0].key == key && node_conflict::clash(LabelValues::exactly(value), on));
        findings.extend(clashing.map(|on| node_conflict::conflict(path(), &[&Requirement::equals(key, value)], on)));
    }
    let name = Quoted(pod.runtime_class().unwrap_or_default());
    let blamed = |it: Finding| Finding { message: format!("in the RuntimeClass {name}, {}", it.message), ..it };
    findings.into_iter().map(blamed).collect()
}

#[cfg(test)]
mod tests {
    use crate::testing::Case;
    use rstest::rstest;

    const CLASS: &str = "{kind: RuntimeClass, metadata: {name: sandbox}, scheduling: {nodeSelector: {pool: safe}, tolerations: [{key: sandbox}]}}";

    #[rstest]
    #[case::its_toleration("tolerations: {allow: []}", &["toleration-not-allowed"])]
    #[case::its_selector("nodes: {require: {pool: general}}", &["node-conflict"])]
    #[case::its_key("nodes: {allowKeys: []}", &["node-key-not-allowed"])]
    #[case::it_meets_the_limit("{mutate: false, nodes: {require: {pool: safe}}}", &[])]
    fn judges(#[case] settings: &str, #[case] codes: &[&str]) {
        let case = Case::new(settings, "{kind: Deployment, spec: {runtimeClassName: sandbox}}").with(CLASS);
        assert_eq!(case.codes(), codes);
        assert!(case.decide().findings.iter().all(|finding| finding.message.contains(r#"RuntimeClass "sandbox""#)));
    }

    #[test]
    fn warns_of_a_class_that_cannot_be_read() {
        let case = Case::new("tolerations: {allow: []}", "{kind: Job, spec: {runtimeClassName: gone}}");
        assert_eq!(case.codes(), ["runtime-class-unread"]);
    }
}
