//! Pools that are held back, so that their nodes restart later than the control plane's.

use super::pass::Pass;
use crate::kube::{Duration, Time, is_zero};
use crate::plan::{Flow, Stop, View, Why, why};
use crate::upgrade::hooks::Firing;
use crate::upgrade::objects::{ClusterVersion, MachineConfigPool, PoolDelay, condition};

type Pool = View<MachineConfigPool>;

impl Pass<'_, '_> {
    pub(super) fn delay_pools(&mut self, pools: &mut [Pool]) -> Flow {
        let entries = self.job.spec.config.machine_config_pools.clone();
        // Where entries disagree about a pool, the last one decides.
        let verdicts: Vec<_> = pools.iter().map(|pool| self.delay_of(pool).map(|entry| self.holds(entry))).collect();
        for (index, entry) in entries.iter().enumerate().filter(|(_, entry)| !is_zero(&entry.delay_upgrade)) {
            let Some(selector) = &entry.match_labels else {
                continue;
            };
            let selector = selector.checked().map_err(|error| {
                let field = format!("spec.config.machineConfigPools[{index}].matchLabels");
                Stop::at_fault("InvalidSelector", self.job.object(), error.at(field))
            })?;
            let holds = self.holds(entry);
            for (pool, verdict) in pools.iter_mut().zip(&verdicts) {
                match (holds, pool.is_paused()) {
                    _ if *verdict != Some(holds) || !selector.matches(&pool.metadata.labels) => {}
                    (true, false) => self.hold(pool, entry)?,
                    (false, true) => self.let_go(pool, entry)?,
                    _ => {}
                }
            }
        }
        let is_any_held = verdicts.contains(&Some(true));
        let reason = if verdicts.iter().any(Option::is_some) { "DelaySet" } else { "NoManagedPools" };
        let grounds = if is_any_held { "some pools are held back" } else { "no pool is held back" };
        self.flag(condition::POOLS_PAUSED, is_any_held, reason, grounds)
    }

    /// The last entry with a delay that matches the pool.
    fn delay_of(&self, pool: &Pool) -> Option<&PoolDelay> {
        self.job.spec.config.machine_config_pools.iter().rev().find(|entry| {
            let matches = entry.match_labels.as_ref().is_some_and(|selector| selector.matches(&pool.metadata.labels));
            matches && !is_zero(&entry.delay_upgrade)
        })
    }

    fn held_until(&self, entry: &PoolDelay) -> Time {
        self.after(entry.delay_upgrade.delay_min)
    }

    fn holds(&self, entry: &PoolDelay) -> bool {
        self.now < self.held_until(entry)
    }

    fn hold(&mut self, pool: &mut Pool, entry: &PoolDelay) -> Flow {
        self.set_paused(pool, true, why("PoolPaused", format!("hold the pool back until {}", self.held_until(entry))))
    }

    fn let_go(&mut self, pool: &mut Pool, entry: &PoolDelay) -> Flow {
        let longest = entry.delay_upgrade.delay_max;
        if longest > Duration::ZERO && self.now >= self.after(longest) {
            let message = format!("pool {} had to be unpaused before {}", pool.name(), self.after(longest));
            return self.fail("UnpausingPoolsExpired", message);
        }
        self.run_hooks(Firing::unpausing(pool.name(), "DelayReached"))?;
        let message = format!("unpause the pool, since its delay of {} is over", entry.delay_upgrade.delay_min);
        self.set_paused(pool, false, why("PoolUnpaused", message))
    }

    fn set_paused(&mut self, pool: &mut Pool, paused: bool, grounds: Why) -> Flow {
        self.draft.edit(pool, grounds, |pool| {
            pool.spec.paused = Some(paused);
            pool.metadata.annotations.insert(ClusterVersion::LOCK.into(), self.job.lock_value());
        })?;
        Ok(())
    }

    /// The job is not over while any pool is behind, even one that someone else has paused.
    pub(super) fn await_pools(&mut self, pools: &[Pool]) -> Flow {
        let first_behind = pools.iter().find(|pool| pool.is_behind());
        let is_paused = first_behind.is_some() && !pools.iter().any(|pool| pool.is_rolling());
        let grounds = if is_paused { "only paused pools are left" } else { "the job is not paused" };
        self.flag(condition::PAUSED, is_paused, "DelaySet", grounds)?;
        self.await_rolling_pools(pools)?;

        let delayed = pools.iter().filter(|pool| pool.is_behind()).filter_map(|pool| {
            self.delay_of(pool).filter(|entry| self.holds(entry)).map(|entry| (self.held_until(entry), pool.name()))
        });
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
