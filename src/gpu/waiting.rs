//! Waiting for the device, for work that is written once and runs both natively and in a browser.
//!
//! Such work is `async`, and awaits only what is here. Natively that blocks the thread, so the future is ready when it
//! is first polled. In a browser it yields to the page. The blocking form of the work is [`block_on`] around it.

use super::device::IN_BROWSER;
use super::{Readback, Recorder, View};
use crate::{Element, Error, Result};

/// Fails in a browser, where a page that waited would never see its answer.
pub(crate) fn check_can_block() -> Result<()> {
    if IN_BROWSER {
        let message = "a browser cannot block; await this call's `_async` form if it has one, or a read-back".into();
        return Err(Error::Unsupported { message });
    }
    Ok(())
}

/// Runs `work` to its end. In a browser it fails without starting it.
pub(crate) fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    check_can_block()?;
    pollster::block_on(work)
}

impl<T: Element> Readback<T> {
    /// [`wait`](Self::wait) that also works in a browser. Unlike a bare `.await`, it needs nobody to poll the device.
    pub(crate) async fn wait_async(self) -> Result<Vec<T>> {
        if IN_BROWSER { self.await } else { self.wait() }
    }
}

impl<T: Element> View<'_, T> {
    /// [`to_vec`](Self::to_vec) that also works in a browser.
    pub(crate) async fn to_vec_async(self) -> Result<Vec<T>> {
        if IN_BROWSER { self.read()?.await } else { self.to_vec() }
    }
}

impl Recorder<'_> {
    /// [`wait_for`](Self::wait_for) that also works in a browser.
    pub(crate) async fn wait_for_async<T: Element>(&mut self, source: View<'_, T>) -> Result<Vec<T>> {
        let readback = self.read(source)?;
        self.flush()?;
        readback.wait_async().await
    }

    /// [`wait`](Self::wait) that also works in a browser. A read-back is what shows that the work has run.
    pub(crate) async fn wait_async(&mut self) -> Result<()> {
        self.check_owned()?;
        let proof = self.read_nothing()?;
        self.flush()?;
        proof.wait_async().await.map(drop)
    }
}
