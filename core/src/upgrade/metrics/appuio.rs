//! The gauges of APPUiO's objects.

use std::collections::BTreeMap;

use super::Gauges;
use crate::Result;
use crate::engine::Store;
use crate::kube::{Condition, SelectorIndex, Time, or_zero_time};
use crate::plan::Target;
use crate::upgrade::Settings;
use crate::upgrade::objects::{
    Capabilities, ManagedClusterVersion, SuspensionWindow, UpgradeConfig, UpgradeJob, UpgradeJobHook, VersionSpec,
    condition,
};

impl Gauges {
    pub(super) fn jobs(&mut self, world: &Store, scope: Option<&str>) -> Result<()> {
        let mut hooks = world.list::<UpgradeJobHook>(scope)?;
        hooks.retain(|hook| hook.spec.disruptive);
        let free = hooks.iter().filter(|hook| hook.claimant().is_none());
        let (free, mut claimed) =
            (SelectorIndex::new(free.map(|hook| (&hook.spec.selector, hook))), BTreeMap::<_, Vec<_>>::new());
        for hook in &hooks {
            claimed.entry(hook.claimant()).or_default().push(hook);
        }
        for job in &world.list::<UpgradeJob>(scope)? {
            let own = claimed.get(&Some(job.name())).into_iter().flatten().copied();
            let is_disruptive = own.chain(free.candidates(&job.metadata.labels)).any(|hook| hook.serves(job));
            let (name, spec) = (("upgradejob", job.name()), &job.spec);
            let (release, (state, reason)) = (spec.desired_version.clone().unwrap_or_default(), state_of(job));
            let labels = [
                name,
                ("start_after", &text(spec.start_after)),
                ("start_before", &text(spec.start_before)),
                ("desired_version_force", &release.force.unwrap_or_default().to_string()),
                ("desired_version_image", release.image()),
                ("desired_version_version", release.version()),
                ("state", state),
                ("reason", reason),
                ("matches_disruptive_hooks", &is_disruptive.to_string()),
            ];
            self.set("upgradejob_state", &labels, 1);
            self.set("upgradejob_start_after_timestamp_seconds", &[name], seconds(spec.start_after));
            self.set("upgradejob_start_before_timestamp_seconds", &[name], seconds(spec.start_before));
        }
        Ok(())
    }

    pub(super) fn configs(&mut self, world: &Store, scope: Option<&str>) -> Result<()> {
        for config in world.list::<UpgradeConfig>(scope)? {
            let (name, schedule) = (("upgradeconfig", config.name()), &config.spec.schedule);
            let suspended = schedule.suspend.to_string();
            let labels = [name, ("cron", &schedule.cron), ("location", &schedule.location), ("suspended", &suspended)];
            self.set("upgradeconfig_info", &labels, 1);
            self.set("upgradeconfig_pin_version_window_seconds", &[name], config.spec.pin_version_window.as_secs_f64());
            for (index, next) in config.status.next_possible_schedules.iter().flatten().enumerate() {
                let labels = [name, ("n", &index.to_string()), ("timestamp", &text(next.time))];
                self.set("upgradeconfig_next_possible_schedule_timestamp_seconds", &labels, seconds(next.time));
            }
        }
        Ok(())
    }

    pub(super) fn windows(&mut self, world: &Store, scope: Option<&str>) -> Result<()> {
        for window in world.list::<SuspensionWindow>(scope)? {
            let name = ("upgradesuspensionwindow", window.name());
            self.set("upgradesuspensionwindow_info", &[name, ("reason", &window.spec.reason)], 1);
            self.set("upgradesuspensionwindow_start_timestamp_seconds", &[name], seconds(window.spec.start));
            self.set("upgradesuspensionwindow_end_timestamp_seconds", &[name], seconds(window.spec.end));
            for config in &window.status.matching_configs {
                self.set("upgradesuspensionwindow_matching_config", &[name, ("config", &config.name)], 1);
            }
        }
        Ok(())
    }

    pub(super) fn managed_version(&mut self, world: &Store, settings: &Settings) -> Result<()> {
        let Target { namespace, name } = settings.managed_target();
        let Some(managed) = world.get::<ManagedClusterVersion>(&namespace, &name)? else {
            return Ok(());
        };
        self.set("cluster_version_info", &version_labels(&name, &managed.status.current), 1);
        for overlay in &managed.status.overlays {
            let from = text(overlay.from);
            let labels = [&version_labels(&name, &overlay.preview.spec)[..], &[("from", &from)]].concat();
            self.set("cluster_version_overlay_timestamp_seconds", &labels, seconds(overlay.from));
        }
        Ok(())
    }
}

/// A job's state, and the reason for one that has ended.
fn state_of(job: &UpgradeJob) -> (&'static str, &str) {
    let reason = |r#type| job.status.conditions.get(r#type).map_or("", Condition::reason);
    if job.is(condition::SUCCEEDED) {
        ("succeeded", reason(condition::SUCCEEDED))
    } else if job.is(condition::FAILED) {
        ("failed", reason(condition::FAILED))
    } else if job.is(condition::PAUSED) {
        ("paused", "")
    } else if job.is(condition::STARTED) {
        ("active", "")
    } else {
        ("pending", "")
    }
}

fn version_labels<'a>(name: &'a str, spec: &'a VersionSpec) -> [(&'a str, &'a str); 5] {
    let baseline = spec.capabilities.as_ref().and_then(baseline_set);
    [
        ("cluster_version", Some(name)),
        ("baseline_capability_set", baseline),
        ("channel", spec.channel.as_deref()),
        ("cluster_id", spec.cluster_id.as_deref()),
        ("upstream", spec.upstream.as_deref()),
    ]
    .map(|(key, value)| (key, value.unwrap_or_default()))
}

/// Inlined, it is evaluated ahead of the test for `None`, which valgrind takes for a use of uninitialised memory.
#[inline(never)]
fn baseline_set(capabilities: &Capabilities) -> Option<&str> {
    capabilities.baseline_capability_set.as_deref()
}

fn text(time: Option<Time>) -> String {
    time.as_ref().map(Time::to_string).unwrap_or_default()
}

fn seconds(time: Option<Time>) -> f64 {
    or_zero_time(time).unix() as f64
}
