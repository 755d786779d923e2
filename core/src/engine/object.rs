//! One Kubernetes object, identified but not decoded.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::FieldDefault;
use crate::kube::error::At;
use crate::kube::json::{Raw, Shape, patch};
use crate::kube::{Json, Kind, Metadata, ObjectMeta, Reference, Time, quoted, sha256_hex};
use crate::plan::Target;
use crate::{Error, Result};

/// Clones are cheap.
#[derive(Clone, Debug)]
pub(crate) struct Object {
    reference: Arc<Reference>,
    json: Json,
    /// Where it stands in the request's `objects`, for errors.
    position: Option<usize>,
    /// Which of several other clusters holds it, where the objects come from more than one.
    cluster: Option<Arc<str>>,
}

impl Object {
    pub(crate) fn new(json: &Json) -> Result<Self> {
        let reference = Reference::of(json)?;
        refuse_envelope(&reference, json.raw())?;
        Ok(Self { reference: Arc::new(reference), json: json.clone(), position: None, cluster: None })
    }

    /// For an object that is looked at alone, and whose kind is known from elsewhere.
    pub(crate) fn unnamed(kind: Kind<'_>, json: &Json) -> Self {
        let (api_version, kind) = (kind.api_version.into(), kind.name.into());
        let reference = Reference { api_version, kind, namespace: String::new(), name: String::new() };
        Self { reference: Arc::new(reference), json: json.clone(), position: None, cluster: None }
    }

    /// As [`Self::unnamed`], with the name and namespace that it has. If it names its kind, that must be `kind`.
    pub(crate) fn named(kind: Kind<'_>, json: &Json) -> Result<Self> {
        if let Some(own) =
            json.raw().get("kind").and_then(Raw::as_str).filter(|own| !own.is_empty() && own != kind.name)
        {
            return Err(Error::invalid(format!("must be {}, got {}", kind.name, quoted(&own))).at("kind"));
        }
        let ObjectMeta { namespace, name, .. } = json.decode::<Metadata>()?.metadata;
        let object = Self::unnamed(kind, json);
        Ok(Self { reference: Arc::new(Reference { namespace, name, ..object.reference().clone() }), ..object })
    }

    /// Identifies a request's `objects`.
    pub(crate) fn all(objects: &[Json]) -> Result<Vec<Self>> {
        if objects.len() > crate::limits::OBJECTS {
            return Err(Error::over_limit(crate::limits::OBJECTS, "objects").at("objects"));
        }
        let placed = |(position, json)| {
            let object = Self::new(json).at(format_args!("objects[{position}]"))?;
            Ok(Self { position: Some(position), ..object })
        };
        objects.iter().enumerate().map(placed).collect()
    }

    /// Refuses a slip in a kind that the operation reads. `field` is the list's name in the request.
    pub(crate) fn check_spelling(objects: &[Self], field: &str, known: &[Kind<'_>]) -> Result<()> {
        let check = |(index, object): (usize, &Self)| {
            object.reference.check_spelling(known.iter().copied()).at(format_args!("{field}[{index}]"))
        };
        objects.iter().enumerate().try_for_each(check)
    }

    /// As [`Self::all`], for another list of a request. An error in one of these has no position.
    pub(crate) fn listed(objects: &[Json], field: &str) -> Result<Vec<Self>> {
        if objects.len() > crate::limits::OBJECTS {
            return Err(Error::over_limit(crate::limits::OBJECTS, "objects").at(field));
        }
        objects.iter().enumerate().map(|(index, json)| Self::new(json).at(format_args!("{field}[{index}]"))).collect()
    }

    pub(crate) fn reference(&self) -> &Reference {
        &self.reference
    }

    pub(crate) fn shared_reference(&self) -> Arc<Reference> {
        self.reference.clone()
    }

    pub(crate) fn name(&self) -> &str {
        &self.reference.name
    }

    pub(crate) fn namespace(&self) -> &str {
        &self.reference.namespace
    }

    pub(crate) fn target(&self) -> Target {
        Target::from(self.reference())
    }

    pub(crate) fn is(&self, kind: Kind<'_>) -> bool {
        self.reference.is(kind)
    }

    pub(crate) fn json(&self) -> &Json {
        &self.json
    }

    pub(crate) fn cluster(&self) -> Option<&str> {
        self.cluster.as_deref()
    }

    pub(crate) fn in_cluster(self, cluster: Option<&str>) -> Self {
        Self { cluster: cluster.map(Into::into), ..self }
    }

    pub(super) fn position(&self) -> Option<usize> {
        self.position
    }

    pub(crate) fn decode<'a, T: Deserialize<'a>>(&'a self) -> Result<T> {
        if self.name().is_empty() {
            return Err(self.locate_error(Error::required("metadata.name")));
        }
        self.json.decode().map_err(|error| self.locate_error(error))
    }

    pub(crate) fn metadata(&self) -> Result<ObjectMeta> {
        self.decode::<Metadata>().map(|object| object.metadata)
    }

    /// Says that the error's field is one of this object's.
    pub(crate) fn locate_error(&self, error: Error) -> Error {
        error.in_object(self.reference().clone(), self.position)
    }

    /// One field of the metadata, without decoding the others.
    pub(crate) fn meta_field(&self, field: &str) -> Option<Raw<'_>> {
        self.json.raw().path(&["metadata", field])
    }

    pub(crate) fn with_json(&self, json: Json) -> Self {
        Self { json, ..self.clone() }
    }

    /// Sets fields of the metadata that an API server owns.
    pub(super) fn with_metadata(&self, metadata: &ObjectMeta) -> Self {
        #[derive(Serialize)]
        struct Patch<'a> {
            metadata: &'a ObjectMeta,
        }
        self.with_json(self.json.patched(&Json::of(&Patch { metadata })))
    }

    pub(super) fn in_namespace(&self, namespace: &str) -> Self {
        let reference = Arc::new(Reference { namespace: namespace.into(), ..self.reference().clone() });
        Self { reference, ..self.with_metadata(&ObjectMeta::named(namespace, "")) }
    }

    pub(crate) fn without_namespace(self) -> Self {
        let reference = Arc::new(Reference { namespace: String::new(), ..self.reference().clone() });
        let removal = patch::object_of([("metadata", patch::object_of([("namespace", Raw::NULL)]).raw())]);
        Self { reference, json: self.json.patched(&removal), ..self }
    }

    /// With the `uid` and `creationTimestamp` that an API server would have given it, where it lacks them.
    pub(crate) fn served(self, now: Time) -> Self {
        let lacks = |field| self.meta_field(field).is_none_or(|value| value.text() == "\"\"");
        let filled = ObjectMeta {
            uid: if lacks("uid") { self.derived_uid() } else { String::new() },
            creation_timestamp: lacks("creationTimestamp").then_some(now),
            ..ObjectMeta::default()
        };
        if filled == ObjectMeta::default() { self } else { self.with_metadata(&filled) }
    }

    pub(crate) fn defaulted(self, &FieldDefault { kind, path, text }: &FieldDefault) -> Self {
        let lacks = |(parent, field): (&str, &str)| {
            let parent = parent.split('.').try_fold(self.json.raw(), Raw::get);
            parent.is_some_and(|parent| parent.shape() == Shape::Object && parent.get(field).is_none_or(Raw::is_null))
        };
        if !self.is(kind) || !path.rsplit_once('.').is_some_and(lacks) {
            return self;
        }
        let filling = path.rsplit('.').fold(Json::of(&text), |value, key| patch::object_of([(key, value.raw())]));
        self.with_json(self.json.patched(&filling))
    }

    fn derived_uid(&self) -> String {
        let Reference { kind, namespace, name, .. } = self.reference();
        let digest = sha256_hex([self.reference.group(), kind, namespace, name].join("/"));
        [0..8, 8..12, 12..16, 16..20, 20..32].map(|part| digest.get(part).unwrap_or_default()).join("-")
    }
}

/// Passed over like any unknown kind, what an API server sends around or instead of objects would read as "none".
fn refuse_envelope(Reference { api_version, kind, name, .. }: &Reference, object: Raw<'_>) -> Result<()> {
    if kind == "List" || (kind.ends_with("List") && name.is_empty() && object.get("items").is_some()) {
        return Err(Error::invalid(format!("is a {kind}, not one object; give its items one by one")));
    }
    if kind == "Status" && api_version == "v1" {
        // Its message may hold a URL with a password.
        let reason = quoted(&object.get("reason").and_then(Raw::as_str).unwrap_or_default());
        return Err(Error::invalid(format!(
            "is an API server's Status in place of the objects, with the reason {reason}"
        )));
    }
    Ok(())
}
