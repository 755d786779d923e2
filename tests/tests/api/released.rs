//! Names every Rust item of the released versions, so that this test does not build if one goes. Only ever add to it.

#![allow(unused_imports, dead_code, reason = "being named is their whole use")]

use std::path::PathBuf;
use std::process::ExitCode;

use reckon_core::kube::{Json, Time};
use reckon_core::plan::Target;

/// A type is followed by its fields in braces or its variants in brackets, and then by its functions in parentheses.
macro_rules! released {
    ($module:path: $($item:ident)*; $($type:ident $(<$argument:ty>)? $({$($field:ident)*})? $([$($variant:ident)*])? ($($function:ident)*);)*) => {
        const _: () = {
            use $module as module;
            $(use module::$item as _;)*
            $({
                type Released = module::$type $(<$argument>)?;
                $(let _ = |it: &Released| { $(let _ = &it.$field;)* };)?
                $(let _ = |it: &Released| [$(matches!(it, Released::$variant { .. })),*];)?
                $(let _ = Released::$function;)*
            })*
        };
    };
}

released! {
    reckon_core: Result;
    Error (code cause path object);
    ErrorCode [InvalidJson InvalidRequest UnknownOperation LimitExceeded Internal] ();
}

released! {
    reckon_core::admission: Reviewer reads review;
    Finding {rule severity path message fix} ();
    Review {allowed denied warned findings} ();
    ReviewReads {queries} ();
    ReviewRequest {request objects now settings} (new);
    RuleSeverity [Deny Warn Off] ();
    Settings {rules warn_only} (check);
    Severity [Deny Warn] ();
}

released! {
    reckon_core::api: VERSION call error_response metrics_reads operations plan plan_with_progress reads schemas
        time_zone_database trigger_reads triggers watches;
    Operation {name summary} ();
    PlanRequest {objects now settings namespace} (new);
    Reads {queries} ();
    ReadsRequest {op target objects settings} ();
    Schemas {request result} ();
    Settings {worker bootstrap latency upgrade hpa} ();
    Step {op target object plan} ();
    Triggered {op target} ();
    Triggers {reconcile} ();
    TriggersRequest {old new objects op settings} (new);
    WatchesRequest {op settings} ();
    WholePlan {steps} ();
}

released! {
    reckon_core::bootstrap: complete reconcile validate;
    CompleteDeploymentRequest {machine_deployment cluster datacenter ssh_keys settings} (new);
    CompletedDeployment {machine_deployment} ();
    DeploymentFault [InvalidKubeletVersion InvalidControlPlaneVersion VersionSkew DynamicConfigUnsupported] ();
    DeploymentValidity {valid reason message machine_deployment} ();
    Settings {selector_suffix worker_name seed_name seed_namespace kubermatic_version} ();
    ValidateDeploymentRequest {machine_deployment control_plane_version} ();
}

released! {
    reckon_core::hpa: advise check_breach decide find_usage recommend reconcile_enforcement reconcile_policy
        reconcile_recommendation reconcile_registration reconcile_workload replay simulate;
    Advice {workload min max target savings_percent recommendation autoscaler replay notes warnings} ();
    AdviseRequest {target objects usage lag max_replicas timeline settings} (new);
    AutoscalerApi [HpaV2 HpaV1 Keda] ();
    BreachRequest {target now objects settings breaches tick} (new);
    DeadBand {low high} ();
    DecideRequest {target now objects metrics history settings} (new);
    Decision {desired_replicas current_replicas conditions history dead_band metrics scaling explanation} ();
    DecisionCondition {r#type status reason} ();
    DecisionGates {configurable_tolerance pod_level_resources scale_to_zero} ();
    DecisionSettings {tolerance downscale_stabilization cpu_initialization_period initial_readiness_delay
        feature_gates} ();
    Exclusion {start end} (new);
    Fallback {reason message} ();
    FallbackReason [LowCoverage AllExcluded NoCpuLimit NothingToTry MaxTooLow NoSavings] ();
    FindUsageRequest {objects series sum} (new);
    FoundUsage {query workloads orphans unclaimed} ();
    MetricItems {custom external} ();
    MetricWorking {metric value target pods ratio adjusted_ratio proposal explanation} ();
    PodCensus {counted unready missing ignored strays} ();
    RecommendRequest {usage lag pod_cpu max_replicas now excluded settings} (new);
    Recommendation {min max target fallback coverage_percent real_samples_percent} ();
    RecommendationRunRequest {target now objects settings usage lag excluded breaches} (new);
    Replay {workload start end pod_hours minutes_short minutes_over_red_line minutes_at_max minutes_unknown
        direction_changes fewest_replicas most_replicas red_line warnings timeline} ();
    ReplayRequest {target objects usage lag replicas red_line timeline settings} (new);
    ReplayTimeline {usage replicas capacity} ();
    ScaleHistory {recommendations scale_up_events scale_down_events} ();
    ScaleLimit [ScaleUpLimit ScaleDownLimit TooManyReplicas TooFewReplicas] ();
    ScaleRecord {time replicas} (new);
    ScalingWorking {proposal stabilized rate_limit limited_by} ();
    Search [Ottoscalr Exact] ();
    Series {start step values} (new);
    SeriesIdentity {source name labels} (title);
    Settings {search red_line breach_interval window min_coverage_percent min_target max_target
        min_required_replicas policy_expiry_age periodic_interval enforcer_min_replicas whitelist_mode dry_run
        autoscaler event_autoscaler argo_rollouts finish_registration registrar_included_namespaces
        registrar_excluded_namespaces enforcer_included_namespaces enforcer_excluded_namespaces} ();
    SimulateRequest {usage lag pod_cpu min max target settings} (new);
    Simulation {capacity breaches savings_percent lowest_replicas} ();
    Tick [Breach Periodic] ();
    UsagePart {series} ();
    UsageWarning {reason message} ();
    WorkloadUsage {workload autoscalers parts ambiguity} ();
}

released! {
    reckon_core::kube: ;
    Duration (ZERO from_nanos from_secs nanos whole_secs as_secs_f64);
    IntOrPercent [Int Percent] ();
    Json (as_written patched);
    Reference {api_version kind namespace name} (of group);
    Time (from_unix unix);
}

released! {
    reckon_core::latency: check_rejection match_revisions observe reconcile;
    BuiltInOperator [KubeApiserver KubeControllerManager] ();
    LatencyConfig {config_path profile_config_values} (new);
    MatchReason [RevisionsMatch RevisionZero RevisionsDiffer] ();
    Observation {config suppressed_by failure} ();
    ObserveRequest {objects settings} (new);
    ProfileRejection {rejected from_profile message} ();
    RejectionScenario {from_profile to_profile} ();
    RevisionMatch {r#match reason message lagging} ();
    RevisionsRequest {profile revisions objects settings} ();
    Settings {operator latency_configs rejection_scenarios target_namespace operator_kind} (for_operator);
    Suppressor [ExtremeTransition RevisionsDiffer] ();
}

released! {
    reckon_core::limits: AUTOSCALER_RULES CALENDAR_DAYS CALENDAR_STEPS CALENDAR_WINDOWS GENERATED_BYTES
        HOOK_JOBS_BYTES JQ_BYTES JQ_NESTING JQ_OPERATORS JQ_PIPES JQ_STEPS JQ_VALUE_NESTING LIST_ELEMENTS
        MACHINE_STATE_BYTES NESTING OBJECTS PASSES REPLAY_PASSES REPLICAS REQUEST_BYTES REVIEWED_COPIES
        REVIEWED_POOLS REVIEWED_VALUES RUNS SAMPLES SIMULATION_STEPS YAML_ALIASED_VALUES ZONES;
}

released! {
    reckon_core::plan: ;
    Action {verb reason message target cluster object subresource patch propagation_policy grace_period_seconds
        bookkeeping} ();
    ActionTarget {reference resource_version uid} ();
    Event {r#type reason message target} ();
    EventType [Normal Warning] ();
    Failure {reason message object path others} ();
    Plan {actions events requeue_after waiting failure tables notes} ();
    Propagation [Foreground] ();
    Query {api_version kind cluster namespace name label_selector field_selector} ();
    ReconcileRequest<()> {target now objects settings} (new);
    Subresource [Status] ();
    Table {columns rows} ();
    Target {namespace name} ();
    Verb [Create Patch Delete] ();
    Waiting {reason message until} ();
}

released! {
    reckon_core::upgrade: calendar hook_environment metrics next_runs reconcile_cluster_version reconcile_config
        reconcile_force_drain reconcile_job reconcile_suspension_window;
    Calendar {windows notices} ();
    CalendarNotice {kind namespace config at by message} ();
    CalendarRequest {objects from until namespace} (new);
    HookEnvironment {env} ();
    HookEnvironmentRequest {job event reason pool matches_disruptive_hooks} ();
    HookVariable {name value} ();
    MetricSample {name labels value} ();
    Metrics {samples} ();
    MetricsRequest {objects settings now} (new);
    NextRuns {runs} ();
    NextRunsRequest {cron after iso_week location count} ();
    NoticeKind [DstGap DstOverlap FreezeMissed InvalidSchedule NeverFires TooManyMissed Week53] ();
    Settings {managed_upstream_cluster_version_name managed_cluster_version_name managed_cluster_version_namespace
        machine_namespace node_drain_reconcile_interval} ();
    UpgradeWindow {namespace config job pin_at start_after start_before location local_time outcome by} ();
    WindowOutcome [Scheduled Skipped Expired Suspended Frozen Missed] ();
}

released! {
    reckon_core::worker: diff disk_size distribute impact lookup machine_deployments node_agent_key pool_hash
        reconcile reconcile_state state;
    DeploymentState {replicas machine_sets machines} ();
    Diff {edits} ();
    DiffRequest {before after objects settings} (new);
    DiskSize {value} ();
    DiskSizeRequest {size} ();
    DistributeRequest {value zone_count total} (new);
    Distribution {zones} ();
    EditImpact {object in_before in_after shoot impact failure} ();
    HashScheme [Legacy V1 V2 InPlace] ();
    Impact {disruptive deferred pools} ();
    ImpactRequest {before after objects settings} (new);
    ImpactSettings {scheme scheme_before} ();
    Lookup {has_deployment has_class has_secret} ();
    LookupRequest {machine_deployments name} ();
    MachineConfiguration {drain_timeout health_timeout creation_timeout in_place_update_timeout
        machine_preserve_timeout disable_health_timeout max_evict_retries node_conditions} ();
    MachineDeployments {machine_deployments machine_images failure} ();
    MachineDeploymentsRequest {worker cluster settings} (new);
    MachineState {machine_deployments data} ();
    MachineStateRequest {objects namespace} ();
    NodeAgentKey {name node_agent_secret_name in_place_hash} ();
    NodeAgentKeyRequest {shoot} (new);
    NodeAgentKeys {pools} ();
    PackedState {state} ();
    PoolEffect [None Scale Create Delete Unknown InPlace Roll] ();
    PoolHash {hash in_place_hash} ();
    PoolHashRequest {pool cluster scheme additional_data} (new);
    PoolImage {pool_name image} ();
    PoolImpact {name effect causes refused affected peak estimated zones} ();
    Settings {provider_type extension_classes ignore_operation_annotation delete_empty_machine_sets
        shallow_delete_on_migrate additional_data additional_data_in_place} ();
    Taint {key value effect time_added} ();
    UpdateBudget {max_surge max_unavailable orchestration_type} ();
    UpdateStrategy {r#type rolling_update in_place_update} ();
    WantedDeployment {name pool_name zone class_name secret_name minimum maximum priority strategy labels
        annotations taints machine_configuration cluster_autoscaler_annotations auto_preserve_failed_machine_max}
        ();
    WorkerReconcileRequest {target now objects settings wanted} (new);
    ZoneImpact {zone zone_before effect minimum_before maximum_before minimum maximum current desired max_surge
        max_unavailable} ();
}

/// The functions that cannot be named without types for their arguments.
fn generic_functions(json: Json, now: Time, target: Target) {
    use reckon_core::{Error, ErrorCode, admission, api, bootstrap, hpa, latency, upgrade, worker};

    let _ = Error::new(ErrorCode::Internal, "");
    let _ = admission::Reviewer::new(&Default::default(), Some(now), |_| Vec::new()).map(|it| it.review(&json));
    let _ = (api::ReadsRequest::new("", target), api::WatchesRequest::new(""), Target::new("", ""));
    let _ = (Json::from_value(&1), json.decode::<i32>());
    let _ = bootstrap::ValidateDeploymentRequest::new(json.clone(), "");
    let _ = hpa::SeriesIdentity::new("", "", Default::default());
    let _ = latency::RejectionScenario::new("", "");
    let _ = latency::RevisionsRequest::new("", Vec::new(), Vec::new(), Default::default());
    let _ = (upgrade::HookEnvironmentRequest::new(json, "", ""), upgrade::NextRunsRequest::new("", now));
    let _ = (worker::DiskSizeRequest::new(""), worker::LookupRequest::new(Vec::new(), ""));
    let _ = worker::MachineStateRequest::new(Vec::new(), "");
}

// Those of the other crates.
const _: fn() -> ExitCode = reckon_cli::run;
const _: fn(&str) -> bool = reckon_cli::sounds_secret;
const _: fn(&[PathBuf]) -> Result<Vec<Json>, String> = reckon_cli::read_manifests;
const _: fn([PathBuf; 1]) -> Vec<Json> = reckon_snapshot::manifests;
const _: fn(PathBuf, &reckon_snapshot::PlanRequest) = reckon_snapshot::assert_plan;
