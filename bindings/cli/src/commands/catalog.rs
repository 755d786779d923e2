//! `reckon ops`, `schema` and `completions`: what there is to call.

use clap::CommandFactory;
use clap::builder::PossibleValuesParser;
use reckon_core::api;
use serde::Serialize;

use crate::error::{Result, Status};
use crate::output::{self, Format};

/// List the operations that `reckon call` can run
#[derive(clap::Args)]
pub(crate) struct Ops {
    #[arg(short, long, value_enum, default_value_t, help = Format::HELP)]
    output: Format,
}

impl Ops {
    pub(crate) fn run(self) -> Result<Status> {
        #[derive(Serialize)]
        struct Row {
            name: &'static str,
            summary: &'static str,
        }
        let rows: Vec<_> = api::operations().map(|op| Row { name: op.name, summary: op.summary }).collect();
        self.output.print(&rows, |out| {
            output::write_table(out, "", &["operation", "answers"], rows.iter().map(|row| [row.name, row.summary]))
        })?;
        Ok(Status::Done)
    }
}

/// Print the JSON Schemas of an operation's request and result
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  reckon schema worker.reconcile\n  reckon schema worker.distribute --only request")]
pub(crate) struct Schema {
    /// The operation; `reckon ops` lists them
    op: String,
    /// Print only the request's or the result's schema
    #[arg(long, value_enum, value_name = "PART")]
    only: Option<Part>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Part {
    Request,
    Result,
}

impl Schema {
    pub(crate) fn run(self) -> Result<Status> {
        let schemas = api::schemas(&self.op)?;
        match self.only {
            None => output::print_json(&schemas),
            Some(Part::Request) => output::print_json(&schemas.request),
            Some(Part::Result) => output::print_json(&schemas.result),
        }?;
        Ok(Status::Done)
    }
}

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(reckon completions bash)")]
pub(crate) struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

impl Completions {
    pub(crate) fn run(self) -> Result<Status> {
        // Only the script knows the names: at run time it is the core that refuses an unknown one.
        let with_names = |command: clap::Command| {
            let names = PossibleValuesParser::new(api::operations().map(|op| op.name));
            command.mut_arg("op", |op| op.value_parser(names))
        };
        let mut cli = crate::Cli::command().mut_subcommand("call", with_names).mut_subcommand("schema", with_names);
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut cli, "reckon", &mut script);
        output::print_raw(|out| out.write_all(&script))?;
        Ok(Status::Done)
    }
}
