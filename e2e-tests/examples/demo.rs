//! `make demo`: the preview, with `policy.wasm` itself giving the answers.

use clap::Parser;
use pod_placement_cli::{Format, Options, preview, print};
use pod_placement_e2e::Module;

#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    options: Options,
}

fn main() -> std::process::ExitCode {
    match preview(Module::built(), &Arguments::parse().options).and_then(|report| print(&report, Format::Text)) {
        Ok(text) => anstream::print!("{text}"),
        Err(error) => {
            anstream::eprintln!("error: {error:#}");
            return std::process::ExitCode::FAILURE;
        }
    }
    std::process::ExitCode::SUCCESS
}
