//! A simulation on several threads.
//!
//! Each takes the targets of a range of namespaces, on its own copy of the world. That gives the steps of a single
//! simulation if no share reads what another writes. It is checked afterwards, so no controller has to promise it.

use std::collections::BTreeSet;
use std::ops::{Bound, RangeBounds};
use std::sync::Mutex;

use super::address::Address;
use super::simulation::Turn;
use super::{Simulation, Store, Threads};
use crate::kube::Time;
use crate::plan::Step;

/// A range of namespaces.
#[derive(Clone, Default)]
pub(super) struct Share {
    first: String,
    next: Option<String>,
}

impl Share {
    pub(super) fn has(&self, namespace: &str) -> bool {
        let end = self.next.as_deref().map_or(Bound::Unbounded, Bound::Excluded);
        RangeBounds::<str>::contains(&(Bound::Included(self.first.as_str()), end), namespace)
    }
}

/// What the simulation of one share came to.
struct Outcome {
    steps: Vec<(Turn, Step)>,
    reconciled: usize,
    /// Kinds, and namespaces of kinds.
    written: BTreeSet<Address>,
    read_elsewhere: BTreeSet<Address>,
    writes_elsewhere: bool,
}

impl Simulation<'_> {
    /// The steps of [`Self::run_at`] and the number of objects reconciled, if the work can be shared. `alike` makes a
    /// simulation like this one on a copy of its world.
    pub(crate) fn share_out<'a>(
        &self,
        threads: &dyn Threads,
        now: Time,
        alike: impl Fn(Store) -> Simulation<'a> + Sync,
        progress: impl FnMut(usize, usize) + Send,
    ) -> Option<(Vec<Step>, usize)> {
        let shares: Vec<_> = self.shares(threads)?.into_iter().enumerate().collect();
        let (copy, tally) = (self.world().copier(), Mutex::new((vec![(0, 0); shares.len()], progress)));
        let outcomes = threads.map(&shares, |(number, share)| {
            Outcome::of(alike(copy()), share, now, |done, known| {
                if let Ok((counts, progress)) = tally.lock().as_deref_mut()
                    && let Some(count) = counts.get_mut(*number)
                {
                    *count = (done, known);
                    progress(counts.iter().map(|it| it.0).sum(), counts.iter().map(|it| it.1).sum());
                }
            })
        });
        let is_apart = |one: &Outcome| {
            !one.writes_elsewhere && outcomes.iter().all(|other| one.read_elsewhere.is_disjoint(&other.written))
        };
        if !outcomes.iter().all(is_apart) {
            return None;
        }
        let reconciled = outcomes.iter().map(|outcome| outcome.reconciled).sum();
        let mut steps: Vec<_> = outcomes.into_iter().flat_map(|outcome| outcome.steps).collect();
        steps.sort_by_key(|(turn, _)| *turn);
        Some((steps.into_iter().map(|(_, step)| step).collect(), reconciled))
    }

    /// With about as many targets each. A target without a namespace would tie them together, so then there are none.
    fn shares(&self, threads: &dyn Threads) -> Option<Vec<Share>> {
        let targets = self.targets();
        let mut namespaces: Vec<_> = targets.iter().map(|target| target.namespace.as_str()).collect();
        namespaces.sort_unstable();
        let mut bounds: Vec<_> = threads.divide(&namespaces).into_iter().filter_map(<[_]>::first).copied().collect();
        bounds.dedup();
        let (_, inner) = bounds.split_first().filter(|(first, inner)| !first.is_empty() && !inner.is_empty())?;
        let (firsts, nexts) = ([""].iter().chain(inner), inner.iter().map(|next| Some((*next).into())).chain([None]));
        Some(firsts.zip(nexts).map(|(first, next)| Share { first: (*first).into(), next }).collect())
    }
}

impl Outcome {
    fn of(simulation: Simulation<'_>, share: &Share, now: Time, progress: impl FnMut(usize, usize)) -> Self {
        let (mut simulation, mut read_elsewhere) = (simulation.within(share.clone()), BTreeSet::new());
        simulation.run(now, progress, &mut |_, reads| {
            let elsewhere = reads.iter().filter(|read| !read.namespace.as_deref().is_some_and(|it| share.has(it)));
            read_elsewhere.extend(elsewhere.map(|read| read.place()));
        });
        let written: BTreeSet<_> = simulation.world().written().cloned().collect();
        let writes_elsewhere = written.iter().filter_map(Address::namespace).any(|namespace| !share.has(&namespace));
        let reconciled = simulation.reconciled();
        Self { steps: simulation.into_turns(), reconciled, written, read_elsewhere, writes_elsewhere }
    }
}
