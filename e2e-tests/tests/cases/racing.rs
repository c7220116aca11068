//! Bindings that are under way at the same moment, which a case's fixed cluster cannot show.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use pod_placement::host::Host;
use pod_placement_core::rules::scale_down::RANK;
use pod_placement_e2e::{Module, merged, samples};
use pod_placement_harness::request::{self, text};
use pod_placement_harness::{Policy, SharedHost};
use rstest::rstest;
use serde_json::{Value, json};

/// A cluster in which one pod gets its node only once it has been read so many times.
struct Race {
    ahead: Value,
    reads: AtomicUsize,
    reads_until_bound: usize,
    before: SharedHost,
    after: SharedHost,
}

impl Host for Race {
    fn call(&self, operation: &str, query: &[u8]) -> Result<Vec<u8>, String> {
        let is_for_it = serde_json::from_slice::<Value>(query).unwrap()["name"] == self.ahead;
        let is_bound = is_for_it && self.reads.fetch_add(1, Ordering::Relaxed) >= self.reads_until_bound;
        if is_bound { &self.after } else { &self.before }.call(operation, query)
    }
}

/// The zone has the pods of these ranks. The one ahead turns out to go to another zone, where a guess would put it here.
#[rstest]
#[case::waits_to_see_who_fills_a_gap([1, 2], 3, "0", 4)]
#[case::but_not_for_ever([1, 2], usize::MAX, "3", 16)]
#[case::and_not_without_a_gap([0, 1], 3, "3", 0)]
fn a_replacement(
    #[case] ranks: [usize; 2],
    #[case] reads_until_bound: usize,
    #[case] rank: &str,
    #[case] reads: usize,
) {
    // A sample pod's zone is its index modulo three, and its rank is the quotient.
    let pod = |index| samples::running_pod("web", index);
    let unbound = |index| merged(pod(index), json!({"metadata": {"annotations": null}, "spec": {"nodeName": null}}));
    let (ahead, own) = (10, 12);
    let owner = json!({"kind": "ReplicaSet", "metadata": {"name": pod(0)["metadata"]["ownerReferences"][0]["name"]}});
    let cluster = |ahead| {
        let running = [1, 2, 4, 5, 7, 8].into_iter().chain(ranks.map(|rank| 3 * rank)).map(pod);
        let others = [merged(samples::deployment(&pod(0), 10), owner.clone()), ahead, unbound(own)];
        samples::cluster_with(own + 1, running.chain(others).collect())
    };
    let race = Arc::new(Race {
        ahead: pod(ahead)["metadata"]["name"].take(),
        reads: AtomicUsize::new(0),
        reads_until_bound,
        before: cluster(unbound(ahead)),
        after: cluster(pod(ahead)),
    });

    let request = request::bind(text(&pod(own)["metadata"]["name"]), text(&pod(own)["spec"]["nodeName"]), "shop");
    let answer = Module::built().admit(&request, &json!({"keepSpread": true}), &(race.clone() as SharedHost)).unwrap();
    let mut binding = request["object"].clone();
    json_patch::patch(&mut binding, &answer.patch).unwrap();
    let given = text(&binding["metadata"]["annotations"][RANK]).split(' ').next();
    assert_eq!((given, race.reads.load(Ordering::Relaxed)), (Some(rank), reads));
}
