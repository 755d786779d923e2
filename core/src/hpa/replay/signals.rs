//! Gives each metric of an autoscaler its readings, or says why it is left out.

use super::Stage;
use super::signal::{Aim, NO_READING, Pods, Signal, thousandths};
use crate::engine::Object;
use crate::hpa::UsageWarning;
use crate::hpa::controllers::autoscaler::SCALED_OBJECT;
use crate::hpa::kubernetes::ratio::Goal;
use crate::hpa::kubernetes::rules::Rules;
use crate::hpa::workload::{MetricSource, Scaler};
use crate::kube::objects::CPU;
use crate::{Error, Result, limits};

/// The metrics that can be replayed, in the autoscaler's order.
#[derive(Default)]
pub(in crate::hpa) struct Signals {
    pub(in crate::hpa) all: Vec<Signal>,
    /// Where the one is whose target advice chooses.
    pub(in crate::hpa) on_cpu: Option<usize>,
    /// Whether throttled pods never show enough for that one to add any.
    pub(in crate::hpa) is_out_of_reach: bool,
    pub(super) notes: Vec<String>,
    pub(super) warnings: Vec<UsageWarning>,
}

impl Signals {
    pub(in crate::hpa) fn require_any(&self, autoscaler: &Object) -> Result<()> {
        if !self.all.is_empty() {
            return Ok(());
        }
        let field = if autoscaler.is(SCALED_OBJECT) { "spec.triggers" } else { "spec.metrics" };
        Err(autoscaler.locate_error(Error::invalid("has no CPU target, and no series is given for another").at(field)))
    }

    fn warn(&mut self, reason: &str, message: String) {
        self.warnings.push(UsageWarning::new(reason, message));
    }
}

impl Stage<'_> {
    pub(in crate::hpa) fn signals(&self, scaler: &Scaler) -> Result<Signals> {
        if self.history.passes().saturating_mul(scaler.metrics.len()) > limits::REPLAY_READINGS {
            return Err(Error::over_limit(limits::REPLAY_READINGS, "readings of metrics").at("usage"));
        }
        let (mut signals, rules) = (Signals::default(), Rules::new(&scaler.spec, self.conditions.settings));
        for (title, source) in &scaler.metrics {
            let Some(signal) = self.signal(source, &mut signals)? else {
                let message = format!("the metric {title} is left out; it could only have asked for more pods");
                signals.warn("MetricLeftOut", message);
                continue;
            };
            if let Some((container, _)) = source.on_cpu() {
                signals.on_cpu = signals.on_cpu.or((container == self.measured).then_some(signals.all.len()));
                if rules.min < rules.max && !self.can_rise(signal.aim, container, &rules) {
                    let message =
                        format!("pods are throttled before {title} is far enough above its target to add any");
                    signals.warn("UnreachableTarget", message);
                    signals.is_out_of_reach |= signals.on_cpu == Some(signals.all.len());
                }
            } else if signal.readings.amounts.iter().filter(|it| **it == NO_READING).count() * 10
                > self.history.passes()
            {
                let message =
                    format!("the series of {title} has gaps, and there is no scaling down while a metric fails");
                signals.warn("Gaps", message);
            }
            signals.all.push(signal);
        }
        let is_read = |metric: &str| {
            scaler.metrics.iter().any(|(_, source)| match source {
                MetricSource::Resource { name, .. } | MetricSource::Named { name, .. } => name == metric,
                _ => false,
            })
        };
        for unused in self.history.metrics.iter().filter(|it| it.metric != CPU && !is_read(&it.metric)) {
            signals.warn("SeriesLeftOut", format!("the series of {} is not a metric of the autoscaler", unused.metric));
        }
        Ok(signals)
    }

    fn signal(&self, source: &MetricSource, signals: &mut Signals) -> Result<Option<Signal>> {
        let unthrottled = |amounts| self.history.readings(amounts);
        let (aim, readings) = match source {
            MetricSource::Resource { name, container, goal } => {
                return self.resource(name, container.as_deref(), *goal, signals);
            }
            MetricSource::Named { name, aim } => {
                let amounts = self.amounts(name, None);
                if amounts.is_some() && !matches!(aim, Aim::EachPod { .. }) {
                    let message =
                        format!("{name} is replayed as it was recorded, though other pods might have changed it");
                    signals.warn("RecordedMetric", message);
                }
                (*aim, amounts.map(unthrottled))
            }
            MetricSource::Cron(trigger) => (trigger.aim, trigger.amounts(self.history.pass_times()).map(unthrottled)),
            MetricSource::Opaque => return Ok(None),
        };
        Ok(readings.map(|readings| Signal { aim, readings }))
    }

    fn resource(
        &self,
        name: &str,
        container: Option<&str>,
        goal: Goal,
        signals: &mut Signals,
    ) -> Result<Option<Signal>> {
        let readings = if name == CPU {
            self.capacity.readings(container)
        } else {
            let is_whole_pod = container.is_some_and(|it| self.cpu.containers.iter().all(|size| size.name == it));
            let amounts = self.amounts(name, container).or_else(|| self.amounts(name, None).filter(|_| is_whole_pod));
            amounts.map(|amounts| self.history.readings(amounts))
        };
        let Some(readings) = readings else {
            return Ok(None);
        };
        let other = (name != CPU).then(|| self.pod.sizes(name)).transpose()?;
        let request = match goal {
            Goal::Utilization(_) => self.pod.request(other.as_ref().unwrap_or(self.cpu), container)?,
            Goal::Average(_) => 0,
        };
        if let Some(sizes) = other {
            let message =
                format!("{name} is spread evenly over the pods, though each pod may use much of it regardless of load");
            signals.warn("RecordedMetric", message);
            signals.notes.extend(sizes.notes);
            signals.warnings.extend(sizes.warnings);
        }
        Ok(Some(Signal { aim: Aim::EachPod { goal, request }, readings }))
    }

    /// The whole pod's is its own series, or else the sum of its containers'. `None` if no pass has a reading.
    fn amounts(&self, metric: &str, container: Option<&str>) -> Option<Vec<i64>> {
        let mut parts: Vec<_> = self.history.series_of(metric).collect();
        if container.is_some() || parts.iter().any(|it| it.container.is_none()) {
            parts.retain(|it| it.container.as_deref() == container);
        }
        let total = |time| parts.iter().filter_map(|part| part.series.at(time)).reduce(|a, b| a + b);
        let amounts: Vec<_> =
            self.history.pass_times().map(|time| total(time).map_or(NO_READING, thousandths)).collect();
        amounts.iter().any(|amount| *amount != NO_READING).then_some(amounts)
    }

    /// Whether pods that are full make this CPU metric ask for more.
    fn can_rise(&self, aim: Aim, container: Option<&str>, rules: &Rules<'_>) -> bool {
        let ceiling = if self.capacity.is_throttled() { self.capacity.typical(container) } else { i64::MAX };
        aim.propose(i64::MAX, ceiling, Pods { replicas: 1, ready: 1 }, rules.dead_band) > Some(1)
    }
}
