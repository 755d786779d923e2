//! `reckon calendar`: when upgrades will run.

mod ics;
mod text;
mod wording;

use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use reckon_core::kube::Time;
use reckon_core::upgrade::{self, CalendarRequest};

use crate::error::{Error, Result, Status};
use crate::input::{self, Files, Namespace};
use crate::output;

/// List upgrade windows, the freezes that take them, and the traps in their schedules
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  reckon calendar -f upgradeconfig.yaml
  reckon calendar -f manifests/ --from 2027-01-01 --until 2027-07-01 -o ics > upgrades.ics
  kubectl get upgradeconfigs,upgradejobs,upgradesuspensionwindows -A -o yaml | reckon calendar -f -

Exit status: 0 done; 1 a schedule is invalid or never fires; 2 bad input.")]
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

impl Calendar {
    pub(super) fn run(self) -> Result<Status> {
        let manifests = self.files.load()?;
        let from = input::or_now(self.from);
        let until = self.until.unwrap_or_else(|| a_year_after(from));
        let mut request = CalendarRequest::new(manifests.objects.clone(), from, until);
        request.namespace = self.namespace.given();
        let calendar = upgrade::calendar(&request).map_err(|error| match error.path().as_deref() {
            Some("until") => Error::at("--until", error.cause()),
            _ => manifests.explain(error).into(),
        })?;
        for warning in &calendar.warnings {
            let apart = warning.object.as_ref().filter(|_| warning.reason == "NamespaceMissing");
            let advice = apart.map(|other| format!("; -n {} puts them together", other.namespace)).unwrap_or_default();
            output::warn(&format_args!("{}{advice}", warning.message));
        }
        match self.output {
            Format::Text => output::print_text(|out| text::write(out, &calendar, from, until)),
            Format::Json => output::print_json(&calendar),
            Format::Yaml => output::print_yaml(&calendar),
            Format::Ics => output::print_raw(|out| out.write_all(ics::render(&calendar, from).as_bytes())),
        }?;
        Ok(Status::of(&manifests).max(Status::no_if(calendar.broken)))
    }
}

fn time_or_date(text: &str) -> reckon_core::Result<Time> {
    format!("{text}T00:00:00Z").parse().or_else(|_| input::time(text))
}

fn a_year_after(time: Time) -> Time {
    let later = Timestamp::from(time).to_zoned_datetime(TimeZone::UTC).checked_add(1.year());
    later.map_or(Timestamp::MAX, |later| later.timestamp()).into()
}
