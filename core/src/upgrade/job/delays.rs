//! Pools that are held back, so that their nodes restart later than the control plane's.

use super::pass::Pass;
use crate::engine::{Flow, Stop, View, Why, why};
use crate::kube::{Duration, SelectorIndex, Time};
use crate::upgrade::hooks::Firing;
use crate::upgrade::objects::{ClusterVersion, DelayRange, MachineConfigPool, condition};

type Pool = View<MachineConfigPool>;

/// What the entries of `machineConfigPools` say about one pool.
#[derive(Clone, Copy)]
pub(super) struct Delay {
    /// Where entries disagree, the last one decides.
    held_until: Option<Time>,
    /// The first entry that agrees with it, which is the one that pauses or unpauses the pool.
    entry: usize,
    range: DelayRange,
}

impl Pass<'_, '_> {
    /// For each pool, if any entry with a delay matches it.
    pub(super) fn delays_of(&self, pools: &[Pool]) -> Vec<Option<Delay>> {
        let index = SelectorIndex::new(self.job.spec.config.delays().map(|entry| (entry.1, entry)));
        let held_until = |range: DelayRange| Some(self.after(range.delay_min)).filter(|end| self.now < *end);
        let delay_of = |labels| {
            let mut entries: Vec<_> =
                index.candidates(labels).filter(|(_, selector, _)| selector.matches(labels)).collect();
            entries.sort_by_key(|(entry, ..)| *entry);
            let verdict = held_until(entries.last()?.2);
            let (entry, _, range) =
                entries.into_iter().find(|(.., range)| held_until(*range).is_some() == verdict.is_some())?;
            Some(Delay { held_until: verdict, entry, range })
        };
        pools.iter().map(|pool| delay_of(&pool.metadata.labels)).collect()
    }

    /// Goes entry by entry, up to the first whose selector is invalid.
    pub(super) fn delay_pools(&mut self, pools: &mut [Pool], delays: &[Option<Delay>]) -> Flow {
        let invalid =
            self.job.spec.config.delays().find_map(|(entry, selector, _)| Some((entry, selector.checked().err()?)));
        let mut delayed: Vec<_> =
            pools.iter_mut().zip(delays).filter_map(|(pool, delay)| Some((pool, (*delay)?))).collect();
        delayed.retain(|(_, delay)| invalid.as_ref().is_none_or(|(entry, _)| delay.entry < *entry));
        delayed.sort_by_key(|(_, delay)| delay.entry);
        for (pool, delay) in delayed {
            match (delay.held_until, pool.is_paused()) {
                (Some(_), false) => self.hold(pool, delay.range)?,
                (None, true) => self.let_go(pool, delay.range)?,
                _ => {}
            }
        }
        if let Some((entry, error)) = invalid {
            let field = format!("spec.config.machineConfigPools[{entry}].matchLabels");
            return Err(Stop::at_fault("InvalidSelector", self.job.object(), error.at(field)));
        }
        let is_any_held = delays.iter().flatten().any(|delay| delay.held_until.is_some());
        let reason = if delays.iter().any(Option::is_some) { "DelaySet" } else { "NoManagedPools" };
        let message = if is_any_held { "some pools are held back" } else { "no pool is held back" };
        self.flag(condition::POOLS_PAUSED, is_any_held, reason, message)
    }

    fn hold(&mut self, pool: &mut Pool, range: DelayRange) -> Flow {
        let message = format!("hold the pool back until {}", self.after(range.delay_min));
        self.set_paused(pool, true, why("PoolPaused", message))
    }

    fn let_go(&mut self, pool: &mut Pool, range: DelayRange) -> Flow {
        let longest = range.delay_max;
        if longest > Duration::ZERO && self.now >= self.after(longest) {
            let message = format!("pool {} had to be unpaused before {}", pool.name(), self.after(longest));
            return self.fail("UnpausingPoolsExpired", message);
        }
        self.run_hooks(Firing::unpausing(pool.name(), "DelayReached"))?;
        let message = format!("unpause the pool, since its delay of {} is over", range.delay_min);
        self.set_paused(pool, false, why("PoolUnpaused", message))
    }

    fn set_paused(&mut self, pool: &mut Pool, paused: bool, why: Why) -> Flow {
        self.draft.edit(pool, why, |pool| {
            pool.spec.paused = Some(paused);
            pool.metadata.annotations.insert(ClusterVersion::LOCK.into(), self.job.lock_value());
        })?;
        Ok(())
    }

    /// The job is not over while any pool is behind, even one that someone else has paused.
    pub(super) fn await_pools(&mut self, pools: &[Pool], delays: &[Option<Delay>]) -> Flow {
        let first_behind = pools.iter().find(|pool| pool.is_behind());
        let is_paused = first_behind.is_some() && !pools.iter().any(|pool| pool.is_rolling());
        let message = if is_paused { "only paused pools are left" } else { "the job is not paused" };
        self.flag(condition::PAUSED, is_paused, "DelaySet", message)?;
        self.await_rolling_pools(pools)?;

        let behind = pools.iter().zip(delays).filter(|(pool, _)| pool.is_behind());
        let delayed = behind.filter_map(|(pool, delay)| Some((delay.as_ref()?.held_until?, pool.name())));
        match (delayed.min(), first_behind) {
            (Some((until, pool)), _) => Err(Stop::wait_until(
                "PoolDelayed",
                format!("the delay of pool {pool} to end"),
                until.min(self.timeout()),
            )),
            (None, Some(pool)) => {
                Err(Stop::wait_until("PoolPaused", format!("someone to unpause pool {}", pool.name()), self.timeout()))
            }
            (None, None) => Ok(()),
        }
    }

    pub(super) fn await_rolling_pools(&self, pools: &[Pool]) -> Flow {
        let progress = |pool: &Pool| {
            format!(
                "pool {} ({} of {} machines)",
                pool.name(),
                pool.status.updated_machine_count,
                pool.status.machine_count
            )
        };
        let rolling: Vec<_> = pools.iter().filter(|pool| pool.is_rolling()).map(progress).collect();
        if rolling.is_empty() {
            return Ok(());
        }
        Err(Stop::wait_until("PoolsUpdating", format!("the update of {}", rolling.join(", ")), self.timeout()))
    }
}
