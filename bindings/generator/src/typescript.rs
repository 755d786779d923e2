//! The TypeScript API.

use crate::model::{Api, Body, Definition, Field, Type};
use crate::text::{capitalized, filled, prose, words};

const SCALARS: &str = r#"/** An instant in RFC 3339 form. A request may give a `Date` instead. */
export type Time = string;

/** A Go duration, such as `1h30m`. */
export type Duration = string;

/** A count, or a percentage such as `25%`. */
export type IntOrPercent = number | string;

/** Any JSON value, such as a Kubernetes object. */
export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };
"#;

pub(crate) fn operations(api: &Api) -> String {
    let mut text =
        String::from("import { call } from \"./call.js\";\nimport type * as types from \"./types.gen.js\";\n");
    for operation in &api.operations {
        let words = words(operation.name).into_iter().enumerate();
        let name: String = words.map(|(at, word)| if at == 0 { word.into() } else { capitalized(word) }).collect();
        let [request, result] = [&operation.request, &operation.result].map(|of| type_of(of, "types.", true));
        text += &format!(
            "\n{}export function {name}(request: {request}): {result} {{\n  return call({:?}, request);\n}}\n",
            comment("", &format!("{}.", operation.summary)),
            operation.name
        );
    }
    text
}

pub(crate) fn types(api: &Api) -> String {
    let mut text = format!("{SCALARS}\n/** The request and the result of each operation, by its name. */\n");
    text += "export interface Operations {\n";
    for operation in &api.operations {
        let [request, result] = [&operation.request, &operation.result].map(|of| type_of(of, "", true));
        text += &format!("  {:?}: {{ request: {request}; result: {result} }};\n", operation.name);
    }
    text += "}\n";
    for (name, definition) in &api.definitions {
        text += &format!("\n{}", comment("", &definition.description));
        text += &match &definition.body {
            Body::Enum(variants) => {
                let variants =
                    variants.iter().map(|it| format!("{}  | {:?}", comment("  ", &it.description), it.value));
                format!("export type {name} =\n{};\n", variants.collect::<Vec<_>>().join("\n"))
            }
            Body::Struct { fields, .. } => {
                let parameter = if definition.is_generic() { "<S>" } else { "" };
                let fields: String = fields.iter().map(|field| declaration(field, definition)).collect();
                format!("export interface {name}{parameter} {{\n{fields}}}\n")
            }
        };
    }
    text
}

fn declaration(field: &Field, owner: &Definition) -> String {
    let default = field.default.as_ref().filter(|_| owner.in_requests);
    let default = default.map(|default| format!("\n\n@defaultValue `{default}`")).unwrap_or_default();
    let is_present = if owner.in_requests { field.is_required } else { field.is_always_given };
    // The core leaves out what it does not have, but it takes null for the same.
    let of = if owner.in_results && !is_present { field.of.without_null() } else { &field.of };
    format!(
        "{}  {}{}: {};\n",
        comment("  ", &format!("{}{default}", field.description)),
        field.name,
        if is_present { "" } else { "?" },
        type_of(of, "", owner.in_results)
    )
}

fn type_of(of: &Type, scope: &str, in_results: bool) -> String {
    let inner = |of| type_of(of, scope, in_results);
    match of {
        Type::Bool => "boolean".into(),
        Type::Integer(_) | Type::Float => "number".into(),
        Type::Text => "string".into(),
        Type::Time => if in_results { "Time" } else { "Time | Date" }.into(),
        Type::Duration => "Duration".into(),
        Type::IntOrPercent => "IntOrPercent".into(),
        // The classes and interfaces of Kubernetes clients are not assignable to `Json`.
        Type::Json => if in_results { "Json" } else { "object | Json" }.into(),
        Type::List(items) if inner(items).contains(' ') => format!("({})[]", inner(items)),
        Type::List(items) => format!("{}[]", inner(items)),
        Type::Map(values) => format!("Record<string, {}>", inner(values)),
        Type::Nullable(of) if **of == Type::Json => inner(of),
        Type::Nullable(of) => format!("{} | null", inner(of)),
        Type::Enum(name) | Type::Struct(name) => format!("{scope}{name}"),
        Type::Instance(name, argument) => format!("{scope}{name}<{}>", inner(argument)),
        Type::Parameter => "S".into(),
    }
}

fn comment(indent: &str, description: &str) -> String {
    let prefix = format!("{indent} *");
    let lines = filled(&prefix, &prose(description, |code| format!("`{code}`")).replace("*/", "*\\/"));
    match lines.lines().count() {
        0 => lines,
        1 => format!("{indent}/**{} */\n", lines[prefix.len()..].trim_end()),
        _ => format!("{indent}/**\n{lines}{prefix}/\n"),
    }
}
