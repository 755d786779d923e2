//! Runs a policy module as Kubewarden's policy server does: compiled once, with a new instance for each request.

use std::error::Error;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use flate2::read::GzDecoder;
use serde_json::{Value, json};
use wapc::WapcHost;
use wasmtime_provider::wasmtime::{Cache, CacheConfig, Config, Engine, Module};
use wasmtime_provider::{WasmtimeEngineProviderBuilder, WasmtimeEngineProviderPre};

pub const POLICY: &str = "dist/reckon-policy.wasm";

/// A path from the root of the repository.
pub fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(relative)
}

pub fn module(relative: &str) -> Vec<u8> {
    fs::read(path(relative)).unwrap_or_else(|error| panic!("{relative}: {error}; run this through make"))
}

/// The corpus's cases of `admission.review`.
pub fn cases() -> Vec<Value> {
    let file = File::open(path("tests/corpus/admission.jsonl.gz")).expect("the corpus");
    let lines = BufReader::new(GzDecoder::new(file)).lines();
    lines.map(|line| serde_json::from_str(&line.expect("a line")).expect("a case")).collect()
}

pub struct Policy(WasmtimeEngineProviderPre);

impl Policy {
    pub fn compile(bytes: &[u8]) -> Self {
        // The compiler is built unoptimised, so its work is kept for the next run.
        let mut cache = CacheConfig::new();
        cache.with_directory(path("target/policy-host/compiled"));
        let engine = Engine::new(Config::new().cache(Some(Cache::new(cache).expect("a cache")))).expect("an engine");
        let module = Module::new(&engine, bytes).expect("a valid module");
        Self(WasmtimeEngineProviderBuilder::new().engine(engine).module(module).build_pre().expect("known imports"))
    }

    /// Panics if the module traps or gives a waPC error.
    pub fn call(&self, function: &str, payload: &[u8], cluster: &Cluster) -> Vec<u8> {
        let cluster = cluster.clone();
        let callback = move |_, binding: &str, namespace: &str, operation: &str, payload: &[u8]| {
            assert_eq!((binding, namespace), ("kubewarden", "kubernetes"));
            cluster.answer(operation, &serde_json::from_slice(payload)?)
        };
        let instance = Box::new(self.0.rehydrate(None).expect("an instance"));
        let host = WapcHost::new(instance, Some(Box::new(callback))).expect("an instance that starts");
        host.call(function, payload).unwrap_or_else(|error| panic!("{function} failed: {error}"))
    }
}

/// Stands in for Kubewarden's host calls. By default it grants nothing.
#[derive(Clone, Default)]
pub struct Cluster {
    pub objects: Arc<Vec<Value>>,
    /// As a policy's `contextAwareResources`.
    pub granted: Arc<Vec<Value>>,
    /// The operation and kind of each call so far.
    pub calls: Arc<Mutex<Vec<String>>>,
}

impl Cluster {
    fn answer(&self, operation: &str, lookup: &Value) -> Result<Vec<u8>, Box<dyn Error + Send + Sync>> {
        self.calls.lock().expect("no panic").push(format!("{operation} {}", lookup["kind"].as_str().unwrap_or("?")));
        if !self.granted.contains(&json!({"apiVersion": lookup["api_version"], "kind": lookup["kind"]})) {
            return Err("the policy has not been granted access".into());
        }
        let has = |object: &Value, field| lookup[field].is_null() || lookup[field] == object["metadata"][field];
        let mut found = self.objects.iter().filter(|object| {
            object["kind"] == lookup["kind"]
                && group(&object["apiVersion"]) == group(&lookup["api_version"])
                && has(object, "namespace")
                && has(object, "name")
        });
        let untyped = |object: &Value| json!({"metadata": object["metadata"], "spec": object["spec"]});
        let answer = match (operation, lookup["name"].is_string(), lookup["namespace"].is_string()) {
            ("get_resource", true, _) => found.next().ok_or("not found")?.clone(),
            ("list_resources_by_namespace", false, true) | ("list_resources_all", false, false) => {
                json!({"items": found.map(untyped).collect::<Vec<_>>()})
            }
            _ => panic!("Kubewarden would not take {lookup} for {operation}"),
        };
        Ok(answer.to_string().into())
    }
}

fn group(api_version: &Value) -> Option<&str> {
    Some(api_version.as_str()?.rsplit_once('/')?.0)
}
