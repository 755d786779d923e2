//! The Kubernetes objects of some files, and where each came from.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::fmt::Display;
use std::path::PathBuf;

use reckon_core::kube::{Json, Reference};

use super::Source;
use super::loader::Loader;
use super::origin::Origin;
use crate::error::{Error, Result, Status};
use crate::output;

/// What could not be read is reported at once and left out, so that one bad object does not stop the others.
#[derive(Default)]
pub(crate) struct Manifests {
    /// In the order in which they were read, without repeats.
    pub(crate) objects: Vec<Json>,
    pub(super) origins: Vec<Origin>,
    /// Built when first asked for, which for a plan is after its peak of memory.
    pub(super) positions: OnceCell<HashMap<Key, usize>>,
    /// How many files, documents and objects were left out.
    pub(crate) faults: usize,
}

/// Group, kind, namespace and name, in one string since a dump has many.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Key(Box<str>);

impl Key {
    pub(super) fn new(reference: &Reference, namespace: &str) -> Self {
        Self(format!("{} {} {namespace:?} {}", reference.group(), reference.kind, reference.name).into())
    }
}

impl Manifests {
    pub(crate) fn load(paths: &[PathBuf]) -> Result<Self> {
        Self::load_any(paths)?.not_empty(paths)
    }

    pub(crate) fn not_empty(self, paths: &[PathBuf]) -> Result<Self> {
        if self.objects.is_empty() {
            let paths: Vec<_> = paths.iter().map(|path| Source::name_of(path)).collect();
            return Err(Error::at(paths.join(", "), "no Kubernetes object could be read"));
        }
        Ok(self)
    }

    /// As [`Self::load`], where finding nothing is no error.
    pub(crate) fn load_any(paths: &[PathBuf]) -> Result<Self> {
        Self::read(paths, &mut |fault| output::report(&fault))
    }

    /// As [`Self::load_any`], but the faults go to `report`.
    pub(crate) fn read(paths: &[PathBuf], report: &mut dyn FnMut(&dyn Display)) -> Result<Self> {
        let mut loader = Loader::new(report);
        for path in paths {
            if path.is_dir() {
                loader.folder(path);
            } else {
                loader.file(Source::read(path)?, true);
            }
        }
        Ok(loader.finish())
    }

    /// The least that a command on these objects can end with.
    pub(crate) fn status(&self) -> Status {
        if self.faults == 0 { Status::Done } else { Status::BadInput }
    }

    /// Finds an object also if it was written without its namespace.
    pub(crate) fn position(&self, reference: &Reference) -> Option<usize> {
        let key = |json| Reference::of(json).ok().map(|it| Key::new(&it, &it.namespace));
        let keyed = self.objects.iter().enumerate().filter_map(|(position, json)| Some((key(json)?, position)));
        let positions = self.positions.get_or_init(|| keyed.collect());
        let namespaces = [reference.namespace.as_str(), ""];
        namespaces.into_iter().find_map(|namespace| positions.get(&Key::new(reference, namespace)).copied())
    }

    /// `file:line` of a field of the object at `position`, or of the object itself if `field` is empty.
    pub(crate) fn place(&self, position: usize, field: &str) -> String {
        self.origins[position].place(self.objects[position].as_written(), field)
    }

    /// An error of the core, with its file and line if it is about one of these objects.
    pub(crate) fn explain(&self, error: reckon_core::Error) -> Error {
        let path = error.path().unwrap_or_default();
        let listed = path.strip_prefix("objects[").and_then(|rest| rest.split_once(']'));
        let listed = listed.and_then(|(index, field)| Some((index.parse().ok()?, field)));
        let found = match (error.object().and_then(|object| self.position(object)), listed) {
            (Some(position), listed) => Some((position, listed.map_or(path.as_str(), |(_, field)| field))),
            (None, listed) => listed.filter(|(position, _)| *position < self.origins.len()),
        };
        match found {
            Some((position, field)) => Error::at(self.place(position, field.trim_start_matches('.')), &error),
            None => error.into(),
        }
    }
}
