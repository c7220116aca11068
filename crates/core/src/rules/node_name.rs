//! `nodeName` skips the scheduler, and so every taint and limit.
//!
//! Reads `nodeName`, and `allowNodeName`.

use crate::Finding;
use crate::kubernetes::Pod;
use crate::message::Quoted;
use crate::settings::EffectiveSettings;

pub fn check(pod: &Pod<'_>, settings: &EffectiveSettings<'_>) -> Option<Finding> {
    let node = pod.node_name()?;
    let (reason, source) = match (settings.allow_node_name, settings.any_limit()) {
        (Some(allowed), _) if !allowed.value => (format!("{} is false", allowed.source), allowed.source),
        (None, Some(limit)) => (format!("allowNodeName is off while {limit} is in force"), limit),
        _ => return None,
    };
    let message = format!("{} skips the scheduler, and {reason}; use node affinity instead", Quoted(node));
    Some(Finding::violation("node-name", pod.path("nodeName"), message).under(source))
}

#[cfg(test)]
mod tests {
    use crate::testing::Case;
    use rstest::rstest;

    #[rstest]
    #[case::no_limit("highAvailability: true", &[])]
    #[case::under_a_limit("tolerations: {deny: sku}", &["node-name"])]
    #[case::allowed("{tolerations: {deny: sku}, allowNodeName: true}", &[])]
    #[case::banned("allowNodeName: false", &["node-name"])]
    fn judges(#[case] settings: &str, #[case] codes: &[&str]) {
        assert_eq!(Case::new(settings, "spec: {nodeName: n0}").codes(), codes);
    }
}
