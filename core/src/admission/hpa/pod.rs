//! A workload's pod template. Rules ask only whether an amount is there, so none need parse.
//!
//! A workload's own rules read just its containers' CPU limits. The rest counts as absent where it has the wrong type.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};

use crate::admission::views::Amount;
use crate::hpa::kubernetes::autoscaler::CPU;
use crate::kube::Json;
use crate::kube::json::Unknown;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Pod {
    containers: Vec<Container>,
    #[serde(deserialize_with = "or_absent")]
    init_containers: Vec<Container>,
    #[serde(deserialize_with = "or_absent")]
    resources: Resources,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Container {
    #[serde(deserialize_with = "or_absent")]
    pub(super) name: String,
    #[serde(deserialize_with = "or_absent")]
    restart_policy: String,
    resources: Resources,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Resources {
    #[serde(deserialize_with = "or_absent")]
    requests: Unknown,
    limits: Limits,
}

#[derive(Default, Deserialize)]
struct Limits {
    cpu: Option<Amount>,
    #[serde(flatten)]
    others: Unknown,
}

fn or_absent<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(deserializer: D) -> Result<T, D::Error> {
    Ok(Json::deserialize(deserializer)?.decode().unwrap_or_default())
}

impl Pod {
    pub(super) fn has_own_requests(&self) -> bool {
        !self.resources.requests.is_empty()
    }

    pub(super) fn lacks_cpu_limits(&self) -> bool {
        !self.containers.is_empty() && !self.containers.iter().any(|container| container.limits(CPU))
    }

    /// The containers and sidecars, or only the one called `only`.
    pub(super) fn running<'a>(&'a self, only: Option<&'a str>) -> impl Iterator<Item = &'a Container> {
        let sidecars = self.init_containers.iter().filter(|init| init.restart_policy == "Always");
        self.containers.iter().chain(sidecars).filter(move |container| only.is_none_or(|name| container.name == name))
    }
}

impl Container {
    /// An API server copies a limit to the request that a container lacks.
    pub(super) fn requests(&self, resource: &str) -> bool {
        self.resources.requests.contains_key(resource) || self.limits(resource)
    }

    fn limits(&self, resource: &str) -> bool {
        let Limits { cpu, others } = &self.resources.limits;
        if resource == CPU { cpu.is_some() } else { others.contains_key(resource) }
    }
}
