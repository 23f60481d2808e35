//! Starting and ending as one of several ranks, under `mpirun` or `srun`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use lanework::cluster::{Cluster, Traffic};
use serde_json::{Value, json};

use crate::context::Context;
use crate::outcome::{self, Failure, Outcome};

/// The variables in which launchers give the number of tasks and this one's place: Open MPI's, MPICH's and Slurm's.
const LAUNCHERS: [(&str, &str); 3] = [
    ("OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"),
    ("PMI_SIZE", "PMI_RANK"),
    ("SLURM_STEP_NUM_TASKS", "SLURM_PROCID"),
];

/// This process as one of several that a launcher started.
#[derive(Clone, Copy)]
pub struct Task {
    count: usize,
    place: usize,
}

impl Task {
    pub fn from_environment() -> Option<Self> {
        let number = |name| std::env::var(name).ok()?.trim().parse::<usize>().ok();
        let task = LAUNCHERS.iter().find_map(|(count, place)| Some((number(count)?, number(place)?)));
        let is_alone = std::env::var_os("LANEWORK_ALONE").is_some_and(|value| !value.is_empty() && value != "0");
        task.filter(|&(count, _)| count > 1 && !is_alone).map(|(count, place)| Self { count, place })
    }

    /// Every task says why, since a launcher may end the rest as soon as one has failed.
    pub fn refuse(self, reason: &str, context: &Context) -> ExitCode {
        let failure = Failure::bad_input(format!(
            "started as one of {} tasks, but {reason}; set LANEWORK_ALONE=1 if each has a job of its own",
            self.count
        ));
        outcome::print(Err(failure), context.json && self.place == 0)
    }

    #[cfg(not(feature = "mpi"))]
    pub fn run(self, context: Context, _: &dyn Fn(&Context) -> Outcome) -> ExitCode {
        self.refuse("this lanework was built without the feature mpi", &context)
    }

    /// Runs `work` on every rank, and prints one outcome.
    #[cfg(feature = "mpi")]
    pub fn run(self, mut context: Context, work: &dyn Fn(&Context) -> Outcome) -> ExitCode {
        use lanework::interop::mpi08::{self, mpi};

        let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Funneled).expect("MPI starts only here");
        let cluster = match mpi08::cluster(&universe.world()) {
            Ok(cluster) if cluster.size() > 1 => cluster,
            Ok(_) => return self.refuse("MPI sees no other (with srun, try --mpi=pmix)", &context),
            Err(error) => return outcome::print(Err(error.into()), context.json),
        };
        context.cluster = Some(cluster.clone());
        let status = together(&cluster, &context, work);
        drop((context, cluster, universe));
        status
    }
}

/// The JSON keys for the ranks, with what they have sent in all. It is collective.
pub fn traffic_json(cluster: &Cluster) -> lanework::Result<Value> {
    let Traffic { messages, bytes, .. } = cluster.traffic();
    let mut sent = [messages, bytes];
    cluster.reduce(&mut sent, |low, high| low + high)?;
    Ok(json!({ "ranks": cluster.size(), "messages": sent[0], "message_bytes": sent[1] }))
}

/// Rank 0 prints a success. A failure is printed by the lowest rank that caused it, and gives every rank its status.
#[cfg_attr(not(feature = "mpi"), allow(dead_code))]
fn together(cluster: &Cluster, context: &Context, work: &dyn Fn(&Context) -> Outcome) -> ExitCode {
    let outcome = catch_unwind(AssertUnwindSafe(|| cluster.together(|| work(context))));
    let mut outcome = outcome.unwrap_or_else(|_| Err(Failure::not_done("failed", "it panicked")));
    // Each rank's ending is two bytes: its exit status, and 1 if it caused a failure.
    let own = match &outcome {
        Ok(_) => [0, 0],
        Err(failure) => [failure.exit_status(), failure.is_own().into()],
    };
    let all = cluster.all_gather(&own).unwrap_or_else(|_| vec![own.to_vec(); cluster.size()]);
    let speaker = all.iter().position(|ending| ending[1] == 1).unwrap_or(0);
    if cluster.rank() == speaker {
        if all.iter().any(|ending| *ending != own) {
            outcome = outcome.map_err(|failure| failure.on_rank(speaker));
        }
        let status = outcome::print(outcome, context.json);
        _ = cluster.all_gather::<u8>(&[]);
        return status;
    }
    // A launcher ends the job when a rank exits with a failure, so none does before the message is out.
    _ = cluster.all_gather::<u8>(&[]);
    all[speaker][0].into()
}
