//! The progress callback of options that outlive the call which they were given to.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

use crate::{Error, Result};

type Callback<P> = dyn Fn(P) -> ControlFlow<()> + Send + Sync;

/// A callback, or by default none.
#[derive(Clone)]
pub(crate) struct Watcher<P>(Option<Arc<Callback<P>>>);

impl<P> Watcher<P> {
    pub(crate) fn new(callback: impl Fn(P) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(callback)))
    }

    pub(crate) fn can_cancel(&self) -> bool {
        self.0.is_some()
    }

    /// Calls the callback, and returns its answer.
    pub(crate) fn ask(&self, progress: P) -> ControlFlow<()> {
        self.0.as_ref().map_or(ControlFlow::Continue(()), |callback| callback(progress))
    }

    /// Calls the callback, and fails if that cancels.
    pub(crate) fn tell(&self, progress: P) -> Result<()> {
        if self.ask(progress).is_break() { Err(Error::Cancelled {}) } else { Ok(()) }
    }
}

impl<P> Default for Watcher<P> {
    fn default() -> Self {
        Self(None)
    }
}

impl<P> fmt::Debug for Watcher<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.is_some() { "Some(..)" } else { "None" })
    }
}
