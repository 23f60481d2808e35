//! Timing the cases with other tunables and other shader texts, and timing their dispatches one by one.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use lanework::bench::{Case, Size, Stopwatch};
use lanework::internals::Timed;
use serde_json::json;

use super::{WARM_UP, device_for, row};
use crate::context::Context;
use crate::outcome::{Failure, Outcome, Success, note};

#[derive(clap::Args)]
#[group(id = "tuning")]
pub struct Arguments {
    /// `A=1,2:B=4,8` tries every combination of those tunables. It may be repeated
    #[arg(long, hide = true)]
    tune: Vec<String>,

    /// Tries each of these folders, whose files replace those of `shaders/`
    #[arg(long, hide = true, value_delimiter = ',')]
    drafts: Vec<PathBuf>,

    /// Also times this many dispatches, one by one
    #[arg(long, hide = true)]
    profile: Option<usize>,

    /// Makes a few runs, after a short warm-up
    #[arg(long, hide = true)]
    brief: bool,
}

impl Arguments {
    pub fn is_asked_for(&self) -> bool {
        !self.tune.is_empty() || !self.drafts.is_empty() || self.profile.is_some() || self.brief
    }
}

/// A shader's path without its extension, and its text.
type Draft = (&'static str, &'static str);

fn drafts_in(folder: &Path, prefix: &str) -> io::Result<Vec<Draft>> {
    let mut drafts = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = format!("{prefix}{}", path.file_stem().unwrap_or_default().display());
        match path.is_dir() {
            true => drafts.extend(drafts_in(&path, &format!("{name}/"))?),
            false => drafts.push((&*name.leak(), &*fs::read_to_string(&path)?.leak())),
        }
    }
    Ok(drafts)
}

/// Every choice of one value for each tunable in a grid such as `A=1,2:B=4,8`.
fn combinations(grid: &str) -> Option<Vec<Vec<(&str, u32)>>> {
    let mut settings = vec![Vec::new()];
    for axis in grid.split(':') {
        let (name, values) = axis.split_once('=')?;
        let mut longer = Vec::new();
        for earlier in &settings {
            for value in values.split(',') {
                longer.push([earlier.as_slice(), &[(name, value.parse().ok()?)]].concat());
            }
        }
        settings = longer;
    }
    Some(settings)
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
pub fn sweep(context: &Context, cases: &[&Case], size: Size, arguments: &Arguments) -> Outcome {
    let settings = arguments.tune.iter().map(|grid| combinations(grid)).collect::<Option<Vec<_>>>();
    let settings = settings.ok_or_else(|| Failure::bad_input("write --tune A=1,2:B=4,8"))?.concat();
    let settings = if settings.is_empty() { vec![Vec::new()] } else { settings };
    let read = |folder: &PathBuf| match drafts_in(folder, "") {
        Ok(drafts) => Ok((folder.display().to_string(), drafts)),
        Err(error) => Err(Failure::bad_input(format_args!("{}: {error}", folder.display()))),
    };
    let folders = arguments.drafts.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    let folders = if folders.is_empty() { vec![Default::default()] } else { folders };
    let trials =
        Vec::from_iter(folders.iter().flat_map(|folder| settings.iter().map(move |setting| (folder, setting))));
    for case in cases {
        let (measure, gpu) = (case.prepare(size)?, device_for(context, case)?);
        for (tried, ((folder, drafts), overrides)) in trials.iter().enumerate() {
            lanework::internals::redraft(&gpu, drafts);
            lanework::internals::retune(&gpu, overrides);
            // The clock is already up after the first setting.
            let warm_up = if tried == 0 { WARM_UP } else { WARM_UP / 4 };
            let outcome = measure(&match arguments.brief {
                true => Stopwatch::new(&gpu, warm_up / 3).brief(),
                false => Stopwatch::new(&gpu, warm_up),
            });
            let setting: Vec<_> = overrides.iter().map(|(name, value)| format!("{name}={value}")).collect();
            note(format_args!(
                "{}  {folder} {}",
                outcome.map_or_else(|error| error.to_string(), |measured| row(&measured)),
                setting.join(" ")
            ));
            if let Some(most) = arguments.profile {
                let again = || measure(&Stopwatch::untimed(&gpu)).map(drop);
                print_profile(lanework::internals::profile(&gpu, most, again)?);
            }
        }
    }
    Ok(Success { summary: format!("{} settings were tried", trials.len()), json: json!({ "settings": trials.len() }) })
}
