//! Finds the Kubernetes objects in files and folders.

use std::collections::HashMap;
use std::path::Path;

use reckon_core::api::Identity;
use reckon_core::kube::Json;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use walkdir::WalkDir;

use super::documents;
use super::manifests::Key;
use super::origin::{Locator, Origin};
use super::source::has_extension;
use super::{Manifests, Source};
use crate::error::Error;

/// As much of a value as tells an object from a list of them.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Header {
    api_version: Option<String>,
    kind: Option<String>,
    #[serde(skip_serializing)]
    metadata: Option<serde::de::IgnoredAny>,
}

#[derive(Default)]
pub(crate) struct Loader {
    /// `None` for an object of which there are differing copies.
    found: Vec<(Origin, Option<Json>)>,
    seen: HashMap<Key, usize>,
    faults: Vec<Error>,
    warnings: Vec<Error>,
}

impl Loader {
    pub(crate) fn folder(&mut self, root: &Path) {
        let is_visible =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
        for entry in WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_visible) {
            let source = match entry {
                Ok(entry) if !entry.file_type().is_file() => continue,
                Ok(entry) if !has_extension(entry.path(), &["yaml", "yml", "json"]) => continue,
                Ok(entry) => Source::read(entry.path()),
                Err(error) => Err(Error::at(root.display(), error)),
            };
            match source {
                Ok(source) => self.file(source, false),
                Err(error) => self.faults.push(error),
            }
        }
    }

    pub(crate) fn file(&mut self, file: Source, is_named: bool) {
        let mut locator = Locator::new(&file, is_named);
        let documents = documents::split(&file);
        if documents.is_empty() && is_named {
            self.warnings.push(Error::at(&file.name, "is empty"));
        }
        for document in documents {
            match document {
                Ok(document) => self.value(&document.json, &locator.document(&document), None, &mut locator),
                Err(error) => self.faults.push(error),
            }
        }
    }

    /// `list` is set for an element of a list. Lists are opened two deep, which is enough for `jq --slurp`.
    fn value(&mut self, json: &str, origin: &Origin, list: Option<(&Header, usize)>, locator: &mut Locator<'_>) {
        #[derive(Deserialize)]
        struct List<'a> {
            kind: Option<String>,
            #[serde(borrow)]
            items: Option<Vec<&'a RawValue>>,
            #[serde(rename = "apiVersion")]
            api_version: Option<String>,
        }
        let depth = list.map_or(0, |(_, depth)| depth);
        let (items, field, implied) = if json.starts_with('[') {
            (serde_json::from_str(json).ok(), "", Header::default())
        } else {
            match serde_json::from_str::<List<'_>>(json) {
                Ok(List { kind: Some(kind), items, api_version })
                    if kind == "List" || kind.ends_with("List") && items.is_some() =>
                {
                    // An API server leaves the kind out of the elements of a list of one kind.
                    let kind = kind.strip_suffix("List").filter(|kind| !kind.is_empty()).map(String::from);
                    let api_version = api_version.filter(|_| kind.is_some());
                    (Some(items.unwrap_or_default()), ".items", Header { api_version, kind, metadata: None })
                }
                _ => (None, "", Header::default()),
            }
        };
        let Some(items) = items.filter(|_| depth < 2) else {
            return self.object(json, origin, list.map(|(header, _)| header), locator.is_named);
        };
        for (index, item) in items.into_iter().map(RawValue::get).enumerate() {
            let origin = locator.element(origin, field, index, item);
            self.value(item, &origin, Some((&implied, depth + 1)), locator);
        }
    }

    fn object(&mut self, text: &str, origin: &Origin, implied: Option<&Header>, is_named: bool) {
        let identified = text.parse::<Json>().and_then(|json| {
            let header = json.decode::<Header>().unwrap_or_default();
            let json = match implied.filter(|implied| implied.kind.is_some() && header.kind.is_none()) {
                Some(implied) => json.patched(&Json::from_value(implied)?),
                None => json,
            };
            let is_something_else = !is_named && header.kind.is_none() && header.metadata.is_none();
            match Identity::of(&json) {
                Err(_) if is_something_else => Ok(None),
                identity => Ok(Some((identity?, json))),
            }
        });
        match identified {
            Ok(Some((identity, json))) => self.keep(&identity, json, origin),
            Ok(None) => {}
            Err(error) => self.faults.push(Error::at(origin.place(text, &error.path().unwrap_or_default()), error)),
        }
    }

    fn keep(&mut self, Identity { reference, cluster, .. }: &Identity, json: Json, origin: &Origin) {
        let key = Key::new(reference, &reference.namespace, cluster.as_deref());
        let Some(&first) = self.seen.get(&key).filter(|_| !reference.name.is_empty()) else {
            self.seen.insert(key, self.found.len());
            self.found.push((origin.clone(), Some(json)));
            return;
        };
        let (first_origin, kept) = &mut self.found[first];
        if kept.as_ref() != Some(&json) {
            *kept = None;
            let cause =
                format!("{reference} differs from its copy at {}, so both are left out", first_origin.place("", ""));
            self.faults.push(Error::at(origin.place("", ""), cause));
        }
    }

    pub(crate) fn finish(self) -> Manifests {
        let (origins, objects) = self.found.into_iter().filter_map(|(origin, json)| Some((origin, json?))).unzip();
        Manifests { objects, origins, faults: self.faults, warnings: self.warnings, ..Manifests::default() }
    }
}
