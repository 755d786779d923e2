//! `reckon dump`: what the other commands would read from a cluster, as a file.

use std::path::PathBuf;

use reckon_core::api::{InventoryPurpose, InventoryRequest};
use reckon_core::kube::{Json, Time};
use serde::Serialize;

use crate::error::{Error, Result, Status};
use crate::input::{self, Namespace};
use crate::live::Access;
use crate::output;

/// Print the objects that other commands would read from a cluster, to use in a bug report, in a test or offline
#[derive(clap::Args)]
#[command(after_help = "\
The data of Secrets is left out. Other values that look like credentials are replaced, unless an answer depends on them; a \
warning names those.

Examples:
  reckon dump -A > dump.json
  reckon dump --for plan -n shoot--shop--prod -o yaml > testdata/prod.yaml
  reckon dump --for check -f manifests/ > old.json

Exit status: 0 done; 2 something could not be read, which the dump records.")]
pub(crate) struct Dump {
    /// The commands to make the dump for, separated by commas [default: all]
    #[arg(long = "for", value_enum, value_name = "COMMANDS", value_delimiter = ',')]
    commands: Vec<For>,
    /// For check and diff: the manifests that you will run them on; may be repeated
    #[arg(short = 'f', long = "filename", value_name = "PATH", num_args = 1..)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    namespace: Namespace,
    /// The --now that you will use with the dump, such as 2027-01-05T21:00:00Z [default: now]
    #[arg(long, value_name = "TIME", value_parser = input::time)]
    now: Option<Time>,
    /// A YAML or JSON file of controller settings, as for plan
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
    /// It always reads a cluster.
    #[arg(long, hide = true)]
    live: bool,
    #[command(flatten)]
    access: Access,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum For {
    Plan,
    Why,
    Audit,
    Calendar,
    #[value(alias = "replay")]
    Recommend,
    Check,
    Diff,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Json,
    Yaml,
}

/// As kubectl prints it. The kind comes last, which shows that the file is whole.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct List<'a> {
    api_version: &'a str,
    items: &'a [Json],
    kind: &'a str,
}

impl Dump {
    pub(crate) fn run(self) -> Result<Status> {
        if self.paths.is_empty() && self.commands.iter().any(|command| matches!(command, For::Check | For::Diff)) {
            return Err(Error::at(
                "--for",
                "a dump for check or diff needs the manifests that you will run them on; give them with -f",
            ));
        }
        let commands = if self.commands.is_empty() { clap::ValueEnum::value_variants() } else { &self.commands[..] };
        let mut request = InventoryRequest::new(commands.iter().map(For::purpose).collect(), input::or_now(self.now));
        let given = input::load_if_given(&self.paths)?;
        (request.settings, request.namespace) = (input::settings(self.settings.as_deref())?, self.namespace.given());
        request.redact = true;

        let live = self.access.read(request, &given)?;
        let list = List { api_version: "v1", items: &live.objects, kind: "List" };
        match self.output {
            Format::Json => output::print_json(&list),
            Format::Yaml => output::print_yaml(&list),
        }?;
        Ok(Status::of(&live).max(Status::of(&given)))
    }
}

impl For {
    fn purpose(&self) -> InventoryPurpose {
        match self {
            Self::Plan => InventoryPurpose::Plan,
            Self::Why => InventoryPurpose::Explain,
            Self::Audit => InventoryPurpose::Audit,
            Self::Calendar => InventoryPurpose::Calendar,
            Self::Recommend => InventoryPurpose::Advice,
            Self::Check => InventoryPurpose::Check,
            Self::Diff => InventoryPurpose::Diff,
        }
    }
}
