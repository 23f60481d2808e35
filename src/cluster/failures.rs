//! Ending every rank when one fails.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::Cluster;
use super::post::Fault;
use crate::{Error, Result};

impl Cluster {
    /// Runs `work` on every rank, so that it succeeds on all or on none. It is collective.
    ///
    /// If `work` fails or panics on a rank, that rank keeps its error or its panic. Any other stops where it would have
    /// waited for it, and gets [`Error::OtherRank`] with the message. The cluster can then be used again. Without
    /// this, a rank that gives up leaves the others waiting.
    ///
    /// Calls may nest. A failure of an inner one cannot be recovered from before the outermost has returned.
    pub fn together<T, E: From<Error> + Display>(&self, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        let is_inner = std::mem::replace(&mut self.post.borrow_mut().is_together, true);
        let outcome = catch_unwind(AssertUnwindSafe(work));
        let message = match &outcome {
            Ok(result) => result.as_ref().err().map(E::to_string),
            Err(panic) => {
                let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
                Some(format!("it panicked: {}", text.unwrap_or("no message")))
            }
        };
        let fault = self.leave(is_inner, message);
        let value = outcome.unwrap_or_else(|panic| resume_unwind(panic))?;
        fault.map_or(Ok(value), |fault| Err(Error::from(fault).into()))
    }

    fn leave(&self, is_inner: bool, message: Option<String>) -> Option<Fault> {
        let mut post = self.post.borrow_mut();
        post.fault = post.fault.take().or(message.map(|message| Fault { rank: self.rank, message }));
        let fault = post.fault.clone();
        if is_inner { fault } else { post.take_leave(self.rank, fault) }
    }

    /// Shares the outcome of a step that each rank took by itself. It is collective.
    ///
    /// A rank that failed keeps its error, and the others get [`Error::OtherRank`] for the lowest such rank. All are
    /// still in step afterwards, and can try something else.
    pub fn agree<T>(&self, outcome: Result<T>) -> Result<T> {
        let own = outcome.as_ref().err().map(|error| match error {
            Error::OtherRank { rank, message } => Fault { rank: *rank, message: message.clone() },
            _ => Fault { rank: self.rank, message: error.to_string() },
        });
        let lowest = |low: Vec<u8>, high| Ok(if low.is_empty() { high } else { low });
        let first = self.reduce_bytes(Fault::encode(own.as_ref()), &lowest);
        let value = outcome?;
        Fault::decode(&first?).map_or(Ok(value), |fault| Err(fault.into()))
    }

    /// Fails if another rank has failed, without waiting. Call it now and then in long work that needs no other rank.
    pub fn check(&self) -> Result<()> {
        self.post.borrow_mut().check()
    }
}
