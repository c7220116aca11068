//! Limits the node labels that an author may select on.
//!
//! Reads the keys in `nodeSelector` and `affinity.nodeAffinity`, and `nodes.allowKeys`.

use crate::Finding;
use crate::kubernetes::Pod;
use crate::message::{Quoted, examples};
use crate::settings::EffectiveSettings;

pub fn check(pod: &Pod<'_>, is_judged: impl Fn(&str) -> bool, settings: &EffectiveSettings<'_>) -> Vec<Finding> {
    if settings.allowed_keys.is_none() {
        return Vec::new();
    }
    let judged = pod.nodes.keys().into_iter().filter(|(_, key)| is_judged(key));
    judged.filter_map(|(place, key)| check_key(key, || pod.path(place), settings)).collect()
}

pub fn check_key(key: &str, path: impl FnOnce() -> String, settings: &EffectiveSettings<'_>) -> Option<Finding> {
    let allowed = settings.allowed_keys.filter(|_| !is_allowed(key, settings))?;
    let instead = match &allowed.0[..] {
        [] => String::new(),
        globs => format!(", or select on {}", examples(globs.iter().map(Quoted))),
    };
    let message = format!("the key {} is not in {}; remove it{instead}", Quoted(key), allowed.source);
    Some(Finding::violation("node-key-not-allowed", path(), message).under(allowed.source))
}

/// The policy's own keys always are.
pub fn is_allowed(key: &str, settings: &EffectiveSettings<'_>) -> bool {
    settings.allowed_keys.is_none_or(|allowed| allowed.matches(key))
        || settings.node_limits.iter().any(|limit| limit.key == key)
        || settings.preferred_nodes.iter().any(|preference| preference.requirement.key == key)
}

#[cfg(test)]
mod tests {
    use crate::testing::Case;
    use rstest::rstest;

    #[rstest]
    #[case::listed("{allowKeys: kubernetes.io/*}", "{kubernetes.io/os: linux}", &[])]
    #[case::not_listed("{allowKeys: kubernetes.io/*}", "{pool: a}", &["node-key-not-allowed"])]
    #[case::the_policys_own("{allowKeys: [], require: {pool: [a, b]}}", "{pool: a}", &[])]
    fn judges(#[case] nodes: &str, #[case] selector: &str, #[case] codes: &[&str]) {
        assert_eq!(
            Case::new(&format!("nodes: {nodes}"), &format!("spec: {{nodeSelector: {selector}}}")).codes(),
            codes
        );
    }
}
