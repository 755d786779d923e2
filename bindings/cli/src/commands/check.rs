//! `reckon check`: the admission review, on files.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};
use std::path::PathBuf;

use reckon_core::admission::{self, Finding, ReviewRequest, Settings, Severity};
use reckon_core::kube::{Json, Reference, Time};
use reckon_core::plan::Query;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::error::{Error, Result, Status};
use crate::input::{self, Files, Manifests};
use crate::output::{self, BOLD, DIM, Format, RED, YELLOW, counted, plain, styled};

/// Run the admission rules on manifests, before they reach a cluster
#[derive(clap::Args)]
#[command(after_help = "\
Each object is reviewed as a creation, or as an update if --old has one of its name. All others are its context.

Examples:
  reckon check -f manifests/
  git show main:shoot.yaml | reckon check -f shoot.yaml --old -

Exit status: 0 allowed, perhaps with warnings; 1 denied; 2 bad input.")]
pub(crate) struct Check {
    #[command(flatten)]
    files: Files,
    /// The objects as they are now: files, folders, or - for standard input
    #[arg(long, value_name = "PATH", num_args = 1..)]
    old: Vec<PathBuf>,
    /// Review the objects that only --old has as deletions
    #[arg(long, requires = "old")]
    prune: bool,
    /// The time of the review, such as 2027-01-05T21:00:00Z [default: the clock]
    #[arg(long, value_name = "TIME")]
    now: Option<Time>,
    /// A YAML or JSON file with `rules` (rule id to deny, warn or off) and `warnOnly`
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    #[arg(short, long, value_enum, default_value_t, help = Format::HELP)]
    output: Format,
}

#[derive(Serialize)]
struct Report {
    allowed: bool,
    /// How many were read, with or without rules for their kind.
    objects: usize,
    findings: Vec<Placed>,
}

#[derive(Serialize)]
struct Placed {
    /// `file:line`.
    place: String,
    object: Reference,
    #[serde(flatten)]
    finding: Finding,
}

/// What an API server would be asked to do with the object at `position` of `source`.
struct Change<'a> {
    source: &'a Manifests,
    position: usize,
    reference: Reference,
    old: Option<Json>,
    new: Option<Json>,
}

impl Check {
    pub(crate) fn run(self) -> Result<Status> {
        let settings: Settings = input::settings(self.settings.as_deref())?;
        settings.check().map_err(|error| Error::at("--settings", error))?;
        let new = self.files.load()?;
        let old = if self.old.is_empty() { Manifests::default() } else { Manifests::load(&self.old)? };
        let (mut changes, left_over) = pair(&old, &new)?;
        let world = World::of(changes.iter().chain(left_over.iter().filter(|_| !self.prune)));
        changes.extend(left_over.into_iter().filter(|_| self.prune));

        let (now, mut findings, mut status) = (input::or_now(self.now), Vec::new(), new.status().max(old.status()));
        for change in &changes {
            let mut request = ReviewRequest::new(change.admission_request()?);
            (request.now, request.settings) = (Some(now), settings.clone());
            match admission::review_loading(&request, |query| world.answer(query)) {
                Ok(review) => findings.extend(review.findings.into_iter().map(|finding| change.place(finding))),
                Err(error) => {
                    output::report(&Error::at(change.source.place(change.position, ""), error));
                    status = Status::BadInput;
                }
            }
        }
        let allowed = findings.iter().all(|placed| placed.finding.severity != Severity::Deny);
        let report = Report { allowed, objects: changes.len(), findings };
        self.output.print(&report, |out| report.write(out))?;
        Ok(status.max(Status::no_if(!allowed)))
    }
}

/// The creations and updates, and the deletions of what only `old` has. Either side may leave the namespace out.
fn pair<'a>(old: &'a Manifests, new: &'a Manifests) -> Result<(Vec<Change<'a>>, Vec<Change<'a>>)> {
    let (mut changes, mut left_over) = (Change::each(new)?, Vec::new());
    let olds = Change::each(old)?;
    let mut paired = HashSet::new();
    for change in &mut changes {
        let is_free = |was: &usize| new.position(&olds[*was].reference).is_none_or(|heir| heir == change.position);
        if let Some(was) = old.position(&change.reference).filter(is_free) {
            change.follow(&old.objects[was])?;
            paired.insert(was);
        }
    }
    for was in olds.into_iter().filter(|was| !paired.contains(&was.position)) {
        match new.position(&was.reference).map(|heir| &mut changes[heir]).filter(|heir| heir.old.is_none()) {
            Some(heir) => {
                heir.follow(&old.objects[was.position])?;
                heir.reference = was.reference;
            }
            None => left_over.push(Change { old: was.new, new: None, ..was }),
        }
    }
    Ok((changes, left_over))
}

/// A manifest has no status, but an update keeps the one that the cluster has.
fn with_status_of(old: &Json, new: &Json) -> Result<Json> {
    #[derive(Serialize, Deserialize)]
    struct Reported {
        status: Option<Json>,
    }
    let (kept, own): (Reported, Reported) = (old.decode()?, new.decode()?);
    Ok(if kept.status.is_some() && own.status.is_none() { new.patched(&Json::from_value(&kept)?) } else { new.clone() })
}

impl<'a> Change<'a> {
    /// Each object as a creation.
    fn each(source: &'a Manifests) -> Result<Vec<Self>> {
        let creation = |(position, object): (_, &Json)| {
            Ok(Self { source, position, reference: Reference::of(object)?, old: None, new: Some(object.clone()) })
        };
        source.objects.iter().enumerate().map(creation).collect()
    }

    /// Makes this an update of `old`.
    fn follow(&mut self, old: &Json) -> Result<()> {
        self.new = Some(with_status_of(old, &self.source.objects[self.position])?);
        self.old = Some(old.clone());
        Ok(())
    }

    fn admission_request(&self) -> Result<Json> {
        let operation = match (&self.old, &self.new) {
            (None, _) => "CREATE",
            (_, None) => "DELETE",
            _ => "UPDATE",
        };
        Ok(Json::from_value(&json!({
            "operation": operation,
            "kind": {"group": self.reference.group(), "kind": self.reference.kind},
            "namespace": self.reference.namespace,
            "object": self.new,
            "oldObject": self.old,
        }))?)
    }

    fn place(&self, finding: Finding) -> Placed {
        let annotation = finding.path.strip_prefix("metadata.annotations[").and_then(|key| key.strip_suffix(']'));
        let field = annotation.map_or_else(|| finding.path.clone(), |key| format!("metadata.annotations.{key}"));
        Placed { place: self.source.place(self.position, &field), object: self.reference.clone(), finding }
    }
}

/// The cluster once the changes are made, by kind, group, namespace and name.
struct World(BTreeMap<[String; 4], Json>);

impl World {
    fn of<'a>(changes: impl Iterator<Item = &'a Change<'a>>) -> Self {
        let entry = |Change { reference, old, new, .. }: &Change<'_>| {
            let key = [&reference.kind, reference.group(), &reference.namespace, &reference.name].map(Into::into);
            Some((key, new.as_ref().or(old.as_ref())?.clone()))
        };
        Self(changes.filter_map(entry).collect())
    }

    fn answer(&self, query: &Query) -> Vec<Json> {
        let group = query.api_version.rsplit_once('/').map_or("", |(group, _)| group);
        let wanted = [Some(query.kind.as_str()), Some(group), query.namespace.as_deref(), query.name.as_deref()];
        let start = wanted.map(|part| part.unwrap_or_default().to_owned());
        let fits = |key: &[String; 4]| key.iter().zip(wanted).all(|(part, wanted)| wanted.is_none_or(|it| it == part));
        self.0.range(start..).take_while(|(key, _)| fits(key)).map(|(_, object)| object.clone()).collect()
    }
}

impl Report {
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut denials = 0;
        for Placed { place, object, finding } in &self.findings {
            let denies = finding.severity == Severity::Deny;
            denials += usize::from(denies);
            let label = if denies { styled(RED.bold(), "denied") } else { styled(YELLOW.bold(), "warning") };
            let field = if finding.path.is_empty() { String::new() } else { format!(", {}", plain(&finding.path)) };
            writeln!(out, "{}: {label} {}", plain(place), styled(DIM, format_args!("[{}]", finding.rule)))?;
            writeln!(out, "  {}{field}", styled(BOLD, object))?;
            writeln!(out, "  {}\n  fix: {}\n", plain(&finding.message), plain(&finding.fix))?;
        }
        let (objects, warnings) = (counted(self.objects, "object"), counted(self.findings.len() - denials, "warning"));
        writeln!(out, "Checked {objects}: {}, {warnings}.", counted(denials, "denial"))
    }
}
