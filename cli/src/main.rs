//! The `pod-placement` command.

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use clap_complete::Shell;
use pod_placement_cli::{BAD_INPUT, Output, cases, check, explain, manifests, preview, report};

// Reading YAML is mostly small allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const NAME: &str = "pod-placement";

/// See, test and deploy what the pod-placement policy does to your pods
#[derive(Parser)]
#[command(name = NAME, version, after_help = "No command changes anything in a cluster.")]
enum Command {
    /// Show what each workload's pods gain, and what is warned of or refused
    Preview(preview::Arguments),
    /// Validate settings, and warn of any that are probably not meant
    Check(check::Arguments),
    /// Run cases that say what some settings should do
    Test(cases::Arguments),
    /// Print the policies and RBAC that some settings need
    Manifests(manifests::Arguments),
    /// Show what a lost zone or node would take down
    Report(report::Arguments),
    /// Say where a pod's rules come from, and why it is Pending
    Explain(explain::Arguments),
    /// Print a JSON Schema of the settings, for editors
    Schema,
    /// Print a script that completes this command in a shell
    #[command(after_help = "For bash, add this to ~/.bashrc:\n  source <(pod-placement completions bash)")]
    Completions {
        /// The shell that is to read the script
        shell: Shell,
    },
}

fn main() -> ExitCode {
    run(Command::parse()).and_then(finish).unwrap_or_else(|error| {
        anstream::eprintln!("error: {error:#}");
        ExitCode::from(BAD_INPUT)
    })
}

fn run(command: Command) -> Result<Output> {
    match command {
        Command::Preview(arguments) => preview::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Test(arguments) => cases::run(&arguments),
        Command::Manifests(arguments) => manifests::run(&arguments),
        Command::Report(arguments) => report::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Schema => Ok(Output { text: format!("{:#}\n", pod_placement_core::settings::schema()), code: 0 }),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), NAME, &mut script);
            Ok(Output { text: String::from_utf8(script)?, code: 0 })
        }
    }
}

fn finish(output: Output) -> Result<ExitCode> {
    match anstream::stdout().write_all(output.text.as_bytes()) {
        // A reader such as `head` may leave early, and the verdict still stands.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(output.code.into()),
    }
}
