//! The capacity check in `policy.wasm`: what it costs, what it asks of the host, and what it says of a rollout.

mod cost;
mod fit;
mod host_calls;
mod rollout;
