//! `--tune A=1,2:B=4,8` times the cases with every combination of those tunables. It may be repeated.
//! `--profile N` also times the first N dispatches of each, one by one.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use lanework::bench::{Case, Size, Stopwatch};
use lanework::internals::Timed;
use serde_json::json;

use super::{WARM_UP, device_for, row};
use crate::context::Context;
use crate::outcome::{Failure, Outcome, Success, note};

fn combinations(grid: &str) -> Option<Vec<Vec<(&str, u32)>>> {
    grid.split(':').try_fold(vec![Vec::new()], |so_far, axis| {
        let (name, values) = axis.split_once('=')?;
        let values: Vec<u32> = values.split(',').map(|value| value.parse().ok()).collect::<Option<_>>()?;
        Some(
            so_far
                .iter()
                .flat_map(|earlier| values.iter().map(move |&value| [earlier.as_slice(), &[(name, value)]].concat()))
                .collect(),
        )
    })
}

/// Prints each kernel's dispatches and their mean time, with the largest total first. Then come the longest dispatch,
/// and the times as a share of the work that was stated, which should stay under 1.
fn print_profile(dispatches: Vec<Timed>) {
    let mut kernels = BTreeMap::<_, Vec<_>>::new();
    for Timed { kernel, work, time } in dispatches {
        kernels.entry(kernel).or_default().push((time, work));
    }
    let total = |dispatches: &[(Duration, Duration)]| dispatches.iter().map(|&(time, _)| time).sum::<Duration>();
    let mut kernels = Vec::from_iter(kernels);
    kernels.sort_by_key(|(_, dispatches)| Reverse(total(dispatches)));
    for (kernel, dispatches) in kernels {
        let (count, time) = (dispatches.len() as u32, total(&dispatches));
        let share = time.div_duration_f64(dispatches.iter().map(|&(_, work)| work).sum());
        let (longest, its_work) = dispatches.into_iter().max().unwrap_or_default();
        let mean = time / count;
        note(format_args!(
            "  {count:>5} x {mean:>9.1?}, {share:>5.2} of its work; longest {longest:>9.1?} for {its_work:>9.1?}  {kernel}"
        ));
    }
}

/// With no grid, it runs each case as it is tuned.
pub fn sweep(context: &Context, cases: &[&Case], size: Size, grids: &[String], profiled: Option<usize>) -> Outcome {
    let settings = grids.iter().map(|grid| combinations(grid)).collect::<Option<Vec<_>>>();
    let settings = settings.ok_or_else(|| Failure::bad_input("write --tune A=1,2:B=4,8"))?.concat();
    let settings = if settings.is_empty() { vec![Vec::new()] } else { settings };
    for case in cases {
        let (measure, gpu) = (case.prepare(size)?, device_for(context, case)?);
        for (tried, overrides) in settings.iter().enumerate() {
            lanework::internals::retune(&gpu, overrides);
            // The clock is already up after the first setting.
            let warm_up = if tried == 0 { WARM_UP } else { WARM_UP / 4 };
            let outcome = measure(&Stopwatch::new(&gpu, warm_up));
            let setting: Vec<_> = overrides.iter().map(|(name, value)| format!("{name}={value}")).collect();
            note(format_args!(
                "{}  {}",
                outcome.map_or_else(|error| error.to_string(), |measured| row(&measured)),
                setting.join(" ")
            ));
            if let Some(most) = profiled {
                let again = || measure(&Stopwatch::new(&gpu, Duration::ZERO)).map(drop);
                print_profile(lanework::internals::profile(&gpu, most, again)?);
            }
        }
    }
    Ok(Success {
        summary: format!("{} settings were tried", settings.len()),
        json: json!({ "settings": settings.len() }),
    })
}
