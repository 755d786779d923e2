//! Finds the Kubernetes objects in files and folders, and says of all else what it is.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use reckon_core::api::Identity;
use reckon_core::kube::{Json, Reference};
use reckon_core::plan::Inventory;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use walkdir::WalkDir;

use crate::documents::{self, Document};
use crate::error::{Error, Result};
use crate::known::{has_only_unread_kinds, is_unread_kind};
use crate::lists::{List, Pages};
use crate::manifests::Key;
use crate::origin::{Locator, Origin};
use crate::source::has_extension;
use crate::unrendered::{self, Kustomization};
use crate::yaml::YamlReader;
use crate::{Manifests, Source};

/// As much of a value as tells a Kubernetes object from other things.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Header {
    api_version: Option<String>,
    kind: Option<String>,
    #[serde(skip_serializing)]
    metadata: Option<IgnoredAny>,
    /// A Helm chart has this beside its `apiVersion`.
    #[serde(skip_serializing)]
    name: Option<IgnoredAny>,
}

impl Header {
    fn is_something_else(&self) -> bool {
        self.kind.is_none() && self.metadata.is_none() && (self.api_version.is_none() || self.name.is_some())
    }
}

/// One file, while it is read.
struct File<'a> {
    source: &'a Source,
    locator: Locator<'a>,
    /// One that was only found in a folder may well hold other things than objects.
    is_named: bool,
    holds_something_else: bool,
}

#[derive(Default)]
pub(crate) struct Loader<'a> {
    inputs: &'a [PathBuf],
    yaml: YamlReader,
    pages: Pages,
    /// `None` for an object of which there are differing copies.
    found: Vec<(Origin, Option<Json>)>,
    seen: HashMap<Key, usize>,
    repeats: Vec<(Rc<str>, Json)>,
    has_inventory: bool,
    faults: Vec<Error>,
    warnings: Vec<Error>,
}

impl<'a> Loader<'a> {
    pub(crate) fn load(inputs: &'a [PathBuf]) -> Result<Manifests> {
        let mut loader = Self { inputs, ..Self::default() };
        for path in inputs {
            if path.is_dir() {
                loader.folder(path);
            } else {
                loader.file(&Source::read(path)?, true);
            }
        }
        let Self { found, mut faults, warnings, pages, repeats, has_inventory, .. } = loader;
        faults.extend(pages.into_faults());
        let (origins, objects) = found.into_iter().filter_map(|(origin, json)| Some((origin, json?))).unzip();
        let mut manifests = Manifests { objects, origins, faults, warnings, repeats, ..Manifests::default() };
        for position in (0..manifests.objects.len()).filter(|_| has_inventory) {
            if Reference::of(&manifests.objects[position]).is_ok_and(|object| Inventory::is_kind_of(&object)) {
                manifests.take_in_inventory(position);
            }
        }
        Ok(manifests)
    }

    /// A fault if it matters to the answer, and otherwise a warning.
    fn remark(&mut self, remark: Error, matters: bool) {
        if matters { &mut self.faults } else { &mut self.warnings }.push(remark);
    }

    fn folder(&mut self, root: &Path) {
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
                Ok(source) => self.file(&source, false),
                Err(error) => self.faults.push(error),
            }
        }
    }

    fn file(&mut self, source: &Source, is_named: bool) {
        if source.text.trim().is_empty() {
            let cause = "is empty, as after a command that failed; if that is meant, put a comment in it";
            return self.remark(Error::at(&source.name, cause), is_named || !unrendered::is_chart_values(source));
        }
        if let Some(error) = unrendered::command_error(source) {
            return self.faults.push(error);
        }
        let documents = documents::split(source, &mut self.yaml);
        if let Some(template) = unrendered::template(source, documents.iter().any(|document| document.json.is_err())) {
            return self.remark(template, !has_only_unread_kinds(&source.text));
        }
        let mut file = File { source, locator: Locator::new(source), is_named, holds_something_else: false };
        if documents.is_empty() {
            self.warnings.push(Error::at(&source.name, "holds no object"));
        }
        for Document { span, json, overridden } in documents {
            self.warnings.extend(overridden);
            match json {
                Ok(json) => self.value(&json, &file.locator.document(span, &json), None, &mut file),
                Err(error) => self.remark(error, !has_only_unread_kinds(&source.text[span])),
            }
        }
        if file.holds_something_else {
            self.warnings
                .push(Error::at(&source.name, "holds other things than Kubernetes objects, which are passed over"));
        }
    }

    /// `list` is set for an element of a list. Lists are opened two deep, which is enough for `jq --slurp`.
    fn value(&mut self, json: &str, origin: &Origin, list: Option<(&Header, usize)>, file: &mut File<'_>) {
        let depth = list.map_or(0, |(_, depth)| depth);
        let (items, field, implied) = if depth == 2 {
            return self.object(json, origin, list, file);
        } else if json.starts_with('[') {
            if unrendered::is_json_patch(json) {
                let cause = "is a patch, which reckon does not apply; render it with: kubectl kustomize";
                return self.remark(Error::at(origin.place("", ""), cause), file.is_named);
            }
            (serde_json::from_str(json).unwrap_or_default(), "", Header::default())
        } else if let Some(list) = List::of(json) {
            let (implied, items) = self.open(list, origin);
            (items, ".items", implied)
        } else {
            return self.object(json, origin, list, file);
        };
        // What a List holds is meant as an object, wherever the file was found.
        let was_named = file.is_named;
        file.is_named |= !field.is_empty();
        for (index, item) in items.into_iter().map(RawValue::get).enumerate() {
            let origin = file.locator.element(origin, field, index, item);
            self.value(item, &origin, Some((&implied, depth + 1)), file);
        }
        file.is_named = was_named;
    }

    /// Gives what the items lack, since an API server leaves the kind out in a list of one kind.
    fn open<'j>(&mut self, list: List<'j>, origin: &Origin) -> (Header, Vec<&'j RawValue>) {
        let place = || origin.place("", "");
        if let Some(cause) = list.cut() {
            self.faults.push(Error::at(place(), cause));
            return Default::default();
        }
        if matches!(list.items, Some(None)) {
            self.warnings.push(Error::at(place(), "is a List with nothing after its key items"));
        }
        self.pages.add(&list, place);
        let kind = list.kind.as_ref().and_then(|kind| kind.strip_suffix("List")).filter(|kind| !kind.is_empty());
        let api_version = list.api_version.filter(|_| kind.is_some());
        (
            Header { api_version, kind: kind.map(Into::into), ..Header::default() },
            list.items.flatten().unwrap_or_default(),
        )
    }

    fn object(&mut self, text: &str, origin: &Origin, list: Option<(&Header, usize)>, file: &mut File<'_>) {
        let placed =
            |error: reckon_core::Error| Error::at(origin.place(text, &error.path().unwrap_or_default()), error);
        let json = match text.parse::<Json>() {
            Ok(json) => json,
            Err(error) => return self.faults.push(placed(error)),
        };
        let header = json.decode::<Header>().unwrap_or_default();
        if let Some(kustomization) = Kustomization::of(file.source, header.api_version.as_deref(), text) {
            let remark = Error::at(origin.place("", ""), kustomization.explained());
            return self.remark(remark, kustomization.matters(self.inputs));
        }
        let identified = match list.filter(|(implied, _)| implied.kind.is_some() && header.kind.is_none()) {
            Some((implied, _)) => Json::from_value(implied).map(|implied| json.patched(&implied)),
            None => Ok(json),
        };
        // Bare text is what a failed command or a proxy leaves.
        let is_json = has_extension(Path::new(&file.source.name), &["json"]);
        let may_be_other = !file.is_named && (list.is_some() || text.starts_with('{') || is_json);
        match identified.and_then(|json| Ok((Identity::of(&json)?, json))) {
            Ok((identity, _)) if identity.is_known && is_template(&identity, text) => {
                let cause = "is a Helm template; render it first, with: helm template CHART";
                self.faults.push(Error::at(origin.place("", ""), cause));
            }
            Ok((identity, json)) => {
                let doubt = || {
                    Error::at(
                        origin.place("", ""),
                        format_args!("{} has no spec, so it may be cut short", identity.reference),
                    )
                };
                self.warnings.extend(identity.lacks_spec.then(doubt));
                self.keep(&identity, json, origin);
            }
            Err(_) if may_be_other && header.is_something_else() && !has_kind(text) => file.holds_something_else = true,
            Err(error) => self.remark(placed(error), !header.kind.as_deref().is_some_and(is_unread_kind)),
        }
    }

    fn keep(&mut self, Identity { reference, cluster, is_known, .. }: &Identity, json: Json, origin: &Origin) {
        self.has_inventory |= Inventory::is_kind_of(reference);
        let key = Key::new(reference, &reference.namespace, cluster.as_deref());
        let Some(&first) = self.seen.get(&key).filter(|_| !reference.name.is_empty()) else {
            self.seen.insert(key, self.found.len());
            self.found.push((origin.clone(), Some(json)));
            return;
        };
        let (first_origin, kept) = &mut self.found[first];
        if kept.as_ref() != Some(&json) {
            self.repeats.extend(kept.take().map(|first| (first_origin.file.clone(), first)));
            let cause =
                format!("{reference} differs from its copy at {}, so both are left out", first_origin.place("", ""));
            self.remark(Error::at(origin.place("", ""), cause), *is_known);
        }
        self.repeats.push((origin.file.clone(), json));
    }
}

/// Also where it is not text, so that the header cannot be read.
fn has_kind(json: &str) -> bool {
    serde_json::from_str::<HashMap<String, IgnoredAny>>(json).is_ok_and(|fields| fields.contains_key("kind"))
}

/// These two kinds may hold any text, and so may an object that a server has stored.
fn is_template(identity: &Identity, json: &str) -> bool {
    unrendered::has_chart_values(json)
        && !matches!(identity.reference.kind.as_str(), "ConfigMap" | "Secret")
        && !json.contains("\"resourceVersion\"")
}
