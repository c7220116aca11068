//! Whether the nodes call for the other form of `highAvailability`.

use pod_placement_core::Settings;
use pod_placement_core::capacity::advice;
use pod_placement_core::kubernetes::Pod;
use pod_placement_core::record::RECORD;
use pod_placement_core::settings::{NamespaceRules, Subject};

use crate::report::model::Note;
use crate::report::reach;
use crate::report::survey::Survey;

/// `pod` is as it would leave admission.
pub fn check(pod: &Pod<'_>, replicas: usize, settings: &Settings, survey: &Survey<'_>) -> Option<Note> {
    let record = pod.annotations.get(RECORD).filter(|_| replicas > 1)?;
    let found = survey.advice.get(format!("{} {record}", reach::rules(pod)), || {
        let mut pod = pod.clone();
        pod.replicas = replicas.try_into().ok();
        let (namespace, rules) = (survey.cluster.namespace(pod.namespace).ok(), NamespaceRules::default());
        let subject =
            Subject { namespace_labels: namespace.as_ref().map(|it| &it.metadata.labels), ..Subject::of(&pod) };
        advice::check(&pod, &settings.effective(subject, &rules).ok()?, survey.site.nodes)
    });
    // Advice that names no setting is about one author's rule.
    let finding = (*found).as_ref().filter(|finding| finding.setting.is_some())?;
    Some(Note { code: finding.code, message: finding.message.clone() })
}
