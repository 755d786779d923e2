//! The reference pages.

use crate::Result;
use crate::model::{Api, Body, Definition, Field, Type};

pub(crate) fn operations(api: &Api) -> String {
    let mut page = String::from(
        "# Operations\n\n\
         Every surface offers all of these. `reckon schema OP` prints the JSON Schemas of one, and\n\
         [the architecture](architecture.md#one-call) gives the conventions. A field in bold is required in a request.\n\n\
         | operation | answers | request | result |\n| --- | --- | --- | --- |\n",
    );
    for op in &api.operations {
        page += &format!("| `{}` | {} | {} | {} |\n", op.name, op.summary, spelled(&op.request), spelled(&op.result));
    }
    page += "\n## Types\n";
    page.extend(api.definitions.iter().map(|(name, definition)| section(name, definition)));
    page
}

fn section(name: &str, definition: &Definition) -> String {
    let (heading, rows): (_, String) = match &definition.body {
        Body::Struct { fields, .. } => {
            ("| field | type | meaning |\n| --- | --- | --- |", fields.iter().map(row).collect())
        }
        Body::Enum(variants) => (
            "| value | meaning |\n| --- | --- |",
            variants
                .iter()
                .map(|variant| format!("| `{}` | {} |\n", variant.value, cell(&variant.description)))
                .collect(),
        ),
    };
    format!("\n### {name}\n\n{}\n\n{heading}\n{rows}", cell(&definition.description))
}

fn row(field: &Field) -> String {
    let stress = if field.is_required { "**" } else { "" };
    let default = field.default.as_ref().map(|value| format!(" Default: `{value}`.")).unwrap_or_default();
    format!("| {stress}`{}`{stress} | {} | {}{default} |\n", field.name, spelled(&field.of), cell(&field.description))
}

fn cell(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").replace('|', "\\|")
}

fn spelled(of: &Type) -> String {
    let link = |name: &str| format!("[{name}](#{})", name.to_lowercase());
    match of {
        Type::Bool => "boolean".into(),
        Type::Integer(_) => "integer".into(),
        Type::Float => "number".into(),
        Type::Text => "string".into(),
        Type::Time => "time".into(),
        Type::Duration => "duration".into(),
        Type::IntOrPercent => "count or percentage".into(),
        Type::Json => "JSON".into(),
        Type::Parameter => "the area's settings".into(),
        Type::List(element) => format!("list of {}", spelled(element)),
        Type::Map(value) => format!("map of {}", spelled(value)),
        Type::Nullable(inner) => spelled(inner),
        Type::Enum(name) | Type::Struct(name) => link(name),
        Type::Instance(name, argument) => format!("{} with {}", link(name), spelled(argument)),
    }
}

/// Read from the constants' source, where each has its one sentence.
pub(crate) fn limits() -> Result<String> {
    let mut page = String::from(
        "# Limits\n\n\
         Past a limit, the answer on every surface is the error `LimitExceeded`, unless the row says otherwise. Rust has\n\
         them as constants in `reckon_core::limits`. A call needs no more than 256 kB of stack in a release build.\n\n\
         | name | limit | on |\n| --- | ---: | --- |\n",
    );
    let mut comment = String::new();
    for line in include_str!("../../../core/src/limits.rs").lines() {
        comment.extend(line.strip_prefix("///"));
        let constant = line.strip_prefix("pub const ").and_then(|rest| rest.split_once(':'));
        if let Some((name, (_, value))) = constant.and_then(|(name, rest)| Some((name, rest.split_once(" = ")?))) {
            page += &format!("| `{name}` | {} | {} |\n", amount(value.trim_end_matches(';'))?, cell(&comment));
            comment.clear();
        }
    }
    Ok(page + MEMORY)
}

const MEMORY: &str = "
## Memory

Every surface plans a seed that fills the largest request, in [about ten times its size](performance.md#the-largest-request), and
refuses a larger request at once. A request of many tiny values may need more.

| surface | a call that needs more memory than there is |
| --- | --- |
| the command, Rust, C, Go with cgo | aborts the process |
| Go without cgo, JavaScript | fails as `Internal`, and the next call gets a new instance. An instance has at most 4 GiB |
| the plain WebAssembly module | traps; drop the instance |

A container that goes over its memory limit is killed, on any surface. So bound the size of requests from strangers, as the webhook does.
";

fn amount(written: &str) -> Result<String> {
    match written.split_once(" << ") {
        None => Ok(written.replace('_', ",")),
        Some((count, "20")) => Ok(format!("{count} MiB")),
        Some((count, "30")) => Ok(format!("{count} GiB")),
        Some(_) => Err(format!("cannot spell the limit {written}").into()),
    }
}
