use crate::upgrade;

table! {
    "upgrade.nextRuns" => upgrade::next_runs, "The next runs of a cron schedule with ISO weeks and a time zone";
    "upgrade.calendar" => upgrade::calendar, "The upgrade windows of a span of time, and the traps in their schedules";
    "upgrade.reconcileConfig" => upgrade::reconcile_config, "One pass over an UpgradeConfig: the job of a run that is due";
    "upgrade.reconcileJob" => upgrade::reconcile_job, "One pass over an UpgradeJob: the next steps of an upgrade";
    "upgrade.reconcileClusterVersion" => upgrade::reconcile_cluster_version,
        "One pass over APPUiO's ClusterVersion: OpenShift's follows its template and overlays";
    "upgrade.reconcileSuspensionWindow" => upgrade::reconcile_suspension_window,
        "One pass over an UpgradeSuspensionWindow: the configs and jobs that it matches";
    "upgrade.hookEnvironment" => upgrade::hook_environment, "The environment variables that a hook's Job gets";
    "upgrade.metrics" => upgrade::metrics, "The upgrade controller's gauges";
}
