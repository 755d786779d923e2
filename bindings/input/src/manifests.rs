//! The Kubernetes objects of some files, and where each came from.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::rc::Rc;

use reckon_core::api::{DetectFleetRequest, InputFile, detect_fleet};
use reckon_core::kube::{Json, Reference};
use reckon_core::plan::{InputWarning, Inventory};

use super::Source;
use super::loader::Loader;
use super::origin::Origin;
use crate::error::{Error, Result, plain};

/// What could not be read is left out, so that one bad object does not stop the others.
#[derive(Default)]
pub struct Manifests {
    /// In the order in which they were read, without repeats.
    pub objects: Vec<Json>,
    /// One for each file, document and object that was left out.
    pub faults: Vec<Error>,
    /// Doubts that left out nothing that is read.
    pub warnings: Vec<Error>,
    pub(crate) origins: Vec<Origin>,
    /// The record of how a cluster was read, with the file that has it.
    pub(crate) inventory: Option<(Rc<str>, Inventory)>,
    /// The copies that are not among the objects, each with its file.
    pub(crate) repeats: Vec<(Rc<str>, Json)>,
    /// Built when first asked for, which for a plan is after its peak of memory.
    pub(crate) positions: OnceCell<HashMap<Key, usize>>,
}

/// Group, kind, cluster, namespace and name, in one string since a dump has many.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Key(Box<str>);

impl Key {
    pub(crate) fn new(reference: &Reference, namespace: &str, cluster: Option<&str>) -> Self {
        Self(format!("{} {} {cluster:?} {namespace:?} {}", reference.group(), reference.kind, reference.name).into())
    }
}

/// The Kubernetes objects in files and folders, if there is one and all can be read. The error has a line for each fault.
pub fn read_manifests(paths: &[PathBuf]) -> Result<Vec<Json>, String> {
    let manifests = Manifests::read(paths).map_err(|error| plain(&error.to_string()).into_owned())?;
    let faults = manifests.faults.iter().cloned().chain(manifests.require_any(paths).err());
    let lines: Vec<_> = faults.map(|fault| plain(&fault.to_string()).into_owned()).collect();
    if lines.is_empty() { Ok(manifests.objects) } else { Err(lines.join("\n")) }
}

impl Manifests {
    /// Reads files, folders at any depth, and `-` for standard input. Only a file that cannot be opened is an error.
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        Loader::load(paths)
    }

    /// The objects that `inventory.take` gave. `name` stands in place of a file's.
    pub fn of_cluster(name: &str, objects: Vec<Json>) -> Self {
        let origins = vec![Origin::cluster(name); objects.len()];
        let mut manifests = Self { objects, origins, ..Self::default() };
        manifests.take_in_inventory(0);
        manifests
    }

    /// What could not be read from the cluster is a fault, also in a dump of it.
    pub(crate) fn take_in_inventory(&mut self, position: usize) {
        let Some((object, Origin { file, .. })) = self.objects.get(position).zip(self.origins.get(position)) else {
            return;
        };
        match Inventory::of(object) {
            Ok(inventory) => {
                self.faults.extend(inventory.gaps().map(|gap| Error::at(file, gap)));
                self.inventory.get_or_insert((file.clone(), inventory));
            }
            Err(error) => self.faults.push(Error::at(self.place(position, &error.path().unwrap_or_default()), error)),
        }
    }

    /// Set if all objects are one cluster's, read by reckon or from its dump.
    pub fn inventory(&self) -> Option<&Inventory> {
        let (file, inventory) = self.inventory.as_ref()?;
        [self.origins.first(), self.origins.last()].iter().flatten().all(|it| it.file == *file).then_some(inventory)
    }

    /// An error about `paths`, which these were read from, if there is no object.
    pub fn require_any(&self, paths: &[PathBuf]) -> Result<()> {
        if self.objects.is_empty() {
            let paths: Vec<_> = paths.iter().map(|path| Source::name_of(path)).collect();
            return Err(Error::at(paths.join(", "), "no Kubernetes object could be read"));
        }
        Ok(())
    }

    /// What suggests that the files are of more than one cluster.
    pub fn signs_of_a_fleet(&self) -> Vec<InputWarning> {
        if self.repeats.is_empty() && self.origins.windows(2).all(|pair| pair[0].file == pair[1].file) {
            return Vec::new();
        }
        let kept = self.origins.iter().map(|origin| &origin.file).zip(&self.objects);
        let mut files = BTreeMap::<&str, Vec<_>>::new();
        for (file, object) in kept.chain(self.repeats.iter().map(|(file, object)| (file, object))) {
            files.entry(file).or_default().push(object.clone());
        }
        let files = files.into_iter().map(|(path, objects)| InputFile::new(path, objects)).collect();
        // Only too many objects are an error, and the operation that follows says so.
        detect_fleet(&DetectFleetRequest::new(files)).map(|signs| signs.warnings).unwrap_or_default()
    }

    /// Finds an object also if it was written without its namespace.
    pub fn position(&self, reference: &Reference) -> Option<usize> {
        let key = |json| Reference::of(json).ok().map(|it| Key::new(&it, &it.namespace, None));
        let keyed = self.objects.iter().enumerate().filter_map(|(position, json)| Some((key(json)?, position)));
        let positions = self.positions.get_or_init(|| keyed.collect());
        let namespaces = [reference.namespace.as_str(), ""];
        namespaces.into_iter().find_map(|namespace| positions.get(&Key::new(reference, namespace, None)).copied())
    }

    /// `file:line` of a field of the object at `position`, or of the object itself if `field` is empty.
    pub fn place(&self, position: usize, field: &str) -> String {
        let annotation = field.strip_prefix("metadata.annotations[").and_then(|key| key.strip_suffix(']'));
        let field = annotation.map_or_else(|| field.into(), |key| format!("metadata.annotations.{key}"));
        self.origins[position].place(self.objects[position].as_written(), &field)
    }

    /// As [`Self::place`], for an answer. That is the same for a cluster and for its dump, so neither has lines.
    pub fn line_of(&self, object: &Reference, field: &str) -> Option<String> {
        self.position(object).filter(|_| self.inventory().is_none()).map(|position| self.place(position, field))
    }

    /// An error of the core, with its file and line if it is about one of these objects.
    pub fn explain(&self, error: reckon_core::Error) -> Error {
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
