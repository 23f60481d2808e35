//! The `lanework` command. Each subcommand has a file that holds its arguments and its printing.

mod array;
mod bench;
mod bits;
mod bzip2;
mod check;
mod completions;
mod context;
mod eigen;
mod files;
mod info;
mod matrix;
mod operands;
mod outcome;
mod plot;
mod process;
mod progress;
mod ranks;
mod simulate;
mod solve;
mod source;

mod spy;
#[cfg(feature = "internals")]
mod trace;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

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
    /// Run a small job of every family on the adapter, and check the results
    Check,
    /// Solve a sparse linear system A x = b, or a least-squares problem
    Solve(Box<solve::Options>),
    /// Find eigenvalues, vibration modes or buckling loads of symmetric or Hermitian matrices
    Eigen(eigen::Options),
    /// Describe, convert, multiply or draw sparse matrices
    #[command(subcommand)]
    Matrix(matrix::Command),
    /// Scan, reduce, sort or drop repeats from an npy array
    #[command(subcommand)]
    Array(array::Command),
    /// Multiply, reduce and close matrices of bits
    #[command(subcommand)]
    Bits(bits::Command),
    /// Compress and decompress .bz2 files, with the flags and exit statuses of bzip2
    Bzip2(bzip2::Arguments),
    /// Simulate stochastic reaction and diffusion
    Simulate(simulate::Options),
    /// Time the benchmark cases and check their results
    Bench(bench::Arguments),
    /// Print the script that completes these commands in a shell
    Completions(completions::Arguments),
}

impl Command {
    /// CUDA takes longer to start than its sorts save in one command. Only products of bits can repay it.
    fn wants_cuda(&self) -> bool {
        matches!(self, Self::Bits(_) | Self::Info | Self::Check | Self::Bench(_))
    }
}

fn main() -> ExitCode {
    #[cfg(feature = "internals")]
    trace::start();
    silence_wayland();
    process::remove_drafts_when_interrupted();
    let mut words = Vec::from_iter(std::env::args_os());
    if let Some(place) = place_of_bzip2() {
        words.splice(place + 1..place + 1, bzip2::words_from_environment());
    }
    let matches = Context::offer_limits(Arguments::command()).try_get_matches_from(words);
    let matches = matches.unwrap_or_else(|error| refuse_usage(&error));
    let Arguments { command, mut context } = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    context.take_limits(&matches);
    if !command.wants_cuda() {
        context.default_to_native_tier();
    }
    match (ranks::Task::from_environment(), &command) {
        (None, _) | (_, Command::Info | Command::Completions(_)) => {}
        (Some(task), Command::Solve(options)) => return task.run(context, &|context| solve::run(options, context)),
        (Some(task), Command::Simulate(options)) => {
            return task.run(context, &|context| simulate::run(options, context));
        }
        (Some(task), _) => return task.refuse("only solve and simulate run on several", &context),
    }
    let outcome = match command {
        Command::Info => info::run(&context),
        Command::Check => check::run(&context),
        Command::Solve(options) => solve::run(&options, &context),
        Command::Eigen(options) => eigen::run(&options, &context),
        Command::Matrix(command) => matrix::run(&command, &context),
        Command::Array(command) => array::run(&command, &context),
        Command::Bits(command) => bits::run(&command, &context),
        Command::Bzip2(arguments) => return bzip2::run(&arguments, context),
        Command::Simulate(options) => simulate::run(&options, &context),
        Command::Bench(arguments) => bench::run(&context, &arguments),
        Command::Completions(arguments) => completions::run(&arguments, Context::offer_limits(Arguments::command())),
    };
    outcome::print(outcome, context.json)
}

/// Which of the arguments is the subcommand, if that is `bzip2`.
fn place_of_bzip2() -> Option<usize> {
    let command = Arguments::command();
    let (place, word) =
        std::env::args_os().enumerate().skip(1).find(|(_, word)| command.find_subcommand(word).is_some())?;
    (word == "bzip2").then_some(place)
}

/// bzip2 keeps the status 2 for damaged data, and gives 1 for bad usage.
fn refuse_usage(error: &clap::Error) -> ! {
    if error.use_stderr() && place_of_bzip2().is_some() {
        _ = error.print();
        std::process::exit(1);
    }
    error.exit()
}

/// Mesa's drivers look for a Wayland display. Outside a desktop session, libwayland then prints a line that starts
/// with `error:`, unless the display's name is an absolute path. This command needs no display.
fn silence_wayland() {
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none_or(|folder| folder.is_empty()) {
        // SAFETY: no other thread has started.
        unsafe { std::env::set_var("WAYLAND_DISPLAY", "/dev/null") };
    }
}
