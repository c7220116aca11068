//! What is worth saying once about a whole preview. A note never makes it fail.

use std::collections::HashSet;

use pod_placement_core::capacity::NOT_CHECKED;
use pod_placement_core::message::{Quoted, examples};
use pod_placement_core::{Cluster, Exemption, Finding};
use serde::Serialize;

use super::outcome::Outcome;
use crate::settings::{Loaded, strings};

/// The findings about the Nodes that matter even where `capacity` is off.
const SAID_ONCE: [&str; 3] = ["light-suits", "light-needs-zones", NOT_CHECKED];

#[derive(Serialize)]
pub struct Note {
    pub code: &'static str,
    pub message: String,
}

pub fn about(workloads: &[Outcome], loaded: &Loaded, cluster: &dyn Cluster) -> Vec<Note> {
    let no_nodes = cluster.nodes().err().map(|cause| Note {
        code: NOT_CHECKED,
        message: format!("capacity was not checked, so a mistyped node label would pass: cannot read Nodes: {cause}"),
    });
    let on_nodes = || workloads.iter().flat_map(|outcome| &outcome.standing.on_nodes);
    let advice = SAID_ONCE.into_iter().filter_map(|code| on_nodes().find(|finding| finding.code == code));
    (no_nodes.into_iter())
        .chain(advice.map(|finding| Note { code: finding.code, message: finding.to_string() }))
        .chain(pending_anyway(workloads))
        .chain(unused_overrides(workloads, loaded))
        .chain(unused_exemptions(workloads, loaded))
        .collect()
}

fn pending_anyway(workloads: &[Outcome]) -> Option<Note> {
    let has_shortage = |findings: &[Finding]| findings.iter().any(|finding| finding.shortage.is_some());
    let unmentioned = |it: &&Outcome| has_shortage(&it.standing.on_nodes) && !has_shortage(&it.standing.findings);
    let names: Vec<_> = workloads.iter().filter(unmentioned).map(|outcome| &outcome.id).collect();
    (!names.is_empty()).then(|| Note {
        code: "pending-anyway",
        message: format!(
            "with or without these settings, the Nodes have no room for some pods of {}; capacity: Warn says why",
            examples(names.iter())
        ),
    })
}

fn unused_overrides<'a>(workloads: &'a [Outcome], loaded: &'a Loaded) -> impl Iterator<Item = Note> {
    let used: HashSet<_> =
        workloads.iter().flat_map(|outcome| &outcome.standing.overrides).map(String::as_str).collect();
    let unused = loaded.settings.override_names().filter(move |name| !used.contains(name));
    unused.map(|name| Note {
        code: "override-unused",
        message: format!("the override {} matched no workload", Quoted(name)),
    })
}

fn unused_exemptions<'a>(workloads: &'a [Outcome], loaded: &'a Loaded) -> impl Iterator<Item = Note> {
    let glob_of = |outcome: &'a Outcome| match outcome.standing.exempt.as_ref()? {
        Exemption::Namespace(glob) => Some(&**glob),
        Exemption::KubeSystem => Some("kube-system"),
        _ => None,
    };
    let used: HashSet<_> = workloads.iter().filter_map(glob_of).collect();
    let unused = loaded.settings.exempt.namespace_globs().iter().filter(move |glob| !used.contains(glob.as_str()));
    let untried = ["users", "groups"].into_iter().filter(|field| !strings(&loaded.written["exempt"][field]).is_empty());
    let unused = unused.map(|glob| Note {
        code: "exemption-unused",
        message: format!("{} in exempt.namespaces matched no workload", Quoted(glob)),
    });
    unused.chain(untried.map(|field| Note {
        code: "exemption-untried",
        message: format!(
            "exempt.{field} was not tried, since a manifest names no user; `pod-placement test` can try it"
        ),
    }))
}
