//! Ranks that are threads of this process.

use std::panic::resume_unwind;
use std::sync::mpsc::{Receiver, Sender, channel};

use super::Cluster;
use super::post::{Kind, Transport};
use crate::gpu::check_can_block;
use crate::{Error, Result};

/// Every two ranks have a channel, so their number is bounded.
const MOST_THREADS: usize = 1024;

pub(super) struct Mailboxes {
    rank: usize,
    outgoing: Vec<Sender<(Kind, Vec<u8>)>>,
    incoming: Vec<Receiver<(Kind, Vec<u8>)>>,
}

impl Mailboxes {
    pub(super) fn of(ranks: usize) -> Vec<Self> {
        let mut all: Vec<_> = (0..ranks).map(|rank| Self { rank, outgoing: vec![], incoming: vec![] }).collect();
        for (from, to) in (0..ranks).flat_map(|from| (0..ranks).map(move |to| (from, to))) {
            let (sender, receiver) = channel();
            all[from].outgoing.push(sender);
            all[to].incoming.push(receiver);
        }
        all
    }

    pub(super) fn into_cluster(self) -> Cluster {
        let (rank, size) = (self.rank, self.outgoing.len());
        Cluster::new(Box::new(self), rank, size, rank)
    }
}

impl Transport for Mailboxes {
    fn send(&mut self, to: usize, kind: Kind, bytes: Vec<u8>) {
        // A rank outlives all that is sent to it, since it waits for every farewell.
        _ = self.outgoing[to].send((kind, bytes));
    }

    fn try_receive(&mut self, from: usize) -> Option<(Kind, Vec<u8>)> {
        self.incoming[from].try_recv().ok()
    }

    fn is_flushed(&mut self) -> bool {
        true
    }
}

/// Runs `work` [together](Cluster::together) on `ranks` threads, which use the GPUs of this machine without MPI.
///
/// It returns each rank's result, or the error of the lowest rank that failed by itself. [`Cluster`] has an example.
pub fn on_threads<T: Send>(ranks: usize, work: impl Fn(&Cluster) -> Result<T> + Sync) -> Result<Vec<T>> {
    check_can_block()?;
    if !(1..=MOST_THREADS).contains(&ranks) {
        return Err(Error::invalid(format!("the number of ranks is {ranks}, but it must be from 1 to {MOST_THREADS}")));
    }
    let run = |mailboxes: Mailboxes| {
        let cluster = mailboxes.into_cluster();
        cluster.together(|| work(&cluster))
    };
    let mut outcomes: Vec<_> = std::thread::scope(|scope| {
        let threads: Vec<_> = Mailboxes::of(ranks).into_iter().map(|own| scope.spawn(|| run(own))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic))).collect()
    });
    let is_cause = |outcome: &Result<T>| !matches!(outcome, Ok(_) | Err(Error::OtherRank { .. }));
    if let Some(cause) = outcomes.iter().position(is_cause) {
        outcomes.swap(0, cause);
    }
    outcomes.into_iter().collect()
}
