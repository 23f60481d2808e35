//! The options and the report of `lanework solve --method spike`.

use std::ops::ControlFlow;

use clap::{Args, ValueEnum};
use indicatif::HumanBytes;
use lanework::banded::{Method, Tips};
use lanework::solve::{SpikeOptions, SpikeReport};
use serde_json::{Value, json};

use crate::operands::counted;
use crate::progress::Convergence;

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Options of --method spike")]
pub struct Flags {
    /// How the band is factored; auto takes the quickest way that proves accurate
    #[arg(long, value_name = "MODE", value_enum, ignore_case = true, default_value_t)]
    spike_mode: Mode,

    /// The number of partitions [default: from the size and the bandwidth]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    partitions: Option<u32>,

    /// Drop outer diagonals that hold at most this fraction of the entries' magnitudes
    #[arg(long, value_name = "FRACTION", value_parser = parse_fraction, allow_hyphen_values = true)]
    drop_off: Option<f64>,

    /// Drop the entries that are further than this from the diagonal after reordering
    #[arg(long, value_name = "K")]
    max_bandwidth: Option<usize>,

    /// Refuse a band that is too large for the device, instead of dropping diagonals until it fits
    #[arg(long)]
    no_drop_to_fit: bool,

    /// Don't move large entries onto the diagonal, or scale
    #[arg(long)]
    no_matching: bool,

    /// Don't scale rows and columns
    #[arg(long)]
    no_scaling: bool,

    /// Don't narrow the band or its partitions by reverse Cuthill-McKee
    #[arg(long)]
    no_reordering: bool,

    /// Keep the factors in single precision, in half the memory
    #[arg(long)]
    single_factors: bool,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Mode {
    #[default]
    Auto,
    BlockDiagonal,
    Truncated,
    TruncatedLuOnly,
    Exact,
    PivotedPartitions,
    Pivoted,
}

fn parse_fraction(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value| (0.0..=1.0).contains(value)).ok_or("write a number from 0 to 1, such as 0.01")
}

impl Flags {
    /// Each phase of the set-up is shown on `bar`.
    pub fn options(&self, bar: &Convergence) -> SpikeOptions {
        let method = match self.spike_mode {
            Mode::Auto => Method::Auto,
            Mode::BlockDiagonal => Method::BlockDiagonal,
            Mode::Truncated | Mode::TruncatedLuOnly => Method::Truncated,
            Mode::Exact => Method::Exact,
            Mode::PivotedPartitions => Method::PivotedPartitions,
            Mode::Pivoted => Method::Pivoted,
        };
        let announce = bar.announcer();
        let mut options = SpikeOptions::new()
            .method(method)
            .tips(if self.spike_mode == Mode::TruncatedLuOnly { Tips::LuOnly } else { Tips::LuUl })
            .drop_off(self.drop_off.unwrap_or(0.0))
            .max_bandwidth(self.max_bandwidth.unwrap_or(usize::MAX))
            .drop_to_fit(!self.no_drop_to_fit)
            .matching(!self.no_matching)
            .scaling(!self.no_scaling)
            .reorder(!self.no_reordering)
            .reorder_partitions(!self.no_reordering)
            .single_precision(self.single_factors)
            .on_progress(move |step| {
                let message = format!("setting up SPIKE: bandwidth {} after {}", step.bandwidth, step.phase.name());
                announce(message);
                ControlFlow::Continue(())
            });
        if let Some(count) = self.partitions {
            options = options.partitions(count as usize);
        }
        options
    }
}

pub fn json(report: &SpikeReport, iterating: f64) -> Value {
    let (mut bandwidths, mut seconds) = (json!({ "original": report.original_bandwidth }), json!({}));
    for step in &report.steps {
        bandwidths[step.phase.name()] = step.bandwidth.into();
        seconds[step.phase.name()] = step.time.as_secs_f64().into();
    }
    seconds["iterating"] = iterating.into();
    json!({
        "mode": report.method.name(),
        "components": report.components,
        "partitions": report.partitions,
        "dropped_entries": report.dropped_entries,
        "dropped_to_fit": report.dropped_to_fit,
        "dominance": report.dominance,
        "boosted_pivots": report.boosted_pivots,
        "device_bytes": report.device_bytes,
        "bandwidths": bandwidths,
        "phase_seconds": seconds,
    })
}

pub fn summary(report: &SpikeReport, iterating: f64) -> Vec<String> {
    let mut lines = vec![
        format!(
            "{} factors of {} in {}, {}",
            report.method.name(),
            counted(report.components, "component", "components"),
            counted(report.partitions, "partition", "partitions"),
            HumanBytes(report.device_bytes)
        ),
        format!("  {:<13}{:>10}{:>10}", "phase", "bandwidth", "seconds"),
        format!("  {:<13}{:>10}", "as given", report.original_bandwidth),
    ];
    for step in &report.steps {
        lines.push(format!("  {:<13}{:>10}{:>10.3}", step.phase.name(), step.bandwidth, step.time.as_secs_f64()));
    }
    lines.push(format!("  {:<23}{iterating:>10.3}", "iterating"));
    lines.extend(caveat(report));
    lines
}

/// Why the factors are not exact, if entries were dropped or pivots replaced.
pub fn caveat(report: &SpikeReport) -> Option<String> {
    let dropped = counted(report.dropped_entries, "entry was", "entries were");
    match report {
        SpikeReport { dropped_to_fit: true, .. } => Some(format!("{dropped} dropped for the band to fit this device")),
        SpikeReport { dropped_entries: 1.., .. } => Some(format!("{dropped} dropped from the band")),
        SpikeReport { boosted_pivots: count @ 1.., .. } => {
            Some(format!("{} replaced", counted(*count, "tiny pivot was", "tiny pivots were")))
        }
        _ => None,
    }
}
