//! Finds the Kubernetes objects in files and folders, and says of all else what it is.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rayon::prelude::*;
use reckon_core::api::Identity;
use reckon_core::kube::{Json, Reference};
use reckon_core::plan::Inventory;
use serde::de::IgnoredAny;
use walkdir::WalkDir;

use crate::contents::{Contents, Found, Item};
use crate::documents::{self, Document, Part, span_in};
use crate::error::{Error, Result};
use crate::known::{has_only_unread_kinds, is_unread_kind};
use crate::lists::{List, Pages};
use crate::manifests::Key;
use crate::origin::{Locator, Origin};
use crate::source::has_extension;
use crate::unrendered::{self, Kustomization};
use crate::yaml::YamlReader;
use crate::{Manifests, Source};

/// So many of a folder's files are in memory at a time.
const FILES_AT_ONCE: usize = 64;

/// A file, after all that can be done for it on any thread.
struct Opened {
    source: Source,
    /// An error if it is a command's message.
    parts: Result<Vec<Part<Contents>>>,
}

impl Opened {
    fn read(path: &Path, yaml: &YamlReader) -> Result<Self> {
        let source = Source::read(path)?;
        let whole = source.text.trim_ascii();
        let parts = match Contents::of_list(whole) {
            Some(list) => Ok(vec![Part::Read(Document::json(span_in(&source.text, whole), Ok(list)))]),
            None => unrendered::command_error(&source)
                .map_or_else(|| Ok(documents::split(&source, yaml, Contents::of)), Err),
        };
        Ok(Self { source, parts })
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
                loader.file(Opened::read(path, &loader.yaml)?, true);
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
        let is_manifest = |entry: &walkdir::DirEntry| {
            entry.file_type().is_file() && has_extension(entry.path(), &["yaml", "yml", "json"])
        };
        let entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_visible);
        let entries: Vec<_> = entries.filter(|entry| entry.as_ref().map_or(true, is_manifest)).collect();
        for entries in entries.chunks(FILES_AT_ONCE) {
            let open = |entry: &Result<walkdir::DirEntry, walkdir::Error>| {
                Opened::read(entry.as_ref().map_err(|error| Error::at(root.display(), error))?.path(), &self.yaml)
            };
            for opened in entries.par_iter().map(open).collect::<Vec<_>>() {
                match opened {
                    Ok(opened) => self.file(opened, false),
                    Err(error) => self.faults.push(error),
                }
            }
        }
    }

    fn file(&mut self, Opened { ref source, parts }: Opened, is_named: bool) {
        if source.text.trim().is_empty() {
            let cause = "is empty, as after a command that failed; if that is meant, put a comment in it";
            return self.remark(Error::at(&source.name, cause), is_named || !unrendered::is_chart_values(source));
        }
        let documents = match parts {
            Ok(parts) => documents::finish(parts, source, &mut self.yaml, Contents::of),
            Err(error) => return self.faults.push(error),
        };
        if let Some(template) = unrendered::template(source, documents.iter().any(|document| document.value.is_err())) {
            return self.remark(template, !has_only_unread_kinds(&source.text));
        }
        let mut file = File { source, locator: Locator::new(source), is_named, holds_something_else: false };
        if documents.is_empty() {
            self.warnings.push(Error::at(&source.name, "has no object"));
        }
        for Document { span, is_yaml, value, overridden } in documents {
            self.warnings.extend(overridden);
            match value {
                Ok(contents) => self.contents(contents, &file.locator.document(span, is_yaml), false, &mut file),
                Err(error) => self.remark(error, !has_only_unread_kinds(&source.text[span])),
            }
        }
        if file.holds_something_else {
            self.warnings
                .push(Error::at(&source.name, "has documents that are not Kubernetes objects; they are ignored"));
        }
    }

    fn contents(&mut self, contents: Contents, origin: &Origin, is_item: bool, file: &mut File<'_>) {
        let (items, field) = match contents {
            Contents::Object(found) => return self.object(*found, origin, is_item, file),
            Contents::Unreadable(error) => return self.faults.push(Error::at(origin.place("", ""), error)),
            Contents::JsonPatch => {
                let cause = "is a patch, which reckon does not apply; render it with: kubectl kustomize";
                return self.remark(Error::at(origin.place("", ""), cause), file.is_named);
            }
            Contents::Array(items) => (items, ""),
            Contents::List(list) => (self.open(*list, origin), ".items"),
        };
        // What a List holds is meant as an object, wherever the file was found.
        let was_named = file.is_named;
        file.is_named |= !field.is_empty();
        for (index, Item { offset, contents }) in items.into_iter().enumerate() {
            let origin = file.locator.element(origin, field, index, offset);
            self.contents(contents, &origin, true, file);
        }
        file.is_named = was_named;
    }

    fn open(&mut self, list: List<Item>, origin: &Origin) -> Vec<Item> {
        let place = || origin.place("", "");
        if let Some(cause) = list.cut() {
            self.faults.push(Error::at(place(), cause));
            return Vec::new();
        }
        if matches!(list.items, Some(None)) {
            self.warnings.push(Error::at(place(), "is a List with nothing after its key items"));
        }
        self.pages.add(&list, place);
        list.items.flatten().unwrap_or_default()
    }

    fn object(&mut self, found: Found, origin: &Origin, is_item: bool, file: &mut File<'_>) {
        let Found { written, header, identified, is_template, overridden } = found;
        self.warnings.extend(overridden.into_iter().map(|it| Error::at(origin.line(it.line - 1), it.cause)));
        let text = written.as_written();
        let placed =
            |error: reckon_core::Error| Error::at(origin.place(text, &error.path().unwrap_or_default()), error);
        if let Some(kustomization) = Kustomization::of(file.source, header.api_version.as_deref(), text) {
            let remark = Error::at(origin.place("", ""), kustomization.explained());
            return self.remark(remark, kustomization.matters(self.inputs));
        }
        // Bare text is what a failed command or a proxy leaves.
        let is_json = || has_extension(Path::new(&file.source.name), &["json"]);
        let may_be_other = !file.is_named && (is_item || text.starts_with('{') || is_json());
        match identified {
            Ok(_) if is_template => {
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
                self.warnings.extend(identity.slips.iter().cloned().map(placed));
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
