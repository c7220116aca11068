//! Warns where two overrides match, and the later one's list takes away a hard rule of the earlier one.

use crate::Finding;
use crate::message::Quoted;
use crate::settings::{AwayFrom, EffectiveSettings, Source};

pub fn check(settings: &EffectiveSettings<'_>) -> Vec<Finding> {
    let spread = settings.replaced_spread.iter().filter(|(old, _)| {
        let mut on_key = settings.spread_entries().iter().filter(|new| new.key == old.key);
        !on_key.any(|new| new.entry.is_hard() && new.entry.max_skew() <= old.entry.max_skew())
    });
    let terms = settings.replaced_anti_affinity.iter().filter(|(old, _)| {
        let target =
            |it: Option<&AwayFrom>| it.map(|it| (it.selector(), it.same_labels().to_vec(), it.namespaces().to_vec()));
        let mut on_key = settings.anti_affinity_entries().iter().filter(|new| new.key == old.key);
        !on_key.any(|new| new.entry.is_hard() && target(new.entry.away_from()) == target(old.entry.away_from()))
    });
    (spread.map(|(old, by)| finding("hard spread", old.key, old.source, *by)))
        .chain(terms.map(|(old, by)| finding("required term", old.key, old.source, *by)))
        .collect()
}

fn finding(rule: &str, key: &str, from: Source<'_>, by: Source<'_>) -> Finding {
    let message = format!(
        "{by} weakens the {rule} on {} from {from}, because the later list wins; match only one of them",
        Quoted(key)
    );
    Finding::warning("override-weakened", String::new(), message).under(by)
}

#[cfg(test)]
mod tests {
    use crate::testing::Case;
    use rstest::rstest;

    const HARD: &str = "{spread: [{topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]}";
    const SOFT: &str = "{spread: [{topologyKey: zone}]}";

    #[rstest]
    #[case::softened(HARD, SOFT, true)]
    #[case::loosened(HARD, "{spread: [{topologyKey: zone, whenUnsatisfiable: DoNotSchedule, maxSkew: 2}]}", true)]
    #[case::hardened(SOFT, HARD, false)]
    #[case::repeated(HARD, HARD, false)]
    #[case::a_term_dropped("{antiAffinity: [{topologyKey: hostname, type: Required}]}", "{antiAffinity: []}", true)]
    fn warns(#[case] first: &str, #[case] second: &str, #[case] warned: bool) {
        let codes = Case::new(&format!("overrides: [{first}, {second}]"), "{}").codes();
        assert_eq!(codes == ["override-weakened"], warned, "{codes:?}");
    }
}
