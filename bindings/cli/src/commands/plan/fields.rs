//! The fields in which two states of an object differ, fit to be shown.

use std::collections::BTreeSet;

use reckon_core::kube::Json;
use serde_json::Value;

use crate::output::sounds_secret;

/// Characters of a value beyond which it is cut short.
const SHOWN: usize = 100;

/// What the heading says already.
const NAMING: [&str; 4] = ["apiVersion", "kind", "metadata.name", "metadata.namespace"];

pub(super) struct Field {
    /// The keys and `[index]` steps that lead to it.
    pub(super) path: Vec<String>,
    pub(super) before: Option<String>,
    pub(super) after: Option<String>,
}

pub(super) fn differing(before: Option<&Json>, after: Option<&Json>, is_verbose: bool) -> Vec<Field> {
    let [before, after] = [before, after].map(|side| side.and_then(|json| json.decode().ok()).unwrap_or(Value::Null));
    let mut walk = Walk { fields: Vec::new(), path: Vec::new(), is_verbose, is_secret: after["kind"] == "Secret" };
    walk.compare(&before, &after, false);
    walk.fields
}

struct Walk {
    fields: Vec<Field>,
    path: Vec<String>,
    is_verbose: bool,
    is_secret: bool,
}

impl Walk {
    fn descend(&mut self, step: String, before: &Value, after: &Value, is_hidden: bool) {
        self.path.push(step);
        self.compare(before, after, is_hidden);
        self.path.pop();
    }

    fn compare(&mut self, before: &Value, after: &Value, is_hidden: bool) {
        let path = joined(&self.path);
        let is_bookkeeping = path == "status" || path == "metadata.finalizers";
        if before == after || NAMING.contains(&path.as_str()) || (is_bookkeeping && !self.is_verbose) {
            return;
        }
        let both = [before, after];
        let present = || both.into_iter().filter(|side| !side.is_null());
        if present().all(Value::is_object) {
            let keys: BTreeSet<_> = present().filter_map(Value::as_object).flat_map(|members| members.keys()).collect();
            for key in keys {
                // An environment variable says in its name what its value is.
                let names = present().filter_map(|side| side["name"].as_str()).filter(|_| key == "value");
                let is_secret_data = self.is_secret && path.is_empty() && matches!(key.as_str(), "data" | "stringData");
                let is_hidden = is_hidden || is_secret_data || names.chain([key.as_str()]).any(sounds_secret);
                self.descend(key.clone(), &before[key], &after[key], is_hidden);
            }
        } else if present().all(Value::is_array) && present().filter_map(Value::as_array).flatten().any(is_nested) {
            for index in 0..present().filter_map(Value::as_array).map(Vec::len).max().unwrap_or_default() {
                self.descend(format!("[{index}]"), &before[index], &after[index], is_hidden);
            }
        } else {
            let [before, after] = both.map(|side| (!side.is_null()).then(|| self.shown(side, is_hidden)));
            self.fields.push(Field { path: self.path.clone(), before, after });
        }
    }

    fn shown(&self, value: &Value, is_hidden: bool) -> String {
        match value {
            Value::String(_) | Value::Array(_) if is_hidden && value != "" => "(hidden)".into(),
            // Documents inside strings are whole objects or requests, with whatever those hold.
            Value::String(text) if text.trim_start().starts_with('{') => format!("(JSON, {} bytes)", text.len()),
            Value::Object(_) => "(an object)".into(),
            Value::Array(items) if items.iter().any(is_nested) => "(a list)".into(),
            _ => {
                let text = value.to_string();
                match text.char_indices().nth(SHOWN).filter(|_| !self.is_verbose) {
                    Some((cut, _)) => format!("{}…", &text[..cut]),
                    None => text,
                }
            }
        }
    }
}

fn is_nested(value: &Value) -> bool {
    value.is_object() || value.is_array()
}

pub(super) fn joined(path: &[String]) -> String {
    path.iter().fold(String::new(), |path, step| match path.as_str() {
        _ if step.starts_with('[') => path + step,
        _ if step.is_empty() || step.contains(['.', '/', ' ']) => format!("{path}[{step}]"),
        "" => step.clone(),
        _ => format!("{path}.{step}"),
    })
}

/// The fields of a new object as indented lines, each key once.
pub(super) fn outline(fields: &[Field]) -> Vec<String> {
    let (mut lines, mut previous) = (Vec::new(), &[][..]);
    for Field { path, after, .. } in fields {
        let shared = path.iter().zip(previous).take_while(|(step, old)| step == old).count();
        let mut line = "  ".repeat(shared);
        for (depth, step) in path.iter().enumerate().skip(shared) {
            if step.starts_with('[') {
                line += "- ";
            } else if depth + 1 < path.len() {
                lines.push(format!("{line}{step}:"));
                line = "  ".repeat(depth + 1);
            } else {
                line += &format!("{step}: ");
            }
        }
        lines.push(line + after.as_deref().unwrap_or_default());
        previous = path;
    }
    lines
}
