//! The table of operations. A row here puts a function on every surface.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;

use crate::kube::json::Raw;
use crate::kube::{Json, quoted};
use crate::{Error, ErrorCode, Result};

/// One row of the table.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Operation {
    /// The name to call it by, such as `worker.reconcile`.
    pub name: &'static str,
    /// What it answers, in one line.
    pub summary: &'static str,
    pub(super) run: fn(Raw<'_>) -> Result<String>,
}

/// JSON Schemas (draft 2020-12) of one operation.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Schemas {
    /// What it takes.
    pub request: Json,
    /// What it gives under `result`.
    pub result: Json,
}

/// The schemas are kept out of the rows, so that a module that only calls does not carry them.
macro_rules! table {
    ($($name:literal => $function:path, $summary:literal;)*) => {
        pub(super) const ROWS: &[super::Operation] = &[$(super::Operation {
            name: $name,
            summary: $summary,
            run: |request| crate::api::call::run($function, request),
        }),*];

        #[allow(clippy::match_single_binding)]
        pub(super) fn describe(op: &str) -> Option<super::Schemas> {
            match op {
                $($name => Some(super::schemas_of($function)),)*
                _ => None,
            }
        }
    };
}

mod admission;
mod bootstrap;
mod general;
mod hpa;
mod hpa_decide;
mod latency;
mod upgrade;
mod upgrade_drain;
mod worker;

/// All operations.
pub fn operations() -> impl Iterator<Item = &'static Operation> {
    [
        general::ROWS,
        worker::ROWS,
        bootstrap::ROWS,
        latency::ROWS,
        upgrade::ROWS,
        upgrade_drain::ROWS,
        hpa::ROWS,
        hpa_decide::ROWS,
        admission::ROWS,
    ]
    .into_iter()
    .flatten()
}

/// The schemas of the operation `op`.
pub fn schemas(op: &str) -> Result<Schemas> {
    let parts = [
        general::describe,
        worker::describe,
        bootstrap::describe,
        latency::describe,
        upgrade::describe,
        upgrade_drain::describe,
        hpa::describe,
        hpa_decide::describe,
        admission::describe,
    ];
    parts.iter().find_map(|describe| describe(op)).ok_or_else(|| unknown(op))
}

pub(super) fn find(op: &str) -> Result<&'static Operation> {
    operations().find(|operation| operation.name == op).ok_or_else(|| unknown(op))
}

fn unknown(op: &str) -> Error {
    let area = op.split('.').next().unwrap_or_default();
    let siblings: Vec<_> =
        operations().map(|operation| operation.name).filter(|name| name.split('.').next() == Some(area)).collect();
    let hint = if siblings.is_empty() { String::new() } else { format!("; there are {}", siblings.join(", ")) };
    Error::new(ErrorCode::UnknownOperation, format!("no operation is called {}{hint}", quoted(op)))
}

fn schemas_of<Q: JsonSchema, R: JsonSchema>(_: fn(&Q) -> Result<R>) -> Schemas {
    let draft = SchemaSettings::draft2020_12;
    Schemas {
        request: Json::of(&draft().for_deserialize().into_generator().into_root_schema_for::<Q>()),
        result: Json::of(&draft().for_serialize().into_generator().into_root_schema_for::<R>()),
    }
}
