//! `reckon calendar`: when upgrades will run, and when maintenance will replace nodes.

mod maintenance;
mod upgrades;

use std::collections::BTreeSet;

use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use reckon_core::kube::Time;
use reckon_core::upgrade::{self, CalendarRequest};
use reckon_core::worker::{self, MaintenanceCalendar, MaintenanceCalendarRequest, MaintenanceProblemKind};

use crate::error::{Error, Result, Status};
use crate::input::{self, Files, Manifests, Namespace};
use crate::output::{self, IcsFile};

/// List upgrade windows and the traps in their schedules, or the nights on which Shoots' nodes are replaced
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  reckon calendar -f upgradeconfig.yaml
  reckon calendar -f manifests/ --from 2027-01-01 --until 2027-07-01 -o ics > upgrades.ics
  kubectl get upgradeconfigs,upgradejobs,upgradesuspensionwindows -A -o yaml | reckon calendar -f -
  kubectl get shoots,cloudprofiles,namespacedcloudprofiles -A -o json | reckon calendar -f -

Exit status: 0 done; 1 a schedule is invalid or never fires, or a Shoot's maintenance is refused, has no target or
is unknown; 2 bad input.")]
pub(crate) struct Calendar {
    #[command(flatten)]
    files: Files,
    /// The start, such as 2027-01-05T21:00:00Z, or 2027-01-05 for midnight in UTC [default: the clock]
    #[arg(long, value_name = "TIME", value_parser = time_or_date)]
    from: Option<Time>,
    /// The end [default: a year after the start]
    #[arg(long, value_name = "TIME", value_parser = time_or_date)]
    until: Option<Time>,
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
}

impl Calendar {
    pub(super) fn run(self) -> Result<Status> {
        let manifests = self.files.load()?;
        let from = input::or_now(self.from);
        let until = self.until.unwrap_or_else(|| a_year_after(from));
        let calendars = self.work_out(&manifests, from, until).map_err(|error| match error.path().as_deref() {
            Some("until") => Error::at("--until", error.cause()),
            _ => manifests.explain(error).into(),
        })?;
        let Calendars { upgrades, maintenance } = &calendars;
        for warning in upgrades.warnings.iter().chain(maintenance.iter().flat_map(|it| &it.warnings)) {
            let apart = warning.object.as_ref().filter(|_| warning.reason == "NamespaceMissing");
            let advice = apart.map(|other| format!("; -n {} puts them together", other.namespace)).unwrap_or_default();
            output::warn(&format_args!("{}{advice}", warning.message));
        }
        match self.output {
            Format::Text => output::print_text(|out| {
                if maintenance.is_none() || !upgrades.windows.is_empty() || !upgrades.notices.is_empty() {
                    upgrades::text::write(out, upgrades, from, until)?;
                    maintenance.iter().try_for_each(|_| writeln!(out))?;
                }
                maintenance.iter().try_for_each(|calendar| maintenance::write(out, calendar, from, until))
            }),
            Format::Json => output::print_json(&calendars),
            Format::Yaml => output::print_yaml(&calendars),
            Format::Ics => {
                let mut file = IcsFile::new(from);
                upgrades::ics::add(&mut file, upgrades);
                maintenance.iter().for_each(|calendar| maintenance::add_events(&mut file, calendar, from));
                output::print_raw(|out| out.write_all(file.finish().as_bytes()))
            }
        }?;
        let of_shoots = maintenance.as_ref().map_or(Status::Done, |calendar| report_problems(calendar, &manifests));
        Ok(Status::of(&manifests).max(Status::no_if(upgrades.broken)).max(of_shoots))
    }

    fn work_out(&self, manifests: &Manifests, from: Time, until: Time) -> reckon_core::Result<Calendars> {
        let mut request = CalendarRequest::new(manifests.objects.clone(), from, until);
        request.namespace = self.namespace.given();
        let mut upgrades = upgrade::calendar(&request)?;
        let mut request = MaintenanceCalendarRequest::new(request.objects, from, until);
        request.namespace = self.namespace.given();
        let maintenance = Some(worker::calendar(&request)?).filter(|calendar| calendar.shoots > 0);
        upgrades.warnings.retain(|warning| maintenance.is_none() || warning.reason != "NothingScheduled");
        Ok(Calendars { upgrades, maintenance })
    }
}

/// Names the file and line of each malformed object, once however many Shoots it stops.
fn report_problems(calendar: &MaintenanceCalendar, manifests: &Manifests) -> Status {
    let invalid = calendar.problems.iter().filter(|problem| problem.kind == MaintenanceProblemKind::Invalid);
    let faults: BTreeSet<_> =
        invalid.map(|it| (it.object.as_ref().unwrap_or(&it.shoot), &it.field, &it.message)).collect();
    for (object, field, message) in &faults {
        let place = manifests.position(object).map(|position| manifests.place(position, field) + ": ");
        output::report(&format_args!("{}{object}: {field}: {message}", place.unwrap_or_default()));
    }
    if faults.is_empty() { Status::no_if(!calendar.problems.is_empty()) } else { Status::BadInput }
}

fn time_or_date(text: &str) -> reckon_core::Result<Time> {
    format!("{text}T00:00:00Z").parse().or_else(|_| input::time(text))
}

fn a_year_after(time: Time) -> Time {
    let later = Timestamp::from(time).to_zoned_datetime(TimeZone::UTC).checked_add(1.year());
    later.map_or(Timestamp::MAX, |later| later.timestamp()).into()
}
