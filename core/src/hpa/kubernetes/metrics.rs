//! What each metric of an autoscaler proposes.

use std::collections::BTreeMap;

use super::decision::{MetricWorking, PodCensus};
use super::explain;
use super::pods::{PodMetrics, Requests, Sample, Selected};
use super::ratio::{Basis, DeadBand, Goal, Group, Proposal, Tally};
use super::readings::Readings;
use super::settings::DecisionSettings;
use crate::kube::objects::hpa::{Metric, Source, SourceType};
use crate::kube::objects::{CPU, Pod};
use crate::kube::{Kind, Quantity, Selector, Time};

/// Why a metric fails, for people.
type Attempt<T> = Result<T, String>;

const NO_PODS: &str = "the selector matches no pod";
const NO_VALUE: &str = "the metrics API gave no value";
const NO_TARGET: &str = "its target has no amount of the kind that it needs";

/// All that one pass knows of the workload.
pub(super) struct Observed<'a> {
    pub(super) now: Time,
    pub(super) settings: &'a DecisionSettings,
    pub(super) dead_band: DeadBand,
    /// The scale target's `spec.replicas`.
    pub(super) current: i32,
    /// Its `status.replicas`.
    pub(super) existing: i32,
    pub(super) pods: &'a [Selected<'a, Pod>],
    pub(super) pod_metrics: &'a [Selected<'a, PodMetrics>],
    pub(super) readings: Readings<'a>,
}

impl Observed<'_> {
    pub(super) fn work_out(&self, metric: &Metric) -> MetricWorking {
        let mut census = None;
        let outcome = match metric.source() {
            None => Err("Kubernetes knows no such type".into()),
            Some((SourceType::Resource, source)) => self.resource(source, None, &mut census),
            Some((SourceType::ContainerResource, source)) => {
                self.resource(source, Some(&source.container), &mut census)
            }
            Some((SourceType::Pods, source)) => self.custom(source, &mut census),
            Some((SourceType::Object, source)) => self.object(source),
            Some((SourceType::External, source)) => self.external(source),
        };
        explain::metric(metric.title(), outcome, census, self.dead_band)
    }

    fn resource(
        &self,
        source: &Source,
        container: Option<&str>,
        census: &mut Option<PodCensus>,
    ) -> Attempt<(Goal, Proposal)> {
        let (goal, resource) = (Goal::of(&source.target).ok_or(NO_TARGET)?, source.name.as_str());
        let samples = self.pod_metrics.iter().filter_map(|pod| Some((pod.name, pod.body.sample(resource, container)?)));
        let request = |pod: &Pod| match goal {
            Goal::Utilization(_) => {
                Requests { pod: &pod.spec, is_template: false, resource }.total(container, self.settings)
            }
            Goal::Average(_) => Ok(0),
        };
        let (tally, counted) = self.tally(goal, samples.collect(), resource == CPU, request)?;
        *census = Some(counted);
        self.per_pod(goal, &tally)
    }

    fn custom(&self, source: &Source, census: &mut Option<PodCensus>) -> Attempt<(Goal, Proposal)> {
        let goal = Goal::Average(source.target.average_value.valid().ok_or(NO_TARGET)?.milli());
        selector(source)?;
        let selected = self.readings.of_kind(&source.metric, Kind::POD).filter(|(name, _)| self.selects(name));
        let samples = selected.map(|(name, value)| (name, Sample { value, ..Sample::default() }));
        let (tally, counted) = self.tally(goal, samples.collect(), false, |_| Ok(0))?;
        *census = Some(counted);
        self.per_pod(goal, &tally)
    }

    fn selects(&self, name: &str) -> bool {
        self.pods.binary_search_by(|pod| pod.name.cmp(name)).is_ok()
    }

    fn tally(
        &self,
        goal: Goal,
        mut samples: BTreeMap<&str, Sample>,
        is_cpu: bool,
        request: impl Fn(&Pod) -> Attempt<i128>,
    ) -> Attempt<(Tally, PodCensus)> {
        let (mut tally, mut census) = (Tally::default(), PodCensus::default());
        for pod in self.pods {
            // Even an ignored pod fails the metric if it has no request.
            let request = request(&pod.body).map_err(|cause| format!("in pod {}, {cause}", pod.name))?;
            let sample = samples.remove(pod.name);
            if pod.is_ignored() {
                census.ignored.push(pod.name.into());
                continue;
            }
            let is_warming_up = |sample: Sample| is_cpu && pod.body.is_warming_up(&sample, self.now, self.settings);
            let (group, names, usage) = match sample {
                _ if pod.body.is_in_phase("Pending") || sample.is_some_and(is_warming_up) => {
                    (&mut tally.unready, &mut census.unready, 0)
                }
                None => (&mut tally.missing, &mut census.missing, goal.assumed_usage(request)),
                Some(sample) => (&mut tally.ready, &mut census.counted, sample.value),
            };
            *group = group.and(Group::of(1, usage, request));
            names.push(pod.name.into());
        }
        for (name, sample) in samples {
            tally.strays = tally.strays.and(Group::of(1, sample.value, 0));
            census.strays.push(name.into());
        }
        Ok((tally, census))
    }

    fn per_pod(&self, goal: Goal, tally: &Tally) -> Attempt<(Goal, Proposal)> {
        if self.pods.is_empty() {
            return Err(NO_PODS.into());
        }
        let cause = if tally.ready.pods == 0 { "no ready pod has a sample" } else { "the pods' requests add up to 0" };
        Ok((goal, tally.propose(goal, self.current, self.dead_band).ok_or(cause)?))
    }

    fn object(&self, source: &Source) -> Attempt<(Goal, Proposal)> {
        selector(source)?;
        let value = self.readings.of_object(&source.metric, &source.described_object).ok_or(NO_VALUE)?;
        match (source.target.r#type.as_str(), source.target.value.valid(), source.target.average_value.valid()) {
            ("Value", Some(target), _) => self.total(value, target),
            ("AverageValue", _, Some(target)) => Ok(self.shared(value, target)),
            _ => Err(NO_TARGET.into()),
        }
    }

    fn external(&self, source: &Source) -> Attempt<(Goal, Proposal)> {
        let value = self.readings.external_sum(&source.metric.name, selector(source)?).ok_or(NO_VALUE)?;
        match (source.target.average_value.valid(), source.target.value.valid()) {
            (Some(target), _) => Ok(self.shared(value, target)),
            (None, Some(target)) => self.total(value, target),
            (None, None) => Err(NO_TARGET.into()),
        }
    }

    /// One value against a target for the whole workload.
    fn total(&self, value: i128, target: &Quantity) -> Attempt<(Goal, Proposal)> {
        let ready = self.pods.iter().map(|pod| u32::from(pod.body.is_running_and_ready())).sum();
        let proposal = Proposal::of_total(value, target.milli(), self.current, ready, self.dead_band);
        if self.pods.is_empty() && matches!(proposal.basis, Basis::Times(_)) {
            return Err(NO_PODS.into());
        }
        Ok((Goal::Average(target.milli()), proposal))
    }

    /// One value against a target for each pod.
    fn shared(&self, value: i128, target: &Quantity) -> (Goal, Proposal) {
        (Goal::Average(target.milli()), Proposal::of_shared(value, target.milli(), self.existing, self.dead_band))
    }
}

fn selector(source: &Source) -> Attempt<Selector<'_>> {
    source.metric.selector.checked().map_err(|error| format!("its selector is invalid: {error}"))
}
