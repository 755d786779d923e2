//! A cluster that can be run, changed as others would change it, and asked about.

use std::path::Path;

use reckon_tests::case::{native, result_of};
use reckon_tests::world::{World, identity, items, merge_patch, text};
use serde_json::{Value, json};

use crate::test_dir::{EXAMPLES, TestDir};

#[derive(Clone, Default)]
pub struct Dump(World);

impl Dump {
    pub fn of(examples: &[&str]) -> Self {
        let paths: Vec<_> = examples.iter().map(|path| Path::new(EXAMPLES).join(path)).collect();
        let objects = reckon_cli::read_manifests(&paths).unwrap();
        objects.iter().fold(Self::default(), |dump, object| dump.with(object.decode().unwrap()))
    }

    pub fn with(mut self, object: Value) -> Self {
        self.0.0.insert(identity(&object), object);
        self
    }

    pub fn without(mut self, kinds: &[&str]) -> Self {
        self.0.0.retain(|_, object| !kinds.iter().any(|kind| object["kind"] == *kind));
        self
    }

    pub fn all(&self, kind: &str) -> Vec<Value> {
        self.0.0.values().filter(|object| object["kind"] == kind).cloned().collect()
    }

    /// Patches the objects of a kind whose names end like this.
    pub fn patch(mut self, kind: &str, name: &str, patch: Value) -> Self {
        let mut found = self.0.0.iter_mut().filter(|(key, _)| key[1] == kind && key[3].ends_with(name)).peekable();
        assert!(found.peek().is_some(), "there is no {kind} {name}");
        found.for_each(|(_, object)| merge_patch(object, &patch));
        self
    }

    /// Lets all controllers do what they would at this time.
    pub fn run(mut self, now: &str) -> Self {
        let plan = result_of(native("plan", &json!({"objects": self.0.objects(), "now": now}))).unwrap();
        for step in items(&plan["steps"]) {
            self.0.apply(step, &json!(now)).unwrap();
        }
        self
    }

    /// An object a line, so that the lines in a snapshot do not move with the size of an object.
    pub fn text(&self) -> String {
        self.0.0.values().map(|object| format!("{object}\n")).collect()
    }

    pub fn saved(&self) -> TestDir {
        let dir = TestDir::empty();
        dir.write("dump.json", self.text());
        dir
    }

    pub fn why(&self, now: &str) -> String {
        self.why_of("", now)
    }

    pub fn why_of(&self, subject: &str, now: &str) -> String {
        self.assert_reads_suffice(now);
        self.saved().transcript(&[&format!("why {subject} -f dump.json --now {now}").replace("  ", " ")])
    }

    /// The state and reason of the worst object, or `well`.
    pub fn worst(&self, now: &str) -> String {
        self.assert_reads_suffice(now);
        let answer = result_of(native("explain", &json!({"objects": self.0.objects(), "now": now}))).unwrap();
        let brief = |worst: &Value| format!("{} {}", text(&worst["state"]), text(&worst["reason"]));
        items(&answer["explanations"]).first().map_or("well".into(), brief)
    }

    /// Reading it as a live cluster leaves out nothing that an answer depends on.
    fn assert_reads_suffice(&self, now: &str) {
        for op in ["explain", "plan"] {
            let ask = |objects| result_of(native(op, &json!({"objects": objects, "now": now}))).unwrap();
            let taken = self.0.inventory(json!({"purposes": [op], "scope": "all", "now": now}));
            let all = [&items(&taken["objects"])[..1], items(&self.0.objects())].concat();
            assert_eq!(ask(taken["objects"].clone()), ask(all.into()), "{op}");
        }
    }
}

pub fn condition(r#type: &str, status: &str, reason: &str, message: &str, since: &str) -> Value {
    json!({"type": r#type, "status": status, "reason": reason, "message": message, "lastTransitionTime": since})
}

pub fn conditions(all: impl IntoIterator<Item = Value>) -> Value {
    json!({"status": {"conditions": Vec::from_iter(all)}})
}

/// Each transcript under its heading.
pub fn scenes<const N: usize>(scenes: [(&str, String); N]) -> String {
    scenes.map(|(heading, transcript)| format!("# {heading}\n{transcript}")).join("\n")
}
