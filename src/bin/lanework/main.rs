//! The `lanework` command. Each subcommand has a file that holds its arguments and its printing.

mod context;
mod info;
mod outcome;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use context::Context;

/// GPU kernels for scientific computing, on any vendor's GPU
#[derive(Parser)]
#[command(name = "lanework", bin_name = "lanework", version, after_help = outcome::EXIT_STATUSES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    context: Context,
}

#[derive(Subcommand)]
enum Command {
    /// List the adapters and what they offer
    Info,
}

fn main() -> ExitCode {
    silence_wayland();
    let Arguments { command, context } = Arguments::parse();
    let outcome = match command {
        Command::Info => info::run(&context),
    };
    outcome::print(outcome, context.json)
}

/// Mesa's drivers look for a Wayland display. Outside a desktop session, libwayland then prints a line that starts
/// with `error:`, unless the display's name is an absolute path. This command needs no display.
fn silence_wayland() {
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none_or(|folder| folder.is_empty()) {
        // SAFETY: no other thread has started.
        unsafe { std::env::set_var("WAYLAND_DISPLAY", "/dev/null") };
    }
}
