//! Every processor, for the core to work on.

use rayon::prelude::*;
use reckon_core::api::Threads;

pub(crate) struct AllCores;

impl Threads for AllCores {
    fn count(&self) -> usize {
        rayon::current_num_threads()
    }

    fn run(&self, jobs: usize, job: &(dyn Fn(usize) + Sync)) {
        (0..jobs).into_par_iter().for_each(job);
    }
}
