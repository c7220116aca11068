//! The selector for "the other replicas".
//!
//! Reads the pod's labels, name, owner and own rules, a StatefulSet's selector, and `peers`.

use std::cell::OnceCell;

use super::operators;
use crate::cluster::Age;
use crate::kubernetes::names::{PER_POD_LABELS, POD_NAME, REVISION_HASH, TEMPLATE_HASHES};
use crate::kubernetes::{Kind, Operator, Pod, Requirement, Selector};
use crate::settings::EffectiveSettings;
use crate::{Cluster, Finding};

/// What people name a workload by. No controller changes these on a running pod.
const NAME_LABELS: [&str; 5] =
    ["app", "app.kubernetes.io/name", "app.kubernetes.io/instance", "app.kubernetes.io/component", "k8s-app"];

/// A label whose name has one of these words changes with an upgrade, with time, or from member to member.
const CHANGING_WORDS: [&str; 11] =
    ["version", "revision", "hash", "chart", "checksum", "generation", "state", "status", "ready", "index", "ordinal"];

/// Looked for once, and only if some rule needs it.
pub(super) struct Peers<'c> {
    cluster: &'c dyn Cluster,
    selector: OnceCell<Option<Selector>>,
}

impl<'c> Peers<'c> {
    pub fn new(cluster: &'c dyn Cluster) -> Self {
        Self { cluster, selector: OnceCell::new() }
    }

    pub fn selector(&self, pod: &Pod<'_>, settings: &EffectiveSettings<'_>) -> Option<&Selector> {
        self.selector.get_or_init(|| selector(pod, settings, self.cluster)).as_ref()
    }

    /// Warns if some rule wanted the selector and went without. A bare pod has no peers to miss.
    pub fn missed(&self, pod: &Pod<'_>, settings: &EffectiveSettings<'_>) -> Option<Finding> {
        (matches!(self.selector.get(), Some(None)) && pod.owner.is_some()).then(|| {
            let wanted = if settings.peer_labels.is_empty() { "such as app" } else { "from peers.labels" };
            let message =
                format!("no label identifies this pod's peers, so it is not spread or kept apart from them; add a label {wanted}");
            Finding::warning("no-peers", pod.labels_path(), message)
        })
    }
}

/// None if no label names the workload: such a selector would repel strangers too.
pub fn selector(pod: &Pod<'_>, settings: &EffectiveSettings<'_>, cluster: &dyn Cluster) -> Option<Selector> {
    let is_ignored = |key: &str| settings.ignored_labels.iter().any(|ignored| ignored == key);
    let usable = |mut selector: Selector| {
        selector.retain_keys(|key| !is_ignored(key));
        (narrowness(&selector).0 > 0 && selector.selects(&pod.labels)).then_some(selector)
    };
    let mut selector = if settings.peer_labels.is_empty() {
        (of_operator(pod).and_then(usable))
            .or_else(|| of_replica_set(pod).and_then(usable).filter(|it| it.reads_value_of(&TEMPLATE_HASHES)))
            .or_else(|| of_stateful_set(pod, cluster).and_then(usable))
            .or_else(|| of_own_rules(pod).filter_map(usable).max_by_key(narrowness))
            .or_else(|| usable(by_labels(pod, |key, value| is_lasting(pod, key, value))))?
    } else {
        usable(by_keys(pod, settings.peer_labels.iter().map(String::as_str).chain(TEMPLATE_HASHES)))?
    };
    // A Job or a DaemonSet may share a StatefulSet's labels, and required anti-affinity works both ways.
    if pod.is_owned_by(Kind::StatefulSet) && pod.labels.has(POD_NAME) && !is_ignored(POD_NAME) {
        selector.expressions.push(Requirement::exists(POD_NAME));
    }
    Some(selector)
}

/// A bare pod often has a workload's labels, as a chart's test hook does. A required term on those would
/// leave it Pending, or keep the workload's own pods off its node.
pub fn without_replicas_of_others(selector: &Selector, pod: &Pod<'_>, settings: &EffectiveSettings<'_>) -> Selector {
    let mut selector = selector.clone();
    if pod.owner.is_none() && settings.peer_labels.is_empty() && !is_operators_member(pod) {
        let absent = TEMPLATE_HASHES.into_iter().chain([REVISION_HASH]).filter(|key| !pod.labels.has(key));
        selector.expressions.extend(absent.map(|key| Requirement::new(key.into(), "DoesNotExist", Vec::new())));
    }
    selector
}

/// Whether the pod belongs to an operator that makes a workload, or a bare Pod, for each member.
pub fn is_operators_member(pod: &Pod<'_>) -> bool {
    operators::of(&pod.labels).is_some()
}

fn of_operator(pod: &Pod<'_>) -> Option<Selector> {
    let operator = operators::of(&pod.labels)?;
    let expressions = operator.present.map(Requirement::exists).into_iter().collect();
    Some(Selector { expressions, ..by_keys(pod, operator.shared.iter().copied()) })
}

/// With the hash each revision balances on its own, and required anti-affinity cannot deadlock a rollout.
fn of_replica_set(pod: &Pod<'_>) -> Option<Selector> {
    pod.is_owned_by(Kind::ReplicaSet).then(|| by_keys(pod, NAME_LABELS.into_iter().chain(TEMPLATE_HASHES)))
}

fn of_stateful_set(pod: &Pod<'_>, cluster: &dyn Cluster) -> Option<Selector> {
    if pod.source() == Kind::StatefulSet {
        return Some(pod.object.selector());
    }
    let owner = pod.owner.as_ref()?;
    let kind = owner.built_in(&[Kind::StatefulSet])?;
    Some(cluster.object(kind, pod.namespace, &owner.name, Age::FewSeconds).ok()?.selector())
}

fn of_own_rules<'p>(pod: &'p Pod<'_>) -> impl Iterator<Item = Selector> + 'p {
    let own = pod.separating_rules().filter(|rule| rule.selects_self).filter_map(|rule| rule.selector.clone());
    own.map(|mut selector| {
        selector.retain_keys(|key| pod.labels.get(key).is_none_or(|value| is_lasting(pod, key, value)));
        selector
    })
}

/// How many labels it pins to one value, then to a few, and then how many conditions it has.
fn narrowness(selector: &Selector) -> (usize, usize, usize) {
    let listing = || selector.expressions.iter().filter(|each| each.operator == Operator::In);
    let exact = selector.labels.len() + listing().filter(|each| each.values.len() == 1).count();
    (selector.labels.len() + listing().count(), exact, selector.keys().count())
}

fn by_keys<'k>(pod: &Pod<'_>, keys: impl Iterator<Item = &'k str>) -> Selector {
    let mut selector = Selector::default();
    keys.filter_map(|key| Some((key, pod.labels.get(key)?))).for_each(|(key, value)| selector.require(key, value));
    selector
}

fn by_labels(pod: &Pod<'_>, keep: impl Fn(&str, &str) -> bool) -> Selector {
    by_keys(pod, pod.labels.iter().filter(|(key, value)| keep(key, value)).map(|(key, _)| key))
}

/// Whether the pod's peers will have this label too, for as long as they run.
fn is_lasting(pod: &Pod<'_>, key: &str, value: &str) -> bool {
    if TEMPLATE_HASHES.contains(&key) {
        // A controller with revisions of its own replaces pods in place, so the old ones still count.
        return !pod.labels.has(REVISION_HASH);
    }
    let names_this_pod = pod.owner.is_some() && !value.is_empty() && value == &*pod.name;
    !(names_this_pod || PER_POD_LABELS.contains(&key) || has_changing_name(key) || is_version_number(value))
}

/// Finds `version` in `example.com/app-version`, `app_version` and `appVersion`.
fn has_changing_name(key: &str) -> bool {
    let name = key.rsplit('/').next().unwrap_or(key);
    name.split(['-', '_', '.']).any(|word| {
        let last_hump = word.rfind(|letter: char| letter.is_ascii_uppercase()).map_or(word, |at| &word[at..]);
        CHANGING_WORDS.iter().any(|known| known.eq_ignore_ascii_case(word) || known.eq_ignore_ascii_case(last_hump))
    })
}

/// Such as `8.15` or `v1.2.3-rc1`.
fn is_version_number(value: &str) -> bool {
    value.trim_start_matches('v').split_once('.').is_some_and(|(major, rest)| {
        major.parse::<u16>().is_ok() && rest.starts_with(|digit: char| digit.is_ascii_digit())
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::Case;
    use rstest::rstest;

    const STORED: &str = "{kind: StatefulSet, metadata: {name: db}, spec: {selector: {matchLabels: {app: db}}}}";
    const OWN_RULES: &str = "spec: {topologySpreadConstraints: [
        {topologyKey: a, labelSelector: {matchLabels: {team: x}}},
        {topologyKey: b, labelSelector: {matchLabels: {team: x, queue: q, app-version: '1'}}},
        {topologyKey: c, labelSelector: {matchLabels: {team: x, queue: other, more: z}}}]}";

    #[rstest]
    #[case::listed_labels(
        "labels: [tier]",
        "labels: {app: web, tier: a, pod-template-hash: h}",
        "pod-template-hash=h,tier=a"
    )]
    #[case::an_operator(
        "",
        "owner: KafkaCluster, labels: {app: kafka, kafka_cr: k, brokerId: '0'}",
        "app=kafka,kafka_cr=k"
    )]
    #[case::a_setup_job(
        "",
        "owner: Job, labels: {cnpg.io/cluster: pg, cnpg.io/instanceName: pg-2, cnpg.io/jobRole: join, job-name: pg-2-join}",
        "cnpg.io/cluster=pg,cnpg.io/instanceName"
    )]
    #[case::a_replica_set(
        "",
        "owner: ReplicaSet, labels: {app: web, leader: 'no', pod-template-hash: h}",
        "app=web,pod-template-hash=h"
    )]
    #[case::all_revisions(
        "ignoreLabels: pod-template-hash",
        "owner: ReplicaSet, name: web-x, labels: {app: web, tier: a, pod-template-hash: h}",
        "app=web,tier=a"
    )]
    #[case::a_stateful_set(
        "",
        "owner: StatefulSet, ownerName: db, labels: {app: db, role: primary, statefulset.kubernetes.io/pod-name: db-0}",
        "app=db,statefulset.kubernetes.io/pod-name"
    )]
    #[case::one_that_cannot_be_read(
        "",
        "owner: StatefulSet, ownerName: gone, labels: {app: db, role: primary}",
        "app=db,role=primary"
    )]
    #[case::the_narrowest_own_rule("", &format!("owner: Queue, labels: {{team: x, queue: q, app-version: '1', id: '7'}}, {OWN_RULES}"), "queue=q,team=x")]
    #[case::any_vendors_version(
        "",
        "owner: Queue, name: q-1, labels: {app: q, a.io/serverVersion: x, a.io/config-hash: z, a.io/image: v1.2.3, a.io/member: q-1}",
        "app=q"
    )]
    #[case::only_whole_words(
        "",
        "owner: Queue, labels: {statefulset: a, real-estate: b}",
        "real-estate=b,statefulset=a"
    )]
    fn finds_peers_by(#[case] peers: &str, #[case] pod: &str, #[case] selector: &str) {
        let settings = format!("{{antiAffinity: [{{topologyKey: rack}}], peers: {{{peers}}}}}");
        let case = Case::new(&settings, &format!("{{{pod}}}")).with(STORED);
        case.placed(|pod| {
            assert_eq!(pod.anti_affinity.preferred[0].rule.selector.as_ref().unwrap().to_string(), selector)
        });
    }

    #[rstest]
    #[case::owned("{owner: Queue, labels: {version: a}}", &["no-peers"])]
    #[case::bare("labels: {}", &[])]
    fn without_peers_adds_nothing(#[case] pod: &str, #[case] codes: &[&str]) {
        let case = Case::new("highAvailability: true", pod);
        assert_eq!((case.added().len(), case.codes()), (0, codes.to_vec()));
    }
}
