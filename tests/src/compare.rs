//! What counts as the expected answer.

use serde_json::{Value, json};

use crate::world::text;

const SERVER_OWNED: [&str; 5] = ["uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"];

/// Whether an answer may hold more fields than were expected.
#[derive(Clone, Copy, PartialEq)]
pub enum Extra {
    Allowed,
    Refused,
}

/// An expected null means absent, and floats agree to nine digits.
pub fn compare(want: &Value, got: &Value, path: &str, extra: Extra) -> Result<(), String> {
    match (want, got) {
        (Value::Object(wanted), Value::Object(found)) => {
            let mut keys =
                wanted.keys().chain(found.keys().filter(|key| extra == Extra::Refused && !wanted.contains_key(*key)));
            keys.try_for_each(|key| compare(&want[key], &got[key], &format!("{path}.{key}"), extra))
        }
        (Value::Array(wanted), Value::Array(found)) if wanted.len() == found.len() => (0..wanted.len())
            .try_for_each(|index| compare(&want[index], &got[index], &format!("{path}[{index}]"), extra)),
        _ if want == got || (want.is_f64() && is_close(want, got)) => Ok(()),
        _ => Err(format!("{path}: want {:.200}, got {:.200}", want.to_string(), got.to_string())),
    }
}

fn is_close(want: &Value, got: &Value) -> bool {
    want.as_f64().zip(got.as_f64()).is_some_and(|(a, b)| (a - b).abs() <= (1e-9 * a.abs().max(b.abs())).max(1e-12))
}

/// An object without what is not compared: empty values, `ignored` fields, the server's metadata and some orders.
pub fn normal(value: &Value, ignored: &[&str], field: &str) -> Value {
    match value {
        Value::String(text) if text.starts_with('{') => match serde_json::from_str(text) {
            Ok(inner) => json!({"as JSON": normal(&inner, ignored, "")}),
            Err(_) => value.clone(),
        },
        Value::Object(members) => members
            .iter()
            .filter(|(key, _)| {
                !(ignored.contains(&key.as_str()) || field == "metadata" && SERVER_OWNED.contains(&key.as_str()))
            })
            .map(|(key, member)| (key.clone(), normal(member, ignored, key)))
            .filter(|(_, member)| matches!(field, "labels" | "annotations") || !is_empty(member))
            .collect(),
        Value::Array(items) => {
            let mut items: Vec<_> = items.iter().map(|item| normal(item, ignored, "")).collect();
            if matches!(field, "conditions" | "finalizers") {
                items.sort_by_key(|item| text(item.get("type").unwrap_or(item)).to_owned());
            }
            items.into()
        }
        _ => value.clone(),
    }
}

fn is_empty(value: &Value) -> bool {
    [json!(null), json!(""), json!([]), json!({})].contains(value)
}
