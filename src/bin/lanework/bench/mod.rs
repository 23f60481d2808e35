//! `lanework bench`: times the benchmark cases and checks their results.

mod baseline;
#[cfg(feature = "internals")]
mod tuner;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use indicatif::{HumanBytes, ProgressBar};
use lanework::Gpu;
use lanework::bench::{Case, Measurement, Size, Stopwatch, cases};
use serde_json::json;

use crate::context::Context;
use crate::outcome::{Failure, Outcome, Success, note};
use baseline::Baseline;

const WARM_UP: Duration = Duration::from_secs(2);

const AFTER_HELP: &str = "\
The large/ cases take up to 25 GiB of device memory, so they run only with a filter that says `large`, or with --quick alone.
Without --quick, if standard error is not a terminal, each case's line goes there as soon as it is measured.";

#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub struct Arguments {
    /// Run only the cases whose names hold one of these; `*` stands for any text, and a final `$` for the name's end
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,

    /// Use sizes that suit a software adapter, and no warm-up
    #[arg(long)]
    quick: bool,

    /// Do a tenth of each case's work, or an eighth for R-MAT; lattice/min has only one size
    #[arg(long, conflicts_with = "quick")]
    tenth: bool,

    /// List the cases without running them
    #[arg(long)]
    list: bool,

    /// Fail if a case is slower than in this earlier output of `bench --json`, by over 10% and over both spreads together
    #[arg(long, value_name = "FILE.json")]
    baseline: Option<PathBuf>,

    #[cfg(feature = "internals")]
    #[command(flatten)]
    tuning: tuner::Arguments,
}

fn size_of_run(quick: bool, tenth: bool) -> Size {
    match (quick, tenth) {
        (true, _) => Size::Quick,
        (_, true) => Size::Tenth,
        _ => Size::Full,
    }
}

/// Whether the pieces of `filter` between its stars all occur in `name`, in order. A `$` matches the name's end.
fn matches(filter: &str, name: &str) -> bool {
    let name = format!("{name}$");
    let mut rest = name.as_str();
    for piece in filter.to_lowercase().split('*') {
        let Some((_, after)) = rest.split_once(piece) else { return false };
        rest = after;
    }
    true
}

/// Few GPUs have the memory for the `large/` cases, so those need a filter that says `large`, unless `takes_large`.
fn select(filters: &[String], takes_large: bool) -> Result<Vec<&'static Case>, Failure> {
    if let Some(idle) = filters.iter().find(|filter| !cases().any(|case| matches(filter, case.name))) {
        return Err(Failure::bad_input(format_args!("no case matches `{idle}`; `lanework bench --list` names them")));
    }
    let is_wanted = |case: &&Case| match case.name.starts_with("large/") && !takes_large {
        true => filters.iter().any(|filter| filter.to_lowercase().contains("large") && matches(filter, case.name)),
        false => filters.is_empty() || filters.iter().any(|filter| matches(filter, case.name)),
    };
    Ok(cases().filter(is_wanted).collect())
}

pub fn run(context: &Context, arguments: &Arguments) -> Outcome {
    let selected = select(&arguments.filters, arguments.filters.is_empty() && (arguments.list || arguments.quick))?;
    if arguments.list {
        let lines: Vec<_> = selected.iter().map(|case| format!("{:<20} {}", case.name, case.work)).collect();
        let list: Vec<_> = selected.iter().map(|case| json!({ "name": case.name, "work": case.work })).collect();
        return Ok(Success { summary: lines.join("\n"), json: json!({ "cases": list }) });
    }
    let size = size_of_run(arguments.quick, arguments.tenth);
    let baseline = arguments.baseline.as_deref().map(|path| Baseline::read(path, size)).transpose()?;
    #[cfg(feature = "internals")]
    if arguments.tuning.is_asked_for() {
        return tuner::sweep(context, &selected, size, &arguments.tuning);
    }

    let gpu = context.gpu()?;
    let adapter = gpu.adapter().to_string();
    if let Some(other) = baseline.as_ref().map(|baseline| &baseline.adapter).filter(|&other| *other != adapter) {
        note(format_args!("note: the baseline was measured on {other}"));
    }
    let report = |cases: &[Measurement]| json!({ "version": baseline::VERSION, "adapter": adapter, "tier": gpu.tier().to_string(), "quick": arguments.quick, "tenth": arguments.tenth, "cases": cases });
    let bar = ProgressBar::new(selected.len() as u64);
    let mut measured = Vec::new();
    for case in bar.wrap_iter(selected.into_iter()) {
        let measurement = measure(context, case, size).map_err(|error| {
            let advice = if size != Size::Quick
                && matches!(error, lanework::Error::Limit { .. } | lanework::Error::OutOfMemory { .. })
            {
                "; --quick runs it at a smaller size"
            } else {
                ""
            };
            let message = format!("{}: {error}{advice}", case.name);
            Failure::from(error).reworded(message).with(report(&measured))
        });
        let measurement = measurement.inspect_err(|_| bar.finish_and_clear())?;
        // The whole benchmark takes minutes, and a run that is cut short should keep what it has measured.
        if size != Size::Quick && !std::io::stderr().is_terminal() {
            note(row(&measurement));
        }
        measured.push(measurement);
    }
    bar.finish_and_clear();

    let heading =
        format!("{adapter}, {} tier\n{:<20} {:>10} {:>7} {:>12}", gpu.tier(), "case", "median", "spread", "memory");
    let mut lines = vec![heading];
    lines.extend(measured.iter().map(row));
    let table = lines.join("\n");
    let wrong: Vec<_> = measured.iter().filter(|case| !case.verified).map(|case| case.name.as_str()).collect();
    let slower = baseline.map(|baseline| baseline.regressions(&measured)).unwrap_or_default();
    let (status, message) = match (wrong.is_empty(), slower.is_empty()) {
        (true, true) => return Ok(Success { summary: table, json: report(&measured) }),
        (false, _) => ("wrong_result", format!("a wrong result came from {}", wrong.join(", "))),
        (true, false) => ("regression", format!("slower than the baseline: {}", slower.join(", "))),
    };
    note(table);
    Err(Failure::not_done(status, message).with(report(&measured)))
}

fn device_for(context: &Context, case: &Case) -> lanework::Result<Gpu> {
    match case.without {
        Some(feature) => context.builder().without(feature).open(),
        None => context.gpu().cloned(),
    }
}

fn measure(context: &Context, case: &Case, size: Size) -> lanework::Result<Measurement> {
    let warm_up = if size == Size::Quick { Duration::ZERO } else { WARM_UP };
    case.prepare(size)?(&Stopwatch::new(&device_for(context, case)?, warm_up))
}

fn row(Measurement { name, seconds, spread, device_bytes, verified, iterations, .. }: &Measurement) -> String {
    let (time, memory) = (Duration::from_secs_f64(*seconds), HumanBytes(*device_bytes).to_string());
    let iterations = iterations.map(|count| format!("  {count} iterations")).unwrap_or_default();
    let verdict = if *verified { "" } else { "  WRONG" };
    format!("{name:<20} {time:>10.2?} {:>6.1}% {memory:>12}{iterations}{verdict}", spread * 100.0)
}
