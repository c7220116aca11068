//! `pod-placement check`: validates settings, and warns of those that are valid but surely not meant.
//!
//! The policy cannot warn: Kubewarden takes only a yes or a no for settings.

mod exemptions;
mod labels;
mod overrides;
mod preferences;

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;
use pod_placement_core::Finding;

use crate::settings::{self, Loaded, layers};
use crate::style::YELLOW;
use crate::{FAILED, FailOn, Output};

/// Letters to add, drop, change or swap. Further than this, a name is another name and not a slip.
const MOST_SLIPS: usize = 2;

#[derive(clap::Args)]
#[command(after_help = "Exits with 0 if they are valid, and 2 if not. With --fail-on warning, a warning makes that 1.")]
pub struct Arguments {
    /// Plain settings or ClusterAdmissionPolicies; - reads standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The least that makes it fail
    #[arg(long, value_enum, default_value = "error", value_name = "LEVEL")]
    fail_on: FailOn,
}

pub fn run(arguments: &Arguments) -> Result<Output> {
    let (mut text, mut code) = (String::new(), 0);
    for file in &arguments.files {
        for loaded in settings::read_all(file)? {
            for doubt in doubts(&loaded) {
                writeln!(text, "{}: {YELLOW}warning:{YELLOW:#} {doubt}", loaded.origin)?;
                code = if arguments.fail_on == FailOn::Warning { FAILED } else { 0 };
            }
            writeln!(text, "{}: valid", loaded.origin)?;
        }
    }
    Ok(Output { text, code })
}

/// Each path is into the settings.
pub fn doubts(loaded: &Loaded) -> Vec<Finding> {
    let mut found = exemptions::doubts(loaded);
    for (index, layer) in layers(&loaded.written).enumerate() {
        let (mut own, mut prefix) = (labels::doubts(layer), String::new());
        own.extend(preferences::doubt(layer, &loaded.written));
        if let Some(index) = index.checked_sub(1) {
            own.extend(overrides::doubts(layer, &loaded.settings.exempt));
            prefix = format!("overrides[{index}].");
        }
        let moved = |it: Finding| Finding { path: format!("{prefix}{}", it.path).trim_end_matches('.').into(), ..it };
        found.extend(own.into_iter().map(moved));
    }
    found
}

/// The known name that this is a slip for. None if it is itself known.
fn slip_for(written: &str, known: &[&'static str]) -> Option<&'static str> {
    let distance = |name: &str| strsim::osa_distance(&written.to_lowercase(), &name.to_lowercase());
    let nearest = known.iter().copied().min_by_key(|name| distance(name))?;
    // A short name is only a few letters away from any other.
    (!known.contains(&written) && distance(nearest) <= MOST_SLIPS.min(nearest.len() / 4)).then_some(nearest)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::Origin;
    use rstest::rstest;

    fn doubts_of(fields: &str) -> Vec<String> {
        let written = serde_saphyr::from_str(&format!("{{highAvailability: true, {fields}}}")).unwrap();
        let loaded = Loaded::new(Origin { file: "test".into(), line: 1 }, written).unwrap();
        doubts(&loaded).iter().map(ToString::to_string).collect()
    }

    fn matching(matcher: &str) -> String {
        format!("overrides: [{{name: a, match: {{{matcher}}}, keepSpread: false}}]")
    }

    #[rstest]
    #[case::plural_kind(&matching("ownerKinds: [deployments]"), "overrides[0].match.ownerKinds: \"deployments\" is no kind of owner; write Deployment")]
    #[case::short_kind(&matching("ownerKinds: sts"), "write StatefulSet")]
    #[case::misspelt_kind(&matching("ownerKinds: DeamonSet"), "write DaemonSet")]
    #[case::jobs(&matching("ownerKinds: Jobs"), "write Job")]
    #[case::cron_jobs(&matching("ownerKinds: cronjobs"), "write Job")]
    #[case::bare_pods(&matching("ownerKinds: Pod"), "write None")]
    #[case::resource(&matching("resources: gpu"), "such as nvidia.com/gpu")]
    #[case::exempt_override(&matching("namespaces: kube-system"), "never applies")]
    #[case::empty_override("overrides: [{name: a, match: {namespaces: shop}}]", "overrides[0]: it sets nothing")]
    #[case::joined_users("exempt: {users: 'alice, bob'}", "exempt.users: \"alice, bob\" is one name")]
    #[case::joined_groups("exempt: {groups: ['ops,dev']}", "is one name")]
    #[case::group_as_user("exempt: {users: 'system:serviceaccounts:ci'}", "move it to exempt.groups")]
    #[case::user_as_group("exempt: {groups: 'system:serviceaccount:ci:bot'}", "move it to exempt.users")]
    #[case::controllers("exempt: {users: 'system:*'}", "every Deployment's pods")]
    #[case::everybody("exempt: {groups: 'system:authenticated'}", "every Deployment's pods")]
    #[case::everywhere("exempt: {namespaces: '*'}", "every namespace")]
    #[case::topology_key(
        "spread: [{topologyKey: zones}]",
        "spread[0].topologyKey: \"zones\" looks like a slip for \"zone\""
    )]
    #[case::zone_key("zoneKey: topology.kubernetes.io/zome", "topology.kubernetes.io/zone")]
    #[case::node_key("nodes: {require: {kubernetes.io/Arch: amd64}}", "kubernetes.io/arch")]
    #[case::deprecated_key("zoneKey: failure-domain.beta.kubernetes.io/zone", "is deprecated")]
    #[case::architecture("nodes: {deny: {kubernetes.io/arch: [aarch64]}}", "write arm64")]
    #[case::system("spread: [], nodes: {prefer: {kubernetes.io/os: {values: Linux, weight: 5}}}", "write linux")]
    #[case::preference("nodes: {prefer: {disk: ssd}}", "set Light")]
    #[case::preference_of_an_override(
        "overrides: [{highAvailability: true, nodes: {prefer: {disk: ssd}}}]",
        "overrides[0].highAvailability"
    )]
    fn doubts_once(#[case] fields: &str, #[case] words: &str) {
        let found = doubts_of(fields);
        assert!(matches!(&found[..], [only] if only.contains(words)), "{found:?}");
    }

    #[rstest]
    #[case::kinds(&matching("ownerKinds: [deployment, Job, None, CloneSet, Prometheus, Node]"))]
    #[case::resources(&matching("resources: [cpu, hugepages-2Mi, nvidia.com/gpu]"))]
    #[case::one_live_namespace(&matching("namespaces: [kube-system, shop]"))]
    #[case::directory_names("exempt: {users: 'CN=alice,OU=ops', groups: [Site Reliability, 'system:masters']}")]
    #[case::one_account("exempt: {users: 'system:serviceaccount:ci:*'}")]
    #[case::keys(
        "spread: [{topologyKey: Hostname}, {topologyKey: rack}], nodes: {require: {kubernetes.io/os: linux, zones: a}}"
    )]
    #[case::preference_under_light("overrides: [{highAvailability: Light, nodes: {prefer: {disk: ssd}}}]")]
    #[case::opting_for_a_preference("overrides: [{nodes: {prefer: {disk: ssd}}}]")]
    fn has_no_doubt_of(#[case] fields: &str) {
        assert_eq!(doubts_of(fields), [""; 0]);
    }
}
