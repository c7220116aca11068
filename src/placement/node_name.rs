//! `nodeName` skips the scheduler, and so every taint and limit.
//!
//! Reads `nodeName`, and `allowNodeName`.

use crate::findings::Findings;
use crate::kubernetes::{Kind, Pod};
use crate::message::Quoted;
use crate::settings::Effective;

pub fn check(pod: &Pod<'_>, rules: &Effective<'_>, audit: bool, findings: &mut Findings) {
    let set_by_scheduler = audit && pod.source == Kind::Pod;
    if pod.node_name.is_empty() || set_by_scheduler {
        return;
    }
    let reason = match (rules.allow_node_name, rules.any_limit()) {
        (Some(allowed), _) if !allowed.value => format!("{} is false", allowed.setting),
        (None, Some(limit)) => format!("allowNodeName is off while {limit} is in force"),
        _ => return,
    };
    findings.violation(format_args!(
        "{}.nodeName: {} skips the scheduler, and {reason}; use node affinity instead",
        pod.path(),
        Quoted(&*pod.node_name)
    ));
}
