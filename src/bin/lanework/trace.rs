//! With `LANEWORK_TRACE` set, a build for tuning prints the library's log, with the time of each line.

use std::time::Instant;

use crate::outcome::note;

struct Timeline(Instant);

impl log::Log for Timeline {
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.target().starts_with("lanework")
    }

    fn log(&self, record: &log::Record<'_>) {
        if self.enabled(record.metadata()) {
            note(format_args!("at {:9.3} ms: {}", 1e3 * self.0.elapsed().as_secs_f64(), record.args()));
        }
    }

    fn flush(&self) {}
}

pub fn start() {
    if std::env::var_os("LANEWORK_TRACE").is_some()
        && log::set_logger(Box::leak(Timeline(Instant::now()).into())).is_ok()
    {
        log::set_max_level(log::LevelFilter::Trace);
    }
}
