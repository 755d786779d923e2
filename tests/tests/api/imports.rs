//! The core's imports run one way, and no area imports another.

use std::fs;
use std::path::Path;

/// A module may use those of later layers only.
const LAYERS: [&[&str]; 7] = [
    &["api"],
    &["diff"],
    &["report", "admission"],
    &["worker", "bootstrap", "latency", "upgrade", "hpa"],
    &["engine"],
    &["plan", "jq"],
    &["kube"],
];

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

/// The top-level modules that code names after `crate::`, alone or in braces. Comments may link to any, and an area may
/// give a public name to what is built on it.
fn used(source: &str) -> Vec<String> {
    let code: String =
        source.lines().filter(|line| !["//", "pub use "].iter().any(|it| line.trim_start().starts_with(it))).collect();
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split(';').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths.map(|path| path.trim_start().chars().take_while(char::is_ascii_alphanumeric).collect()).collect()
}

fn breaches(path: &Path, module: &str) -> Vec<String> {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().flat_map(|entry| breaches(&entry.unwrap().path(), module)).collect();
    }
    let source = fs::read_to_string(path).unwrap();
    let is_breach = |other: &String| other != module && layer(other).is_some() && layer(other) <= layer(module);
    // A path that climbs out of its module would get round the rule.
    let depth = path.iter().rev().take_while(|part| *part != module).count() - usize::from(path.ends_with("mod.rs"));
    let climbs = source.lines().any(|line| line.starts_with(&format!("use {}", "super::".repeat(depth + 1))));
    let others = used(&source).into_iter().filter(is_breach).chain(climbs.then(|| "its parent".into()));
    others.map(|other| format!("{} uses {other}", path.display())).collect()
}

#[test]
fn every_module_uses_only_later_layers() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../core/src");
    let folders = fs::read_dir(source).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir());
    let mut checked = 0;
    for folder in folders {
        let module = folder.file_name().unwrap().to_str().unwrap();
        assert!(layer(module).is_some(), "{module} has no layer");
        assert_eq!(breaches(&folder, module), [""; 0]);
        checked += 1;
    }
    assert_eq!(checked, LAYERS.concat().len());
}

#[test]
fn every_form_of_an_import_is_seen() {
    let source = "use crate::{Error,\n worker};\n/// [`crate::api`]\nfn f(_: crate::hpa::Series) {}";
    assert_eq!(used(source), ["Error", "worker", "hpa"]);
}
