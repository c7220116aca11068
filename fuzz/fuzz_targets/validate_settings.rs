//! Any bytes get a verdict, and settings that pass keep the promises that need no model of them.

#![no_main]

use pod_placement_harness::{Linked, Policy};
use pod_placement_model::{Case, Dice, promises};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|payload: &[u8]| {
    let verdict: Value = serde_json::from_slice(&Linked.call("validate_settings", payload, None).unwrap()).unwrap();
    assert_eq!(verdict["valid"] == false, verdict["message"].is_string());

    let (true, Ok(settings)) = (verdict["valid"] == true, serde_json::from_slice(payload)) else { return };
    if let Some(case) = Dice::seeded(payload.len() as u64, |dice| Case::under(settings, &Linked, dice)).unwrap() {
        case.keeps(promises::second_pass_changes_nothing).unwrap();
        case.keeps(promises::unrelated_update_passes).unwrap();
    }
});
