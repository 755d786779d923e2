//! The part of an operand's config that the profile owns.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use crate::kube::Json;
use crate::kube::json::Raw;
use crate::{Error, Result, limits};

/// The values at a table's paths, by the number of the entry. A path that is missing has none.
pub(super) type Arguments = BTreeMap<usize, Json>;

/// What a profile sets, by the number of the entry. In a config, each is a list of that one string.
pub(super) type Values<'a> = BTreeMap<usize, Cow<'a, str>>;

pub(super) fn arguments_for(values: &Values<'_>) -> Arguments {
    values.iter().map(|(entry, value)| (*entry, Json::of(&[value]))).collect()
}

/// `None` if an argument has a form that no profile gives it.
pub(super) fn values_in(arguments: &Arguments) -> Option<Values<'_>> {
    let only_string = |list| {
        let mut items = Json::raw(list).items();
        items.next()?.as_str().filter(|_| items.next().is_none())
    };
    arguments.iter().map(|(entry, list)| Some((*entry, only_string(list)?))).collect()
}

/// A table's paths as a tree, so that a config is walked once however many there are.
#[derive(Debug, Default)]
pub(super) struct Paths<'a> {
    /// The entry whose path ends here. Then nothing is below.
    entry: Option<usize>,
    below: BTreeMap<&'a str, Self>,
}

impl<'a> Paths<'a> {
    pub(super) fn add(&mut self, entry: usize, path: impl ExactSizeIterator<Item = &'a str>) -> Result<()> {
        match path.len() {
            0 => return Err(Error::invalid("must have at least one key")),
            keys if keys > limits::NESTING => return Err(Error::over_limit(limits::NESTING, "keys")),
            _ => {}
        }
        let mut node = self;
        for key in path {
            if node.entry.is_some() {
                break;
            }
            node = node.below.entry(key).or_default();
        }
        if let Some(other) = node.first_entry() {
            return Err(Error::invalid(format!("overlaps the path of entry {other}; neither may begin the other")));
        }
        node.entry = Some(entry);
        Ok(())
    }

    fn first_entry(&self) -> Option<usize> {
        self.entry.or_else(|| self.below.values().find_map(Self::first_entry))
    }

    /// What a whole config has at the paths.
    pub(super) fn prune(&self, config: Raw<'_>) -> Arguments {
        let mut found = Arguments::new();
        self.collect(config, &mut found);
        found
    }

    fn collect(&self, value: Raw<'_>, found: &mut Arguments) {
        if let Some(entry) = self.entry {
            found.insert(entry, value.into());
            return;
        }
        // Of repeated keys the last counts.
        let wanted: BTreeMap<_, _> = value.entries().filter(|(key, _)| self.below.contains_key(key.as_ref())).collect();
        for (key, member) in wanted {
            if let Some(below) = self.below.get(key.as_ref()) {
                below.collect(member, found);
            }
        }
    }

    /// The config that holds these arguments and nothing else.
    pub(super) fn nest(&self, arguments: &Arguments) -> Json {
        Json::of(&Nested { paths: self, arguments })
    }

    fn leads_to_any(&self, arguments: &Arguments) -> bool {
        self.entry.is_some_and(|entry| arguments.contains_key(&entry))
            || self.below.values().any(|below| below.leads_to_any(arguments))
    }
}

struct Nested<'a> {
    paths: &'a Paths<'a>,
    arguments: &'a Arguments,
}

impl Serialize for Nested<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { paths, arguments } = *self;
        match paths.entry {
            Some(entry) => arguments.get(&entry).serialize(serializer),
            None => {
                let used = paths.below.iter().filter(|(_, paths)| paths.leads_to_any(arguments));
                serializer.collect_map(used.map(|(key, paths)| (key, Nested { paths, arguments })))
            }
        }
    }
}
