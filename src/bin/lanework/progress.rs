//! Signs of life on standard error. They show only on a terminal, and vanish when dropped.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use lanework::solve::Progress;

fn start(bar: ProgressBar, template: &str) -> ProgressBar {
    bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(100));
    }
    bar
}

/// For work of unknown length.
pub fn spinner(message: String) -> ProgressBar {
    start(ProgressBar::new_spinner().with_message(message), "{spinner} {wide_msg} {elapsed}")
}

/// A bar for work that knows what fraction of it is done. Clones share it.
#[derive(Clone)]
pub struct Fraction(ProgressBar);

impl Fraction {
    const STEPS: u64 = 100_000;

    pub fn new() -> Self {
        Self(start(ProgressBar::new(Self::STEPS), "{bar:30} {percent}% in {elapsed}, {eta} to go"))
    }

    pub fn show(&self, fraction: f64) {
        self.0.set_position((fraction * Self::STEPS as f64) as u64);
    }

    /// Hides the bar while `work` may print.
    pub fn suspend<T>(&self, work: impl FnOnce() -> T) -> T {
        self.0.suspend(work)
    }
}

/// A bar that fills as the residual gains the digits that the tolerance asks for.
pub struct Convergence {
    bar: ProgressBar,
    tolerance: f64,
}

impl Convergence {
    const STEPS: u64 = 1000;

    pub fn new(tolerance: f64) -> Self {
        let bar = ProgressBar::new(Self::STEPS).with_message("preparing");
        Self { bar: start(bar, "{bar:30} {wide_msg} {elapsed}"), tolerance }
    }

    /// A function that sets the message while the bar lasts.
    pub fn announcer(&self) -> impl Fn(String) + Send + Sync + use<> {
        let bar = self.bar.downgrade();
        move |message| {
            if let Some(bar) = bar.upgrade() {
                bar.set_message(message);
            }
        }
    }

    pub fn show(&self, progress: Progress) {
        self.show_of(1, progress);
    }

    /// For one of `count` right-hand sides, each of which has a share of the bar.
    pub fn show_of(&self, count: usize, Progress { iterations, relative_residual, column, .. }: Progress) {
        let done = (column as f64 + (relative_residual.ln() / self.tolerance.ln()).clamp(0.0, 1.0)) / count as f64;
        let which = if count > 1 { format!("column {} of {count}, ", column + 1) } else { String::new() };
        self.bar.set_position(self.bar.position().max((done * Self::STEPS as f64) as u64));
        self.bar.set_message(format!("{which}iteration {iterations}, residual {relative_residual:.1e}"));
    }
}

/// For reading `len` bytes, or an unknown number.
pub fn bytes(message: String, len: Option<u64>) -> ProgressBar {
    match len {
        Some(len) => start(ProgressBar::new(len).with_message(message), "{bar:30} {wide_msg} {bytes} {elapsed}"),
        None => start(ProgressBar::new_spinner().with_message(message), "{spinner} {wide_msg} {bytes} {elapsed}"),
    }
}
