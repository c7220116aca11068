//! Structured settings and pods, through both calls, against every promise.

#![no_main]

use pod_placement_harness::Linked;
use pod_placement_model::{Case, Dice, promises};

libfuzzer_sys::fuzz_target!(|choices: &[u8]| {
    if let Some(case) = Case::draw(&Linked, &mut Dice::new(choices)).unwrap() {
        for promise in promises::ALL {
            case.keeps(promise).unwrap();
        }
    }
});
