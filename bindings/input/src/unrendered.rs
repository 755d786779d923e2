//! Files that are not manifests, or not yet: what kustomize and Helm render, and what a failed command left.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use crate::Source;
use crate::error::Error;
use crate::known::{has_only_unread_kinds, is_unread_kind};

/// How kubectl, git, Helm and kustomize begin their errors.
const ERROR_STARTS: [&str; 7] = [
    "error: ",
    "Error: ",
    "fatal: ",
    "Error from server",
    "Unable to connect to the server",
    "The connection to the server",
    "No resources found",
];

/// It may stand after objects, if only some could be fetched. Its text may hold an address, so it is not repeated.
pub(crate) fn command_error(file: &Source) -> Option<Error> {
    let is_error = |line: &str| ERROR_STARTS.iter().any(|start| line.starts_with(start));
    let line = file.text.lines().position(is_error)? + 1;
    let cause = "holds a message of the command that wrote the file, in place of objects; run that command again";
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

/// Whether a value holds a reference to a chart's values. Quotes make that valid YAML.
pub(crate) fn has_chart_values(json: &str) -> bool {
    let refers =
        |rest: &str| [".Values.", ".Release."].iter().any(|it| rest.trim_start_matches([' ', '-']).starts_with(it));
    json.contains("{{") && json.split("{{").skip(1).any(refers)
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

    /// False if it only gathers and labels files that are among `inputs` anyway, or patches kinds that nothing reads.
    pub(crate) fn matters(&self, inputs: &[PathBuf]) -> bool {
        let is_read = |resource: &Value| {
            let path = resource.as_str().and_then(|path| self.folder.join(path).canonicalize().ok());
            path.is_some_and(|path| {
                inputs.iter().filter_map(|it| it.canonicalize().ok()).any(|it| path.starts_with(it))
            })
        };
        self.fields.iter().any(|(field, value)| {
            let mut entries = value.as_array().into_iter().flatten();
            match field.as_str() {
                "apiVersion" | "kind" | "metadata" | "namespace" | "images" | "labels" | "commonLabels"
                | "commonAnnotations" | "configMapGenerator" | "secretGenerator" | "generatorOptions" => false,
                "resources" | "bases" => !entries.all(is_read),
                "patches" | "patchesStrategicMerge" | "patchesJson6902" => {
                    !entries.all(|it| self.patches_unread_kind(it))
                }
                _ => true,
            }
        })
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
