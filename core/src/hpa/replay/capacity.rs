//! How much of the usage one pod can serve. A container's limit serves only that container, so the pod is full when
//! the first of them is.

use super::history::History;
use super::signal::{NO_READING, Readings, thousandths};
use crate::Result;
use crate::hpa::UsageWarning;
use crate::hpa::workload::{PodModel, Size, Sizes};
use crate::kube::objects::CPU;
use crate::kube::{Quantity, listed};

/// Amounts are thousandths of a core, and usage is in cores.
pub(in crate::hpa) struct Capacity<'a> {
    history: &'a History,
    /// The container that is taken to use what no series by container accounts for.
    worker: &'a Size,
    /// Its usage at each sample. `None` if that is all the usage.
    own: Option<Vec<f64>>,
    /// At each sample, the usage of the whole pod at which it is full, and at which it is throttled. Without series by
    /// container they never change, and there is only one of each.
    full: Vec<f64>,
    throttled: Vec<f64>,
    pub(super) warnings: Vec<UsageWarning>,
}

impl<'a> Capacity<'a> {
    /// `measured` is the container that the autoscaler's CPU target is on, if it is not on the whole pod.
    pub(super) fn new(
        history: &'a History,
        pod: &PodModel<'_>,
        cpu: &'a Sizes,
        measured: Option<&str>,
    ) -> Result<Self> {
        let given = |name: &str| history.series_of(CPU).find(|it| it.container.as_deref() == Some(name));
        let known: Vec<_> = cpu.containers.iter().filter_map(|size| Some((size, &given(&size.name)?.series))).collect();
        let main = pod.main_container(cpu);
        let name = measured.filter(|_| known.is_empty()).unwrap_or(&main);
        let worker = cpu.container(name).ok_or_else(|| pod.refuse(format!("has no container {name}")))?;

        let everything = cpu.containers.iter().filter_map(|it| it.limit.or(it.request)).fold(0, i64::saturating_add);
        let own_limit = cpu.own_limit.filter(|limit| *limit > 0).map(|limit| limit as f64);
        let whole = own_limit.unwrap_or(everything.max(cpu.reserved()) as f64);
        // Containers without a limit can count only on what the scheduler has set aside.
        let pool = own_limit.or(Some(cpu.reserved() as f64).filter(|pool| *pool > 0.0)).unwrap_or(whole);
        if whole <= 0.0 {
            return Err(pod.refuse("requests no CPU, so there is nothing to measure usage against"));
        }
        let totals: Vec<_> = match known.is_empty() {
            true => vec![1.0],
            false => history.usage.values.iter().map(|cores| cores.unwrap_or(0.0)).collect(),
        };
        let mut rest = totals.clone();
        let mut bounds = Bounds::new(&totals, own_limit);
        for (size, series) in known.iter().filter(|(size, _)| size.name != worker.name) {
            let usage: Vec<_> = history.by_sample(series).map(|cores| cores.unwrap_or(0.0)).collect();
            rest.iter_mut().zip(&usage).for_each(|(rest, cores)| *rest = (*rest - cores).max(0.0));
            bounds.add(size, &usage);
        }
        if let Some(own) = given(&worker.name) {
            rest.iter_mut()
                .zip(history.by_sample(&own.series))
                .for_each(|(rest, cores)| *rest = cores.unwrap_or(*rest));
        }
        bounds.add(worker, &rest);
        let idle = worker.limit.map_or(pool, |limit| limit as f64).min(whole);
        let (full, throttled) = bounds.finish(pool, whole, idle);

        let own = (!known.is_empty()).then_some(rest);
        let mut capacity = Self { history, worker, own, full, throttled, warnings: Vec::new() };
        capacity.warnings = capacity.doubts(pod, cpu, known.is_empty(), measured.is_some());
        Ok(capacity)
    }

    fn doubts(&self, pod: &PodModel<'_>, cpu: &Sizes, is_assumed: bool, is_measured: bool) -> Vec<UsageWarning> {
        let (mut warnings, name) = (Vec::new(), &self.worker.name);
        if is_assumed && (is_measured || cpu.containers.len() > 1) {
            let message = match is_measured {
                true => {
                    format!("the target is on container {name}, so the usage is assumed to be that container's alone")
                }
                false => format!(
                    "the usage is not by container, so all of it is assumed to be from container {name}; the \
                     others' limits add no capacity"
                ),
            };
            warnings.push(UsageWarning::new("OneContainer", message));
        }
        let containers = self.history.series_of(CPU).filter_map(|series| series.container.as_deref());
        let strangers = listed(containers.filter(|it| cpu.container(it).is_none() && !pod.is_init_container(it)));
        if !strangers.is_empty() {
            let message = format!(
                "the usage has {strangers}, which the template lacks. The requests of injected containers lower the \
                 utilization that an autoscaler sees, so it would run fewer pods than here; give one of the Pods too"
            );
            warnings.push(UsageWarning::new("UnknownContainer", message));
        }
        if self.worker.limit.or(cpu.own_limit).is_none() {
            let capacity = Quantity::from_milli(self.typical(None));
            let message = format!(
                "container {name} has no CPU limit, so its request is used: a pod's capacity is assumed to be {capacity}"
            );
            warnings.push(UsageWarning::new("NoCpuLimit", message));
        }
        warnings
    }

    /// What is missing for a target on `measured` to mean in a cluster what it means here.
    pub(in crate::hpa) fn blind_spot(&self, pod: &PodModel<'_>, cpu: &Sizes, measured: Option<&str>) -> Option<String> {
        let main = pod.main_container(cpu);
        match (measured, &self.own) {
            (Some(name), None) if name != main => Some(format!(
                "the target is on container {name}, and the usage does not show when container {main} is full; give \
                 the usage by container"
            )),
            (None, Some(_)) if !pod.has_example() && !cpu.is_requested_as_a_whole() => {
                let now = self.history.time_of(self.history.usage.values.len().saturating_sub(1)).unix();
                let running = self.history.series_of(CPU).filter(|it| it.series.at(now).is_some());
                let names = running.filter_map(|it| it.container.as_deref());
                let injected = listed(names.filter(|it| cpu.container(it).is_none() && !pod.is_init_container(it)));
                (!injected.is_empty())
                    .then(|| format!("the target depends on the request of {injected}, which only a Pod shows"))
            }
            _ => None,
        }
    }

    /// What so many pods can serve at one sample, in cores.
    pub(in crate::hpa) fn cores(&self, sample: usize, pods: i32) -> f64 {
        held(&self.full, sample) * f64::from(pods) / 1000.0
    }

    /// What a full pod uses, all of it or one container, on average over the usage.
    pub(in crate::hpa) fn typical(&self, container: Option<&str>) -> i64 {
        let (mut used, mut pods) = (0.0, 0.0);
        let usage = self.own.as_ref().and_then(|_| self.usage_of(container)).unwrap_or_default();
        for ((own, total), full) in usage.iter().zip(&self.history.usage.values).zip(&self.full) {
            if let Some((own, total)) = own.zip(*total) {
                (used, pods) = (used + own, pods + total / full);
            }
        }
        (if used > 0.0 && pods > 0.0 { used / pods } else { held(&self.full, 0) }.round() as i64).max(1)
    }

    /// Whether a full pod is mostly also a throttled one, so that it cannot show more.
    pub(in crate::hpa) fn is_throttled(&self) -> bool {
        self.worker.limit.is_some() || self.throttled == self.full
    }

    /// The usage as it would be if a pod always had its typical capacity, for a model that knows only one.
    pub(in crate::hpa) fn evened(&self) -> Vec<Option<f64>> {
        let (typical, usage) = (self.typical(None) as f64, self.history.usage.values.iter().enumerate());
        usage.map(|(sample, cores)| cores.map(|cores| cores * (typical / held(&self.full, sample)))).collect()
    }

    /// What the controller reads of the pod or of a container. The containers are throttled together, since a sidecar
    /// has no work but the main container's. `None` for a container whose usage is not known.
    pub(super) fn readings(&self, container: Option<&str>) -> Option<Readings> {
        let usage = self.usage_of(container)?;
        let amounts: Vec<_> =
            usage.iter().map(|cores| cores.map_or(NO_READING, |it| thousandths(it.min(1e12)))).collect();
        let ceiling = |((throttled, own), total): ((&f64, &Option<f64>), &Option<f64>)| {
            let share =
                own.zip(*total).filter(|(own, total)| *own > 0.0 && *total > 0.0).map(|(own, total)| own / total);
            (throttled * share.unwrap_or(1.0)).round() as i64
        };
        let mut ceilings: Vec<_> =
            self.throttled.iter().zip(&usage).zip(&self.history.usage.values).map(ceiling).collect();
        if ceilings.windows(2).all(|pair| pair.first() == pair.last()) {
            ceilings.truncate(1);
        } else {
            ceilings = self.history.by_pass(&ceilings);
        }
        let first = amounts.get(self.history.first_sample()).copied().unwrap_or(NO_READING);
        Some(Readings { first, amounts: self.history.by_pass(&amounts), ceilings })
    }

    /// `None` for a container whose usage is not known.
    pub(in crate::hpa) fn usage_of(&self, container: Option<&str>) -> Option<Vec<Option<f64>>> {
        let totals = &self.history.usage.values;
        match container {
            None => Some(totals.clone()),
            Some(name) if name == self.worker.name => Some(match &self.own {
                Some(own) => totals.iter().zip(own).map(|(total, own)| total.and(Some(*own))).collect(),
                None => totals.clone(),
            }),
            Some(name) => {
                let own = self.history.series_of(CPU).find(|it| it.container.as_deref() == Some(name))?;
                Some(self.history.by_sample(&own.series).collect())
            }
        }
    }
}

/// The last holds for all later samples.
fn held(values: &[f64], sample: usize) -> f64 {
    values.get(sample).or(values.last()).copied().unwrap_or(0.0)
}

/// What the containers so far allow the whole pod to use, at each sample.
struct Bounds<'a> {
    totals: &'a [f64],
    throttled: Vec<f64>,
    /// The usage of those without a limit.
    unlimited: Vec<f64>,
}

impl<'a> Bounds<'a> {
    fn new(totals: &'a [f64], own_limit: Option<f64>) -> Self {
        let [throttled, unlimited] = [own_limit.unwrap_or(f64::INFINITY), 0.0].map(|each| vec![each; totals.len()]);
        Self { totals, throttled, unlimited }
    }

    fn add(&mut self, size: &Size, usage: &[f64]) {
        let each = self.throttled.iter_mut().zip(&mut self.unlimited).zip(self.totals.iter().zip(usage));
        for ((throttled, unlimited), (total, cores)) in
            each.filter(|(_, (total, cores))| **total > 0.0 && **cores > 0.0)
        {
            match size.limit {
                Some(limit) => *throttled = throttled.min(limit as f64 * (total / cores)),
                None => *unlimited += cores,
            }
        }
    }

    /// Where the pod is full, and where it is throttled. `idle` is for samples that show no shares.
    fn finish(self, pool: f64, whole: f64, idle: f64) -> (Vec<f64>, Vec<f64>) {
        let full = |((total, throttled), unlimited): ((&f64, &f64), &f64)| match *total > 0.0 {
            true => throttled.min(whole).min(pool * (total / unlimited)).max(1.0),
            false => idle,
        };
        (self.totals.iter().zip(&self.throttled).zip(&self.unlimited).map(full).collect(), self.throttled)
    }
}
