//! Random input for the policy, and a plain model of what it promises.
//!
//! The model tries every taint and node of a small universe, and shares no logic with the policy.
//! The property tests, the fuzzer and the control plane tests all draw their input from here.

mod case;
mod dice;
pub mod generate;
mod limits;
pub mod meaning;
pub mod promises;
pub mod shortage;

pub use case::Case;
pub use dice::Dice;
