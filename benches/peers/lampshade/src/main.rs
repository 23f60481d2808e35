//! Times lampshade on the cases of the primitives, and prints lines of JSON for compare.py.
//!
//! Usage: `cargo run --release [-- --quick]`

mod card;
mod cases;

use std::process::ExitCode;

use card::{Card, Result};

/// Gives the seconds that one run takes on this many elements, once the result is checked.
type Timer = fn(&Card, u32) -> Result<f64>;

/// A case's name, the log of its size, and the ways in which lampshade can do it. The fastest counts.
const CASES: &[(&str, u32, &[Timer])] = &[
    ("scan", 28, &[cases::scan]),
    ("compact/flags", 28, &[cases::compact_by_flags]),
    ("compact", 28, &[cases::compact_by_predicate]),
    ("sort/keys", 28, &[cases::sort_keys]),
    ("sort/pairs", 28, &[cases::sort_separate_pairs, cases::sort_interleaved_pairs]),
    ("sort/pairs-1m", 20, &[cases::sort_separate_pairs, cases::sort_interleaved_pairs]),
];

/// The most times that a refused size is halved.
const HALVINGS: u32 = 6;

/// The time, scaled up from the largest power of two that works, and the peer's name, which says so.
fn measure(card: &Card, name: &str, log_size: u32, timer: Timer) -> Option<(f64, String)> {
    (0..=HALVINGS).find_map(|halvings| {
        let log_size = log_size - halvings;
        let outcome = card.catching_errors(|| timer(card, 1 << log_size));
        let seconds = outcome.inspect_err(|error| eprintln!("{name} at 2^{log_size}: {error}")).ok()?;
        let peer = match halvings {
            0 => "lampshade".into(),
            1 => format!("lampshade (2^{log_size}, doubled)"),
            _ => format!("lampshade (2^{log_size}, times {})", 1 << halvings),
        };
        Some((seconds * f64::from(1 << halvings), peer))
    })
}

fn main() -> Result<ExitCode> {
    let quick = match std::env::args().skip(1).collect::<Vec<_>>().as_slice() {
        [] => false,
        [flag] if flag == "--quick" => true,
        _ => return Err("the only option is --quick".into()),
    };
    let card = Card::open()?;
    let mut status = ExitCode::SUCCESS;
    for &(name, log_size, timers) in CASES {
        let log_size = if quick { log_size / 2 } else { log_size };
        let times = timers.iter().filter_map(|&timer| measure(&card, name, log_size, timer));
        match times.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((seconds, peer)) => println!(
                r#"{{"name": "{name}", "peer": "{peer}", "seconds": {seconds:e}, "card": {:?}}}"#,
                card.context.adapter_info.name
            ),
            None => status = ExitCode::FAILURE,
        }
    }
    Ok(status)
}
