//! The text of a golden file. Each written value has a line with its whole path, so that a difference can be read
//! without its context.

use std::collections::BTreeMap;
use std::iter;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::fields::{HIDDEN, spelled};
use super::redaction::Place;
use crate::kube::json::Raw;
use crate::kube::{Reference, steers_text};
use crate::plan::{Action, Step, Verb, WholePlan};

const HEADING: &str = "# What the controllers would do, as planned by reckon.";

/// A plan as a golden file pins it.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Golden {
    /// What to write to the file.
    pub text: String,
    /// The file that was given, ready to be compared with `text`. The plan is the pinned one if the two are equal.
    pub pinned: Option<String>,
    /// How many steps the text has.
    pub steps: u32,
}

impl Golden {
    /// The text for a plan, and the golden file that it is held against. Bookkeeping is passed over.
    pub fn of(plan: &WholePlan, pinned: Option<&str>) -> Self {
        let (mut page, mut steps) = (Page::default(), 0);
        page.line(HEADING);
        plan.unread.iter().for_each(|gap| page.line(&format!("# Incomplete: {gap}")));
        for step in &plan.steps {
            let start = page.text.len();
            page.line("");
            page.line(&format!("{} {}", step.op, named(&step.object)));
            let body = page.text.len();
            page.step(step);
            if page.text.len() == body {
                page.text.truncate(start);
            } else {
                steps += 1;
            }
        }
        Self { pinned: pinned.map(|pinned| page.aligned(pinned)), text: page.text, steps }
    }
}

#[derive(Default)]
struct Page {
    text: String,
    /// Each line with a hidden value, by how it would read if it showed the value.
    hidden: BTreeMap<String, String>,
}

impl Page {
    /// A file may pin a value that is hidden here. That still holds, if it is the same value. Git may also have
    /// changed the line endings.
    fn aligned(&self, pinned: &str) -> String {
        let align = |line| {
            let line = escaped(line);
            self.hidden.get(&line).cloned().unwrap_or(line) + "\n"
        };
        pinned.lines().map(align).collect()
    }

    fn step(&mut self, Step { plan, .. }: &Step) {
        plan.actions.iter().filter(|action| !action.bookkeeping).for_each(|action| self.action(action));
        for event in &plan.events {
            self.line(&format!("  event {} ({})", named(&event.target.reference), event.reason));
        }
        if let Some(waiting) = &plan.waiting {
            let until = waiting.until.map(|until| format!(" until {until}")).unwrap_or_default();
            self.line(&format!("  wait{until} ({})", waiting.reason));
        }
        for failure in plan.failure.iter().flat_map(|failure| iter::once(failure).chain(&failure.others)) {
            self.line(&format!("  fail ({}): {}", failure.reason, failure.message));
        }
    }

    fn action(&mut self, action: &Action) {
        let verb = match action.verb {
            Verb::Create => "create",
            Verb::Patch => "patch",
            Verb::Delete => "delete",
        };
        let object = action.subject().map(|object| named(&object)).unwrap_or_default();
        let cluster = action.cluster.as_ref().map(|cluster| format!(" in cluster {cluster}")).unwrap_or_default();
        self.line(&format!("  {verb} {object}{cluster} ({})", action.reason));
        for (key, value) in action.patch.iter().chain(&action.object).flat_map(|content| content.raw().members()) {
            self.value(&key, value, Place::default().member(&key));
        }
    }

    fn value(&mut self, path: &str, value: Raw<'_>, place: Place<'_>) {
        let before = self.text.len();
        for (key, member) in value.members() {
            self.value(&format!("{path}.{key}"), member, place.member(&key));
        }
        for (index, item) in value.items().enumerate() {
            self.value(&format!("{path}[{index}]"), item, place);
        }
        if self.text.len() > before {
            return;
        }
        let line = format!("    {path}: {}", spelled(value));
        if place.hides(value) {
            let hidden = format!("    {path}: {HIDDEN}");
            self.line(&hidden);
            self.hidden.insert(escaped(&line), escaped(&hidden));
        } else {
            self.line(&line);
        }
    }

    fn line(&mut self, line: &str) {
        self.text.extend([&escaped(line), "\n"]);
    }
}

fn escaped(line: &str) -> String {
    line.chars().map(|c| if steers_text(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() }).collect()
}

fn named(Reference { kind, namespace, name, .. }: &Reference) -> String {
    if namespace.is_empty() { format!("{kind} {name}") } else { format!("{kind} {namespace}/{name}") }
}
