//! Files that are not manifests, or not yet: what kustomize and Helm render, and what a failed command left.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use crate::Source;
use crate::error::Error;
use crate::known::{has_only_unread_kinds, is_unread_kind, kinds_in};
use crate::source::has_extension;

/// How kubectl begins the errors that are nothing else.
const ERROR_STARTS: [&str; 4] =
    ["Error from server", "Unable to connect to the server", "The connection to the server", "No resources found"];
/// How it, git, Helm and kustomize begin others. Some unrelated file may have these as keys.
const ERROR_KEYS: [&str; 3] = ["error: ", "Error: ", "fatal: "];

/// It may stand after objects, if only some could be fetched. Its text may hold an address, so it is not repeated.
pub(crate) fn command_error(file: &Source) -> Option<Error> {
    let may_be_output = file.text.trim().lines().nth(1).is_none() || file.text.contains("apiVersion");
    let starts = || ERROR_STARTS.iter().chain(ERROR_KEYS.iter().filter(|_| may_be_output));
    let is_error = |line: &str| starts().any(|start| line.starts_with(start));
    let line = file.text.lines().position(is_error)? + 1;
    let cause = "has a command's error message instead of objects; run that command again";
    Some(Error::at(format_args!("{}:{line}", file.name), cause))
}

/// `is_unreadable` says whether the file fails as YAML. Manifests hold `{{` too, as in Prometheus' rules.
pub(crate) fn template(file: &Source, is_unreadable: bool) -> Option<Error> {
    let is_action = |line: &str| line.contains("{{") && !line.trim_start().starts_with('#');
    let line = file.text.contains("{{").then(|| file.text.lines().position(is_action))?? + 1;
    let templates = Path::new(&file.name).ancestors().filter(|folder| folder.ends_with("templates"));
    let chart = templates.filter_map(Path::parent).find(|chart| chart.join("Chart.yaml").is_file());
    let is_bare_action = |line: &str| {
        let value = line.split_once(": ").map_or(line, |(_, value)| value).trim_start_matches([' ', '-']);
        value.starts_with("{{") || line.trim_start().starts_with("{{")
    };
    let cause = match chart {
        Some(chart) => format!("is a Helm template; render it with: helm template {}", shown(chart)),
        None if is_unreadable && file.text.lines().any(is_bare_action) => {
            "is a template; render it first, as with: helm template CHART".into()
        }
        None => return None,
    };
    Some(Error::at(format_args!("{}:{line}", file.name), cause))
}

/// Whether an object refers to a chart's values, which quotes make valid YAML. Annotations may hold any text.
pub(crate) fn has_chart_values(json: &str) -> bool {
    fn refers(value: &Value) -> bool {
        let is_of_chart = |action: &str| {
            [".Values.", ".Release."].iter().any(|it| action.trim_start_matches([' ', '-']).starts_with(it))
        };
        match value {
            Value::String(text) => text.split("{{").skip(1).any(is_of_chart),
            Value::Array(items) => items.iter().any(refers),
            Value::Object(members) => members.iter().any(|(key, member)| key != "annotations" && refers(member)),
            _ => false,
        }
    }
    json.contains("{{") && serde_json::from_str(json).is_ok_and(|object| refers(&object))
}

/// Such a file is often empty on purpose.
pub(crate) fn is_chart_values(file: &Source) -> bool {
    Path::new(&file.name).file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"values"))
}

pub(crate) fn is_json_patch(json: &str) -> bool {
    #[derive(serde::Deserialize)]
    #[expect(dead_code, reason = "only their presence counts")]
    struct Step {
        op: String,
        path: String,
    }
    serde_json::from_str::<Vec<Step>>(json).is_ok_and(|steps| !steps.is_empty())
}

/// A kustomization's fields, and the folder that its paths count from.
pub(crate) struct Kustomization<'a> {
    fields: Map<String, Value>,
    folder: &'a Path,
}

impl<'a> Kustomization<'a> {
    /// kustomize goes by the file's name, and needs no `apiVersion`.
    pub(crate) fn of(file: &'a Source, api_version: Option<&str>, json: &str) -> Option<Self> {
        let path = Path::new(&file.name);
        let is_named_so = || path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("kustomization"));
        let is_one = api_version.map_or_else(is_named_so, |version| version.starts_with("kustomize.config.k8s.io/"));
        Some(Self { fields: is_one.then(|| serde_json::from_str(json).ok())??, folder: path.parent()? })
    }

    pub(crate) fn explained(&self) -> String {
        format!(
            "is a kustomization, which reckon does not apply; render it with: kubectl kustomize {}",
            shown(self.folder)
        )
    }

    /// False if it only gathers, names and labels what is among `inputs` anyway or is downloaded, or patches kinds that
    /// nothing reads.
    pub(crate) fn matters(&self, inputs: &[PathBuf]) -> bool {
        let is_read = |resource: &Value| {
            let path = resource.as_str().and_then(|path| self.folder.join(path).canonicalize().ok());
            path.is_some_and(|path| {
                inputs.iter().filter_map(|it| it.canonicalize().ok()).any(|it| path.starts_with(it))
            })
        };
        let is_remote =
            |resource: &Value| resource.as_str().is_some_and(|it| it.contains("://") || it.starts_with("github.com/"));
        self.leaves_a_manifest_out()
            || self.fields.iter().any(|(field, value)| {
                let mut entries = value.as_array().into_iter().flatten();
                match field.as_str() {
                    "apiVersion" | "kind" | "metadata" | "namespace" | "images" | "labels" | "commonLabels"
                    | "namePrefix" | "nameSuffix" | "configMapGenerator" | "secretGenerator" | "generatorOptions" => {
                        false
                    }
                    "resources" | "bases" => !entries.all(|entry| is_read(entry) || is_remote(entry)),
                    "patches" | "patchesStrategicMerge" | "patchesJson6902" => {
                        !entries.all(|it| self.patches_unread_kind(it))
                    }
                    _ => true,
                }
            })
    }

    /// A file beside it that it does not name is not applied, but would be read.
    fn leaves_a_manifest_out(&self) -> bool {
        let named = Value::from(self.fields.clone()).to_string();
        let is_left_out = |path: PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_unnamed =
                has_extension(&path, &["yaml", "yml"]) && !name.starts_with('.') && !named.contains(&*name);
            is_unnamed
                && path.is_file()
                && fs::read_to_string(&path).is_ok_and(|text| kinds_in(&text).any(|kind| !is_unread_kind(kind)))
        };
        fs::read_dir(shown(self.folder)).into_iter().flatten().flatten().map(|entry| entry.path()).any(is_left_out)
    }

    fn patches_unread_kind(&self, entry: &Value) -> bool {
        if let Some(target) = entry.get("target") {
            return target["kind"].as_str().is_some_and(is_unread_kind);
        }
        let is_unread_file = |path| fs::read_to_string(path).is_ok_and(|text| has_only_unread_kinds(&text));
        [entry, &entry["path"], &entry["patch"]].into_iter().filter_map(Value::as_str).any(|text| {
            let path = self.folder.join(text);
            has_only_unread_kinds(text) || (path.is_file() && is_unread_file(path))
        })
    }
}

fn shown(folder: &Path) -> String {
    if folder.as_os_str().is_empty() { ".".into() } else { folder.display().to_string() }
}
