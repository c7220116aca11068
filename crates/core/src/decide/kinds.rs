//! Sorts a workload's replicas into those that get the same rules.

use super::context::{Context, check_work};
use crate::Error;
use crate::kubernetes::{Object, Pod};
use crate::settings::EffectiveSettings;

/// Of the ordinals that are tried, beside the last. The rest are neither judged nor counted.
const MOST_ORDINALS: usize = 256;
/// Bytes of the pod to read again, and overrides to match, for all ordinals together.
const MOST_REREADING: usize = 2_000_000;
const BYTES_PER_OVERRIDE: usize = 32;

pub struct Replicas<'a> {
    /// The first of them.
    pub pod: Pod<'a>,
    pub settings: EffectiveSettings<'a>,
    pub ordinal: u32,
    pub count: u32,
    /// Empty where the workload has only this kind.
    pub ordinals: Vec<u32>,
}

/// For `count` replicas. There is always at least one kind.
pub fn of<'a>(object: &'a Object<'a>, count: u32, context: &'a Context<'_>) -> Result<Vec<Replicas<'a>>, Error> {
    let first = object.first_ordinal();
    let kind_at = |ordinal: u32| {
        let pod = object.nth_pod(context.namespace(), ordinal)?;
        Ok::<_, Error>(Replicas {
            settings: context.effective(&pod, ordinal)?,
            pod,
            ordinal,
            count: 1,
            ordinals: vec![ordinal],
        })
    };
    let mut kinds = vec![kind_at(first)?];
    if count > 1 && context.settings.tell_replicas_apart(&kinds[0].pod) {
        let each = kinds[0].pod.size
            + object.annotations_size()
            + BYTES_PER_OVERRIDE * context.settings.override_names().count();
        let offsets = (1..count - 1).take(MOST_ORDINALS.min(MOST_REREADING / each.max(1))).chain([count - 1]);
        for ordinal in offsets.map(|offset| first.saturating_add(offset)) {
            let next = kind_at(ordinal)?;
            match kinds.iter_mut().find(|kind| have_same_rules(&kind.settings, &next.settings)) {
                Some(kind) => {
                    kind.count += 1;
                    kind.ordinals.push(ordinal);
                }
                None => kinds.push(next),
            }
        }
        check_work(&kinds[0].pod, kinds.iter().map(|kind| kind.settings.size()).sum())?;
    }
    if let [only] = &mut kinds[..] {
        (only.count, only.ordinals) = (count, Vec::new());
    }
    Ok(kinds)
}

fn have_same_rules(left: &EffectiveSettings<'_>, right: &EffectiveSettings<'_>) -> bool {
    left.overrides == right.overrides
        && left.node_limits == right.node_limits
        && left.preferred_nodes == right.preferred_nodes
}
