//! An autoscaler of Kubernetes or of KEDA, as the controller comes to see it.

use super::{CronTrigger, keda};
use crate::Result;
use crate::engine::Object;
use crate::hpa::UsageWarning;
use crate::hpa::controllers::autoscaler::SCALED_OBJECT;
use crate::hpa::kubernetes::ratio::Goal;
use crate::hpa::replay::signal::Aim;
use crate::kube::objects::hpa::{Metric, SourceType, Spec};
use crate::kube::objects::hpa_versions::in_v2;
use crate::kube::objects::{CPU, Hpa};

#[derive(Default)]
pub(in crate::hpa) struct Scaler {
    /// For its bounds and its `behavior`.
    pub(in crate::hpa) spec: Spec,
    /// Each with what to call it in a sentence.
    pub(in crate::hpa) metrics: Vec<(String, MetricSource)>,
    pub(in crate::hpa) warnings: Vec<UsageWarning>,
}

pub(in crate::hpa) enum MetricSource {
    /// Of the whole pod, or of one container.
    Resource {
        name: String,
        container: Option<String>,
        goal: Goal,
    },
    /// A Pods, Object or External metric, whose series has this name.
    Named {
        name: String,
        aim: Aim,
    },
    Cron(CronTrigger),
    /// No series can stand for it.
    Opaque,
}

impl Scaler {
    /// Refuses what an API server would, since a manifest has not been through one.
    pub(in crate::hpa) fn read(object: &Object) -> Result<Self> {
        let read = if object.is(SCALED_OBJECT) { keda::scaler } else { Self::of_hpa };
        let mut scaler = read(object).map_err(|error| object.locate_error(error))?;
        // Without a pod there is nothing to measure.
        scaler.spec.min_replicas = scaler.spec.min_replicas.max(Some(1));
        Ok(scaler)
    }

    /// For a workload that has no autoscaler.
    pub(in crate::hpa) fn fixed(replicas: i32) -> Self {
        Self {
            spec: Spec { min_replicas: Some(replicas), max_replicas: replicas, ..Spec::default() },
            ..Self::default()
        }
    }

    fn of_hpa(object: &Object) -> Result<Self> {
        let Hpa { spec, .. } = in_v2(object.json())?.decode()?;
        spec.check_manifest().map_err(|error| error.at("spec"))?;
        let written = spec.metrics();
        let metrics = written.iter().map(|metric| (metric.title(), source(metric, &written))).collect();
        Ok(Self { metrics, spec, warnings: Vec::new() })
    }

    /// Its CPU targets, each with its container if it is not on the whole pod.
    pub(in crate::hpa) fn cpu_goals(&self) -> impl Iterator<Item = (Option<&str>, Goal)> {
        self.metrics.iter().filter_map(|(_, source)| source.on_cpu())
    }

    /// The containers of an autoscaler's CPU targets, even if it is at fault in what advice replaces.
    pub(in crate::hpa) fn cpu_containers(object: &Object) -> Result<Vec<Option<String>>> {
        if object.is(SCALED_OBJECT) {
            return keda::cpu_containers(object);
        }
        let hpa = Hpa::converted(object)?;
        Ok(hpa.spec.written_metrics().iter().filter_map(|it| Some(it.on_cpu()?.0.map(Into::into))).collect())
    }
}

impl MetricSource {
    pub(in crate::hpa) fn on_cpu(&self) -> Option<(Option<&str>, Goal)> {
        match self {
            Self::Resource { name, container, goal } if name == CPU => Some((container.as_deref(), *goal)),
            _ => None,
        }
    }
}

fn source(metric: &Metric, all: &[Metric]) -> MetricSource {
    let read = || {
        let (r#type, source) = metric.source()?;
        let [value, average] = [&source.target.value, &source.target.average_value].map(|it| Some(it.valid()?.milli()));
        let aim = match r#type {
            SourceType::Resource | SourceType::ContainerResource => {
                let container = (r#type == SourceType::ContainerResource).then(|| source.container.clone());
                return Some(MetricSource::Resource {
                    name: source.name.clone(),
                    container,
                    goal: Goal::of(&source.target)?,
                });
            }
            SourceType::Pods => Aim::EachPod { goal: Goal::Average(average?), request: 0 },
            SourceType::Object if source.target.r#type == "Value" => Aim::Total(value?),
            SourceType::Object => Aim::Shared(average?),
            SourceType::External => average.map(Aim::Shared).or(value.map(Aim::Total))?,
        };
        // A series has only a name, which cannot tell two queues of one metric apart.
        let mut namesakes =
            all.iter().filter_map(Metric::source).filter(|(_, it)| it.metric.name == source.metric.name);
        let is_alone = namesakes
            .all(|(_, it)| it.metric == source.metric && it.described_object.name == source.described_object.name);
        is_alone.then(|| MetricSource::Named { name: source.metric.name.clone(), aim })
    };
    read().unwrap_or(MetricSource::Opaque)
}
