//! Runs a policy module as Kubewarden's policy server does: compiled once, with a new instance for each request.

mod cluster;

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;
use serde_json::Value;
use wapc::WapcHost;
use wasmtime_provider::wasmtime::{Cache, CacheConfig, Config, Engine, Module};
use wasmtime_provider::{WasmtimeEngineProviderBuilder, WasmtimeEngineProviderPre};

pub use cluster::{Cluster, Rights};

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
            Ok(cluster.answer(operation, &serde_json::from_slice(payload)?)?.to_string().into())
        };
        let instance = Box::new(self.0.rehydrate(None).expect("an instance"));
        let host = WapcHost::new(instance, Some(Box::new(callback))).expect("an instance that starts");
        host.call(function, payload).unwrap_or_else(|error| panic!("{function} failed: {error}"))
    }
}
