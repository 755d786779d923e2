//! The table of operations. A row here puts a function on every surface.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;

use crate::kube::json::Checked;
use crate::kube::{Json, quoted};
use crate::{Error, ErrorCode, Result, admission, api, bootstrap, hpa, latency, upgrade, worker};

/// One row of the table.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Operation {
    /// The name to call it by, such as `worker.reconcile`.
    pub name: &'static str,
    /// What it answers, in one line.
    pub summary: &'static str,
    pub(super) run: fn(&Checked<'_>) -> Result<String>,
}

/// JSON Schemas (draft 2020-12) of one operation.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Schemas {
    /// What it takes.
    pub request: Json,
    /// What it gives under `result`.
    pub result: Json,
}

/// The schemas are kept out of the rows, so that a module that only calls does not carry them.
macro_rules! table {
    ($($name:literal => $function:path, $summary:literal;)*) => {
        const ROWS: &[Operation] = &[$(Operation {
            name: $name,
            summary: $summary,
            run: |request| super::call::run($function, request),
        }),*];

        fn describe(op: &str) -> Option<Schemas> {
            match op {
                $($name => Some(schemas_of($function)),)*
                _ => None,
            }
        }
    };
}

table! {
    "plan" => api::plan, "What all controllers would do now, until nothing more changes";
    "explain" => api::explain, "Why objects are failed, stuck or waiting, what happens next, and what a person can do";
    "inventory.take" => api::take_inventory, "The queries that load a cluster for a question, and then its objects";
    "reads" => api::reads, "The objects that a host must load for one pass of a reconciler";
    "watches" => api::watches, "The objects that a host must watch for a reconciler";
    "triggerReads" => api::trigger_reads, "The objects that a host must load before it asks for a change's triggers";
    "triggers" => api::triggers, "The reconcilers that a change of one object wakes";

    "kinds" => api::kinds, "The kinds of object that reckon reads, with their resource names and scopes";
    "rbac" => api::rbac, "The RBAC rules that a host needs for a set of operations";
    "report.changes" => api::changes, "A whole plan by object and field, with credentials hidden";
    "report.golden" => api::golden, "A whole plan as the text of a golden file";
    "fleet.summarize" => api::summarize_fleet, "The answers of many clusters, worst first, with their totals and the verdict";
    "fleet.detect" => api::detect_fleet, "Whether files that are read as one cluster seem to be of several";
    "worker.distribute" => worker::distribute, "A count or percentage spread over a pool's zones";
    "worker.diskSize" => worker::disk_size, "A volume's size as the providers read it";
    "worker.poolHash" => worker::pool_hash, "The hash that decides when a pool's machines are replaced";
    "worker.nodeAgentKey" => worker::node_agent_key, "The keys through which a Shoot's fields reach its pools' hashes";
    "worker.machineDeployments" => worker::machine_deployments, "The machine deployments that a Worker wants";
    "worker.impact" => worker::impact, "Whether an edit of a Shoot or Worker replaces machines, how many, and why";
    "worker.diff" => worker::diff, "The impact of every edit between two sets of Shoots or Workers";
    "worker.maintain" => worker::maintain, "The versions and operations that a Shoot's next maintenance writes";
    "worker.calendar" => worker::calendar, "A fleet's maintenances night after night, with the machines that they replace";
    "worker.rolloutStep" => worker::rollout_step, "The sizes that one pass of the machine controller gives a deployment's sets";
    "worker.rollout" => worker::rollout, "The waves, duration, peak and fewest available machines of a whole roll";
    "worker.audit" => worker::audit, "Which of a seed's pools run the classes that reckon works out, and which will roll";
    "worker.lookup" => worker::lookup, "Whether a deployment, class or secret name is among the wanted ones";
    "worker.reconcile" => worker::reconcile, "One pass over a Worker: create, update, delete, migrate or restore";
    "worker.state" => worker::state, "The machine state that lets another seed take over";
    "worker.reconcileState" => worker::reconcile_state, "One pass that keeps the machine state in a Worker's status";

    "bootstrap.validate" => bootstrap::validate, "Whether a MachineDeployment suits a control plane";
    "bootstrap.complete" => bootstrap::complete, "A MachineDeployment filled in from its cluster and datacenter";
    "bootstrap.reconcile" => bootstrap::reconcile, "One pass over a Cluster's request for its first workers";

    "latency.checkRejection" => latency::check_rejection, "Whether a change of worker latency profile is refused";
    "latency.matchRevisions" => latency::match_revisions, "Whether a profile has reached every control plane node";
    "latency.observe" => latency::observe, "The arguments that the profile gives an operand now";
    "latency.reconcile" => latency::reconcile, "One pass over an operator's latency profile conditions";

    "upgrade.nextRuns" => upgrade::next_runs, "The next runs of a cron schedule with ISO weeks and a time zone";
    "upgrade.calendar" => upgrade::calendar, "The upgrade windows of a span of time, and the problems in their schedules";
    "upgrade.checkOrder" => upgrade::check_order, "The upgrades of a fleet that could take a version before an earlier stage has run it";
    "upgrade.reconcileConfig" => upgrade::reconcile_config, "One pass over an UpgradeConfig: the job of a run that is due";
    "upgrade.reconcileJob" => upgrade::reconcile_job, "One pass over an UpgradeJob: the next steps of an upgrade";
    "upgrade.reconcileClusterVersion" => upgrade::reconcile_cluster_version,
        "One pass over APPUiO's ClusterVersion: OpenShift's follows its template and overlays";
    "upgrade.reconcileSuspensionWindow" => upgrade::reconcile_suspension_window,
        "One pass over an UpgradeSuspensionWindow: the configs and jobs that it matches";
    "upgrade.hookEnvironment" => upgrade::hook_environment, "The environment variables that a hook's Job gets";
    "upgrade.metrics" => upgrade::metrics, "The upgrade controller's gauges";
    "upgrade.metricsReads" => api::metrics_reads, "The objects that a host must load for those gauges";
    "upgrade.reconcileForceDrain" => upgrade::reconcile_force_drain, "The pods to delete from nodes whose drain is overdue";

    "hpa.simulate" => hpa::simulate, "Capacity, breaches and savings of one autoscaler config over a history of usage";
    "hpa.recommend" => hpa::recommend, "The cheapest minimum and CPU target that a history of usage allows";
    "hpa.reconcileRegistration" => hpa::reconcile_registration, "Gives a workload its PolicyRecommendation";
    "hpa.reconcileWorkload" => hpa::reconcile_workload, "Queues the recommendation of a workload whose maximum has changed";
    "hpa.reconcilePolicy" => hpa::reconcile_policy, "Queues the recommendations that a Policy bears on";
    "hpa.reconcileRecommendation" => hpa::reconcile_recommendation, "Recommends a config and moves a workload along the policy ladder";
    "hpa.reconcileEnforcement" => hpa::reconcile_enforcement, "Writes or withdraws a workload's HPA or ScaledObject";
    "hpa.checkBreach" => hpa::check_breach, "Queues a recommendation after a breach, or when it is due";
    "hpa.decide" => hpa::decide, "How many replicas Kubernetes' HorizontalPodAutoscaler asks for now, and why";
    "hpa.replay" => hpa::replay, "What an HPA or a ScaledObject would have done over a history of usage";
    "hpa.advise" => hpa::advise, "An autoscaler for a workload's manifest, checked by replay";
    "hpa.tune" => hpa::tune, "The cheapest autoscaler, by Kubernetes' own rules, within a budget of time short of capacity";
    "hpa.findUsage" => hpa::find_usage, "The PromQL for workloads' usage, and which series belongs to which";

    "hpa.readPrometheus" => hpa::read_prometheus, "The series in Prometheus' answer to a range query";
    "hpa.sumUsage" => hpa::sum_usage, "One workload's usage, from the series of its pods or containers";
    "hpa.splitRange" => hpa::split_range, "The range queries that it takes to fetch a period from Prometheus";
    "hpa.measureLag" => hpa::measure_lag, "How long each workload's pods took to become ready";
    "admission.reads" => admission::reads, "Which other objects the review of a change looks at";
    "admission.review" => admission::review, "Whether a change to an object is denied, and what to warn of";
    "admission.respond" => admission::respond, "That review as a webhook or a policy answers it";
    "admission.check" => admission::check, "The reviews that applying a set of manifests would get";
}

/// All operations.
pub fn operations() -> impl Iterator<Item = &'static Operation> {
    ROWS.iter()
}

/// The schemas of the operation `op`.
pub fn schemas(op: &str) -> Result<Schemas> {
    describe(op).ok_or_else(|| unknown(op))
}

pub(super) fn find(op: &str) -> Result<&'static Operation> {
    operations().find(|operation| operation.name == op).ok_or_else(|| unknown(op))
}

fn unknown(op: &str) -> Error {
    let area = op.split('.').next().unwrap_or_default();
    let siblings: Vec<_> =
        operations().map(|operation| operation.name).filter(|name| name.split('.').next() == Some(area)).collect();
    let hint = if siblings.is_empty() { String::new() } else { format!("; there are {}", siblings.join(", ")) };
    Error::new(ErrorCode::UnknownOperation, format!("no operation is called {}{hint}", quoted(op)))
}

fn schemas_of<Q: JsonSchema, R: JsonSchema>(_: fn(&Q) -> Result<R>) -> Schemas {
    let draft = SchemaSettings::draft2020_12;
    Schemas {
        request: Json::of(&draft().for_deserialize().into_generator().into_root_schema_for::<Q>()),
        result: Json::of(&draft().for_serialize().into_generator().into_root_schema_for::<R>()),
    }
}
