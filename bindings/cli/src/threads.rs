//! Every processor, for the core to work on.

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;
use reckon_core::api::Threads;

/// Runs `work` with a thread for each processor, or alone where the system allows too few.
pub(crate) fn with_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let alone = |_| ThreadPoolBuilder::new().num_threads(1).use_current_thread().build();
    match ThreadPoolBuilder::new().build().or_else(alone) {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    }
}

pub(crate) struct AllCores;

impl Threads for AllCores {
    fn count(&self) -> usize {
        rayon::current_num_threads()
    }

    fn run(&self, jobs: usize, job: &(dyn Fn(usize) + Sync)) {
        (0..jobs).into_par_iter().for_each(job);
    }
}
