//! `reckon diff`: whether an edit replaces nodes.

mod markdown;
mod text;
mod wording;

use std::path::PathBuf;
use std::slice;

use reckon_core::plan::Failure;
use reckon_core::worker::{self, DiffRequest, HashScheme};

use crate::error::{Error, Result, Status};
use crate::input::{self, Manifests, Namespace};
use crate::output;

/// Show whether an edit of Shoots or Workers replaces nodes, how many, and because of which field
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  reckon diff shoot.yaml edited.yaml
  kubectl get shoot prod -o yaml | reckon diff - edited.yaml -f nodes.yaml
  reckon diff main/shoots branch/shoots --exit-code -o markdown

Exit status: 0 done; 1 disruptive, unknown or refused, under --exit-code; 2 bad input.")]
pub(crate) struct Diff {
    /// The Shoots or Workers as they are: a file, a folder, or - for standard input
    before: PathBuf,
    /// What replaces them, whole
    after: PathBuf,
    /// MachineDeployments or Nodes, for the present sizes, and CloudProfiles or Clusters; may be repeated
    #[arg(short = 'f', long = "filename", value_name = "PATH", num_args = 1..)]
    context: Vec<PathBuf>,
    #[command(flatten)]
    namespace: Namespace,
    /// The hash scheme of rolling pools [default: v2; v1 for a Worker's pool without a key]
    #[arg(long, value_enum)]
    scheme: Option<Scheme>,
    /// The scheme before the edit, if that is another
    #[arg(long, value_enum, value_name = "SCHEME")]
    scheme_before: Option<Scheme>,
    /// Text for people, Markdown for a pull request, or JSON or YAML for programs
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
    /// Exit with 1 if running machines are affected, if that cannot be told, or if Gardener refuses the edit
    #[arg(long)]
    exit_code: bool,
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

#[derive(Clone, Copy, clap::ValueEnum)]
enum Scheme {
    Legacy,
    V1,
    V2,
}

impl From<Scheme> for HashScheme {
    fn from(scheme: Scheme) -> Self {
        match scheme {
            Scheme::Legacy => Self::Legacy,
            Scheme::V1 => Self::V1,
            Scheme::V2 => Self::V2,
        }
    }
}

impl Diff {
    pub(crate) fn run(self) -> Result<Status> {
        let [before, after] = [&self.before, &self.after].map(|path| input::load_any(slice::from_ref(path)));
        let sides = [before?, after?, input::load_any(&self.context)?];
        // An object that was left out would read as one that is created or deleted.
        if sides.iter().any(|side| !side.faults.is_empty()) {
            return Ok(Status::BadInput);
        }
        let mut request = DiffRequest::new(sides[0].objects.clone(), sides[1].objects.clone());
        request.objects.clone_from(&sides[2].objects);
        request.namespace = self.namespace.given();
        request.settings.scheme = self.scheme.map(Into::into);
        request.settings.scheme_before = self.scheme_before.map(Into::into);
        let diff = worker::diff(&request)?;
        // A folder may be empty, but a file without one is more likely a failed `kubectl get` than a new cluster.
        let (olds, news) = (diff.edits.iter().any(|edit| edit.in_before), diff.edits.iter().any(|edit| edit.in_after));
        for (path, has_one) in [(&self.before, olds), (&self.after, news)] {
            if diff.edits.is_empty() || !(path.is_dir() || has_one) {
                return Err(Error::at(path.display(), "holds no Shoot and no Worker"));
            }
        }

        match self.output {
            Format::Text => output::print_text(|out| text::write(out, &diff)),
            Format::Markdown => output::print_raw(|out| markdown::write(out, &diff)),
            Format::Json => output::print_json(&diff),
            Format::Yaml => output::print_yaml(&diff),
        }?;
        let mut status = Status::Done;
        for edit in &diff.edits {
            if let Some(failure) = &edit.failure {
                output::report(&locate(failure, edit, &sides));
                status = Status::BadInput;
            }
        }
        Ok(status.max(Status::no_if(self.exit_code && !diff.summary.harmless)))
    }
}

/// `sides` are before, after and the context.
fn locate(failure: &Failure, edit: &worker::EditImpact, sides: &[Manifests; 3]) -> Error {
    let path = failure.path.as_deref().unwrap_or_default();
    let (searched, field) = match path.split_once('.').unwrap_or((path, "")) {
        ("before", field) if failure.object.is_none() => (&sides[..1], field),
        ("after", field) if failure.object.is_none() => (&sides[1..2], field),
        _ => (&sides[..], path),
    };
    let object = failure.object.as_ref().unwrap_or(&edit.object);
    let place = searched.iter().find_map(|side| Some(side.place(side.position(object)?, field)));
    let named = failure.object.is_none().then(|| edit.object.to_string());
    Error::at(place.into_iter().chain(named).collect::<Vec<_>>().join(": "), &failure.message)
}
