//! The core starts no thread, but a host can lend it some.

use std::sync::OnceLock;

/// Work on fewer objects than this is not worth a copy of the store's index.
const LEAST_PER_JOB: usize = 64;
/// Each job has such a copy, so more would cost memory and gain little.
const MOST_JOBS: usize = 8;

/// A host's threads. The answer is the same with any number of them.
///
/// ```
/// use std::thread;
///
/// struct Scoped;
///
/// impl reckon_core::api::Threads for Scoped {
///     fn count(&self) -> usize {
///         thread::available_parallelism().map_or(1, Into::into)
///     }
///
///     fn run(&self, jobs: usize, job: &(dyn Fn(usize) + Sync)) {
///         thread::scope(|scope| (0..jobs).for_each(|number| drop(scope.spawn(move || job(number)))));
///     }
/// }
/// ```
pub trait Threads {
    /// How many jobs can run at once.
    fn count(&self) -> usize;

    /// Calls `job` with each number below `jobs`, in any order and on any threads, and returns when all are done.
    fn run(&self, jobs: usize, job: &(dyn Fn(usize) + Sync));
}

/// Only the caller's.
pub(crate) struct OneThread;

impl Threads for OneThread {
    fn count(&self) -> usize {
        1
    }

    fn run(&self, jobs: usize, job: &(dyn Fn(usize) + Sync)) {
        (0..jobs).for_each(job);
    }
}

impl dyn Threads + '_ {
    /// Divides the items into one run for each job. There is only one where more would not pay.
    pub(crate) fn divide<'i, T>(&self, items: &'i [T]) -> Vec<&'i [T]> {
        let jobs = self.count().min(items.len() / LEAST_PER_JOB).clamp(1, MOST_JOBS);
        items.chunks(items.len().div_ceil(jobs).max(1)).collect()
    }

    /// The results are in the order of the parts.
    pub(crate) fn map<T: Sync, R: Send + Sync>(&self, parts: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
        let results: Vec<_> = parts.iter().map(|part| (part, OnceLock::new())).collect();
        if parts.len() > 1 {
            self.run(parts.len(), &|job| {
                if let Some((part, result)) = results.get(job) {
                    result.get_or_init(|| work(part));
                }
            });
        }
        results.into_iter().map(|(part, result)| result.into_inner().unwrap_or_else(|| work(part))).collect()
    }
}
