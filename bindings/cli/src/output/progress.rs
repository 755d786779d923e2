//! One line on standard error that shows a long run to be alive. It is drawn only on a terminal.

use std::io::{self, IsTerminal};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// A run that ends sooner shows nothing.
const PATIENCE: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);

static LINE: LazyLock<ProgressBar> =
    LazyLock::new(|| ProgressBar::hidden().with_style(style("{spinner} working, {elapsed}")));

static IS_HELD_BACK: AtomicBool = AtomicBool::new(false);

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner())
}

pub(crate) fn start() {
    if io::stderr().is_terminal() {
        thread::spawn(|| {
            thread::sleep(PATIENCE);
            while IS_HELD_BACK.load(Ordering::Relaxed) {
                thread::sleep(TICK);
            }
            LINE.set_draw_target(ProgressDrawTarget::stderr());
            LINE.enable_steady_tick(TICK);
        });
    }
}

/// Makes the line a bar, for work whose steps can be counted.
pub(crate) fn progress(doing: &'static str, steps: usize) -> ProgressBar {
    LINE.set_style(style("{spinner} {msg} {wide_bar} {pos}/{len}"));
    LINE.set_length(steps as u64);
    LINE.set_position(0);
    LINE.set_message(doing);
    LINE.clone()
}

/// As [`progress`], for work that says how many steps are done and how many it knows of.
pub(crate) fn counter(doing: &'static str) -> impl FnMut(usize, usize) {
    let bar = progress(doing, 0);
    move |done, known| {
        bar.set_length(known as u64);
        bar.set_position(done as u64);
    }
}

/// Counts things of which nobody knows the number. Until the first come, a log-in may be asking for a password.
pub(crate) fn tally(doing: &'static str) -> impl Fn(usize) + Sync {
    IS_HELD_BACK.store(true, Ordering::Relaxed);
    progress(doing, 0).set_style(style("{spinner} {msg}: {human_pos}, {elapsed}"));
    |count| {
        IS_HELD_BACK.store(false, Ordering::Relaxed);
        LINE.inc(count as u64);
    }
}

/// Leaves the terminal to `work`, which prints, or waits for a program that may ask for a password.
pub(crate) fn pause<T>(work: impl FnOnce() -> T) -> T {
    LINE.suspend(work)
}

pub(crate) fn end() {
    LINE.finish_and_clear();
}
