//! Pods, and what their containers request.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::Result;
use crate::kube::error::At;
use crate::kube::json::Deferred;
use crate::kube::{Conditions, Quantity, Time};

pub(crate) const CPU: &str = "cpu";

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Pod {
    pub(crate) spec: PodSpec,
    pub(crate) status: Deferred<PodStatus>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct PodStatus {
    pub(crate) phase: String,
    pub(crate) start_time: Option<Time>,
    pub(crate) conditions: Conditions,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct PodSpec {
    pub(crate) containers: Vec<Container>,
    init_containers: Deferred<Vec<Container>>,
    resources: Deferred<Resources>,
    overhead: Deferred<Amounts>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Container {
    name: Deferred<String>,
    restart_policy: Deferred<String>,
    pub(crate) resources: Resources,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Resources {
    requests: Deferred<Amounts>,
    pub(crate) limits: Amounts,
}

/// By the name of the resource.
type Amounts = BTreeMap<String, Deferred<Quantity>>;

impl Pod {
    /// Reads all that says whether the pod is ready, and how much of these resources it has.
    pub(crate) fn check(&self, resources: &[&str]) -> Result<()> {
        self.status.read().at("status")?;
        self.spec.check(resources).at("spec")
    }

    pub(crate) fn is_in_phase(&self, phase: &str) -> bool {
        self.status.valid().is_some_and(|status| status.phase == phase)
    }

    pub(crate) fn is_running_and_ready(&self) -> bool {
        self.is_in_phase("Running") && self.status.valid().is_some_and(|status| status.conditions.is_true("Ready"))
    }
}

impl PodSpec {
    /// Reads all that bears on these resources. The other methods take what is malformed for absent.
    pub(crate) fn check(&self, resources: &[&str]) -> Result<()> {
        self.init_containers.read().at("initContainers")?;
        for (field, containers) in [("containers", &*self.containers), ("initContainers", self.init_containers())] {
            for (index, container) in containers.iter().enumerate() {
                container.check(resources).at(format_args!("{field}[{index}]"))?;
            }
        }
        self.resources.read().and_then(|own| own.map_or(Ok(()), |own| own.check(resources))).at("resources")?;
        self.overhead.read().and_then(|overhead| check(overhead, resources)).at("overhead")
    }

    pub(crate) fn init_containers(&self) -> &[Container] {
        self.init_containers.valid().map_or(&[], Vec::as_slice)
    }

    /// The containers and sidecars, or only the one called `only`.
    pub(crate) fn running<'a>(&'a self, only: Option<&'a str>) -> impl Iterator<Item = &'a Container> {
        let all = self.containers.iter().chain(self.init_containers().iter().filter(|init| init.is_sidecar()));
        all.filter(move |container| only.is_none_or(|name| container.name() == name))
    }

    /// What is set for the pod as a whole.
    pub(crate) fn resources(&self) -> Option<&Resources> {
        self.resources.valid()
    }

    pub(crate) fn overhead(&self, resource: &str) -> Option<i128> {
        milli(self.overhead.valid()?, resource)
    }
}

impl Container {
    fn check(&self, resources: &[&str]) -> Result<()> {
        self.name.read().at("name")?;
        self.restart_policy.read().at("restartPolicy")?;
        self.resources.check(resources).at("resources")
    }

    pub(crate) fn name(&self) -> &str {
        self.name.valid().map_or("", String::as_str)
    }

    pub(crate) fn is_sidecar(&self) -> bool {
        self.restart_policy.valid().is_some_and(|policy| policy == "Always")
    }
}

impl Resources {
    fn check(&self, resources: &[&str]) -> Result<()> {
        self.requests.read().and_then(|requests| check(requests, resources)).at("requests")?;
        check(Some(&self.limits), resources).at("limits")
    }

    /// The names of the resources that are requested.
    pub(crate) fn requested(&self) -> impl Iterator<Item = &str> {
        self.requests.valid().into_iter().flat_map(Amounts::keys).map(String::as_str)
    }

    /// In thousandths, as is the limit.
    pub(crate) fn request(&self, resource: &str) -> Option<i128> {
        milli(self.requests.valid()?, resource)
    }

    pub(crate) fn limit(&self, resource: &str) -> Option<i128> {
        milli(&self.limits, resource)
    }
}

fn check(amounts: Option<&Amounts>, resources: &[&str]) -> Result<()> {
    let mut written = resources.iter().filter_map(|resource| amounts?.get_key_value(*resource));
    written.try_for_each(|(resource, amount)| amount.read().map(drop).at(resource))
}

fn milli(amounts: &Amounts, resource: &str) -> Option<i128> {
    Some(amounts.get(resource)?.valid()?.milli().into())
}
