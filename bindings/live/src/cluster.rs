//! Runs the core's queries against one API server.

use std::fmt::Display;
use std::sync::OnceLock;

use reckon_core::api::{InventoryAnswer, InventoryQuery};
use reckon_core::kube::{Json, Reference};
use reckon_core::limits::OBJECTS;
use reckon_core::plan::Query;
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;

use crate::discovery::{Discovery, Resource, group_of, root_of};
use crate::error::{Error, Result};
use crate::server::{Server, encoded};
use crate::threads::several_at_once;

/// kubectl's.
const PAGE_SIZE: usize = 500;
const LISTS_AT_ONCE: usize = 4;
const FRESH_STARTS: usize = 3;

pub(crate) struct Cluster {
    server: Server,
    discovery: Discovery,
}

/// Why a request gave nothing.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Refusal {
    /// No other request would fare better.
    #[error(transparent)]
    Fatal(Error),
    #[error("it is forbidden")]
    Forbidden,
    #[error("the server does not have it")]
    NotFound,
    #[error("the list changes faster than it can be read")]
    Expired,
    #[error("the reply is not from a Kubernetes API server")]
    Garbled,
    #[error("the server answers {0}")]
    Other(String),
}

#[derive(Deserialize)]
struct Page<'a> {
    metadata: PageMetadata,
    /// Go writes null for none, but never leaves the key out.
    #[serde(borrow, deserialize_with = "Option::deserialize")]
    items: Option<Vec<&'a RawValue>>,
}

#[derive(Deserialize)]
struct PageMetadata {
    #[serde(default)]
    r#continue: String,
}

impl Cluster {
    pub(crate) fn new(server: Server) -> Result<Self> {
        Ok(Self { discovery: Discovery::of(&server)?, server })
    }

    /// `count` hears of the objects as they come.
    pub(crate) fn answer(
        &mut self,
        queries: &[InventoryQuery],
        count: &(impl Fn(usize) + Sync),
    ) -> Result<Vec<InventoryAnswer>> {
        let Self { server, discovery } = self;
        let mut jobs = Vec::new();
        for asked in queries {
            match discovery.find(server, &asked.query.api_version, &asked.query.kind) {
                Err(Refusal::Fatal(error)) => return Err(error),
                found => jobs.push((asked, found)),
            }
        }
        // Once the server is gone, the other queries do not each wait for it.
        let fatal = OnceLock::<Error>::new();
        let answers = several_at_once(LISTS_AT_ONCE, &jobs, |(InventoryQuery { query, metadata_only, .. }, found)| {
            let failed = |cause: &dyn Display| InventoryAnswer::failed(query.clone(), cause.to_string());
            let reading = match (found, fatal.get()) {
                (_, Some(error)) => return failed(error),
                (Ok(Some(resource)), _) => Reading { server, resource, query, metadata_only: *metadata_only },
                (Ok(None), _) => return InventoryAnswer::not_installed(query.clone()),
                (Err(refusal), _) => return failed(refusal),
            };
            match reading.run(count) {
                Ok(objects) => InventoryAnswer::new(query.clone(), objects),
                Err(Refusal::Fatal(error)) => failed(fatal.get_or_init(|| error)),
                Err(Refusal::Forbidden) => failed(&reading.lacking_rule()),
                Err(refusal) => failed(&refusal),
            }
        });
        fatal.into_inner().map_or(Ok(answers), Err)
    }
}

/// One get, or the pages of one list.
struct Reading<'a> {
    server: &'a Server,
    resource: &'a Resource,
    query: &'a Query,
    metadata_only: bool,
}

impl Reading<'_> {
    fn run(&self, count: &impl Fn(usize)) -> Result<Vec<Json>, Refusal> {
        if let Some(name) = &self.query.name {
            let path = format!("{}/{}", self.path(), encoded(name));
            let found = fetch(self.server, &path, &self.accept(""), |body| self.object(serde_json::from_slice(body)?));
            return match found {
                Err(Refusal::NotFound) => Ok(Vec::new()),
                found => Ok(vec![found?]),
            };
        }
        let mut starts = (0..=FRESH_STARTS).map(|_| self.list(count));
        starts.find(|list| !matches!(list, Err(Refusal::Expired))).unwrap_or(Err(Refusal::Expired))
    }

    fn list(&self, count: &impl Fn(usize)) -> Result<Vec<Json>, Refusal> {
        let selectors = [("labelSelector", &self.query.label_selector), ("fieldSelector", &self.query.field_selector)];
        let selectors = selectors.iter().filter_map(|(key, text)| Some(format!("&{key}={}", encoded(text.as_ref()?))));
        let first = format!("{}?limit={PAGE_SIZE}{}", self.path(), selectors.collect::<String>());
        let (mut objects, mut path) = (Vec::new(), first.clone());
        loop {
            let token = fetch(self.server, &path, &self.accept("List"), |body| {
                let Page { metadata, items } = serde_json::from_slice(body)?;
                count(items.iter().flatten().count());
                items.into_iter().flatten().try_for_each(|item| self.object(item).map(|it| objects.push(it)))?;
                Ok(metadata.r#continue)
            })?;
            let next = format!("{first}&continue={}", encoded(&token));
            if token.is_empty() {
                return Ok(objects);
            } else if next == path {
                return Err(Refusal::Garbled);
            } else if objects.len() > OBJECTS {
                return Err(Refusal::Other(format!("with more than {OBJECTS} objects")));
            }
            path = next;
        }
    }

    /// The items of a built-in list have no kind, and bare metadata has one of its own.
    fn object(&self, item: &RawValue) -> serde_json::Result<Json> {
        let Resource { api_version, kind, .. } = self.resource;
        let object: Json = item.get().parse().map_err(serde::de::Error::custom)?;
        if Reference::of(&object).is_ok_and(|own| own.kind == *kind) {
            return Ok(object);
        }
        let header = Json::from_value(&json!({"apiVersion": api_version, "kind": kind}));
        Ok(object.patched(&header.map_err(serde::de::Error::custom)?))
    }

    fn namespace(&self) -> Option<&str> {
        self.query.namespace.as_deref().filter(|_| self.resource.namespaced)
    }

    fn path(&self) -> String {
        let namespace = self.namespace().map(|name| format!("/namespaces/{}", encoded(name))).unwrap_or_default();
        format!("{}{namespace}/{}", root_of(&self.resource.api_version), self.resource.name)
    }

    /// Without an alternative, so that a server refuses rather than send the whole object.
    fn accept(&self, suffix: &str) -> String {
        match self.metadata_only {
            true => format!("application/json;as=PartialObjectMetadata{suffix};g=meta.k8s.io;v=v1"),
            false => "application/json".into(),
        }
    }

    fn lacking_rule(&self) -> String {
        let (group, resource) = (group_of(&self.resource.api_version), &self.resource.name);
        let verb = if self.query.name.is_some() { "get" } else { "list" };
        let role = self.namespace().map_or("a ClusterRole".into(), |name| format!("a Role in {name}"));
        let rule = format!(r#"{{apiGroups: ["{group}"], resources: ["{resource}"], verbs: ["{verb}"]}}"#);
        format!("it is forbidden; the user needs {role} with the rule {rule}")
    }
}

/// One request to an API server, with its reply read by `decode`.
pub(crate) fn fetch<T>(
    server: &Server,
    path: &str,
    accept: &str,
    decode: impl FnOnce(&[u8]) -> serde_json::Result<T>,
) -> Result<T, Refusal> {
    let reply = server.get(path, accept).map_err(Refusal::Fatal)?;
    let expired_login = || Error::new("it does not accept the credentials, which may have expired; log in again");
    match reply.status.as_u16() {
        200 => decode(&reply.body).map_err(|_| Refusal::Garbled),
        401 => Err(Refusal::Fatal(expired_login().at(&server.address))),
        403 => Err(Refusal::Forbidden),
        404 => Err(Refusal::NotFound),
        410 => Err(Refusal::Expired),
        _ => Err(Refusal::Other(reply.status.to_string())),
    }
}
