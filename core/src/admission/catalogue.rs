//! Every rule: its id, its severity, and its row in the documentation.

use super::Severity;

/// A row is: name, id, default severity, kinds, when it runs, what it finds, and what it needs beyond the object.
macro_rules! catalogue {
    ($($name:ident $id:literal $default:ident $kinds:literal $on:literal $finds:literal $($needs:literal)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(super) enum Rule {
            $($name),*
        }

        impl Rule {
            pub(super) const ALL: &[Self] = &[$(Self::$name),*];

            pub(super) fn id(self) -> &'static str {
                match self {
                    $(Self::$name => $id),*
                }
            }

            pub(super) fn default_severity(self) -> Severity {
                match self {
                    $(Self::$name => Severity::$default),*
                }
            }
        }

        #[cfg(test)]
        const ROWS: &[[&str; 6]] = &[$([$id, stringify!($default), $kinds, $on, $finds, concat!($($needs)?)]),*];
    };
}

catalogue! {
    Undecodable "object.undecodable" Deny "all" "state"
        "A field that a rule of its kind reads has the wrong JSON type, or is a time that is not RFC 3339. No other rule then runs";

    LookupFailed "object.lookup-failed" Warn "all" "state"
        "Other objects that a rule needs could not be loaded, so that rule did not run";
    NameInvalid "worker.name-invalid" Deny "Shoot, Worker" "state"
        "Two pools share a name. In a Shoot, a pool's name is not a DNS label of at most 15 characters";
    FieldMissing "worker.field-missing" Deny "Shoot, Worker" "state"
        "A pool has no machine type. A Worker lacks its type, region or secret, or a pool's name or image";
    BoundsInvalid "worker.bounds-invalid" Deny "Shoot, Worker" "state"
        "`minimum` is negative or above `maximum`. In a Shoot, `priority` is below -1";
    SurgeInvalid "worker.surge-invalid" Deny "Shoot" "state"
        "`maxSurge` or `maxUnavailable` is malformed, out of range, or set under manual updates; or both are zero";
    VolumeInvalid "worker.volume-invalid" Deny "Shoot" "state"
        "A size is not whole `Gi`, a data volume's name is invalid or repeated, or a needed root volume is missing";
    ZonesRepeated "worker.zones-repeated" Deny "Shoot" "state"
        "A pool lists a zone twice";
    SystemPoolTooSmall "worker.system-pool-too-small" Deny "Shoot" "state"
        "No pool can run system components, or those that do cannot have a node in each of their zones";
    ZoneWithoutNodes "worker.zone-without-nodes" Warn "Shoot, Worker" "state"
        "`maximum` is below the number of zones";
    ZoneWithoutSurge "worker.zone-without-surge" Warn "Shoot, Worker" "state"
        "A zone's shares of `maxSurge` and `maxUnavailable` are both zero, so it drains before it replaces";
    ZonesReordered "worker.zones-reordered" Deny "Shoot, Worker" "update"
        "A zone is moved, inserted, replaced or removed. Only warns in a Worker, and on other providers than aws, \
         azure, gcp and openstack";
    ZoneShrinks "worker.zone-shrinks" Warn "Shoot, Worker" "update"
        "Appending a zone lowers an existing zone's share of `maximum`";
    Immutable "worker.immutable" Deny "Shoot, Worker" "update"
        "The provider type or the region changes, or anything in `spec` during deletion";
    InPlaceChange "worker.in-place-change" Deny "Shoot" "update"
        "A pool switches to or from updates in place, or such a pool changes what needs a new machine";
    InPlacePending "worker.in-place-pending" Deny "Shoot" "update"
        "A pool, its version or its kubelet changes before its last update in place has finished";
    ShootNameTooLong "worker.name-too-long" Deny "Shoot" "create"
        "The names of the project and the Shoot have over 21 characters together. The project's is read from the \
         namespace, and where that is in doubt the rule only warns";
    VersionStep "worker.version-step" Deny "Shoot" "update"
        "A Kubernetes version falls, or the control plane's or an in-place pool's skips a minor. An in-place pool's image \
         version falls";
    VersionSkew "worker.version-skew" Deny "Shoot" "state"
        "A pool's version is above the control plane's, or over 3 minor versions behind it";
    VersionUnavailable "worker.version-unavailable" Deny "Shoot" "create, update"
        "A new Kubernetes version is not listed. In a new Shoot or pool, it has expired or is not available yet" "its profile";
    TypeUnavailable "worker.type-unavailable" Deny "Shoot" "create, update"
        "A new machine type is not listed, not usable, of another architecture, or missing in one of the pool's zones" "its profile";
    ImageUnavailable "worker.image-unavailable" Deny "Shoot" "create, update"
        "A new image version is not listed, lacks the architecture, has expired, or cannot be reached in place" "its profile";
    KubeletUnsupported "worker.kubelet-unsupported" Deny "Shoot" "state"
        "A pool's version fails its image's `kubeletVersionConstraint`" "its profile";
    OperationInvalid "worker.operation-invalid" Deny "Shoot" "state"
        "An item of `gardener.cloud/operation` or `maintenance.gardener.cloud/operation` is unknown, or clashes with another";
    RolloutInvalid "worker.rollout-invalid" Deny "Shoot" "state"
        "`rollout-workers` or `rotate-rollout-workers` names no pool, an unknown or repeated one, or one that it cannot roll";
    OperationUntimely "worker.operation-untimely" Deny "Shoot" "state"
        "A rotation cannot be started, completed or rolled out in the Shoot's present state. Only warns where a manifest \
         replaces one without a `status`";
    OperationHibernated "worker.operation-hibernated" Deny "Shoot" "state"
        "A rollout, or a rotation other than that of the CAs, is asked of a hibernated Shoot";
    HibernationInRotation "worker.hibernation-in-rotation" Deny "Shoot" "update"
        "Hibernation is enabled while the service account key or etcd's key is being rotated";
    PoolRolls "worker.pool-rolls" Warn "Shoot, Worker" "update"
        "A pool's nodes will be replaced or updated in place, also by an annotation or by the maintenance that \
         the edit brings on. Silent if the edit sets `reckon/acknowledge-roll` to a new value" "its profile, for maintenance";
    PoolEvicts "worker.pool-evicts" Warn "Shoot, Worker" "update"
        "A new `NoExecute` taint evicts pods from all of a pool's nodes at once";
    ConfigNotRolled "worker.config-not-rolled" Warn "Shoot, Worker" "update"
        "`providerConfig` changes in a way that running nodes will not get, or in a key that reckon does not know";
    MachineUnavailable "worker.machine-unavailable" Deny "Worker" "state"
        "The cloud profile lacks a pool's machine type or image" "its Cluster";
    DeletedInMigration "worker.deleted-in-migration" Warn "Worker" "delete"
        "The Worker's migration has not succeeded, so its VMs will be destroyed";

    RequestMalformed "bootstrap.request-malformed" Deny "Cluster" "state"
        "The request in the annotation is not a MachineDeployment. No other rule then runs";
    ProjectMissing "bootstrap.project-missing" Deny "Cluster" "state"
        "A Cluster with a request has no label `project-id`";
    KubeletInvalid "bootstrap.kubelet-invalid" Deny "Cluster, MachineDeployment" "state"
        "The kubelet's version is not a version, or there is a `configSource`";
    SkewKubernetes "bootstrap.skew-kubernetes" Deny "Cluster, MachineDeployment" "state"
        "The kubelet is newer than the control plane, or over 3 minor versions behind. Only warns in a \
         MachineDeployment" "a MachineDeployment's Cluster";
    SkewKubermatic "bootstrap.skew-kubermatic" Deny "Cluster, MachineDeployment" "state"
        "The kubelet is exactly 3 minor versions behind, which only Kubernetes allows. Only warns in a \
         MachineDeployment" "a MachineDeployment's Cluster";
    ProviderInvalid "bootstrap.provider-invalid" Deny "Cluster" "state"
        "`bootstrap.complete` fails on the request" "Seeds, for the datacenter's images";
    OsUnknown "bootstrap.os-unknown" Warn "Cluster, MachineDeployment" "state"
        "The operating system is none of ubuntu, amzn2, rhel, flatcar and rockylinux";
    FieldReplaced "bootstrap.field-replaced" Warn "Cluster" "state"
        "The request has a namespace, finalizer, selector or SSH keys that Kubermatic will replace";
    ReplicasOutOfBounds "bootstrap.replicas-out-of-bounds" Warn "Cluster, MachineDeployment" "state"
        "`replicas` is outside the bounds that the cluster autoscaler's two annotations give";

    LatencyConfigInvalid "latency.config-invalid" Deny "Node" "state"
        "The name is not `cluster`, there is no `spec`, or the profile is unknown";
    ExtremeTransition "latency.extreme-transition" Deny "Node" "update, state"
        "The profile goes from the default to `LowUpdateSlowReaction`, or back, in one step. The profile in force \
         counts too, if the last change has not arrived" "KubeControllerManager and its revision's ConfigMap, for that";
    RolloutInProgress "latency.rollout-in-progress" Warn "Node" "update"
        "The profile changes while an operator has the condition `WorkerLatencyProfileProgressing`" "KubeAPIServer, KubeControllerManager";
    LatencyConfigDeleted "latency.config-deleted" Deny "Node" "delete"
        "The node config `cluster` is deleted";

    ScheduleInvalid "upgrade.schedule-invalid" Deny "UpgradeConfig" "state"
        "`cron`, `location` or `isoWeek` cannot be read. The next four rules are then silent";
    ScheduleNeverRuns "upgrade.schedule-never-runs" Deny "UpgradeConfig" "state"
        "The schedule has no run, as on 30 February or in week 54";
    ScheduleUnclear "upgrade.schedule-unclear" Warn "UpgradeConfig" "state"
        "The schedule has no time zone or two, uses `@every`, or restricts both day and weekday";
    ClockChange "upgrade.clock-change" Warn "UpgradeConfig" "state"
        "A clock change in the coming year skips or repeats a run" "the time";
    Week53 "upgrade.week-53" Warn "UpgradeConfig" "state"
        "`@odd` or `@even` meets a week 53 in the coming year" "the time";
    DurationInvalid "upgrade.duration-invalid" Deny "UpgradeConfig, UpgradeJob, NodeForceDrain" "state"
        "A duration is not one of Go's (`1d`), or leaves no time to schedule, start or upgrade";
    DurationSuspect "upgrade.duration-suspect" Warn "UpgradeConfig, UpgradeJob, NodeForceDrain" "state"
        "Another duration is negative, `maxSchedulingDelay` is zero, or a delay outlasts `upgradeTimeout`";
    WindowEmpty "upgrade.window-empty" Deny "UpgradeConfig, UpgradeJob, UpgradeSuspensionWindow" "state"
        "A start window, a suspension or a pool's delay ends before it begins";
    SelectorInvalid "upgrade.selector-invalid" Deny "APPUiO's, but ClusterVersion" "state"
        "A label selector is invalid";
    JqInvalid "upgrade.jq-invalid" Deny "NodeForceDrain" "state"
        "`podJQSelector` does not parse, or is outside the subset of jq that the reconciler runs";
    UpgradeFieldInvalid "upgrade.field-invalid" Deny "UpgradeJobHook, ClusterVersion" "state"
        "A hook has an unknown event, `run` or `failurePolicy`, no container, or a name over 63 characters. A \
         template lacks `clusterID`";
    NameTooLong "upgrade.name-too-long" Warn "UpgradeConfig, UpgradeJob" "state"
        "The name is over 44 characters (a config) or 63 (a job), so no hook could run";
    NoEffect "upgrade.no-effect" Warn "APPUiO's" "state"
        "A hook, window, delay, overlay, `desiredUpdate` or drain can never do anything" "the time, for a past window";
    HookCanHang "upgrade.hook-can-hang" Warn "UpgradeJobHook" "state"
        "A `Create` or `Start` hook has no `activeDeadlineSeconds`";
    VersionIncomplete "upgrade.version-incomplete" Warn "UpgradeJob" "state"
        "`desiredVersion` lacks its version or its image";
    RunningJobDisturbed "upgrade.running-job-disturbed" Warn "UpgradeJob" "update, delete"
        "A running job's version or start changes, or the job that holds the lock is deleted"
        "OpenShift's ClusterVersion, for the lock";
    ClusterIdOverwritten "upgrade.cluster-id-overwritten" Warn "ClusterVersion" "state"
        "The cluster's id would be erased or replaced" "OpenShift's ClusterVersion, for its id";
    DrainAllNodes "upgrade.drain-all-nodes" Warn "NodeForceDrain" "state"
        "`nodeSelector` is empty, so it takes in the control plane";

    SecondAutoscaler "hpa.second-autoscaler" Deny "HorizontalPodAutoscaler, ScaledObject" "state"
        "Another autoscaler has the same target. A ScaledObject and its own HPA count as one"
        "the namespace's autoscalers";
    PodsShared "hpa.pods-shared" Deny "HorizontalPodAutoscaler, ScaledObject" "state"
        "Another autoscaler's target selects the same pods" "those, and their targets";
    ForeignPods "hpa.foreign-pods" Warn "HorizontalPodAutoscaler, ScaledObject" "state"
        "The target's selector also takes the pods of a workload without an autoscaler. Only among manifests"
        "the namespace's workloads";
    ReplicasFixed "hpa.replicas-fixed" Warn "Deployment, Rollout; for other targets, their autoscaler" "state"
        "A manifest sets `replicas` on a workload that has an autoscaler. Only among manifests" "the autoscaler";
    HpaSpecInvalid "hpa.spec-invalid" Deny "HorizontalPodAutoscaler" "state"
        "Anything in `spec` that an API server refuses; an invalid metric selector; an Object target without its type's field";
    StuckAtZero "hpa.stuck-at-zero" Warn "HorizontalPodAutoscaler" "state"
        "`minReplicas` is 0 and scaling up is held to a percentage";
    RequestMissing "hpa.request-missing" Warn "HorizontalPodAutoscaler" "state"
        "A metric names a container that is not there, or counts one that has no request"
        "its target; a LimitRange counts if it is given, but is not looked up";
    AlgorithmChanges "hpa.algorithm-changes" Warn "HorizontalPodAutoscaler" "update"
        "`behavior` is added or removed, which selects another algorithm";
    PolicyInvalid "hpa.policy-invalid" Deny "Policy" "state"
        "`targetUtilization` is below 1, or the cut is negative";
    PolicySuspect "hpa.policy-suspect" Warn "Policy" "state"
        "A percentage is above 100, or Policies share a risk index or the default, or are out of order"
        "the other Policies";
    RecommendationInvalid "hpa.recommendation-invalid" Warn "PolicyRecommendation" "state"
        "It names another workload or an unknown kind, or has impossible numbers";
    MaxPodsInvalid "hpa.max-pods-invalid" Deny "Deployment, Rollout" "state"
        "`ottoscalr.io/max-pods` is not a positive whole number";
    OptInSuspect "hpa.opt-in-suspect" Warn "Deployment, Rollout" "state"
        "The opt-in is not a boolean, is contradicted, or cannot work for lack of pods or of a CPU limit";
}

#[cfg(test)]
mod tests {
    use std::{env, fs};

    use super::ROWS;

    const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/admission.md");
    const HEAD: &str = "| rule | default | kinds | on | finds | needs |\n| --- | --- | --- | --- | --- | --- |\n";

    #[test]
    fn the_documented_rules_are_the_catalogue() {
        let row = |[id, default, rest @ ..]: &[&str; 6]| {
            format!("| `{id}` | {} | {} |\n", default.to_lowercase(), rest.join(" | "))
        };
        let table: String = ROWS.iter().map(row).collect();
        let page = fs::read_to_string(PAGE).unwrap();
        let (before, rest) = page.split_once(HEAD).unwrap();
        let current = format!("{before}{HEAD}{table}\n## {}", rest.split_once("\n## ").unwrap().1);
        if env::var_os("RECKON_UPDATE").is_some() {
            fs::write(PAGE, current).unwrap();
        } else {
            assert!(page == current, "docs/admission.md is stale; run this test with RECKON_UPDATE=1");
        }
    }
}
