//! `reckon calendar`: when upgrades will run, and when maintenance will replace nodes.

mod fleet;
mod maintenance;
mod upgrades;

use std::collections::BTreeSet;
use std::io::{self, Write};

use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use reckon_core::api::{ClusterAnswer, InventoryPurpose, InventoryRequest};
use reckon_core::kube::{Json, Time};
use reckon_core::upgrade::{self, CalendarRequest};
use reckon_core::worker::{self, MaintenanceCalendar, MaintenanceCalendarRequest, MaintenanceProblemKind};

use crate::error::{Error, Result, Status};
use crate::fleet::{Clusters, Question, warn};
use crate::input::{self, Manifests, Namespace};
use crate::output::{self, IcsFile};

/// List OpenShift upgrade windows and problems in their schedules, or the nights when Gardener replaces nodes
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  reckon calendar -f upgradeconfig.yaml
  reckon calendar -f manifests/ --from 2027-01-01 --until 2027-07-01 -o ics > upgrades.ics
  reckon calendar --fleet clusters/ --order staging,production --gap 7d
  reckon calendar --live -A

Exit status: 0 done; 1 a schedule is invalid or never fires, a stage could upgrade before an earlier one, or a \
Shoot's maintenance is refused, has no version to update to or cannot be forecast; 2 bad input.")]
pub(crate) struct Calendar {
    #[command(flatten)]
    clusters: Clusters,
    /// The start, such as 2027-01-05T21:00:00Z, or 2027-01-05 for midnight in UTC [default: --now]
    #[arg(long, value_name = "TIME", value_parser = time_or_date)]
    from: Option<Time>,
    /// The end [default: a year after the start]
    #[arg(long, value_name = "TIME", value_parser = time_or_date)]
    until: Option<Time>,
    /// When the objects were read; earlier runs are listed as past [default: --from, or the clock]
    #[arg(long, value_name = "TIME", value_parser = time_or_date)]
    now: Option<Time>,
    #[command(flatten)]
    stages: fleet::Stages,
    #[command(flatten)]
    namespace: Namespace,
    /// Text for people, JSON or YAML for programs, or iCalendar for a calendar
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Yaml,
    Ics,
}

/// What is printed for programs.
#[derive(serde::Serialize)]
struct Calendars {
    #[serde(flatten)]
    upgrades: upgrade::Calendar,
    /// Absent without Shoots.
    #[serde(skip_serializing_if = "Option::is_none")]
    maintenance: Option<MaintenanceCalendar>,
    /// Kept only where stages are compared.
    #[serde(skip)]
    objects: Vec<Json>,
}

impl Calendar {
    pub(super) fn run(self) -> Result<Status> {
        let now = input::or_now(self.now.or(self.from));
        let from = self.from.unwrap_or(now);
        let until = self.until.unwrap_or_else(|| a_year_after(from));
        let span = Span { now, from, until, namespace: self.namespace.given(), keeps_objects: self.stages.are_given() };
        if self.clusters.is_fleet() {
            // A fault in the flags is no cluster's.
            span.work_out(Vec::new()).map_err(|error| Error::at("--until", error.cause()))?;
            return fleet::run(&self.clusters, &span, &self.stages, self.output);
        } else if self.stages.are_given() {
            return Err(Error::at(
                "--order",
                "needs several clusters; give --fleet DIR, or one --context for each cluster",
            ));
        }
        let (calendars, manifests, verdict) = self.clusters.ask_one(&span)?;
        match self.output {
            Format::Text => output::print_text(|out| span.write(out, &calendars, &manifests)),
            Format::Json => output::print_json(&calendars),
            Format::Yaml => output::print_yaml(&calendars),
            Format::Ics => {
                let mut file = IcsFile::new(now);
                calendars.add_events(&mut file, &span);
                output::print_raw(|out| out.write_all(file.finish().as_bytes()))
            }
        }?;
        Ok(verdict.into())
    }
}

/// What is asked of each cluster.
struct Span {
    now: Time,
    from: Time,
    until: Time,
    namespace: Option<String>,
    keeps_objects: bool,
}

impl Span {
    /// Where the forecast of maintenance starts. A Shoot does not show the nights that are past.
    fn ahead(&self) -> Time {
        self.from.max(self.now)
    }

    fn work_out(&self, objects: Vec<Json>) -> reckon_core::Result<Calendars> {
        let mut request = CalendarRequest::new(objects, self.from, self.until);
        (request.now, request.namespace) = (Some(self.now), self.namespace.clone());
        let mut upgrades = upgrade::calendar(&request)?;
        let mut request = MaintenanceCalendarRequest::new(request.objects, self.ahead(), self.until);
        request.namespace.clone_from(&self.namespace);
        let maintenance = (self.ahead() < self.until).then(|| worker::calendar(&request)).transpose()?;
        let maintenance = maintenance.filter(|calendar| calendar.shoots > 0);
        upgrades.warnings.retain(|warning| maintenance.is_none() || warning.reason != "NothingScheduled");
        Ok(Calendars { upgrades, maintenance, objects: if self.keeps_objects { request.objects } else { Vec::new() } })
    }
}

impl Question for Span {
    type Answer = Calendars;

    fn ask(&self, manifests: &Manifests, cluster: Option<&str>) -> Result<Calendars> {
        let calendars = self.work_out(manifests.objects.clone()).map_err(|error| match error.path().as_deref() {
            Some("until") => Error::at("--until", error.cause()),
            _ => manifests.explain(error).into(),
        })?;
        let Calendars { upgrades, maintenance, .. } = &calendars;
        for warning in upgrades.warnings.iter().chain(maintenance.iter().flat_map(|it| &it.warnings)) {
            let apart = warning.object.as_ref().filter(|_| warning.reason == "NamespaceMissing");
            let advice =
                apart.map(|other| format!("; -n {} puts them in one namespace", other.namespace)).unwrap_or_default();
            warn(cluster, &format_args!("{}{advice}", warning.message));
        }
        maintenance.iter().for_each(|calendar| report_problems(calendar, manifests));
        Ok(calendars)
    }

    fn inventory(&self) -> InventoryRequest {
        input::overlaid(InventoryPurpose::Calendar, self.now, self.namespace.clone())
    }

    fn enter(&self, calendars: &Calendars, entry: &mut ClusterAnswer) {
        entry.calendar = calendars.shows_upgrades().then(|| calendars.upgrades.clone());
        entry.maintenance.clone_from(&calendars.maintenance);
    }

    fn write(&self, out: &mut dyn Write, calendars: &Calendars, _: &Manifests) -> io::Result<()> {
        if calendars.shows_upgrades() {
            upgrades::text::write(out, &[(None, &calendars.upgrades)], self.from, self.until)?;
            calendars.maintenance.iter().try_for_each(|_| writeln!(out))?;
        }
        calendars.maintenance.iter().try_for_each(|it| maintenance::write(out, it, self.ahead(), self.until))
    }
}

impl Calendars {
    fn shows_upgrades(&self) -> bool {
        self.maintenance.is_none() || !self.upgrades.windows.is_empty() || !self.upgrades.notices.is_empty()
    }

    fn add_events(&self, file: &mut IcsFile, span: &Span) {
        upgrades::ics::add(file, &self.upgrades);
        self.maintenance.iter().for_each(|calendar| maintenance::add_events(file, calendar, span.ahead()));
    }
}

/// Names the file and line of each malformed object, once however many Shoots it stops.
fn report_problems(calendar: &MaintenanceCalendar, manifests: &Manifests) {
    let invalid = calendar.problems.iter().filter(|problem| problem.kind == MaintenanceProblemKind::Invalid);
    let faults: BTreeSet<_> =
        invalid.map(|it| (it.object.as_ref().unwrap_or(&it.shoot), &it.field, &it.message)).collect();
    for (object, field, message) in &faults {
        let place = manifests.position(object).map(|position| manifests.place(position, field) + ": ");
        output::report(&format_args!("{}{object}: {field}: {message}", place.unwrap_or_default()));
    }
}

fn time_or_date(text: &str) -> reckon_core::Result<Time> {
    format!("{text}T00:00:00Z").parse().or_else(|_| input::time(text))
}

fn a_year_after(time: Time) -> Time {
    let later = Timestamp::from(time).to_zoned_datetime(TimeZone::UTC).checked_add(1.year());
    later.map_or(Timestamp::MAX, |later| later.timestamp()).into()
}
