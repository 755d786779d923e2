//! The cases under `corpus/` and `cases/`, and how one is checked.

use std::collections::BTreeSet;
use std::error::Error;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use flate2::read::GzDecoder;
use reckon_core::kube::Duration;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::compare::{Extra, compare, normal};
use crate::world::{World, identity, items, text};

const MAX_PASSES: usize = 40;

/// Answers an operation and its request with the response.
pub type Surface<'a> = &'a mut dyn FnMut(&str, &Value) -> Value;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub name: String,
    /// Where the expected value comes from, and why.
    pub source: Option<String>,
    pub note: Option<String>,
    pub op: String,
    pub request: Value,
    pub expect: Value,
    /// Set for controllers that take one step a pass by design.
    pub passes: Option<usize>,
    #[serde(default)]
    ignore: Vec<String>,
}

/// Every file's name and cases: the recorded ones under `corpus/`, then those written by hand under `cases/`.
pub static CORPUS: LazyLock<Vec<(String, Vec<Case>)>> = LazyLock::new(|| {
    let files = |folder| fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).expect("a folder of cases");
    let paths = |folder| files(folder).map(|entry| entry.expect("a file of cases").path()).collect::<BTreeSet<_>>();
    let read = |path: PathBuf| read_cases(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    ["corpus", "cases"].into_iter().flat_map(paths).map(read).collect()
});

/// A file that would be passed over is an error, since its author thinks that it is tested.
pub fn read_cases(path: &Path) -> Result<(String, Vec<Case>), Box<dyn Error>> {
    let file = path.file_name().unwrap_or_default().to_string_lossy();
    let (name, cases): (_, Vec<Case>) = if let Some(name) = file.strip_suffix(".jsonl.gz") {
        let lines = io::read_to_string(GzDecoder::new(File::open(path)?))?;
        (name, serde_json::Deserializer::from_str(&lines).into_iter().collect::<Result<_, _>>()?)
    } else if let Some(name) = file.strip_suffix(".json") {
        (name, serde_json::from_str(&fs::read_to_string(path)?)?)
    } else {
        return Err("is neither a list of cases in .json nor a .jsonl.gz".into());
    };
    let asserts = |case: &&Case| ["result", "error", "changed"].iter().any(|key| case.expect.get(key).is_some());
    match cases.iter().find(|case| !asserts(case)) {
        Some(case) => Err(format!("{:?} expects no result, error or changed", case.name).into()),
        None if cases.is_empty() => Err("has no case".into()),
        None => Ok((name.into(), cases)),
    }
}

pub fn all_cases() -> impl Iterator<Item = &'static Case> {
    CORPUS.iter().flat_map(|(_, cases)| cases)
}

/// The core itself as a surface.
pub fn native(op: &str, request: &Value) -> Value {
    serde_json::from_str(&reckon_core::api::call(op, request.to_string().as_bytes())).expect("a response is JSON")
}

pub fn result_of(mut response: Value) -> Result<Value, String> {
    response.get_mut("result").map(Value::take).ok_or_else(|| format!("no result: {response}"))
}

/// Where a reconciler comes to rest.
pub struct Settled {
    pub world: World,
    pub last_plan: Value,
    pub event_reasons: BTreeSet<String>,
}

impl Case {
    pub fn is_reconciler(&self) -> bool {
        self.expect.get("changed").is_some()
    }

    /// The case's request in another world.
    pub fn request_with(&self, objects: Value) -> Value {
        let mut request = self.request.clone();
        request["objects"] = objects;
        request
    }

    pub fn check(&self, surface: Surface<'_>) -> Result<(), String> {
        if self.is_reconciler() {
            let settled = self.settle(surface)?;
            return self.check_world(&settled.world).and_then(|()| self.check_ending(&settled));
        }
        let response = surface(&self.op, &self.request);
        match self.expect.get("result") {
            Some(result) => compare(result, &result_of(response)?, "result", Extra::Allowed),
            None if matches!(text(&response["error"]["code"]), "" | "Internal" | "UnknownOperation") => {
                Err(format!("want an error, got {response}"))
            }
            None => Ok(()),
        }
    }

    /// Calls and applies, at the same `now`, until a pass changes nothing.
    pub fn settle(&self, surface: Surface<'_>) -> Result<Settled, String> {
        let world = World::of(items(&self.request["objects"]));
        let mut settled = Settled { world, last_plan: Value::Null, event_reasons: BTreeSet::new() };
        let now = self.request.get("now").cloned().unwrap_or(json!("2000-01-01T00:00:00Z"));
        for _ in 0..self.passes.unwrap_or(MAX_PASSES) {
            let before = settled.world.clone();
            settled.last_plan = result_of(surface(&self.op, &self.request_with(before.objects())))?;
            settled
                .event_reasons
                .extend(items(&settled.last_plan["events"]).iter().map(|event| text(&event["reason"]).into()));
            settled.world.apply(&settled.last_plan, &now)?;
            if settled.world == before {
                return Ok(settled);
            }
        }
        self.passes.map(|_| settled).ok_or_else(|| format!("not settled after {MAX_PASSES} passes"))
    }

    pub fn check_world(&self, world: &World) -> Result<(), String> {
        let ignored: Vec<_> = self.ignore.iter().map(String::as_str).chain(["message", "description"]).collect();
        let mut wanted = World::of(items(&self.request["objects"]).iter().chain(items(&self.expect["changed"])));
        for gone in items(&self.expect["deleted"]) {
            wanted.0.remove(&identity(gone));
        }
        wanted.0.keys().chain(world.0.keys().filter(|key| !wanted.0.contains_key(*key))).try_for_each(|key| {
            let [want, got] =
                [&wanted, world].map(|side| side.0.get(key).map_or(Value::Null, |object| normal(object, &ignored, "")));
            compare(&want, &got, &key.join("/"), Extra::Refused)
        })
    }

    fn check_ending(&self, settled: &Settled) -> Result<(), String> {
        let (expect, plan) = (&self.expect, &settled.last_plan);
        if plan["failure"].is_null() == (expect["failed"] == true) {
            return Err(format!("failure: want {}, got {}", expect["failed"], plan["failure"]));
        }
        let delay = |value: &Value| text(&value["requeueAfter"]).parse::<Duration>().ok();
        if let Some(longest) = delay(expect)
            && !delay(plan).is_some_and(|asked| Duration::ZERO < asked && asked <= longest)
        {
            return Err(format!("requeueAfter: want at most {longest}, got {}", plan["requeueAfter"]));
        }
        match items(&expect["events"]).iter().find(|reason| !settled.event_reasons.contains(text(reason))) {
            Some(reason) => Err(format!("event not seen: {reason}")),
            None => Ok(()),
        }
    }
}
