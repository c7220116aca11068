//! Adds tolerations.
//!
//! Reads `tolerations`, and `tolerations.add` and the Namespace's defaults.

use super::draft::Draft;
use super::toleration_limits::Limits;
use crate::edit::Change;
use crate::kubernetes::{Kind, Toleration};
use crate::settings::{Source, Sourced};

pub fn add(draft: &mut Draft<'_, '_>) {
    let settings = draft.settings;
    let defaults = settings.default_tolerations.iter().map(|entry| settings.default_tolerations.source.gives(entry));
    let all: Vec<_> = settings.added_tolerations.iter().copied().chain(defaults).collect();
    let entries = || all.iter().enumerate().filter(|&(index, entry)| !is_superseded(entry, &all[index + 1..]));

    // The API server adds its own tolerations only to Pods, so in a DaemonSet's template they are the author's.
    if draft.pod.source() != Kind::DaemonSet {
        for (_, entry) in entries().filter(|(_, entry)| entry.is_failover()) {
            for index in 0..draft.pod.tolerations.len() {
                let own = &draft.pod.tolerations[index];
                if own.is_api_server_default() && own.key == entry.key && own.seconds != entry.seconds {
                    draft.edit(Change::RetimeToleration { index, seconds: entry.seconds }, entry.source);
                }
            }
        }
    }

    for (index, entry) in entries() {
        if draft.pod.tolerations.iter().any(|own| own.covers(entry)) {
            continue;
        }
        // Whoever can annotate a Namespace must not be able to lift a limit.
        if let Source::NamespaceAnnotation(_) = entry.source {
            let path = || format!("{}[{}]", entry.source, index - settings.added_tolerations.len());
            draft.report(Limits::new(&draft.pod, settings).check(entry, path));
        }
        draft.edit(Change::AddToleration(entry.value.clone()), entry.source);
    }
}

/// The last word on how long to tolerate a taint wins.
fn is_superseded(entry: &Toleration, later: &[Sourced<'_, &Toleration>]) -> bool {
    let is_same_failover = |other: &Toleration| entry.key == other.key && entry.is_failover() && other.is_failover();
    later.iter().any(|other| entry.is_for_same_taints(other) || is_same_failover(other))
}

#[cfg(test)]
mod tests {
    use crate::testing::Case;
    use rstest::rstest;

    const SOONER: &str =
        "{key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 30}";

    #[rstest]
    #[case::missing("sku=gpu", "", &["toleration sku=gpu"])]
    #[case::covered("sku=gpu", "{key: sku, operator: Exists}", &[])]
    #[case::the_api_servers_own(SOONER, &SOONER.replace("30", "300"), &["toleration node.kubernetes.io/not-ready:NoExecute for 30s"])]
    #[case::the_authors_own(SOONER, &SOONER.replace("30", "60"), &[])]
    fn adds(#[case] entry: &str, #[case] own: &str, #[case] added: &[&str]) {
        let case = Case::new(&format!("tolerations: {{add: [{entry}]}}"), &format!("spec: {{tolerations: [{own}]}}"));
        assert_eq!(case.added(), added);
    }
}
