//! Lists of objects, and whether all their pages are there.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::error::Error;

/// What `kubectl get` prints, or an API server sends.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound = "Item: Deserialize<'de>")]
pub(crate) struct List<Item> {
    pub(crate) api_version: Option<String>,
    pub(crate) kind: Option<String>,
    /// The outer `None` if the key is absent. Go writes null for an empty list.
    #[serde(default, deserialize_with = "present")]
    pub(crate) items: Option<Option<Vec<Item>>>,
    metadata: Option<Metadata>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    name: Option<String>,
    resource_version: Option<String>,
    r#continue: Option<String>,
    remaining_item_count: Option<usize>,
}

fn present<'de, D: serde::Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

impl<'a> List<&'a RawValue> {
    /// `None` for anything else, such as an object whose kind happens to end in `List`.
    pub(crate) fn of(json: &'a str) -> Option<Self> {
        let list: Self = serde_json::from_str(json).ok()?;
        let is_nameless = list.metadata.as_ref().is_none_or(|metadata| metadata.name.is_none());
        let is_list = match list.kind.as_deref() {
            Some("List") => true,
            Some(kind) if kind.ends_with("List") => list.items.is_some() || is_nameless,
            _ => list.items.is_some() && is_nameless && list.api_version.is_some(),
        };
        is_list.then_some(list)
    }
}

impl<Item> List<Item> {
    pub(crate) fn with_items<New>(self, change: impl FnOnce(Vec<Item>) -> Vec<New>) -> List<New> {
        let Self { api_version, kind, items, metadata } = self;
        List { api_version, kind, items: items.map(|items| items.map(change)), metadata }
    }

    /// Why it cannot be all that was printed. kubectl prints the kind last.
    pub(crate) fn cut(&self) -> Option<&'static str> {
        match (&self.kind, &self.items) {
            (_, None) => Some("is a List without its items, so it is cut short; get it again"),
            (Some(kind), _) if kind.ends_with("List") => None,
            _ => Some("is a List without its end, where kubectl prints the kind, so it is cut short; get it again"),
        }
    }
}

/// The pages of one listing share its kind and its resource version.
#[derive(Default)]
pub(crate) struct Pages(BTreeMap<[String; 2], Listing>);

#[derive(Default)]
struct Listing {
    /// Of the first page that has a successor.
    place: Option<String>,
    has_last_page: bool,
    items: usize,
    /// How many there are at least, where the server has said.
    promised: usize,
}

impl Pages {
    pub(crate) fn add<Item>(&mut self, list: &List<Item>, place: impl FnOnce() -> String) {
        let Some(Metadata { resource_version, r#continue, remaining_item_count, .. }) = &list.metadata else {
            return;
        };
        let key = [&list.kind, resource_version].map(|text| text.clone().unwrap_or_default());
        let (is_versioned, items) = (!key[1].is_empty(), list.items.iter().flatten().flatten().count());
        let listing = self.0.entry(key).or_default();
        listing.items += items;
        listing.promised = listing.promised.max(items.saturating_add(remaining_item_count.unwrap_or_default()));
        if r#continue.as_ref().is_some_and(|token| !token.is_empty()) {
            listing.place.get_or_insert_with(place);
        } else {
            listing.has_last_page |= is_versioned;
        }
    }

    pub(crate) fn into_faults(self) -> impl Iterator<Item = Error> {
        let cause = "is one page of a longer List, as metadata.continue says; give all pages, or use kubectl get, which joins them";
        let partial = self.0.into_values().filter(|listing| !listing.has_last_page || listing.items < listing.promised);
        partial.filter_map(move |listing| Some(Error::at(listing.place?, cause)))
    }
}
