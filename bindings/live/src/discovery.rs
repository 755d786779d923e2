//! Under which path an API server has a kind.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use serde::Deserialize;

use crate::cluster::{Refusal, fetch};
use crate::error::{Error, Result};
use crate::server::Server;

const JSON: &str = "application/json";

/// What a server has told of its groups so far.
pub(crate) struct Discovery {
    /// Each group's versions, the preferred one first, such as `apps/v1`.
    versions: BTreeMap<String, Vec<String>>,
    served: BTreeMap<String, Result<Vec<Resource>, Refusal>>,
}

#[derive(Clone, Deserialize)]
pub(crate) struct Resource {
    pub(crate) name: String,
    pub(crate) kind: String,
    pub(crate) namespaced: bool,
    #[serde(skip)]
    pub(crate) api_version: String,
}

#[derive(Deserialize)]
struct Groups {
    groups: Vec<Group>,
}

#[derive(Deserialize)]
struct Group {
    name: String,
    versions: Vec<Version>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Version {
    group_version: String,
}

#[derive(Deserialize)]
struct Resources {
    resources: Vec<Resource>,
}

impl Discovery {
    pub(crate) fn of(server: &Server) -> Result<Self> {
        let refused = |cause: &dyn std::fmt::Display| Error::new(cause).at(&server.address);
        let groups = match fetch(server, "/apis", JSON, |body| serde_json::from_slice::<Groups>(body)) {
            Ok(Groups { groups }) => groups,
            Err(Refusal::Fatal(error)) => return Err(error),
            Err(Refusal::Forbidden) => return Err(refused(&"this user may not read anything; log in again")),
            Err(Refusal::NotFound | Refusal::Garbled) => return Err(refused(&"is not a Kubernetes API server")),
            Err(other) => return Err(refused(&other)),
        };
        let named = |group: Group| (group.name, group.versions.into_iter().map(|it| it.group_version).collect());
        let versions = groups.into_iter().map(named).chain([(String::new(), vec!["v1".into()])]).collect();
        Ok(Self { versions, served: BTreeMap::new() })
    }

    /// In the version that is asked for, else in any other. `None` if the kind is not installed.
    pub(crate) fn find(&mut self, server: &Server, api_version: &str, kind: &str) -> Result<Option<Resource>, Refusal> {
        let mut versions = self.versions.get(group_of(api_version)).cloned().unwrap_or_default();
        versions.sort_by_key(|version| version != api_version);
        for version in versions {
            let served = match self.served.entry(version.clone()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(resources(server, &version)),
            };
            let is_it = |resource: &&Resource| resource.kind == kind && !resource.name.contains('/');
            if let Some(resource) = served.as_ref().map_err(Refusal::clone)?.iter().find(is_it) {
                return Ok(Some(Resource { api_version: version, ..resource.clone() }));
            }
        }
        Ok(None)
    }
}

fn resources(server: &Server, api_version: &str) -> Result<Vec<Resource>, Refusal> {
    fetch(server, &root_of(api_version), JSON, |body| serde_json::from_slice::<Resources>(body)).map(|it| it.resources)
}

pub(crate) fn root_of(api_version: &str) -> String {
    format!("/{}/{api_version}", if api_version.contains('/') { "apis" } else { "api" })
}

pub(crate) fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}
