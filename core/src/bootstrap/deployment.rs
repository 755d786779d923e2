//! A MachineDeployment of Kubermatic's machine-controller.

use serde::Serialize;

use super::shape::Type::{Bool, I32, List, Map, Object, Str};
use super::shape::{Reading, Type};
use super::value::Value;
use crate::Result;
use crate::kube::{Json, Kind};

const ANY_OBJECT: Type = Object(&[]);

const METADATA: (Type, &str) = (
    Object(&[(Str, "name generateName namespace"), (Map, "labels annotations"), (List(&Str), "finalizers")]),
    "metadata",
);

const MACHINE_SPEC: Type = Object(&[
    METADATA,
    (List(&ANY_OBJECT), "taints"),
    (ANY_OBJECT, "providerSpec configSource"),
    (Object(&[(Str, "kubelet controlPlane")]), "versions"),
]);

const SPEC: Type = Object(&[
    (I32, "replicas minReadySeconds revisionHistoryLimit progressDeadlineSeconds"),
    (Bool, "paused"),
    (ANY_OBJECT, "strategy"),
    (Object(&[(Map, "matchLabels"), (List(&ANY_OBJECT), "matchExpressions")]), "selector"),
    (Object(&[METADATA, (MACHINE_SPEC, "spec")]), "template"),
]);

pub(crate) const KUBELET: &str = "spec.template.spec.versions.kubelet";

/// One that is not malformed. The types of all other fields are left to the API server.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub(crate) struct MachineDeployment(pub(super) Value);

impl MachineDeployment {
    pub(crate) const KIND: Kind<'static> =
        Kind::namespaced("cluster.k8s.io/v1alpha1", "MachineDeployment").in_cluster("user");

    /// The only namespace that the machine-controller watches.
    pub(crate) const NAMESPACE: &'static str = "kube-system";

    pub(crate) fn read(json: &Json) -> Result<Self> {
        Object(&[METADATA, (SPEC, "spec")]).read(json.raw(), Reading::Preserving).map(Self)
    }

    /// Reads the text of a Cluster's request.
    pub(crate) fn parse(request: &str) -> Result<Self> {
        Self::read(&request.parse()?)
    }

    pub(crate) fn name(&self) -> &str {
        self.0.get("metadata.name").text()
    }

    pub(crate) fn kubelet(&self) -> &str {
        self.0.get(KUBELET).text()
    }

    pub(crate) fn replicas(&self) -> Option<i64> {
        if let Value::Number(count) = self.0.get("spec.replicas") { (*count).try_into().ok() } else { None }
    }

    /// Empty if it has none with this key.
    pub(crate) fn annotation(&self, key: &str) -> &str {
        if let Value::Object(all) = self.0.get("metadata.annotations") {
            all.get(key).map_or("", Value::text)
        } else {
            ""
        }
    }

    /// The Cluster that its nodes' labels name.
    pub(crate) fn cluster_name(&self) -> Option<&str> {
        Some(self.0.get("spec.template.spec.metadata.labels.system/cluster").text()).filter(|name| !name.is_empty())
    }

    pub(crate) fn has_config_source(&self) -> bool {
        !self.0.get("spec.template.spec.configSource").is_absent()
    }

    pub(crate) fn provider_value(&self) -> Option<&Json> {
        self.0.get("spec.template.spec.providerSpec.value").unread().filter(|value| !value.raw().is_null())
    }
}

/// Each user cluster has MachineDeployments of its own, and their nodes' labels say whose they are.
pub(crate) fn in_user_cluster(object: crate::engine::Object) -> crate::engine::Object {
    if !object.is(MachineDeployment::KIND) {
        return object;
    }
    let label = object.json().raw().path(&["spec", "template", "spec", "metadata", "labels", "system/cluster"]);
    let cluster = label.and_then(|label| label.as_str()).filter(|name| !name.is_empty());
    object.clone().in_cluster(cluster.as_deref())
}
