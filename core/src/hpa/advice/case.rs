//! One workload that is to be advised on: what any way of choosing its autoscaler starts from, and ends with.

use super::bounds::{self, Floor};
use super::manifest::{Blank, Config};
use super::{AdviseRequest, Baseline};
use crate::engine::Object;
use crate::hpa::coverage::Coverage;
use crate::hpa::kubernetes::ratio::Goal;
use crate::hpa::model::check_factor;
use crate::hpa::replay::{Conditions, History, Stage};
use crate::hpa::warning::distinct;
use crate::hpa::workload::{PodModel, Scaler, World};
use crate::hpa::{DecisionSettings, Replay, UsageWarning};
use crate::kube::Json;
use crate::kube::error::At;
use crate::kube::objects::{CPU, Workload};
use crate::{Error, Result};

pub(in crate::hpa) struct Case<'a> {
    pub(in crate::hpa) stage: &'a Stage<'a>,
    pub(in crate::hpa) coverage: Coverage,
    pub(in crate::hpa) floor: Floor,
    pub(in crate::hpa) max: i32,
    /// What the CPU target is a share of, in thousandths of a core.
    pub(in crate::hpa) request: i64,
    blank: Blank<'a>,
    can_apply: bool,
    thin_evidence: Option<UsageWarning>,
    timeline: bool,
}

#[derive(Default)]
pub(in crate::hpa) struct Remarks {
    pub(in crate::hpa) notes: Vec<String>,
    pub(in crate::hpa) warnings: Vec<UsageWarning>,
}

impl Remarks {
    pub(in crate::hpa) fn warn(&mut self, reason: &str, message: impl Into<String>) {
        self.warnings.push(UsageWarning::new(reason, message));
    }

    pub(super) fn withhold(&mut self, obstacle: &str) {
        self.warn("NotApplicable", format!("there is no autoscaler to apply: {obstacle}"));
    }

    fn take_from(&mut self, replay: &mut Replay) {
        self.notes = distinct([&self.notes, &std::mem::take(&mut replay.notes)]);
        self.warnings = distinct([&self.warnings, &std::mem::take(&mut replay.warnings)]);
    }
}

/// What comes of a [`Config`].
pub(in crate::hpa) struct Verdict {
    pub(in crate::hpa) autoscaler: Option<Json>,
    pub(in crate::hpa) replay: Replay,
    /// Against the maximum throughout.
    pub(in crate::hpa) savings_percent: f64,
    pub(in crate::hpa) today: Option<Baseline>,
}

impl Case<'_> {
    /// Its parts borrow from one another, so it is lent to `work` and not returned.
    pub(in crate::hpa) fn open<T>(
        asked: &AdviseRequest,
        work: impl FnOnce(&Case<'_>, Remarks) -> Result<T>,
    ) -> Result<T> {
        let (settings, controller) = (&asked.settings, DecisionSettings::default());
        let world = World::new(&asked.objects, asked.namespace.as_deref())?;
        let workload = world.workload(&asked.target, asked.kind.as_deref())?;
        let is_staying = |it: &&Object| !it.metadata().is_ok_and(|metadata| metadata.is_deleting());
        let autoscalers: Vec<_> = world.autoscalers_of(workload).iter().filter(is_staying).collect();
        let existing = autoscalers.first().copied();

        let pod = PodModel::of(&world, workload, &controller)?;
        let cpu = pod.sizes(CPU)?;
        let containers = existing.map(Scaler::cpu_containers).transpose()?.unwrap_or_default();
        let measured = pod.measured(&cpu, containers.iter().map(Option::as_deref));
        let request = pod.request(&cpu, measured)?;

        let history = History::new(&asked.usage, &asked.metrics, &asked.excluded)?.last(settings.window);
        Coverage::check(history.usage.step, settings.window)?;
        check_factor(settings.red_line).at("settings.redLine")?;
        let conditions = Conditions::new(&history, asked.lag, settings.red_line, &controller)?;
        let stage = Stage::new(workload.reference(), &pod, &cpu, measured, &history, conditions)?;
        if let Some(name) = measured.filter(|_| stage.capacity.usage_of(measured).is_none()) {
            let cause = format!("has the CPU of other containers, but not that of {name}, which the target is on");
            return Err(Error::invalid(cause).at("metrics"));
        }
        let samples = history.usage.values.iter().skip_while(|sample| sample.is_none());
        let coverage =
            Coverage::new(samples.clone().count(), samples.flatten().count(), history.usage.step, settings.window);

        let mut remarks = Remarks::default();
        if asked.kind.is_none() && world.namesakes(workload.namespace(), workload.name()).len() > 1 {
            let kind = &workload.reference().kind;
            remarks.warn("Namesake", format!("this is about the {kind}; set `kind` for another workload of its name"));
        }
        let max = bounds::maximum(asked, workload, existing, &mut remarks)?;
        let floor = bounds::floor(settings.required_replicas(), &world, (workload, existing), max, &mut remarks)?;
        let can_apply = bounds::can_apply(&world, workload, &autoscalers, max, &mut remarks);
        let blind_spot = stage.capacity.blind_spot(&pod, &cpu, measured);
        blind_spot.iter().for_each(|cause| remarks.withhold(cause));

        let blank = Blank { workload, existing, name: world.free_name(workload).0, measured };
        work(
            &Case {
                stage: &stage,
                coverage,
                floor,
                max,
                request,
                blank,
                can_apply: can_apply && blind_spot.is_none(),
                thin_evidence: coverage.warning(settings),
                timeline: asked.timeline,
            },
            remarks,
        )
    }

    /// Read back from its manifest, so that what is replayed is what is printed.
    pub(in crate::hpa) fn scaler(&self, config: Config) -> Result<Scaler> {
        Scaler::read(&self.blank.filled(config)?)
    }

    pub(in crate::hpa) fn replay(&self, stage: &Stage<'_>, config: Config) -> Result<Replay> {
        let scaler = self.scaler(config)?;
        Ok(stage.play(&scaler, &stage.signals(&scaler)?, None, false))
    }

    /// `is_found` is false for a fallback.
    pub(in crate::hpa) fn judge(&self, config: Config, is_found: bool, remarks: &mut Remarks) -> Result<Verdict> {
        let scaler = self.scaler(config)?;
        let signals = self.stage.signals(&scaler)?;
        let (mut replay, is_stuck) = (self.stage.play(&scaler, &signals, None, self.timeline), signals.is_out_of_reach);
        drop(signals);
        remarks.take_from(&mut replay);
        remarks.warnings.extend(self.thin_evidence.clone());
        let today = self.today(&replay, remarks)?;
        if is_found {
            let overcommits =
                "a target above 100% counts on the nodes having CPU to spare, since only requests are reserved";
            remarks.notes.extend((config.target > 100).then(|| overcommits.into()));
            self.warn_of_growth(config, remarks);
            if is_stuck {
                remarks.withhold(&format!("a target of {}% would never add a pod", config.target));
            }
        }
        let autoscaler = (is_found && self.can_apply && !is_stuck).then(|| self.blank.filled(config)).transpose()?;
        if let Some(today) = today.as_ref().filter(|_| autoscaler.is_some()) {
            let is_no_worse = today.replay.minutes_short <= replay.minutes_short
                && today.replay.minutes_over_red_line <= replay.minutes_over_red_line;
            if today.savings_percent < 0.0 && is_no_worse {
                remarks.warn(
                    "NoGain",
                    "the current autoscaler costs less, and spends no more time short of capacity or over the red line",
                );
            }
            if today.autoscaler.is_none() && !Workload::is_served(self.blank.workload.json()) {
                remarks.notes.push(
                    "once it has an autoscaler, each apply of a manifest with spec.replicas resets the count".into(),
                );
            }
        }
        let at_max = f64::from(config.max) * self.stage.history.length().as_secs_f64() / 3600.0;
        let savings_percent = savings(at_max, replay.pod_hours).max(0.0);
        Ok(Verdict { autoscaler: autoscaler.map(|it| it.json().clone()), replay, savings_percent, today })
    }

    fn today(&self, proposed: &Replay, remarks: &mut Remarks) -> Result<Option<Baseline>> {
        let (stage, Blank { workload, existing, measured, .. }) = (self.stage, &self.blank);
        let replicas = workload.decode::<Workload>()?.spec.replicas.filter(|replicas| *replicas > 0);
        let Some(scaler) = existing.map(Scaler::read).or(replicas.map(|count| Ok(Scaler::fixed(count)))) else {
            return Ok(None);
        };
        let replayed = scaler.and_then(|scaler| {
            let signals = stage.signals(&scaler)?;
            existing.iter().try_for_each(|autoscaler| signals.require_any(autoscaler))?;
            Ok((stage.play(&scaler, &signals, None, self.timeline), scaler))
        });
        let (mut replay, scaler) = match replayed {
            Ok(replayed) => replayed,
            Err(error) => {
                remarks
                    .warn("NoBaseline", format!("the current autoscaler cannot be replayed for comparison: {error}"));
                return Ok(None);
            }
        };
        replay.notes.clear();
        replay.warnings.retain(|warning| !remarks.warnings.contains(warning));
        let target = scaler.cpu_goals().find_map(|goal| match goal {
            (container, Goal::Utilization(percent)) if container == *measured => Some(percent),
            _ => None,
        });
        if target.is_none() && existing.is_some() {
            remarks.notes.push("the current autoscaler has no CPU utilization target, but this one does".into());
        }
        Ok(Some(Baseline {
            autoscaler: existing.map(|it| it.reference().clone()),
            min: scaler.spec.min_replicas.unwrap_or(1),
            max: scaler.spec.max_replicas,
            target,
            savings_percent: savings(replay.pod_hours, proposed.pod_hours),
            replay,
        }))
    }

    pub(in crate::hpa) fn warn_of_low_maximum(&self, remarks: &mut Remarks) {
        let pods = (self.stage.loads().flatten().fold(0.0, f64::max) / self.stage.conditions.red_line).ceil();
        remarks.warn("MaxTooLow", format!("the peak needs a maximum of at least {pods} replicas"));
    }
}

fn savings(before: f64, after: f64) -> f64 {
    (before - after) / before * 100.0
}
