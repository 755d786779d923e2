//! What Ottoscalr takes from its config file.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{DecisionSettings, Recommendation};
use crate::kube::Duration;

/// Ottoscalr's settings. The defaults are those of its Helm chart.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[schemars(rename = "HpaSettings")]
#[non_exhaustive]
pub struct Settings {
    /// How the minimum and the target are looked for.
    pub search: Search,
    /// The share of the ready pods' CPU above which usage is a breach.
    pub red_line: f64,
    /// How often breaches are checked for, and how far each check looks back.
    pub breach_interval: Duration,
    /// How much history a recommendation rests on.
    pub window: Duration,
    /// The least share of the window that the samples must span.
    pub min_coverage_percent: i32,
    /// The lowest CPU target to try, in percent.
    pub min_target: i32,
    /// The highest CPU target to try, in percent.
    pub max_target: i32,
    /// The reconciler raises a recommended minimum to this, if the maximum allows. 0 means 3.
    pub min_required_replicas: i32,
    /// How long a workload stays on one rung of the policy ladder.
    pub policy_expiry_age: Duration,
    /// How often every recommendation is made anew.
    pub periodic_interval: Duration,
    /// A config is enforced only if its minimum and maximum are above this.
    pub enforcer_min_replicas: i32,
    /// Whether workloads opt in to enforcement, rather than out of it.
    pub whitelist_mode: bool,
    /// Whether enforcement stops short of writing an autoscaler. It still withdraws its own.
    pub dry_run: bool,
    /// The kind of autoscaler that enforcement writes.
    pub autoscaler: AutoscalerApi,
    /// Whether a ScaledObject also gets a `scheduled-event` trigger.
    pub event_autoscaler: bool,
    /// Whether Argo Rollouts count as workloads.
    pub argo_rollouts: bool,
    /// Whether registration adds the condition `Initialized` to a recommendation that a crash or a conflict left
    /// without it. Ottoscalr does not, and never enforces such a recommendation.
    pub finish_registration: bool,
    /// If not empty, the only namespaces whose workloads are registered.
    pub registrar_included_namespaces: Vec<String>,
    /// The namespaces whose workloads are not registered, while `registrarIncludedNamespaces` is empty.
    pub registrar_excluded_namespaces: Vec<String>,
    /// If not empty, the only namespaces in which recommendations are enforced.
    pub enforcer_included_namespaces: Vec<String>,
    /// The namespaces in which recommendations are not enforced, while `enforcerIncludedNamespaces` is empty.
    pub enforcer_excluded_namespaces: Vec<String>,
    /// The flags of Kubernetes' own autoscaler controller, which `explain` goes by.
    pub controller_manager: DecisionSettings,
}

/// How a recommendation is looked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Search {
    /// Ottoscalr's answer: for each minimum the target is bisected, and the last probe is scored.
    #[default]
    Ottoscalr,
    /// The pair of minimum and target that saves the most without a breach.
    Exact,
}

/// A kind of autoscaler.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum AutoscalerApi {
    /// A HorizontalPodAutoscaler of `autoscaling/v2`.
    #[default]
    #[serde(rename = "hpa/v2")]
    HpaV2,
    /// A HorizontalPodAutoscaler of `autoscaling/v1`.
    #[serde(rename = "hpa/v1")]
    HpaV1,
    /// KEDA's ScaledObject.
    #[serde(rename = "keda")]
    Keda,
}

impl Settings {
    /// A recommendation's minimum, raised to `minRequiredReplicas` unless that is above its maximum.
    pub(super) fn raised_minimum(&self, &Recommendation { min, max, .. }: &Recommendation) -> i64 {
        let required = self.required_replicas().into();
        if required <= max { min.max(required) } else { min }
    }

    pub(super) fn required_replicas(&self) -> i32 {
        match self.min_required_replicas {
            0 => Self::default().min_required_replicas,
            required => required,
        }
    }

    pub(super) fn registers_in(&self, namespace: &str) -> bool {
        passes(namespace, &self.registrar_included_namespaces, &self.registrar_excluded_namespaces)
    }

    pub(super) fn enforces_in(&self, namespace: &str) -> bool {
        passes(namespace, &self.enforcer_included_namespaces, &self.enforcer_excluded_namespaces)
    }
}

fn passes(namespace: &str, included: &[String], excluded: &[String]) -> bool {
    let is_in = |list: &[String]| list.iter().any(|listed| listed == namespace);
    if included.is_empty() { !is_in(excluded) } else { is_in(included) }
}

impl Default for Settings {
    fn default() -> Self {
        const HOUR: i64 = 3600;
        Self {
            search: Search::default(),
            red_line: 0.75,
            breach_interval: Duration::from_secs(5 * 60),
            window: Duration::from_secs(28 * 24 * HOUR),
            min_coverage_percent: 25,
            min_target: 5,
            max_target: 60,
            min_required_replicas: 3,
            policy_expiry_age: Duration::from_secs(3 * HOUR),
            periodic_interval: Duration::from_secs(3 * HOUR),
            enforcer_min_replicas: 2,
            whitelist_mode: true,
            dry_run: false,
            autoscaler: AutoscalerApi::default(),
            event_autoscaler: false,
            argo_rollouts: false,
            finish_registration: false,
            registrar_included_namespaces: Vec::new(),
            registrar_excluded_namespaces: ["kube-system", "monitoring", "gatekeeper-system", "webhook"]
                .map(Into::into)
                .into(),
            enforcer_included_namespaces: Vec::new(),
            enforcer_excluded_namespaces: Vec::new(),
            controller_manager: DecisionSettings::default(),
        }
    }
}
