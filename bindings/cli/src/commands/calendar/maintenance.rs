//! Gardener's maintenance nights, for people and as iCalendar events.

use std::collections::BTreeSet;
use std::io::{Result, Write};

use reckon_core::kube::Time;
use reckon_core::worker::{MaintenanceCalendar, MaintenanceNight, MaintenanceProblem, ShootMaintenance};

use crate::output::clock::utc;
use crate::output::gardener::{AT_MAXIMUM, machines, problem_cause, problem_heading, short_name, version_move};
use crate::output::{BOLD, DIM, IcsFile, RED, counted, plain, styled, wire_word, write_table};

pub(super) fn write(out: &mut dyn Write, calendar: &MaintenanceCalendar, from: Time, until: Time) -> Result<()> {
    for problem in &calendar.problems {
        let heading = format!("! {}: {}", problem.shoot, problem_heading(problem));
        writeln!(out, "{}\n  {}\n", styled(RED, heading), plain(&problem_cause(problem)))?;
    }
    calendar.nights.iter().try_for_each(|night| write_night(out, night))?;
    let (shoots, nights) = (counted(calendar.shoots, "Shoot"), counted(calendar.nights.len(), "night"));
    let shoots_with = |is_unknown: bool| {
        let problems = calendar.problems.iter().filter(|problem| problem.at.is_none() == is_unknown);
        Some(problems.map(|problem| &problem.shoot).collect::<BTreeSet<_>>().len()).filter(|count| *count > 0)
    };
    let stuck = shoots_with(false).map(|count| format!(" Maintenance will fail for {}.", counted(count, "Shoot")));
    let unknown = shoots_with(true)
        .map(|count| format!(" That leaves out {}, which cannot be forecast.", counted(count, "Shoot")));
    let problems: String = unknown.into_iter().chain(stuck).collect();
    let total = machines(calendar.machines, calendar.estimated);
    let summary =
        format!("{shoots} from {} until {} UTC: {total} affected on {nights}.{problems}", utc(from), utc(until));
    writeln!(out, "{}", styled(BOLD, summary))?;
    if calendar.estimated { writeln!(out, "{}", styled(DIM, AT_MAXIMUM)) } else { Ok(()) }
}

fn write_night(out: &mut dyn Write, night: &MaintenanceNight) -> Result<()> {
    let (total, shoots) = (machines(night.machines, night.estimated), counted(night.maintenances.len(), "Shoot"));
    writeln!(out, "{}", styled(BOLD, format_args!("{}: {total} in {shoots}", night.date)))?;
    let rows = night.maintenances.iter().flat_map(|maintenance| {
        let time = utc(maintenance.at).split_once(' ').unwrap_or_default().1.to_owned();
        let mut lead = [time, short_name(&maintenance.shoot), maintenance.machines.to_string()];
        updates(maintenance).into_iter().map(move |update| std::mem::take(&mut lead).into_iter().chain([update]))
    });
    write_table(out, "  ", &["UTC", "shoot", "machines", "update"], rows)?;
    writeln!(out)
}

fn updates(maintenance: &ShootMaintenance) -> Vec<String> {
    let mut lines: Vec<_> = maintenance.moves.iter().map(|it| version_move(it, str::to_owned)).collect();
    lines.extend(maintenance.operations.iter().map(|operation| format!("the operation {operation}")));
    lines.extend(maintenance.releases_edits.then(|| "the edits held back by confineSpecUpdateRollout".into()));
    let in_place = maintenance.in_place;
    lines.extend((in_place > 0).then(|| format!("({in_place} of the machines are updated in place)")));
    lines
}

/// A problem without a time stands at `from`.
pub(super) fn add_events(file: &mut IcsFile, calendar: &MaintenanceCalendar, from: Time) {
    calendar.problems.iter().for_each(|problem| add_problem(file, problem, from));
    for night in &calendar.nights {
        for maintenance in &night.maintenances {
            let shoot = short_name(&maintenance.shoot);
            file.event(&format!("maintenance/{shoot}/{}", maintenance.start_by.unix()), maintenance.at, |file| {
                if maintenance.start_by > maintenance.at {
                    file.time("DTEND", maintenance.start_by);
                }
                let own = machines(maintenance.machines, maintenance.estimated);
                file.summary(&format!("Maintenance: {shoot} ({own})"));
                let total = format!("Total for that night: {}", machines(night.machines, night.estimated));
                file.text("DESCRIPTION", &[updates(maintenance), vec![total]].concat().join("\n"));
            });
        }
    }
}

fn add_problem(file: &mut IcsFile, problem: &MaintenanceProblem, from: Time) {
    let (shoot, at) = (short_name(&problem.shoot), problem.at.unwrap_or(from));
    file.event(&format!("{}/{shoot}/{}/{}", wire_word(&problem.kind), problem.field, at.unix()), at, |file| {
        file.summary(&format!("Check the maintenance of {shoot}: {}", problem_heading(problem)));
        file.text("DESCRIPTION", &problem_cause(problem));
        file.line("TRANSP:TRANSPARENT");
    });
}
