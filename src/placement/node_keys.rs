//! Limits the node labels that an author may select on.
//!
//! Reads the keys in `nodeSelector` and `affinity.nodeAffinity`, and `nodes.allowKeys`.

use crate::findings::Findings;
use crate::kubernetes::Pod;
use crate::message::{Quoted, examples};
use crate::settings::Effective;

pub fn check(pod: &Pod<'_>, is_judged: impl Fn(&str) -> bool, rules: &Effective<'_>, findings: &mut Findings) {
    let Some(allowed) = rules.allowed_keys else { return };
    let is_policys_own = |key: &str| rules.node_limits.iter().chain(&rules.preferred_nodes).any(|rule| rule.key == key);
    let path = pod.path();
    let instead = match &allowed.0[..] {
        [] => String::new(),
        globs => format!(", or select on {}", examples(globs.iter().map(Quoted))),
    };
    for (place, key) in pod.nodes.keys() {
        if is_judged(key) && !allowed.matches(key) && !is_policys_own(key) {
            findings.violation(format_args!(
                "{path}.{place}: the key {} is not in {}; remove it{instead}",
                Quoted(key),
                allowed.setting
            ));
        }
    }
}
