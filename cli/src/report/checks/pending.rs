//! Pods that the scheduler has found no node for.

use anyhow::Result;
use pod_placement_core::capacity::fit::Step;
use pod_placement_core::message::counted;

use super::Case;
use crate::explain::{Diagnosis, Length};
use crate::report::model::{Code, Finding, Mend};

pub fn check(case: &Case<'_>) -> Result<Option<Finding>> {
    let unbound = case.workload.replicas.iter().filter(|replica| replica.is_pending());
    let Some(replica) = unbound.min_by_key(|replica| !replica.resident.pod.is_held_back()) else { return Ok(None) };
    if replica.pod()?.is_gated() {
        return Ok(None);
    }
    let diagnosis = Diagnosis::of(replica, case.survey, Length::Brief)?;
    // It is only waiting for its turn.
    if diagnosis.fits && !replica.resident.pod.is_held_back() {
        return Ok(None);
    }
    let message = format!("{} Pending: {}", counted(case.layout.pending as u64, "pod"), diagnosis.in_short());
    Ok(Some(Finding { code: Code::Pending, message, mend: mend(&diagnosis, case) }))
}

pub fn mend(diagnosis: &Diagnosis, case: &Case<'_>) -> Mend {
    let uncordon = diagnosis.remedy.as_ref().filter(|remedy| remedy.steps == [Step::Uncordon]);
    Mend { advice: diagnosis.advice(), command: uncordon.and_then(|remedy| case.kubectl.uncordon(&remedy.node)) }
}
