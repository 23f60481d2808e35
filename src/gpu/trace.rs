//! Logging how long the host's slow steps take.

use std::fmt::Arguments;

use web_time::Instant;

/// Does `work`, and logs its time at the level `Trace`.
pub(crate) fn traced<R>(what: Arguments<'_>, work: impl FnOnce() -> R) -> R {
    let start = log::log_enabled!(log::Level::Trace).then(Instant::now);
    let result = work();
    if let Some(start) = start {
        log::trace!("{:9.3} ms {what}", 1e3 * start.elapsed().as_secs_f64());
    }
    result
}
