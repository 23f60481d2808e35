//! How Python follows and cancels a call that runs on another thread.

use std::fmt::{Display, Write};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use lanework::solve::{DirectOptions, DirectProgress, Progress};
use pyo3::prelude::*;

use crate::process::{is_abandoned, lock};

#[pyclass(frozen, module = "lanework._native")]
#[derive(Clone, Default)]
pub struct Watch {
    is_cancelled: Arc<AtomicBool>,
    status: Arc<Mutex<String>>,
}

#[pymethods]
impl Watch {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
    }

    fn status(&self) -> String {
        lock(&self.status).clone()
    }
}

impl Watch {
    /// Notes how far the work has got, and says whether it is to go on.
    ///
    /// An ordering calls this from every core's inner loops, so it neither waits nor allocates.
    pub fn tell(&self, status: impl Display) -> ControlFlow<()> {
        if let Ok(mut text) = self.status.try_lock() {
            text.clear();
            _ = write!(text, "{status}");
        }
        if self.is_cancelled.load(Relaxed) || is_abandoned() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    pub fn tell_iterations(&self, Progress { iterations, relative_residual, column, .. }: Progress) -> ControlFlow<()> {
        let column = if column == 0 { String::new() } else { format!("column {column}, ") };
        self.tell(format_args!("{column}iteration {iterations}, residual {relative_residual:.1e}"))
    }
}

/// The watch of the latest call, for callbacks that an object keeps from call to call.
#[derive(Clone, Default)]
pub struct Relay(Arc<RwLock<Watch>>);

impl Relay {
    pub fn to(watch: &Watch) -> Self {
        Self(Arc::new(RwLock::new(watch.clone())))
    }

    pub fn switch_to(&self, watch: &Watch) {
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = watch.clone();
    }

    pub fn tell(&self, status: impl Display) -> ControlFlow<()> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).tell(status)
    }

    pub fn direct_options(&self) -> DirectOptions {
        let relay = self.clone();
        DirectOptions::new().on_progress(move |progress| match progress {
            DirectProgress::Analysing => relay.tell("ordering the matrix"),
            DirectProgress::Factoring(fraction) => relay.tell(format_args!("factoring, {:.0}%", 100.0 * fraction)),
            _ => relay.tell("refining"),
        })
    }
}
