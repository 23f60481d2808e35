//! `lanework bzip2`: bzip2's own command line, so that it can stand in for it.

mod files;
mod stream;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use serde_json::{Value, json};

use crate::context::{Context, parse_size};
use crate::outcome::{self, Success, note};
use stream::{Fault, Job, Totals};

const AFTER_HELP: &str = "\
FILE becomes FILE.bz2. Decompressing drops .bz2 or .bz, turns .tbz2 and .tbz into .tar, and adds .out to any other name.
The output gets the input's times, its mode without setuid and setgid, and its owner where that is allowed.
The input is removed once the output is on the disk. If other bytes follow its last stream, it is kept, with a warning.
Of -z, -d and -t, the last one counts. The words in the variables BZIP2 and BZIP come before the arguments.

The exit status is 0 for success, 1 for bad usage or trouble with a file or the device, and 2 for damaged data.
After a fault in one file, the others are still done.";

#[derive(Args)]
#[command(after_help = AFTER_HELP, args_override_self = true, version)]
pub struct Arguments {
    /// With none, or `-`, standard input goes to standard output
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Compress, which is the default
    #[arg(short = 'z', long, overrides_with_all = ["decompress", "test"])]
    compress: bool,

    /// Decompress
    #[arg(short, long, overrides_with = "test")]
    decompress: bool,

    /// Check compressed files, and write nothing
    #[arg(short, long)]
    test: bool,

    /// Write to standard output, and keep the input
    #[arg(short = 'c', long)]
    stdout: bool,

    /// Keep the input
    #[arg(short, long)]
    keep: bool,

    /// Overwrite the output, take links and special files, and let -d copy what is not bzip2 data
    #[arg(short, long)]
    force: bool,

    /// Print no warnings or notes
    #[arg(short, long)]
    quiet: bool,

    /// Print a line for each file
    #[arg(short, long, action = ArgAction::Count)]
    verbose: u8,

    #[command(flatten)]
    level: Level,

    /// Use little memory: a device budget of 64MiB, and at most level 2
    #[arg(short, long)]
    small: bool,

    /// The most device memory to use, such as 512MiB [default: 2GiB]
    #[arg(long, value_name = "BYTES", value_parser = parse_size)]
    device_budget: Option<u64>,

    /// bzip2 takes these and ignores them.
    #[arg(long, alias = "repetitive-best", hide = true)]
    repetitive_fast: bool,

    /// Print the version and the licence
    #[arg(short = 'L', long)]
    license: bool,

    /// Ignored: the threads of lbzip2, and with -p those of pbzip2
    #[arg(short = 'n', short_alias = 'p', value_name = "N")]
    threads: Option<u32>,
}

/// The last of the flags -1 to -9.
struct Level(u32);

const LEVELS: [&str; 9] = ["1", "2", "3", "4", "5", "6", "7", "8", "9"];

impl Args for Level {
    fn augment_args(command: Command) -> Command {
        command.args(LEVELS.into_iter().zip('1'..='9').map(|(name, digit)| {
            let flag = Arg::new(name).short(digit).action(ArgAction::SetTrue).overrides_with_all(LEVELS);
            match digit {
                '1' => flag.long("fast").help("Use blocks of 100 kB; -2 to -8 lie between"),
                '9' => flag.long("best").help("Use blocks of 900 kB, which is the default"),
                _ => flag.hide(true),
            }
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Level {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self((1..).zip(LEVELS).find(|(_, name)| matches.get_flag(name)).map_or(9, |(level, _)| level)))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|level| *self = level)
    }
}

impl Arguments {
    fn compresses(&self) -> bool {
        !self.decompress && !self.test
    }

    fn warn(&self, name: &str, warning: impl std::fmt::Display) {
        if !self.quiet {
            note(format_args!("warning: {name}: {warning}"));
        }
    }
}

/// The arguments that bzip2 takes from its variables.
pub fn words_from_environment() -> Vec<OsString> {
    let texts = ["BZIP2", "BZIP"].into_iter().filter_map(std::env::var_os);
    texts.flat_map(|text| Vec::from_iter(text.to_string_lossy().split_whitespace().map(OsString::from))).collect()
}

/// Like bzip2, it goes on to the next file after a fault, and exits with the worst status.
pub fn run(arguments: &Arguments, mut context: Context) -> ExitCode {
    if arguments.license {
        let (version, license) = (env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_LICENSE"));
        let summary = format!("lanework bzip2 {version}, under the licence {license}");
        return outcome::print(
            Ok(Success { summary, json: json!({ "version": version, "license": license }) }),
            context.json,
        );
    }
    context.is_quiet = arguments.quiet;
    let context = &context;
    let standard_input = [PathBuf::from("-")];
    let paths = if arguments.files.is_empty() { &standard_input[..] } else { &arguments.files };
    let (mut status, mut reports) = (0, Vec::new());
    for path in paths {
        let is_piped = *path == standard_input[0];
        let name = if is_piped { "standard input".into() } else { path.display().to_string() };
        let job = Job { arguments, context, name: &name };
        let outcome = if is_piped { files::pipe(&job) } else { files::convert(&job, path) };
        reports.push(report(&job, &outcome));
        status = status.max(outcome.as_ref().err().map_or(0, Fault::exit_status));
        if matches!(outcome, Err(Fault::Unread)) {
            break;
        }
    }
    if context.json {
        let json = json!({ "status": if status == 0 { "ok" } else { "failed" }, "files": reports });
        let printed = outcome::print(Ok(Success { summary: String::new(), json }), true);
        if status == 0 {
            return printed;
        }
    }
    status.into()
}

fn report(&Job { arguments, name, .. }: &Job<'_>, outcome: &Result<Totals, Fault>) -> Value {
    match outcome {
        &Ok(Totals { read, written, device_bytes, .. }) => {
            if arguments.verbose > 0 {
                let (plain, packed) = if arguments.compresses() { (read, written) } else { (written, read) };
                let ratio = plain as f64 / packed.max(1) as f64;
                note(format_args!("{name}: ok, {ratio:.3}:1, {read} in, {written} out"));
            }
            json!({ "name": name, "status": "ok", "read": read, "written": written, "device_bytes": device_bytes })
        }
        Err(fault) => {
            // A reader that has left, as `head` does, needs no message.
            if !matches!(fault, Fault::Unread) {
                note(format_args!("error: {name}: {fault}"));
            }
            let status = if matches!(fault, Fault::Damaged(_)) { "damaged" } else { "failed" };
            json!({ "name": name, "status": status, "error": fault.to_string() })
        }
    }
}
