//! What one document holds. That depends on nothing else, so all cores work on it.

use rayon::prelude::*;
use reckon_core::api::Identity;
use reckon_core::kube::Json;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::documents::span_in;
use crate::lists::List;
use crate::yaml::Remark;
use crate::{repeats, unrendered};

pub(crate) enum Contents {
    Object(Box<Found>),
    List(Box<List<Item>>),
    /// What `jq --slurp` makes.
    Array(Vec<Item>),
    JsonPatch,
    Unreadable(reckon_core::Error),
}

pub(crate) struct Item {
    /// Where it starts in the document's JSON.
    pub(crate) offset: usize,
    pub(crate) contents: Contents,
}

/// A value in the place of an object.
pub(crate) struct Found {
    /// With the lines that it had.
    pub(crate) written: Json,
    pub(crate) header: Header,
    /// The object has the kind that its List implies.
    pub(crate) identified: reckon_core::Result<(Identity, Json)>,
    pub(crate) is_template: bool,
    /// Values that were written, and are lost to later ones.
    pub(crate) overridden: Vec<Remark>,
}

/// As much of a value as tells a Kubernetes object from other things.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Header {
    pub(crate) api_version: Option<String>,
    pub(crate) kind: Option<String>,
    #[serde(skip_serializing)]
    metadata: Option<IgnoredAny>,
    /// A Helm chart has this beside its `apiVersion`.
    #[serde(skip_serializing)]
    name: Option<IgnoredAny>,
}

impl Header {
    /// What the items lack, since an API server leaves the kind out in a list of one kind.
    fn implied_by<T>(list: &List<T>) -> Self {
        let kind = list.kind.as_ref().and_then(|kind| kind.strip_suffix("List")).filter(|kind| !kind.is_empty());
        let api_version = list.api_version.clone().filter(|_| kind.is_some());
        Self { api_version, kind: kind.map(Into::into), ..Self::default() }
    }

    pub(crate) fn is_something_else(&self) -> bool {
        self.kind.is_none() && self.metadata.is_none() && (self.api_version.is_none() || self.name.is_some())
    }
}

impl Contents {
    pub(crate) fn of(document: &str) -> Self {
        Place::root(document).contents(document)
    }

    /// For text that may be anything. A dump is one List, and this passes over it only once.
    pub(crate) fn of_list(document: &str) -> Option<Self> {
        Place::root(document).list(document)
    }
}

/// Where in a document a value stands.
struct Place<'a> {
    document: &'a str,
    /// Lists are opened two deep, which is enough for `jq --slurp`.
    depth: usize,
    implied: Header,
}

impl<'a> Place<'a> {
    fn root(document: &'a str) -> Self {
        Self { document, depth: 0, implied: Header::default() }
    }

    fn contents(&self, json: &str) -> Contents {
        if self.depth == 2 {
            self.object(json)
        } else if json.starts_with('[') && unrendered::is_json_patch(json) {
            Contents::JsonPatch
        } else if json.starts_with('[') {
            Contents::Array(self.items(serde_json::from_str(json).unwrap_or_default(), Header::default()))
        } else {
            let may_be_list = json.contains("List") || json.contains("items");
            may_be_list.then(|| self.list(json)).flatten().unwrap_or_else(|| self.object(json))
        }
    }

    fn list(&self, json: &str) -> Option<Contents> {
        let list = List::of(json)?;
        let implied = Header::implied_by(&list);
        Some(Contents::List(Box::new(list.with_items(|items| self.items(items, implied)))))
    }

    fn items(&self, items: Vec<&RawValue>, implied: Header) -> Vec<Item> {
        let inside = Self { document: self.document, depth: self.depth + 1, implied };
        let item = |json| Item { offset: span_in(self.document, json).start, contents: inside.contents(json) };
        items.into_par_iter().map(RawValue::get).map(item).collect()
    }

    fn object(&self, text: &str) -> Contents {
        let shorter = without_indentation(text);
        // The error's column is to be that of the file.
        let written: Json = match shorter.parse().or_else(|_| text.parse()) {
            Ok(json) => json,
            Err(error) => return Contents::Unreadable(error),
        };
        let header = written.decode::<Header>().unwrap_or_default();
        let whole = match (&header.kind, &self.implied.kind) {
            (None, Some(_)) => Json::from_value(&self.implied).map(|implied| written.patched(&implied)),
            _ => Ok(written.clone()),
        };
        let identified = whole.and_then(|json| Ok((Identity::of(&json)?, json)));
        let is_template = identified.as_ref().is_ok_and(|(identity, _)| is_template(identity, written.as_written()));
        let overridden = repeats::in_json(&shorter, written.as_written());
        Contents::Object(Box::new(Found { written, header, identified, is_template, overridden }))
    }
}

/// That is more than half of what kubectl prints. No string has a line break in it, and the lines stay where they are.
fn without_indentation(json: &str) -> String {
    let (mut shorter, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(end) = memchr::memchr(b'\n', rest.as_bytes()) {
        shorter += &rest[..=end];
        rest = &rest[end + 1..];
        while let Some(further) = rest.strip_prefix("    ") {
            rest = further;
        }
    }
    shorter + rest
}

/// These two kinds may hold any text, and so may an object that a server has stored.
fn is_template(identity: &Identity, json: &str) -> bool {
    identity.is_known
        && unrendered::has_chart_values(json)
        && !matches!(identity.reference.kind.as_str(), "ConfigMap" | "Secret")
        && !json.contains("\"resourceVersion\"")
}
