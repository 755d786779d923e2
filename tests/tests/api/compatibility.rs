//! What programs rely on. A snapshot here may gain lines; one that it loses or changes is a break.

use std::collections::BTreeMap;

use insta::assert_snapshot;
use reckon_core::api;
use serde_json::Value;

#[test]
fn the_operations_and_their_schemas() {
    let (mut table, mut types) = (String::new(), BTreeMap::new());
    for op in api::operations() {
        let schemas = api::schemas(op.name).unwrap();
        let [request, result] = [("in", schemas.request), ("out", schemas.result)].map(|(side, schema)| {
            let mut schema: Value = schema.decode().unwrap();
            let mut take = |key| schema.as_object_mut().unwrap().remove(key).unwrap_or_default();
            let (title, definitions, _) = (take("title"), take("$defs"), take("$schema"));
            let title = title.as_str().unwrap().to_owned();
            for (name, definition) in definitions.as_object().into_iter().flatten().chain([(&title, &schema)]) {
                types.insert(format!("{name} ({side})"), definition.clone());
            }
            title
        });
        table += &format!("{}: {request} -> {result}\n", op.name);
    }
    assert_snapshot!(types.iter().fold(table, |text, (name, schema)| format!("{text}\n{name}\n{}", lines(schema))));
}

/// One line for each field, and one for the rest.
fn lines(schema: &Value) -> String {
    let mut rest = schema.clone();
    let fields = rest.as_object_mut().unwrap().remove("properties").unwrap_or_default();
    let fields = fields.as_object().into_iter().flatten().map(|(name, field)| format!("  {name}: {}\n", bare(field)));
    fields.chain([format!("  {}\n", bare(&rest))]).collect()
}

/// Without the prose, which may be reworded.
fn bare(schema: &Value) -> Value {
    match schema {
        Value::Object(members) => {
            members.iter().filter(|(key, _)| *key != "description").map(|(key, value)| (key, bare(value))).collect()
        }
        Value::Array(items) => items.iter().map(bare).collect(),
        other => other.clone(),
    }
}
