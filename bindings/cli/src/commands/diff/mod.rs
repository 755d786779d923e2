//! `reckon diff`: whether an edit replaces nodes.

mod markdown;
mod text;
mod verdict;
mod wording;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::slice;

use reckon_core::api::{InventoryPurpose, InventoryRequest};
use reckon_core::kube::{Duration, Time};
use reckon_core::plan::Failure;
use reckon_core::worker::{self, DiffRequest};

use crate::error::{Error, Result, Status};
use crate::input::{self, Manifests, Namespace, Scheme};
use crate::live::Live;
use crate::output;

/// Show whether an edit of Shoots, Workers or CloudProfiles replaces nodes, when, how many, and why
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  reckon diff shoot.yaml edited.yaml
  reckon diff --live edited.yaml
  kubectl get shoot prod -o yaml | reckon diff - edited.yaml -f nodes.yaml
  reckon diff main/shoots branch/shoots --exit-code -o markdown
  reckon diff fleet.json edited.yaml --no-prune --max-machines 5
  reckon diff cloudprofile.yaml edited.yaml -f shoots.json
  reckon diff /dev/null new-shoot.yaml

Exit status: 0 done; 1 with --exit-code, the edit is disruptive, is refused or has an unknown effect; 2 bad input.")]
pub(crate) struct Diff {
    /// The objects before the edit: a file, a folder, - for standard input, or /dev/null for none. With --live, leave it out
    before: PathBuf,
    /// The objects after the edit: complete manifests, not patches
    after: Option<PathBuf>,
    /// Other objects from the cluster: Shoots, Clusters, CloudProfiles, and MachineDeployments or Nodes for current sizes; may be repeated
    #[arg(short = 'f', long = "filename", value_name = "PATH", num_args = 1..)]
    context: Vec<PathBuf>,
    #[command(flatten)]
    namespace: Namespace,
    /// Do not count objects that are only in BEFORE as deleted; use this if BEFORE is a dump of the whole fleet
    #[arg(long)]
    no_prune: bool,
    /// The time of the edit, such as 2027-01-05T21:00:00Z [default: now]
    #[arg(long, value_name = "TIME", value_parser = input::time)]
    now: Option<Time>,
    /// How long a new machine takes to join [default: 5m]
    #[arg(long, value_name = "DURATION", value_parser = machine_time, allow_hyphen_values = true)]
    join_time: Option<Duration>,
    /// How long an old machine takes to drain [default: 10m]
    #[arg(long, value_name = "DURATION", value_parser = machine_time, allow_hyphen_values = true)]
    drain_time: Option<Duration>,
    /// How Gardener computes the pool hash that triggers a roll [default: v2; v1 for a Worker's pool that has no nodeAgentSecretName]
    #[arg(long, value_enum)]
    scheme: Option<Scheme>,
    /// The hash scheme before the edit, if it differs from --scheme
    #[arg(long, value_enum, value_name = "SCHEME")]
    scheme_before: Option<Scheme>,
    /// Text for people, Markdown for a pull request, or JSON or YAML for programs
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
    /// Exit with 1 if running machines are affected, if reckon cannot tell, or if Gardener refuses the edit
    #[arg(long)]
    exit_code: bool,
    /// Like --exit-code, but pass if the edit affects at most this many machines
    #[arg(long, value_name = "N")]
    max_machines: Option<u32>,
    #[command(flatten)]
    live: Live,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    #[value(alias = "md")]
    Markdown,
    Json,
    Yaml,
}

impl Diff {
    pub(crate) fn run(self) -> Result<Status> {
        let sides = match (self.live.is_on(self.after.is_none()), &self.after) {
            (false, Some(after)) => {
                let (before, after) = (load(&self.before)?, load(after)?);
                [
                    input::if_sufficient(before, self.inventory(), &after.objects)?,
                    after,
                    input::load_any(&self.context)?,
                ]
            }
            (true, None) => self.beside_the_cluster()?,
            (false, None) => {
                return Err(Error::Usage("give <BEFORE> and <AFTER>, or only the edit with --live".into()));
            }
            (true, Some(_)) => {
                return Err(Error::at(
                    "--live",
                    "the old objects are read from the cluster, so give only the edited ones",
                ));
            }
        };
        // An object that was left out would read as one that is created or deleted.
        if sides.iter().any(|side| !side.faults.is_empty()) {
            return Ok(Status::BadInput);
        }
        let diff = worker::diff(&self.request(&sides)).map_err(|error| explain(error, &sides))?;
        self.require_subjects(&diff, sides[0].inventory().is_some())?;
        match self.output {
            Format::Text => output::print_text(|out| text::write(out, &diff)),
            Format::Markdown => output::print_raw(|out| markdown::write(out, &diff)),
            Format::Json => output::print_json(&diff),
            Format::Yaml => output::print_yaml(&diff),
        }?;
        // One malformed profile stops every Shoot that uses it.
        let mut said = BTreeSet::new();
        let faults =
            diff.edits.iter().filter_map(|edit| Some(locate(edit.failure.as_ref()?, edit, &sides).to_string()));
        faults.filter(|fault| said.insert(fault.clone())).for_each(|fault| output::report(&fault));
        let status = if said.is_empty() { Status::Done } else { Status::BadInput };
        let is_gate = self.exit_code || self.max_machines.is_some();
        Ok(status.max(Status::no_if(is_gate && !diff.summary.acceptable)))
    }

    /// The live objects are both what was before and the context.
    fn beside_the_cluster(&self) -> Result<[Manifests; 3]> {
        let after = input::load(slice::from_ref(&self.before))?;
        Ok([self.live.access.read(self.inventory(), &after)?, after, input::load_any(&self.context)?])
    }

    fn inventory(&self) -> InventoryRequest {
        let mut request = InventoryRequest::new(vec![InventoryPurpose::Diff], input::or_now(self.now));
        request.namespace = self.namespace.given();
        request
    }

    fn request(&self, [before, after, context]: &[Manifests; 3]) -> DiffRequest {
        let mut request = DiffRequest::new(before.objects.clone(), after.objects.clone());
        request.objects.clone_from(&context.objects);
        (request.namespace, request.now) = (self.namespace.given(), Some(input::or_now(self.now)));
        (request.no_prune, request.max_machines) = (self.no_prune, self.max_machines);
        // Only the edit's surroundings are there, so nothing is missing from it. A dump is taken in the same way.
        if let Some(inventory) = before.inventory() {
            request.objects.extend_from_slice(&before.objects);
            (request.no_prune, request.namespace) = (true, request.namespace.or(Some(inventory.namespace().into())));
        }
        request.settings.scheme = self.scheme.map(Into::into);
        request.settings.scheme_before = self.scheme_before.map(Into::into);
        (request.settings.join_time, request.settings.drain_time) = (self.join_time, self.drain_time);
        request
    }

    /// A folder may be empty, but a file without any is more likely a failed `kubectl get` than a new cluster.
    fn require_subjects(&self, diff: &worker::Diff, is_from_a_cluster: bool) -> Result<()> {
        let (olds, news) = (diff.edits.iter().any(|edit| edit.in_before), diff.edits.iter().any(|edit| edit.in_after));
        // A dump of a fleet need not have the Shoot that is added to it.
        let has_others = is_from_a_cluster || (self.no_prune && diff.summary.kept > 0);
        let has_profiles = diff.summary.profiles > 0;
        for (path, has_one) in [(&self.before, olds || has_others), (self.after.as_ref().unwrap_or(&self.before), news)]
        {
            let may_be_empty = path.is_dir() || input::is_nothing(path);
            if !(has_one || (diff.edits.is_empty() && has_profiles) || (may_be_empty && !diff.edits.is_empty())) {
                return Err(Error::at(path.display(), "contains no Shoot or Worker"));
            }
        }
        Ok(())
    }
}

fn load(path: &PathBuf) -> Result<Manifests> {
    if input::is_nothing(path) { Ok(Manifests::default()) } else { input::load_any(slice::from_ref(path)) }
}

fn machine_time(text: &str) -> Result<Duration, String> {
    let time = text.parse::<Duration>().map_err(|error| error.to_string())?;
    if time < Duration::ZERO { Err("must not be negative".into()) } else { Ok(time) }
}

/// An error of the whole call, with the file and line of the object that it is about.
fn explain(error: reckon_core::Error, [before, after, context]: &[Manifests; 3]) -> Error {
    let has_it = |side: &&Manifests| error.object().is_some_and(|object| side.position(object).is_some());
    [after, before].into_iter().find(has_it).unwrap_or(context).explain(error).into()
}

/// `sides` are before, after and the context.
fn locate(failure: &Failure, edit: &worker::EditImpact, sides: &[Manifests; 3]) -> Error {
    let path = failure.path.as_deref().unwrap_or_default();
    let (searched, field) = match path.split_once('.').unwrap_or((path, "")) {
        ("before", field) => (&sides[..1], field),
        ("after", field) => (&sides[1..2], field),
        _ => (&sides[..], path),
    };
    let object = failure.object.as_ref().unwrap_or(&edit.object);
    let place = searched.iter().find_map(|side| Some(side.place(side.position(object)?, field)));
    let named = failure.object.is_none().then(|| edit.object.to_string());
    Error::at(place.into_iter().chain(named).collect::<Vec<_>>().join(": "), &failure.message)
}
