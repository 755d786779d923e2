//! The calendars of a fleet as one, and the order of its stages.

use std::collections::HashMap;
use std::io::{self, Write};

use reckon_core::kube::Duration;
use reckon_core::upgrade::{self, StageOrder, StageOrderRequest, StagedCluster};
use serde::Serialize;

use super::{Calendars, Format, Span, maintenance, upgrades};
use crate::error::{Error, Result, Status};
use crate::fleet::{self, Clusters, Fleet, Member};
use crate::output::{self, BOLD, IcsFile, RED, counted, plain, styled};

#[derive(clap::Args)]
pub(super) struct Stages {
    /// Check that a fleet takes each version in this order, such as staging,production. Each stage is a cluster's name, or a
    /// word in the names of several
    #[arg(long, value_name = "STAGES", value_delimiter = ',')]
    order: Vec<String>,
    /// With --order: how long a stage must have run a version before the next takes it, such as 7d or 36h [default: 0s]
    #[arg(long, value_name = "DURATION", value_parser = gap, requires = "order")]
    gap: Option<Duration>,
}

impl Stages {
    pub(super) fn are_given(&self) -> bool {
        !self.order.is_empty()
    }

    /// Also enters the breaches for each cluster.
    fn check(&self, members: &mut [Member<Calendars>], span: &Span) -> Result<StageOrder> {
        let staged = |it: &mut Member<Calendars>| {
            Some(StagedCluster::new(&it.name, std::mem::take(&mut it.result.as_mut()?.objects)))
        };
        let (clusters, stages) =
            (members.iter_mut().filter_map(staged).collect(), self.order.iter().map(|it| it.trim().into()).collect());
        let mut request = StageOrderRequest::new(clusters, stages, self.gap.unwrap_or_default(), span.from, span.until);
        (request.now, request.namespace) = (Some(span.now), span.namespace.clone());
        let order = upgrade::check_order(&request).map_err(|error| Error::at("--order", error.cause()))?;
        order.warnings.iter().for_each(|warning| output::warn(&warning.message));

        let mut counts = HashMap::<_, u32>::new();
        order.breaches.iter().for_each(|breach| *counts.entry(&breach.cluster).or_default() += 1);
        for member in members.iter_mut().filter(|member| member.result.is_some()) {
            member.entry.breaches = Some(counts.get(&member.name).copied().unwrap_or_default());
        }
        Ok(order)
    }

    fn write(&self, out: &mut dyn Write, order: &StageOrder) -> io::Result<()> {
        for breach in &order.breaches {
            let heading = format!("! {} could be ahead of {}", breach.cluster, breach.earlier_stage);
            writeln!(out, "{}\n  {}\n", styled(RED, heading), plain(&breach.message))?;
        }
        let (stages, gap) = (self.order.join(", "), self.gap.unwrap_or_default().roughly());
        let checked = counted(order.checked, "later upgrade");
        let verdict = match order.breaches.len() {
            0 if order.warnings.is_empty() => format!("holds for the {checked} checked"),
            0 => format!("holds for the {checked} checked, with {}", counted(order.warnings.len(), "warning")),
            count => format!("is broken by {count} of {checked}"),
        };
        writeln!(out, "{}\n", styled(BOLD, format_args!("The order {stages}, with a gap of {gap}, {verdict}.")))
    }
}

/// A Go duration, which may begin with weeks and days.
fn gap(text: &str) -> std::result::Result<Duration, &'static str> {
    let (mut rest, mut total) = (text.trim(), Duration::ZERO);
    for (unit, days) in [('w', 7), ('d', 1)] {
        if let Some((count, after)) =
            rest.split_once(unit).and_then(|(count, after)| Some((count.parse::<u16>().ok()?, after)))
        {
            (rest, total) = (after, total + Duration::from_secs(i64::from(count) * days * 86_400));
        }
    }
    let rest = if rest.is_empty() && !text.trim().is_empty() { Ok(Duration::ZERO) } else { rest.parse() };
    rest.ok()
        .filter(|rest| *rest >= Duration::ZERO)
        .map(|rest| total + rest)
        .ok_or("must be a length of time such as 7d, 2w or 36h")
}

#[derive(Serialize)]
struct FleetCalendar {
    #[serde(flatten)]
    fleet: Fleet<Calendars>,
    #[serde(skip_serializing_if = "Option::is_none")]
    order: Option<StageOrder>,
}

pub(super) fn run(clusters: &Clusters, span: &Span, stages: &Stages, format: Format) -> Result<Status> {
    let mut members = clusters.ask_each(span, false)?;
    // A stage that cannot be read does not hide the calendars of the others.
    let order = stages.are_given().then(|| stages.check(&mut members, span).inspect_err(output::report));
    let unchecked = if matches!(order, Some(Err(_))) { Status::BadInput } else { Status::Done };
    let calendar = FleetCalendar { fleet: Fleet::of(members)?, order: order.and_then(Result::ok) };
    match format {
        Format::Text => output::print_text(|out| calendar.write(out, span, stages)),
        Format::Json => output::print_json(&calendar),
        Format::Yaml => output::print_yaml(&calendar),
        Format::Ics => output::print_raw(|out| out.write_all(calendar.events(span).as_bytes())),
    }?;
    Ok(unchecked.max(calendar.fleet.summary.verdict.into()))
}

impl FleetCalendar {
    /// In the order of their names.
    fn calendars(&self) -> Vec<(&str, &Calendars)> {
        let mut all: Vec<_> =
            self.fleet.clusters.iter().filter_map(|it| Some((it.name.as_str(), it.result.as_ref()?))).collect();
        all.sort_by_key(|(name, _)| *name);
        all
    }

    fn write(&self, out: &mut dyn Write, span: &Span, stages: &Stages) -> io::Result<()> {
        let calendars = self.calendars();
        if calendars.iter().any(|(_, it)| it.shows_upgrades()) {
            let all: Vec<_> = calendars.iter().map(|(name, it)| (Some(*name), &it.upgrades)).collect();
            upgrades::text::write(out, &all, span.from, span.until)?;
            writeln!(out)?;
        }
        for (name, calendar) in calendars.iter().filter_map(|(name, it)| Some((name, it.maintenance.as_ref()?))) {
            fleet::write_heading(out, name)?;
            maintenance::write(out, calendar, span.ahead(), span.until)?;
            writeln!(out)?;
        }
        self.order.iter().try_for_each(|order| stages.write(out, order))?;
        self.fleet.write_totals(out)
    }

    fn events(&self, span: &Span) -> String {
        let mut file = IcsFile::new(span.now);
        for (name, calendars) in self.calendars() {
            file.enter_cluster(name);
            calendars.add_events(&mut file, span);
        }
        self.order
            .iter()
            .flat_map(|order| &order.breaches)
            .for_each(|breach| upgrades::ics::add_breach(&mut file, breach));
        file.finish()
    }
}
