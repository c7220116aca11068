//! Exemptions that cover nobody, or nearly everybody.

use pod_placement_core::message::Quoted;
use pod_placement_core::{Exemption, Finding, User};

use crate::settings::{Loaded, strings};

const ACCOUNT: &str = "system:serviceaccount:";
const ACCOUNTS: &str = "system:serviceaccounts";

pub fn doubts(loaded: &Loaded) -> Vec<Finding> {
    let mut found = Vec::new();
    for field in ["users", "groups"] {
        for name in strings(&loaded.written["exempt"][field]) {
            let message = covers_nobody(field, name).map(|cause| format!("{} {cause}", Quoted(name)));
            found.extend(message.map(|it| Finding::warning("exempts-nobody", format!("exempt.{field}"), it)));
        }
    }
    let too_wide = |field: &str, glob: &str, what: &str| {
        Finding::warning("exempts-too-much", format!("exempt.{field}"), format!("{} {what}", Quoted(glob)))
    };
    let controller = User {
        name: "system:serviceaccount:kube-system:replicaset-controller".into(),
        groups: [ACCOUNTS, "system:serviceaccounts:kube-system", "system:authenticated"].map(Into::into).into(),
    };
    let frees_pods = "covers the ReplicaSet controller, so it exempts every Deployment's pods; narrow it";
    match loaded.settings.exempt.for_user(&controller) {
        Some(Exemption::User(glob)) => found.push(too_wide("users", &glob, frees_pods)),
        Some(Exemption::Group(glob)) => found.push(too_wide("groups", &glob, frees_pods)),
        _ => {}
    }
    let everywhere = loaded.settings.exempt.namespace_globs().iter().find(|glob| *glob == "*");
    found.extend(
        everywhere.map(|glob| too_wide("namespaces", glob, "exempts every namespace, so the policy does nothing")),
    );
    found
}

fn covers_nobody(field: &str, name: &str) -> Option<&'static str> {
    match field {
        // A directory's name, such as CN=alice,OU=ops, has commas of its own.
        _ if name.contains([',', ';']) && !name.contains('=') => Some("is one name, and not several; write a list"),
        "users" if name.starts_with(ACCOUNTS) => Some("is a group; move it to exempt.groups"),
        "groups" if name.starts_with(ACCOUNT) => Some("is a user; move it to exempt.users"),
        _ => None,
    }
}
