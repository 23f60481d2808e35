//! The process's one device, and what keeps it safe across threads, `fork` and the interpreter's exit.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use lanework::{Gpu, Result};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::errors::to_python;

/// It is never closed: drivers have crashed when that happened during exit.
static GPU: OnceLock<Gpu> = OnceLock::new();

/// The process that first used the library. A forked child lacks its threads and those of its driver.
static OWNER: OnceLock<u32> = OnceLock::new();

/// The threads that are inside the library.
static BUSY: AtomicUsize = AtomicUsize::new(0);

/// The thread that is ending the interpreter.
static EXITING: OnceLock<ThreadId> = OnceLock::new();

static WARNINGS: Warnings = Warnings(Mutex::new(Vec::new()));

thread_local! {
    static IS_INSIDE: Cell<bool> = const { Cell::new(false) };
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn is_forked() -> bool {
    OWNER.get().is_some_and(|&owner| owner != std::process::id())
}

/// Whether this is a daemon thread that the interpreter is leaving behind.
pub fn is_abandoned() -> bool {
    EXITING.get().is_some_and(|&exiting| exiting != thread::current().id())
}

/// The device, which is opened at its first use.
pub fn gpu() -> Result<&'static Gpu> {
    static OPENING: Mutex<()> = Mutex::new(());
    let _turn = lock(&OPENING);
    match GPU.get() {
        Some(gpu) => Ok(gpu),
        None => Gpu::open().map(|gpu| GPU.get_or_init(|| gpu)),
    }
}

/// Runs the library without the GIL. All work on the device, and every lock, goes through here.
pub fn detached<R: Send>(py: Python<'_>, work: impl FnOnce() -> Result<R> + Send) -> PyResult<R> {
    OWNER.get_or_init(|| {
        _ = log::set_logger(&WARNINGS).map(|()| log::set_max_level(log::LevelFilter::Warn));
        std::process::id()
    });
    if is_forked() {
        return Err(PyRuntimeError::new_err(
            "this process was forked from one that had used lanework, and a GPU driver does not survive that; \
             start it with multiprocessing's method \"spawn\" or \"forkserver\"",
        ));
    }
    let outcome = py.detach(|| {
        let _inside = (!IS_INSIDE.get()).then(Inside::enter);
        work()
    });
    outcome.map_err(to_python)
}

struct Inside;

impl Inside {
    fn enter() -> Self {
        BUSY.fetch_add(1, SeqCst);
        IS_INSIDE.set(true);
        Self::leave_if_abandoned();
        Self
    }

    /// Such a thread stops for good, as it would when it next asked for the GIL.
    fn leave_if_abandoned() {
        if is_abandoned() {
            BUSY.fetch_sub(1, SeqCst);
            loop {
                thread::park();
            }
        }
    }
}

impl Drop for Inside {
    fn drop(&mut self) {
        Self::leave_if_abandoned();
        IS_INSIDE.set(false);
        BUSY.fetch_sub(1, SeqCst);
    }
}

/// Cancels the work of other threads, and waits until they have stopped. It runs at exit.
#[pyfunction]
pub fn settle(py: Python<'_>) {
    if is_forked() {
        return skip_exit_handlers();
    }
    EXITING.get_or_init(|| thread::current().id());
    py.detach(|| {
        // A thread may be waiting for input that never comes.
        let deadline = Instant::now() + Duration::from_secs(30);
        while BUSY.load(SeqCst) > 0 && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(5));
        }
    });
}

/// A driver's exit handler joins threads that a forked child lacks, and crashes. So once Python has ended, the child
/// leaves as one of `multiprocessing` does.
fn skip_exit_handlers() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        use std::ffi::{c_int, c_void};

        unsafe extern "C" {
            safe fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
            fn fflush(stream: *mut c_void) -> c_int;
            safe fn _exit(status: c_int) -> !;
        }

        extern "C" fn leave(status: c_int, _: *mut c_void) {
            // SAFETY: null stands for every stream.
            unsafe { fflush(std::ptr::null_mut()) };
            _exit(status)
        }

        // The latest handler runs first.
        on_exit(leave, std::ptr::null_mut());
    }
}

/// A value with handles of the driver, which a forked child must leak.
pub struct Held<T>(ManuallyDrop<T>);

impl<T> Held<T> {
    pub fn new(value: T) -> Self {
        Self(ManuallyDrop::new(value))
    }
}

impl<T> Deref for Held<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> Drop for Held<T> {
    fn drop(&mut self) {
        if !is_forked() {
            // SAFETY: the value is not used again.
            unsafe { ManuallyDrop::drop(&mut self.0) }
        }
    }
}

/// What the library has logged, until Python takes it.
struct Warnings(Mutex<Vec<String>>);

impl log::Log for Warnings {
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.target().starts_with("lanework")
    }

    fn log(&self, record: &log::Record<'_>) {
        if self.enabled(record.metadata()) {
            lock(&self.0).push(record.args().to_string());
        }
    }

    fn flush(&self) {}
}

#[pyfunction]
pub fn take_warnings() -> Vec<String> {
    std::mem::take(&mut lock(&WARNINGS.0))
}

#[pyfunction]
pub fn adapter(py: Python<'_>) -> PyResult<String> {
    detached(py, || Ok(gpu()?.adapter().to_string()))
}

/// Frees the idle buffers, and gives their bytes.
#[pyfunction]
pub fn trim(py: Python<'_>) -> PyResult<u64> {
    // Without a device there is nothing to free, and a later `fork` stays harmless.
    let Some(gpu) = GPU.get() else { return Ok(0) };
    detached(py, || {
        let held = || gpu.memory().device_bytes + gpu.memory().staging_bytes;
        let before = held();
        // The driver gets a buffer back only once the work on it has ended.
        gpu.wait()?;
        gpu.trim();
        Ok(before.saturating_sub(held()))
    })
}
