//! `lanework simulate`: a model file in, and a folder of counts, frames and pictures out.

mod pictures;
mod statistics;

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Instant;

use clap::Args;

use lanework::lattice::files::{Plan, Run, parse_seconds};
use serde_json::json;

use crate::context::Context;
use crate::outcome::{Failure, Outcome, Success, joined, note};
use crate::{progress, ranks};

#[derive(Args)]
pub struct Options {
    /// A TOML, SBML or Lattice Microbes (.lm) model
    model: PathBuf,

    /// The folder for the results
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,

    /// The seed, of up to 64 bits [default: the model's, or a fresh one]
    #[arg(long)]
    seed: Option<u64>,

    /// The number of independent runs [default: the model's, or 1]
    #[arg(long, value_name = "N")]
    replicates: Option<usize>,

    /// The time to simulate, in seconds or with a unit, such as 5min [default: the model's]
    #[arg(long, value_name = "TIME", value_parser = parse_seconds, allow_negative_numbers = true)]
    duration: Option<f64>,

    /// The time between rows of counts [default: the model's, or a hundredth of the duration]
    #[arg(long, value_name = "TIME", value_parser = parse_seconds, allow_negative_numbers = true)]
    interval: Option<f64>,

    /// Go on from the last checkpoint in the folder, or start if it has none
    #[arg(long)]
    resume: bool,

    /// Replace an earlier run in the folder; files that no run wrote stay
    #[arg(long, conflicts_with = "resume")]
    overwrite: bool,

    /// The particles in an SBML model's unit of substance; 1 if its amounts are particles
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    system_size: Option<f64>,

    /// Replace one of the model's parameters; a bare number keeps its unit; ID.reversible=true lets an SBML reaction run
    /// backwards; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_setting)]
    set: Vec<(String, String)>,

    /// The species for pictures and VTK frames [default: the model's, or in pictures those that change most]
    #[arg(long, value_name = "SPECIES", value_delimiter = ',')]
    show: Vec<String>,

    /// The replicate that frames and the kymograph follow, counted from 0 [default: 0]
    #[arg(long, value_name = "N")]
    frames_of: Option<usize>,

    /// Find each replicate's first row of counts that meets a condition, such as 'A >= 100'; may be repeated
    #[arg(long, value_name = "CONDITION")]
    first_passage: Vec<String>,

    /// Also write results.lm, in the layout of Lattice Microbes
    #[arg(long)]
    lm: bool,
}

fn parse_setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE, such as k_on=2e6")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

impl Options {
    fn run(&self) -> Run {
        let mut run = Run::new(&self.model, &self.output).resume(self.resume).overwrite(self.overwrite).lm(self.lm);
        if let Some(particles) = self.system_size {
            run = run.system_size(particles);
        }
        if let Some(seed) = self.seed {
            run = run.seed(seed);
        }
        if let Some(replicates) = self.replicates {
            run = run.replicates(replicates);
        }
        if let Some(seconds) = self.duration {
            run = run.duration(seconds);
        }
        if let Some(seconds) = self.interval {
            run = run.interval(seconds);
        }
        if let Some(replicate) = self.frames_of {
            run = run.frames_of(replicate);
        }
        for species in &self.show {
            run = run.show(species.trim());
        }
        for condition in &self.first_passage {
            run = run.first_passage(condition);
        }
        for (name, value) in &self.set {
            run = run.set(name, value);
        }
        run
    }
}

pub fn run(options: &Options, context: &Context) -> Outcome {
    if options.output.exists() && !options.output.is_dir() {
        return Err(Failure::bad_input(format!(
            "{} is a file, and the results need a folder",
            options.output.display()
        )));
    }
    let bar = progress::Fraction::new();
    let shown = bar.clone();
    let run = options.run().on_progress(move |progress| {
        shown.show(progress.fraction);
        ControlFlow::Continue(())
    });
    let plan = run.plan_with(|| bar.suspend(|| context.gpu().cloned()))?;
    let (model, start) = (plan.model(), Instant::now());
    let gpu = bar.suspend(|| {
        if context.is_first() {
            for warning in plan.warnings() {
                note(format_args!("warning: {warning}"));
            }
        }
        context.gpu()
    })?;
    let mut json = json!({
        "seed": plan.seed(),
        "replicates": plan.replicates(),
        "duration": plan.duration(),
        "interval": plan.interval(),
        "timestep": model.timestep(),
        "warnings": plan.warnings(),
        "adapter": gpu.adapter().to_string(),
    });
    let executed = match &context.cluster {
        Some(cluster) => plan.execute_on(cluster, gpu),
        None => plan.execute(gpu),
    };
    executed.map_err(|error| Failure::of_writing(error).with(json.clone()))?;
    if context.is_first() {
        pictures::draw(&plan, &options.output).map_err(|failure| failure.with(json.clone()))?;
    }

    let seconds = start.elapsed().as_secs_f64();
    json["seconds"] = seconds.into();
    let mut device = gpu.adapter().to_string();
    if let Some(cluster) = &context.cluster {
        json = joined(json, ranks::traffic_json(cluster)?);
        device += &format!(", on {} ranks", cluster.size());
    }
    let lines = [
        format!("{}: {}", options.model.display(), describe(&plan)),
        format!(
            "simulated {} x {} s with seed {} in {seconds:.1} s on {device}",
            plan.replicates(),
            plan.duration(),
            plan.seed(),
        ),
        format!("wrote {}", options.output.display()),
    ];
    Ok(Success { summary: lines.join("\n"), json })
}

fn describe(plan: &Plan) -> String {
    let model = plan.model();
    let space = match model.lattice().map(|lattice| lattice.size()).zip(model.timestep()) {
        Some(([x, y, z], step)) => format!("{x} x {y} x {z} sites, steps of {step:?} s"),
        None => "well mixed".into(),
    };
    let reactions = model.equations().len();
    format!("{} species, {reactions} reaction{}, {space}", model.species().len(), if reactions == 1 { "" } else { "s" })
}
