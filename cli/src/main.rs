//! The `pod-placement` command.

use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use pod_placement_cli::{Format, Options, explain, manifests, preview, print, report, settings};

// Reading YAML is mostly small allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const REFUSED: u8 = 1;
const BAD_INPUT: u8 = 2;

/// Try the pod-placement policy without a cluster.
#[derive(Parser)]
#[command(name = "pod-placement", version)]
enum Command {
    /// Show what each workload's pods gain, and what is warned of or refused
    #[command(after_help = "Exits with 0 if all pass, 1 on a refusal, and 2 on bad input.")]
    Preview {
        #[command(flatten)]
        options: Options,
        /// How to print the result
        #[arg(short, long, value_enum, default_value = "text")]
        output: Format,
    },
    /// Show what a lost zone or node would take down
    Report(report::Arguments),
    /// Say where a pod's rules come from, and why it is Pending
    Explain(explain::Arguments),
    /// Print the policies and RBAC that some settings need
    Manifests(manifests::Arguments),
    /// Validate settings
    #[command(after_help = "Exits with 0 if they are valid, and 2 if not.")]
    Check {
        /// Plain settings or ClusterAdmissionPolicies; - reads standard input
        file: PathBuf,
    },
    /// Print a JSON Schema of the settings, for editors
    Schema,
}

fn main() -> ExitCode {
    run(Command::parse()).unwrap_or_else(|error| {
        anstream::eprintln!("error: {error:#}");
        ExitCode::from(BAD_INPUT)
    })
}

fn run(command: Command) -> Result<ExitCode> {
    let (text, code) = match command {
        Command::Preview { options, output } => {
            let previewed = preview(&options)?;
            (print(&previewed, output)?, if previewed.has_refusal() { REFUSED } else { 0 })
        }
        Command::Report(arguments) => report::run(&arguments).map(|output| (output.text, output.code))?,
        Command::Explain(arguments) => explain::run(&arguments).map(|output| (output.text, output.code))?,
        Command::Manifests(arguments) => manifests::run(&arguments).map(|output| (output.text, output.code))?,
        Command::Check { file } => {
            let valid = settings::read_all(&file)?;
            (valid.iter().map(|loaded| format!("{}: valid\n", loaded.origin)).collect(), 0)
        }
        Command::Schema => (format!("{:#}\n", pod_placement_core::settings::schema()), 0),
    };
    match anstream::stdout().write_all(text.as_bytes()) {
        // A reader such as `head` may leave early, and the verdict still stands.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(code.into()),
    }
}
