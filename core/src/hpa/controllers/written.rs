//! The specs that enforcement writes.

use serde::Serialize;

use super::recommendation::Config;
use crate::hpa::{AutoscalerApi, Settings};
use crate::kube::Json;
use crate::kube::objects::hpa_versions::{V1, V2_BETA1};
use crate::kube::objects::{CPU, ObjectRef};

const UTILIZATION: &str = "Utilization";

/// A workload, and the config to scale it by.
pub(super) struct Enforced<'a> {
    pub(super) workload: ObjectRef,
    pub(super) config: Config,
    pub(super) settings: &'a Settings,
}

impl Enforced<'_> {
    /// An HPA's is in this version, since a patch in another would lose its fields.
    pub(super) fn spec(&self, api_version: &str) -> Json {
        let Config { min, max, target_metric_value: target } = self.config;
        if self.settings.autoscaler == AutoscalerApi::Keda {
            return self.keda_spec(Some(UTILIZATION), None);
        }
        let goal = match api_version {
            V1 => Goal::Percentage(target),
            V2_BETA1 => {
                Goal::Metrics([Metric::Resource(Source::Beta { name: CPU, target_average_utilization: target })])
            }
            _ => {
                let target = Utilization { average_utilization: target };
                Goal::Metrics([Metric::Resource(Source::Stable { name: CPU, target })])
            }
        };
        Json::of(&HpaSpec { scale_target_ref: &self.workload, min_replicas: min, max_replicas: max, goal })
    }

    /// Ottoscalr writes `metadata.type`, which KEDA refuses from 2.18 on. Where that is right otherwise, it stays.
    pub(super) fn is_as_ottoscalr_writes(&self, spec: &Json) -> bool {
        self.settings.autoscaler == AutoscalerApi::Keda && *spec == self.keda_spec(None, Some(UTILIZATION))
    }

    fn keda_spec(&self, metric_type: Option<&'static str>, r#type: Option<&'static str>) -> Json {
        let Config { min, max, target_metric_value: target } = self.config;
        let metadata = TriggerMetadata::Cpu { r#type, value: target.to_string() };
        let event = self.settings.event_autoscaler.then_some(Trigger {
            r#type: "scheduled-event",
            metric_type: None,
            metadata: TriggerMetadata::ScheduledEvent { scaling_strategy: "scaleToMax" },
        });
        let triggers = [Trigger { r#type: CPU, metric_type, metadata }].into_iter().chain(event).collect();
        Json::of(&KedaSpec {
            scale_target_ref: &self.workload,
            min_replica_count: min,
            max_replica_count: max,
            triggers,
        })
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct HpaSpec<'a> {
    scale_target_ref: &'a ObjectRef,
    min_replicas: i64,
    max_replicas: i64,
    #[serde(flatten)]
    goal: Goal,
}

#[derive(Serialize)]
enum Goal {
    #[serde(rename = "targetCPUUtilizationPercentage")]
    Percentage(i64),
    #[serde(rename = "metrics")]
    Metrics([Metric; 1]),
}

#[derive(Serialize)]
#[serde(tag = "type", content = "resource")]
enum Metric {
    Resource(Source),
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Source {
    Stable { name: &'static str, target: Utilization },
    Beta { name: &'static str, target_average_utilization: i64 },
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
struct Utilization {
    average_utilization: i64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct KedaSpec<'a> {
    scale_target_ref: &'a ObjectRef,
    min_replica_count: i64,
    max_replica_count: i64,
    triggers: Vec<Trigger>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Trigger {
    r#type: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    metric_type: Option<&'static str>,
    metadata: TriggerMetadata,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum TriggerMetadata {
    Cpu {
        #[serde(skip_serializing_if = "Option::is_none")]
        r#type: Option<&'static str>,
        value: String,
    },
    ScheduledEvent {
        scaling_strategy: &'static str,
    },
}
