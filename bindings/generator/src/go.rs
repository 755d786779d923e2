//! The Go API. What it builds on is in `bindings/go/wire.go`.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::Result;
use crate::model::{Api, Body, Definition, Field, Operation, Type, Variant};
use crate::reasons::Reasons;
use crate::text::{capitalized, continued, filled, prose, words};

const INITIALISMS: &[&str] = &[
    "API", "CPU", "DNS", "DST", "HPA", "HTTP", "ID", "IP", "ISO", "JSON", "KEDA", "OS", "RBAC", "SSH", "UID", "URL",
    "UTC",
];

/// Functions that keep the names of the originals, so that generated names give way.
const HAND_WRITTEN: &[&str] = &["DiskSize", "WorkerPoolHash"];

/// Operations whose functions stay, but which editors and linters should steer callers away from.
const DEPRECATED: &[(&str, &str)] = &[(
    "worker.machineDeployments",
    "Use [GenerateMachineDeployments]. Here a failure comes with a nil error and no deployments, so a caller that \
     checks only the error would delete them all.",
)];

/// Flags that were released as a `bool`, and have since become true by default. A pointer would break their callers, so
/// each gets a second field that turns it off.
const SWITCHES: &[&str] = &["HPAConfigurableTolerance"];

pub(crate) fn operations(api: &Api) -> Result<String> {
    let mut text = String::from("package reckon\n\nimport \"context\"\n\n// The names of the operations.\nconst (\n");
    for operation in &api.operations {
        text += &format!("Op{} = {:?}\n", exported(operation.name), operation.name);
    }
    text += ")\n";
    for operation in &api.operations {
        let (name, op) = (function_name(api, operation), exported(operation.name));
        let (request, result) = (type_of(&operation.request, false), type_of(&operation.result, true));
        let deprecation = DEPRECATED.iter().find(|(deprecated, _)| *deprecated == operation.name);
        let deprecation = deprecation.map(|(_, advice)| format!("\n\nDeprecated: {advice}")).unwrap_or_default();
        let summary = continued(operation.summary);
        text += &format!(
            "\n{}func {name}(ctx context.Context, request {request}) ({result}, error) {{\n\
             return Invoke[{result}](ctx, Op{op}, request)\n}}\n",
            filled("//", &format!("{name} is the operation {}: {summary}.{deprecation}", operation.name))
        );
    }
    gofmt(&text)
}

pub(crate) fn types(api: &Api) -> Result<String> {
    let mut text = String::from("package reckon\n\nimport \"time\"\n");
    for (name, definition) in &api.definitions {
        let name = type_name(name);
        text += &format!("\n{}", filled("//", &introduce(&name, &comment(&definition.description, definition))));
        text += &match &definition.body {
            Body::Enum(variants) => enumeration(&name, variants, definition),
            Body::Struct { fields, .. } => {
                let parameter = if definition.is_generic() { "[S any]" } else { "" };
                let fields: String = fields.iter().map(|field| declaration(field, definition)).collect();
                format!("type {name}{parameter} struct {{\n{fields}}}\n")
            }
        };
    }
    gofmt(&text)
}

/// The methods of the structs that `encoding/json` would get wrong by itself.
pub(crate) fn wire(api: &Api) -> Result<String> {
    let mut text = String::from("package reckon\n\nimport \"encoding/json\"\n");
    for (name, definition) in &api.definitions {
        let Body::Struct { fields, is_closed } = &definition.body else { continue };
        let (mut shadows, mut values) = (String::new(), String::new());
        for field in fields {
            if let Some(adapter) = adapter(field, definition).map_err(|error| format!("{name}: {error}"))? {
                let name = exported(&field.name);
                shadows += &format!("{name} {adapter} {}\n", tag(field));
                let off = if is_switch(field) { format!(", &v.{name}Off") } else { String::new() };
                values += &format!(", {adapter}{{&v.{name}{off}}}");
            }
        }
        if shadows.is_empty() {
            continue;
        }
        let name = type_name(name) + if definition.is_generic() { "[S]" } else { "" };
        let unmarshal = if *is_closed { "unmarshalStrictly" } else { "json.Unmarshal" };
        text += &format!(
            "\n// MarshalJSON implements [json.Marshaler].\n\
             func (v {name}) MarshalJSON() ([]byte, error) {{\nreturn json.Marshal(v.wire())\n}}\n\n\
             // UnmarshalJSON implements [json.Unmarshaler].\n\
             func (v *{name}) UnmarshalJSON(data []byte) error {{\nreturn {unmarshal}(data, v.wire())\n}}\n\n\
             func (v *{name}) wire() any {{\ntype plain {name}\n\
             return &struct {{\n*plain\n{shadows}}}{{(*plain)(v){values}}}\n}}\n"
        );
    }
    gofmt(&text)
}

/// Untyped, since `Failure.Reason` is a string.
pub(crate) fn failure_reasons(reasons: &Reasons) -> Result<String> {
    let constants: String =
        reasons.iter().map(|reason| format!("Failure{} = {reason:?}\n", exported(reason))).collect();
    gofmt(&format!(
        "package reckon\n\n// The reasons of a [Failure]. A later release may add more.\nconst (\n{constants})\n"
    ))
}

/// Every function by its operation's name, for the test that sends the corpus through them.
pub(crate) fn test_table(api: &Api) -> Result<String> {
    let row =
        |operation: &Operation| format!("{:?}: typed(reckon.{}),\n", operation.name, function_name(api, operation));
    let rows: String = api.operations.iter().map(row).collect();
    gofmt(&format!("package tests\n\nimport \"reckon\"\n\nvar typedCalls = map[string]typedCall{{\n{rows}}}\n"))
}

fn enumeration(name: &str, variants: &[Variant], owner: &Definition) -> String {
    let constant = |variant: &Variant| {
        let comment = filled("//", &comment(&variant.description, owner));
        format!("{comment}{name}{} {name} = {:?}\n", exported(&variant.value), variant.value)
    };
    let constants: String = variants.iter().map(constant).collect();
    format!("type {name} string\n\n// The values of [{name}]. A later release may add more.\nconst (\n{constants})\n")
}

fn declaration(field: &Field, owner: &Definition) -> String {
    let mut text = comment(&field.description, owner);
    if is_switch(field) {
        let (name, tag) = (exported(&field.name), tag(field));
        let on = filled("//", &format!("{text} It is on unless {name}Off is set."));
        return format!("{on}{name} bool {tag}\n// {name}Off turns it off.\n{name}Off bool `json:\"-\"`\n");
    }
    if field.is_required {
        text += " Required.";
    }
    if let Some(default) = field.default.as_ref().filter(|_| owner.in_requests) {
        let unset = if matches!(field.of, Type::Enum(_)) { "Empty" } else { "Nil" };
        text += &format!(" {unset} means {}.", default.to_string().replace("\",\"", "\", \""));
    }
    if is_samples(&field.of) {
        text += " In Go, NaN stands for null.";
    }
    format!("{}{} {} {}\n", filled("//", &text), exported(&field.name), field_type(field, owner), tag(field))
}

/// A pointer wherever the zero value would be an answer of its own.
fn field_type(field: &Field, owner: &Definition) -> String {
    if field.default.is_some() && owner.in_requests {
        return type_of(&Type::Nullable(field.of.without_null().clone().into()), owner.in_results);
    }
    type_of(&field.of, owner.in_results)
}

fn type_of(of: &Type, in_results: bool) -> String {
    let inner = |of| type_of(of, in_results);
    match of {
        Type::Bool => "bool".into(),
        Type::Integer(width) => width.clone(),
        Type::Float => "float64".into(),
        Type::Text => "string".into(),
        Type::Time => "time.Time".into(),
        Type::Duration => "time.Duration".into(),
        Type::IntOrPercent => "IntOrPercent".into(),
        Type::Json => if in_results { "Document" } else { "Object" }.into(),
        Type::List(_) if is_samples(of) => "[]float64".into(),
        Type::List(items) => format!("[]{}", inner(items)),
        Type::Map(values) => format!("map[string]{}", inner(values)),
        Type::Nullable(of) if matches!(**of, Type::Json | Type::List(_) | Type::Map(_) | Type::Enum(_)) => inner(of),
        Type::Nullable(of) => format!("*{}", inner(of)),
        Type::Enum(name) | Type::Struct(name) => type_name(name),
        Type::Instance(name, argument) => format!("{}[{}]", type_name(name), inner(argument)),
        Type::Parameter => "S".into(),
    }
}

fn is_switch(field: &Field) -> bool {
    SWITCHES.contains(&field.name.as_str())
}

fn is_samples(of: &Type) -> bool {
    *of.without_null() == Type::List(Type::Nullable(Type::Float.into()).into())
}

/// A required time, object or struct that was forgotten is left out too, so that the core asks for it.
fn tag(field: &Field) -> String {
    let zero_is_forgotten = matches!(field.of, Type::Time | Type::Json | Type::Struct(_));
    let is_kept = if field.is_required { !zero_is_forgotten } else { field.is_always_given && field.default.is_none() };
    format!("`json:\"{}{}\"`", field.name, if is_kept { "" } else { ",omitzero" })
}

fn adapter(field: &Field, owner: &Definition) -> Result<Option<&'static str>> {
    Ok(match field_type(field, owner).as_str() {
        "time.Duration" => Some("wireDuration"),
        "*time.Duration" => Some("wireOptionalDuration"),
        "Object" => Some("wireObject"),
        "[]Object" => Some("wireObjects"),
        _ if is_samples(&field.of) => Some("wireSamples"),
        _ if is_switch(field) => Some("wireSwitch"),
        other if other.ends_with("time.Duration") || other.ends_with("]Object") => {
            return Err(format!("{}: wire.go has no adapter for {other}", field.name).into());
        }
        _ => None,
    })
}

fn exported(name: &str) -> String {
    let word = |word: &str| match word.to_uppercase() {
        capitals if INITIALISMS.contains(&capitals.as_str()) => capitals,
        capitals if capitals == "APISERVER" => "APIServer".into(),
        _ => capitalized(word),
    };
    words(name).into_iter().map(word).collect()
}

fn type_name(name: &str) -> String {
    let name = exported(name);
    if HAND_WRITTEN.contains(&name.as_str()) { name + "Result" } else { name }
}

/// Go has one namespace for types and functions: `plan` is `ComputePlan`, since there is a type `Plan`.
fn function_name(api: &Api, operation: &Operation) -> String {
    let name = exported(operation.name);
    let is_taken =
        HAND_WRITTEN.contains(&name.as_str()) || api.definitions.keys().any(|other| type_name(other) == name);
    if is_taken { format!("Compute{name}") } else { name }
}

fn comment(description: &str, owner: &Definition) -> String {
    let is_field = |code: &str| owner.fields().iter().any(|field| exported(&field.name) == exported(code));
    prose(description, |code| if is_field(code) { exported(code) } else { format!("\"{}\"", code.trim_matches('"')) })
}

/// Go's comments begin with the name, where Rust's are a bare phrase.
fn introduce(name: &str, description: &str) -> String {
    match description.split(' ').next().unwrap_or_default() {
        "A" | "An" | "The" | "One" | "What" => format!("{name} is {}", continued(description)),
        "Whether" | "Why" | "How" | "Which" | "Where" | "When" => format!("{name} says {}", continued(description)),
        _ => format!("{name}: {description}"),
    }
}

fn gofmt(source: &str) -> Result<String> {
    let started = Command::new("gofmt").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut gofmt = started.map_err(|error| format!("gofmt: {error}"))?;
    // It reads to the end before it writes, so neither pipe can fill up and stall the other.
    gofmt.stdin.take().ok_or("gofmt has no input")?.write_all(source.as_bytes())?;
    let output = gofmt.wait_with_output()?;
    if output.status.success() { Ok(String::from_utf8(output.stdout)?) } else { Err("gofmt refused the code".into()) }
}
