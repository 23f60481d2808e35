//! Learning whether tridiagonal systems were solved.

use std::pin::Pin;
use std::task::{Context, Poll};

use crate::{Error, Readback, Result};

/// The outcome of a recorded solve, on its way back from the device.
///
/// Like a [`Readback`], it can be waited for, polled or awaited once the work is submitted.
#[derive(Debug)]
#[must_use = "only this receipt says whether a system was singular"]
pub struct Receipt {
    /// Word 0 of `shaders/banded/tridiagonal/system.wgsl`.
    pub(super) status: Readback<u32>,
    pub(super) batched: bool,
    pub(super) pivoting: bool,
}

impl Receipt {
    /// Blocks until the solve has run. It fails with [`Error::Singular`] or [`Error::NonFinite`] for the first system
    /// that has no solution. The x of such a system is rubbish, and all the others are solved.
    pub fn wait(self) -> Result<()> {
        outcome(&self.status.wait()?, self.batched, self.pivoting)
    }

    /// Like [`wait`](Self::wait), but gives `None` at once if the solve hasn't run. The outcome can be taken once.
    pub fn try_take(&mut self) -> Result<Option<()>> {
        self.status.try_take()?.map(|status| outcome(&status, self.batched, self.pivoting)).transpose()
    }
}

impl Future for Receipt {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        Pin::new(&mut self.status).poll(context).map(|status| outcome(&status?, self.batched, self.pivoting))
    }
}

fn outcome(status: &[u32], batched: bool, pivoting: bool) -> Result<()> {
    let code = match status[0] {
        0 => return Ok(()),
        word => !word as usize,
    };
    let system = code / 2;
    let name = if batched {
        format!("tridiagonal system {system} (counting from 0)")
    } else {
        "the tridiagonal system".into()
    };
    Err(if code % 2 == 1 {
        let message =
            format!("the solution of {name} is not finite; it overflowed, or the system holds an infinity or a NaN");
        Error::NonFinite { message }
    } else if pivoting {
        Error::Singular { message: format!("{name} is singular") }
    } else {
        Error::Singular { message: format!("{name} has a zero pivot; solve it with pivoting") }
    })
}
