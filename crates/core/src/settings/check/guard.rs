//! Finds an override that lifts a limit in every namespace by accident: its list of namespaces is
//! there, but every item is commented out.

use crate::kubernetes::{LabelValues, Requirement, Toleration};
use crate::settings::effective::EffectiveSettings;
use crate::settings::layer::OnViolation;
use crate::settings::overrides::Override;
use crate::settings::source::Source;

/// The null matcher, if it leaves the override with no guard on namespaces.
pub fn emptied(entry: &Override) -> Option<&'static str> {
    let (matcher, selector) = (&entry.matcher, entry.matcher.namespace_selector.get());
    if entry.has_null_matcher {
        Some("match")
    } else if matcher.namespaces.get().is_some() || selector.is_some_and(|selector| !selector.is_empty()) {
        None
    } else if matcher.namespaces.is_null() {
        Some("match.namespaces")
    } else {
        let is_null = matcher.namespace_selector.is_null() || selector.is_some_and(|selector| selector.has_null);
        is_null.then_some("match.namespaceSelector")
    }
}

/// A limit of `before` that lets more through in `after`.
pub fn lifted<'s>(before: &EffectiveSettings<'s>, after: &EffectiveSettings<'_>) -> Option<Source<'s>> {
    let covered = |entry: &Toleration, by: &[Toleration]| by.iter().any(|other| other.covers(entry));
    let is_new = |entry: &&Toleration| !before.added_tolerations.iter().any(|old| old.covers(entry));
    let granted: Vec<_> = after.added_tolerations.iter().map(|entry| entry.value).filter(is_new).collect();

    let allowed = before.allowed_tolerations.first().filter(|old| {
        let new = after.allowed_tolerations.first();
        new.is_none_or(|new| new.iter().chain(granted.iter().copied()).any(|entry| !covered(entry, old)))
    });
    let denied = before.denied_tolerations.filter(|old| {
        let new = after.denied_tolerations.map_or(&[][..], |list| list.value);
        old.iter().any(|entry| !covered(entry, new) || granted.iter().any(|grant| grant.overlaps(entry)))
    });
    let still_holds = |limit: &Requirement| {
        let on_key = after.node_limits.iter().filter(|new| new.key == limit.key);
        on_key.fold(LabelValues::any(), |values, new| values.narrowed(new)).implies(limit)
    };
    let on_nodes = before.node_limits.iter().find(|limit| !still_holds(limit));
    let on_keys = before
        .allowed_keys
        .filter(|old| after.allowed_keys.is_none_or(|new| new.0.iter().any(|glob| !old.matches(glob))));
    let allows_node_name =
        |it: &EffectiveSettings<'_>| it.allow_node_name.map_or(it.any_limit().is_none(), |on| on.value);
    let unenforced = (allows_node_name(after) && !allows_node_name(before))
        || (before.on_violation, after.on_violation) == (OnViolation::Deny, OnViolation::Warn);
    let node_name_ban = before.allow_node_name.filter(|allowed| !allowed.value).map(|it| it.source);

    let sources = [allowed.map(|it| it.source), denied.map(|it| it.source), on_nodes.map(|it| it.source)];
    (sources.into_iter().flatten().next())
        .or(on_keys.map(|it| it.source))
        .or(before.any_limit().or(node_name_ban).filter(|_| unenforced))
}

#[cfg(test)]
mod tests {
    use crate::testing::checked;
    use rstest::rstest;

    const LIMITS: &str = "nodes: {require: {pool: general}}, tolerations: {allow: []}";

    #[rstest]
    #[case::allows_more("match: {namespaces: }, tolerations: {allow: '*'}", true)]
    #[case::grants("match: {namespaces: , ownerKinds: DaemonSet}, tolerations: {add: sku}", true)]
    #[case::moves("match: {namespaceSelector: }, nodes: {require: {pool: gpu}}", true)]
    #[case::only_warns("match: , onViolation: Warn", true)]
    #[case::allows_node_name("match: {namespaces: }, allowNodeName: true", true)]
    #[case::narrows("match: {namespaces: }, nodes: {require: {disk: ssd}}", false)]
    #[case::has_another_guard(
        "match: {namespaces: , namespaceSelector: {matchLabels: {a: b}}}, onViolation: Warn",
        false
    )]
    #[case::says_everywhere("match: {namespaces: '*'}, onViolation: Warn", false)]
    #[case::never_had_a_guard("match: {ownerKinds: DaemonSet}, onViolation: Warn", false)]
    fn refuses_an_emptied_override_that(#[case] entry: &str, #[case] refused: bool) {
        let fault = checked(&format!("{{{LIMITS}, overrides: [{{{entry}}}]}}")).err().map(|fault| fault.to_string());
        assert_eq!(fault.as_ref().map(|it| it.contains("in all namespaces")), refused.then_some(true), "{fault:?}");
    }
}
