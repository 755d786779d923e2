//! The text of a golden file. The Go package `reckontest` writes the same; a file that both test against keeps it so.

use std::iter;

use reckon_cli::sounds_secret;
use reckon_core::Result;
use reckon_core::api::{Step, WholePlan};
use reckon_core::plan::Action;
use serde_json::Value;

const HEADING: &str = "# What the controllers would do, as planned by reckon.\n";

/// Gives each written value a line with its whole path, so that a difference can be read without its context.
#[derive(Default)]
struct Page(String);

pub(crate) fn render(plan: &WholePlan) -> Result<String> {
    let mut page = Page(HEADING.into());
    for step in &plan.steps {
        let mut body = Page::default();
        body.step(step)?;
        if !body.0.is_empty() {
            page.line("");
            page.line(&format!("{} {}", step.op, named(&step.object.kind, &step.object.namespace, &step.object.name)));
            page.0 += &body.0;
        }
    }
    Ok(page.0)
}

impl Page {
    fn step(&mut self, Step { plan, .. }: &Step) -> Result<()> {
        for action in plan.actions.iter().filter(|action| !action.bookkeeping) {
            self.action(action)?;
        }
        for event in &plan.events {
            let about = &event.target.reference;
            self.line(&format!("  event {} ({})", named(&about.kind, &about.namespace, &about.name), event.reason));
        }
        if let Some(waiting) = &plan.waiting {
            let until = waiting.until.map(|until| format!(" until {until}")).unwrap_or_default();
            self.line(&format!("  wait{until} ({})", waiting.reason));
        }
        for failure in plan.failure.iter().flat_map(|failure| iter::once(failure).chain(&failure.others)) {
            self.line(&format!("  fail ({}): {}", failure.reason, failure.message));
        }
        Ok(())
    }

    fn action(&mut self, action: &Action) -> Result<()> {
        let content = action.patch.as_ref().or(action.object.as_ref());
        let content: Value = content.map(|json| json.decode()).transpose()?.unwrap_or_default();
        let [kind, namespace, name] = match action.target.as_ref().map(|target| &target.reference) {
            Some(target) => [&target.kind, &target.namespace, &target.name].map(String::as_str),
            None => [&content["kind"], &content["metadata"]["namespace"], &content["metadata"]["name"]].map(text),
        };
        let verb = format!("{:?}", action.verb).to_lowercase();
        let cluster = action.cluster.as_ref().map(|cluster| format!(" in cluster {cluster}")).unwrap_or_default();
        self.line(&format!("  {verb} {}{cluster} ({})", named(kind, namespace, name), action.reason));
        for (key, value) in members(&content) {
            let is_secret_data = kind == "Secret" && matches!(key.as_str(), "data" | "stringData");
            self.value(key, value, is_secret_data || sounds_secret(key));
        }
        Ok(())
    }

    fn value(&mut self, path: &str, value: &Value, is_hidden: bool) {
        match value {
            Value::Object(object) if !object.is_empty() => {
                // As in an environment variable, a name may say what the value beside it is.
                let is_named_secret = sounds_secret(text(&value["name"]));
                for (key, member) in members(value) {
                    let is_hidden = is_hidden || sounds_secret(key) || key == "value" && is_named_secret;
                    self.value(&format!("{path}.{key}"), member, is_hidden);
                }
            }
            Value::Array(items) if !items.is_empty() => {
                for (index, item) in items.iter().enumerate() {
                    self.value(&format!("{path}[{index}]"), item, is_hidden);
                }
            }
            _ if !text(value).is_empty() && (is_hidden || embeds_credential(text(value))) => {
                self.line(&format!("    {path}: (hidden)"))
            }
            _ => self.line(&format!("    {path}: {value}")),
        }
    }

    /// Spells out whatever in a user's text could start a line or steer a terminal.
    fn line(&mut self, line: &str) {
        for c in line.chars() {
            if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
                self.0 += &format!("\\u{:04x}", u32::from(c));
            } else {
                self.0.push(c);
            }
        }
        self.0.push('\n');
    }
}

/// A string may be a whole object as JSON, as a hook's `JOB` is.
fn embeds_credential(text: &str) -> bool {
    let mut inner = Page::default();
    if let Ok(object @ Value::Object(_)) = serde_json::from_str(text) {
        inner.value("", &object, false);
    }
    inner.0.contains(": (hidden)\n")
}

/// Sorted, even where another crate of the user's has turned on serde_json's `preserve_order`.
fn members(value: &Value) -> Vec<(&String, &Value)> {
    let mut members: Vec<_> = value.as_object().into_iter().flatten().collect();
    members.sort_by_key(|(key, _)| *key);
    members
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn named(kind: &str, namespace: &str, name: &str) -> String {
    if namespace.is_empty() { format!("{kind} {name}") } else { format!("{kind} {namespace}/{name}") }
}
