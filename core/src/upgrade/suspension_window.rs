//! The UpgradeSuspensionWindow controller, which only reports. Configs and jobs look at windows themselves.

use serde::de::IgnoredAny;

use super::Settings;
use super::objects::{Named, SuspensionWindow, UpgradeConfig, UpgradeJob};
use crate::Result;
use crate::engine::{self, Controller, Draft, Flow, Object, Planned, Resource, Stop, Store, View, why};
use crate::kube::{LabelSelector, Selector};
use crate::plan::{Plan, Query, ReconcileRequest, Target};

pub(super) const CONTROLLER: Controller<Settings> = Controller {
    op: "upgrade.reconcileSuspensionWindow",
    reads,
    watched: |settings| Ok(settings.all_in_scope([SuspensionWindow::KIND])),
    triggers: |change, _, _| Ok(change.itself(SuspensionWindow::KIND)),
    access: super::registry::window_access,
    planned: Some(Planned {
        kinds: |_| vec![SuspensionWindow::KIND],
        pass: |draft, window, settings| pass(draft, &window.into(), settings),
    }),
};

/// One pass over an UpgradeSuspensionWindow: lists the configs and jobs that it matches in its status.
pub fn reconcile_suspension_window(request: &ReconcileRequest<Settings>) -> Result<Plan> {
    engine::reconcile::<Settings>(&request.objects, request.now, |draft| {
        pass(draft, &request.target, &request.settings)
    })
}

fn pass(draft: &mut Draft<'_>, target: &Target, settings: &Settings) -> Flow {
    settings.keep_to_scope(draft, target)?;
    let window = draft.get::<SuspensionWindow>(&target.namespace, &target.name)?;
    let mut window = window.filter(|window| !window.metadata.is_deleting()).ok_or(Stop::Done)?;
    let config_selector = checked(window.object(), &window.spec.config_selector, "spec.configSelector")?;
    let job_selector = checked(window.object(), &window.spec.job_selector, "spec.jobSelector")?;

    let scope = settings.scope();
    let configs = config_selector.map_or(Ok(Vec::new()), |selector| matching_configs(draft, scope, selector))?;
    let jobs = job_selector.map_or(Ok(Vec::new()), |selector| matching_jobs(draft, scope, selector, &window))?;
    let message = format!("it matches {} of the configs and {} of the jobs", configs.len(), jobs.len());
    draft.edit(&mut window, why("MatchesListed", message), |window| {
        window.status.matching_configs = sorted(configs);
        window.status.matching_jobs = sorted(jobs);
    })?;
    Ok(())
}

fn checked<'a>(window: &Object, selector: &'a Option<LabelSelector>, field: &str) -> Flow<Option<Selector<'a>>> {
    let checked = selector.as_ref().map(LabelSelector::checked).transpose();
    checked.map_err(|error| Stop::at_fault("InvalidSelector", window, error.at(field)))
}

fn matching_configs(world: &Store, scope: Option<&str>, selector: Selector<'_>) -> Result<Vec<String>> {
    let configs = world.selected::<IgnoredAny>(UpgradeConfig::KIND, scope, selector, |_| true)?;
    Ok(configs.iter().map(|config| config.name().into()).collect())
}

fn matching_jobs(
    world: &Store,
    scope: Option<&str>,
    selector: Selector<'_>,
    window: &SuspensionWindow,
) -> Result<Vec<String>> {
    let jobs: Vec<View<UpgradeJob>> = world.selected(UpgradeJob::KIND, scope, selector, |_| true)?;
    Ok(jobs.iter().filter(|job| window.covers(job.start_after())).map(|job| job.name().into()).collect())
}

fn sorted(mut names: Vec<String>) -> Vec<Named> {
    names.sort();
    names.into_iter().map(|name| Named { name }).collect()
}

fn reads(_: &Store, target: &Target, settings: &Settings) -> Result<Vec<Query>> {
    Ok(vec![
        Query::get(SuspensionWindow::KIND, &target.namespace, &target.name),
        Query::list(UpgradeConfig::KIND, settings.scope()),
        Query::list(UpgradeJob::KIND, settings.scope()),
    ])
}
