//! `lanework bits distance`: an upper bound on the minimum distance of a code.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use clap::Args;
use lanework::bits::{BitFile, BitMatrix, DistanceBound, DistanceSearch, HostBitMatrix, Semiring};
use serde_json::{Value, json};

use super::options::OneMatrix;
use super::output;
use crate::context::Context;
use crate::outcome::{Failure, Outcome, Success};
use crate::progress::Fraction;

/// The summary lists a witness with up to this many ones.
const SHOWN_ONES: usize = 100;

const AFTER_HELP: &str = "\
The search is random, so the result is an upper bound. The witness is the lightest codeword that it met.
For a detector error model, the distance is the fewest errors that flip a logical observable undetected.
A model with no observable is refused, and so is a complex MTXE file, which holds a general stabiliser code.";

#[derive(Args)]
#[group(skip)]
#[command(after_help = AFTER_HELP)]
#[command(mut_arg("a", |arg| arg.index(1).value_name("H").help("A code's parity checks, or Stim's detector error model")))]
#[command(mut_arg("output", |arg| arg.help("Where to write the witness, as a row: .mtx, .alist, .txt, .csv, .npy or .png")))]
pub struct Options {
    #[command(flatten)]
    pub files: OneMatrix,

    /// The other checks of a CSS code
    #[arg(index = 2, value_name = "H2")]
    pub second: Option<PathBuf>,

    /// How many random orders of the columns to try, on each side of a CSS code
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..), allow_negative_numbers = true)]
    trials: u64,

    /// The same seed gives the same result
    #[arg(long, value_name = "S", default_value_t = 0, allow_negative_numbers = true)]
    seed: u64,
}

/// The bound on the codewords in the kernel of one file's matrix.
struct Side<'a> {
    kernel_of: &'a Path,
    bound: DistanceBound,
}

pub fn run(options: &Options, context: &Context) -> Outcome {
    let first = options.read(&options.files.a)?;
    let second = options.second.as_deref().map(|path| options.read(path)).transpose()?;
    let sides = options.search(&first, second.as_ref(), context)?;
    let least = sides.iter().min_by_key(|side| side.bound.distance).expect("a code has a side");
    let mut success = Success { summary: options.summary(least, &sides), json: least.json() };
    let json = &mut success.json;
    (json["trials"], json["seed"], json["upper_bound"]) = (options.trials.into(), options.seed.into(), true.into());
    if sides.len() > 1 {
        json["sides"] = sides.iter().map(Side::json).collect();
    }
    if let Some(path) = &options.files.output {
        let mut witness = HostBitMatrix::zeros(1, first.matrix.columns())?;
        for &column in &least.bound.witness {
            witness.set(0, column, true)?;
        }
        output::write(path, &witness, None).map_err(|failure| failure.with(json.clone()))?;
        success.summary += &format!("\nwrote {}", path.display());
    }
    Ok(success)
}

impl Options {
    /// Refuses a file whose matrix, taken as parity checks, would give another number than its code's distance.
    fn read(&self, path: &Path) -> Result<BitFile, Failure> {
        let file = self.files.read(path, Semiring::Gf2)?;
        let cause = match &file.observables {
            _ if file.holds_stabilisers => {
                "is a complex MTXE file, which holds a general stabiliser code; the search takes only classical and \
                 CSS codes, so give a CSS code as two files, with its X checks and its Z checks"
            }
            Some(_) if self.second.is_some() => "is a detector error model, which is a whole code; give it alone",
            Some(observables) if observables.count_ones() == 0 => {
                "has no distance: none of its errors flips a logical observable, such as `L0`"
            }
            _ => return Ok(file),
        };
        Err(Failure::bad_input(format!("{} {cause}", path.display())))
    }

    fn search(&self, first: &BitFile, second: Option<&BitFile>, context: &Context) -> lanework::Result<Vec<Side<'_>>> {
        let (gpu, bar) = (context.gpu()?, Fraction::new());
        let mut search = DistanceSearch::new(self.trials).seed(self.seed).on_progress(|progress| {
            bar.show(progress.trials_done as f64 / progress.trials as f64);
            ControlFlow::Continue(())
        });
        let checks = BitMatrix::new(gpu, &first.matrix)?;
        let bounds = match (second, &first.observables) {
            (Some(second), _) => search.css(&checks, &BitMatrix::new(gpu, &second.matrix)?)?.into(),
            (None, Some(observables)) => vec![search.logical(&checks, &BitMatrix::new(gpu, observables)?)?],
            (None, None) => vec![search.classical(&checks)?],
        };
        let paths = [&self.files.a].into_iter().chain(&self.second);
        Ok(paths.zip(bounds).map(|(kernel_of, bound)| Side { kernel_of, bound }).collect())
    }

    fn summary(&self, least: &Side, sides: &[Side]) -> String {
        let DistanceBound { distance, witness, .. } = &least.bound;
        let mut lines =
            vec![format!("the distance is at most {distance}; this is an upper bound, from a random search")];
        for Side { kernel_of, bound: DistanceBound { distance, times_met, .. } } in sides {
            let (name, trials) = (kernel_of.display(), self.trials);
            lines.push(format!("in the kernel of {name}: weight {distance}, met in {times_met} of {trials} trials"));
        }
        if witness.len() <= SHOWN_ONES {
            let name = least.kernel_of.display();
            lines.push(format!(
                "a checked witness in the kernel of {name} has the columns {witness:?}, counting from 0"
            ));
        }
        lines.join("\n")
    }
}

impl Side<'_> {
    fn json(&self) -> Value {
        let DistanceBound { distance, times_met, witness, .. } = &self.bound;
        let kernel_of = self.kernel_of.display().to_string();
        json!({ "distance": distance, "times_met": times_met, "witness": witness, "kernel_of": kernel_of })
    }
}
