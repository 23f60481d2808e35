//! Learning whether inserts went in.

use std::pin::Pin;
use std::task::{Context, Poll};

use crate::{Error, Readback, Result};

/// The values of the fault word, as in `shaders/primitives/hash/table.wgsl`.
const NONE: u32 = 0;
const CROWDED: u32 = 1;

/// The outcome of an insert and of all earlier ones, on its way back from the device.
///
/// Like a [`Readback`], it can be waited for, polled or awaited once the work is submitted.
/// Of several inserts, only the last one's receipt is needed.
#[derive(Debug)]
#[must_use = "a full table refuses an insert, and only this receipt, a later one or the table's `check` says so"]
pub struct Receipt {
    pub(super) fault: Readback<u32>,
    pub(super) capacity: usize,
}

impl Receipt {
    /// Blocks until the insert has run. It fails with [`Error::TableFull`] if this or an earlier one didn't fit.
    pub fn wait(self) -> Result<()> {
        outcome(&self.fault.wait()?, self.capacity)
    }

    /// Like [`wait`](Self::wait), but gives `None` at once if the insert hasn't run. The outcome can be taken once.
    pub fn try_take(&mut self) -> Result<Option<()>> {
        self.fault.try_take()?.map(|fault| outcome(&fault, self.capacity)).transpose()
    }
}

impl Future for Receipt {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        Pin::new(&mut self.fault).poll(context).map(|fault| outcome(&fault?, self.capacity))
    }
}

pub(super) fn outcome(fault: &[u32], capacity: usize) -> Result<()> {
    match fault {
        [NONE] => Ok(()),
        [CROWDED] => Err(Error::invalid(format!(
            "a hash table of capacity {capacity} refused an insert because too many of its keys collide; \
             make a table of another capacity"
        ))),
        _ => Err(Error::TableFull { capacity }),
    }
}
