//! A browser's verdicts on calls, which arrive after the calls have returned.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};

use super::device::Fault;
use super::pool::lock;

/// What an error scope will say.
pub(super) trait Verdict: Future<Output = Option<Fault>> + wgpu::WasmNotSend {}

impl<F: Future<Output = Option<Fault>> + wgpu::WasmNotSend> Verdict for F {}

/// The verdicts that have yet to arrive, oldest first. A native back end never has any.
#[derive(Default)]
pub(super) struct Verdicts {
    queue: Mutex<Queue>,
    waiters: Arc<Waiters>,
}

#[derive(Default)]
struct Queue {
    pending: VecDeque<Pin<Box<dyn Verdict>>>,
    arrived: u64,
}

/// A future keeps only one waker, and several read-backs may be waiting for the same verdict.
#[derive(Default)]
struct Waiters(Mutex<Vec<Waker>>);

impl Wake for Waiters {
    fn wake(self: Arc<Self>) {
        let waiters = std::mem::take(&mut *lock(&self.0));
        waiters.into_iter().for_each(Waker::wake);
    }
}

impl Verdicts {
    pub(super) fn push(&self, verdict: Pin<Box<dyn Verdict>>) {
        lock(&self.queue).pending.push_back(verdict);
    }

    /// The number of verdicts that have been asked for.
    pub(super) fn asked(&self) -> u64 {
        let queue = lock(&self.queue);
        queue.arrived + queue.pending.len() as u64
    }

    /// Takes the verdicts that have arrived in order, up to the first that is a fault.
    pub(super) fn take_fault(&self) -> Option<Fault> {
        let (mut queue, waker) = (lock(&self.queue), Waker::from(self.waiters.clone()));
        while let Poll::Ready(fault) = queue.pending.front_mut()?.as_mut().poll(&mut Context::from_waker(&waker)) {
            queue.pending.pop_front();
            queue.arrived += 1;
            if fault.is_some() {
                return fault;
            }
        }
        None
    }

    /// Whether the first `count` verdicts have been taken. If not, the task is woken when the next arrives.
    pub(super) fn poll_taken(&self, count: u64, context: &mut Context<'_>) -> Poll<()> {
        if lock(&self.queue).arrived >= count {
            return Poll::Ready(());
        }
        lock(&self.waiters.0).push(context.waker().clone());
        Poll::Pending
    }
}
