//! Marks the pods of a ReplicaSet that matched an override's `firstReplicas`, so that their siblings can
//! count them and a scale-down takes them last.

use super::draft::Draft;
use crate::Finding;
use crate::edit::Change;
use crate::kubernetes::names::DELETION_COST;
use crate::record::{self, FIRST_REPLICA};

/// Above every cost that `keepSpread` gives.
const COST: &str = "1000";

pub fn mark(draft: &mut Draft<'_, '_>) {
    let floors = &draft.settings.floors;
    if let (Some(floor), start @ 1..) = (floors.first(), draft.pod.object.first_ordinal()) {
        let message =
            format!("{floor} counts from ordinal 0, so starting at {start} leaves it fewer replicas; start at 0");
        draft.report([Finding::warning("ordinals-start", "spec.ordinals.start".into(), message).under(floor)]);
    }
    let in_replica_set = draft.pod.owner.as_ref().and_then(|owner| owner.as_replica_set()).is_some();
    if !draft.settings.mutate || !in_replica_set {
        return;
    }
    for setting in floors.iter().map(ToString::to_string) {
        if !draft.record.contains(&record::line(FIRST_REPLICA, &setting)) {
            draft.note(FIRST_REPLICA, &setting);
        }
    }
    if let Some(&floor) = floors.first()
        && !draft.pod.annotations.has(DELETION_COST)
        && draft.has_room_for(DELETION_COST, COST)
    {
        draft.edit(Change::Annotate { key: DELETION_COST, value: Some(COST.into()) }, floor);
    }
}
