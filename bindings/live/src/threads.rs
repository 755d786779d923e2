//! Waiting for several servers at a time.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Does the jobs on up to `threads` threads, and gives the results in the jobs' order.
pub fn several_at_once<J: Sync, T: Send + Sync>(threads: usize, jobs: &[J], work: impl Fn(&J) -> T + Sync) -> Vec<T> {
    let (next, results) = (AtomicUsize::new(0), jobs.iter().map(|_| OnceLock::new()).collect::<Vec<_>>());
    let take = || {
        let index = next.fetch_add(1, Ordering::Relaxed);
        jobs.get(index).zip(results.get(index))
    };
    thread::scope(|scope| {
        for _ in 0..threads.min(jobs.len()) {
            scope.spawn(|| {
                while let Some((job, result)) = take() {
                    result.get_or_init(|| work(job));
                }
            });
        }
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
