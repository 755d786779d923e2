//! Fills a MachineDeployment in from its cluster and datacenter.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::deployment::{KUBELET, MachineDeployment};
use super::objects::{Cluster, SshKey};
use super::provider_context::{ProviderContext, Section};
use super::shape::Type::{Any, List, Object, Optional, Str};
use super::shape::{Reading, Type};
use super::value::Value;
use super::{Settings, providers, rules};
use crate::kube::error::At;
use crate::kube::json::Raw;
use crate::kube::{Json, Version, sha256};
use crate::{Error, Result};

/// The finalizer that keeps a deployment until its machines are gone.
pub(crate) const FINALIZER: &str = "foregroundDeletion";

const PROVIDER_VALUE: &str = "machineDeployment.spec.template.spec.providerSpec.value";
pub(super) const PROVIDER_SPEC: &str = "machineDeployment.spec.template.spec.providerSpec.value.cloudProviderSpec";

const NETWORK: Type =
    Object(&[(Str, "cidr gateway"), (Optional(&Str), "ipFamily"), (Object(&[(List(&Str), "servers")]), "dns")]);

const VALUE: Type = Object(&[
    (Str, "cloudProvider operatingSystem caPublicKey"),
    (Optional(&Str), "overwriteCloudConfig"),
    (List(&Str), "sshPublicKeys"),
    (Any, "cloudProviderSpec operatingSystemSpec"),
    (Optional(&NETWORK), "network"),
]);

/// A wish for workers, and what it is filled in from.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct CompleteDeploymentRequest {
    /// A `cluster.k8s.io/v1alpha1` MachineDeployment, which needs no `apiVersion` or `kind`.
    pub machine_deployment: Json,
    /// The `kubermatic.k8c.io/v1` Cluster that it is for.
    pub cluster: Json,
    /// One value of a Seed's `spec.datacenters`.
    pub datacenter: Json,
    /// The UserSSHKeys to put on the machines, in order.
    #[serde(default)]
    pub ssh_keys: Vec<Json>,
    /// Only `selectorSuffix` plays a part.
    #[serde(default)]
    pub settings: Settings,
}

impl CompleteDeploymentRequest {
    /// A request without SSH keys, and with the default settings.
    pub fn new(machine_deployment: Json, cluster: Json, datacenter: Json) -> Self {
        Self { machine_deployment, cluster, datacenter, ssh_keys: Vec::new(), settings: Settings::default() }
    }
}

/// What would be created.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CompletedDeployment {
    /// The deployment with its name, labels, kubelet version and provider spec filled in.
    pub machine_deployment: Json,
}

/// Fills a MachineDeployment in, without validating it. Nothing is random, so a retry gives the same name.
pub fn complete(request: &CompleteDeploymentRequest) -> Result<CompletedDeployment> {
    let mut deployment = MachineDeployment::read(&request.machine_deployment).at("machineDeployment")?;
    let key = |(index, key): (_, &Json)| key.decode::<SshKey>().at(format_args!("sshKeys[{index}]"));
    let keys = request.ssh_keys.iter().enumerate().map(key).collect::<Result<Vec<_>>>()?;
    let completion = Completion {
        cluster: &request.cluster.decode().at("cluster")?,
        datacenter: &request.datacenter,
        public_keys: keys.iter().map(|key| &*key.spec.public_key).collect(),
        selector_suffix: &request.settings.selector_suffix,
    };
    completion.fill(&mut deployment)?;
    Ok(CompletedDeployment { machine_deployment: Json::of(&deployment) })
}

/// What a deployment is filled in from. Errors name their place as in a [`CompleteDeploymentRequest`].
pub(crate) struct Completion<'a> {
    pub(crate) cluster: &'a Cluster,
    pub(crate) datacenter: &'a Json,
    pub(crate) public_keys: Vec<&'a str>,
    pub(crate) selector_suffix: &'a str,
}

impl Completion<'_> {
    pub(crate) fn fill(&self, deployment: &mut MachineDeployment) -> Result<()> {
        let datacenter = Section::new(Some(self.datacenter.raw()), "datacenter").member("spec")?;
        let value = self.provider_value(deployment, &datacenter)?;
        let profiles = datacenter.member("operatingSystemProfiles")?;
        let profile: Option<String> = profiles.member(value.get("operatingSystem").text())?.read(Raw::decode)?;

        let MachineDeployment(deployment) = deployment;
        self.name(deployment.field("metadata"));
        self.label(deployment);
        if deployment.get(KUBELET).is_empty() {
            let version = self.cluster.spec.version.parse::<Version>();
            deployment.field(KUBELET).set(version.map(|version| version.to_string()).unwrap_or_default());
        }
        if !self.cluster.spec.machine_networks.is_empty() {
            let annotations = deployment.field("spec.template.metadata.annotations");
            annotations.member("machine-controller.kubermatic.io/initializers").set("ipam");
        }
        if let Some(profile) = profile.filter(|profile| !profile.is_empty()) {
            deployment.field("metadata.annotations").member("k8c.io/operating-system-profile").set(profile);
        }
        deployment.field("spec.template.spec.providerSpec").set(Value::object("value", value));
        Ok(())
    }

    fn name(&self, metadata: &mut Value) {
        /// What an API server keeps of a `generateName`, so that the whole fits a label.
        const PREFIX_BYTES: usize = 58;
        metadata.field("namespace").set(MachineDeployment::NAMESPACE);
        metadata.field("finalizers").set(Value::from_iter([FINALIZER]));
        if metadata.get("name").is_empty() {
            let prefix = format!("{}-worker-", self.cluster.name());
            let kept = prefix.get(..prefix.floor_char_boundary(PREFIX_BYTES)).unwrap_or_default();
            let letters = draw(&[&self.cluster.metadata.uid, self.cluster.name()], 5);
            metadata.field("name").set([kept, &letters].concat());
            metadata.field("generateName").set(prefix);
        }
    }

    /// Ties the deployment to its machines, and those to their cluster.
    fn label(&self, deployment: &mut Value) {
        let cluster = self.cluster;
        let suffix = match self.selector_suffix {
            "" => draw(&[&cluster.metadata.uid, cluster.name(), deployment.get("metadata.name").text()], 10),
            given => given.into(),
        };
        let machine = format!("md-{}-{suffix}", cluster.name());
        deployment.field("spec.selector.matchLabels").set(Value::object("machine", &*machine));
        deployment.field("spec.template.metadata.labels.machine").set(&*machine);
        let node_labels = deployment.field("spec.template.spec.metadata.labels");
        node_labels.field("machine").set(machine);
        rules::tag_map(node_labels, &[("system/cluster", "{cluster}"), ("system/project", "{project}")], cluster);
    }

    fn provider_value(&self, deployment: &MachineDeployment, datacenter: &Section<'_>) -> Result<Value> {
        let given = deployment.provider_value().ok_or_else(|| Error::required(PROVIDER_VALUE))?;
        let mut value = VALUE.read(given.raw(), Reading::Strict).at(PROVIDER_VALUE)?;
        let provider = providers::named(value.get("cloudProvider").text()).at("cloudProvider").at(PROVIDER_VALUE)?;
        let given = value.get("cloudProviderSpec").unread().ok_or_else(|| Error::required(PROVIDER_SPEC))?;
        let mut spec = Object(provider.fields).read(given.raw(), Reading::Strict).at(PROVIDER_SPEC)?;

        let clouds = Section::new(self.cluster.spec.cloud.as_ref().map(Json::raw), "cluster.spec.cloud");
        let context = ProviderContext {
            cluster: self.cluster,
            cloud: clouds.member(provider.section)?,
            datacenter: datacenter.member(provider.section)?,
            operating_system: value.get("operatingSystem").text(),
        };
        if !context.cloud.is_present() {
            return Err(context.cloud.locate_error("is required, since the deployment names that provider"));
        }
        context.cloud.expect_object()?;
        rules::apply(provider.rules, &mut spec, &context)?;

        value.field("cloudProviderSpec").set(spec);
        value.field("sshPublicKeys").set(Value::from_iter(self.public_keys.iter().copied()));
        Ok(value)
    }
}

/// The fields in which a request has something that [`Completion::fill`] throws away.
pub(crate) fn discarded_fields(deployment: &MachineDeployment) -> Vec<&'static str> {
    let field = |path| deployment.0.get(path);
    let keys = deployment.provider_value().and_then(|value| value.raw().get("sshPublicKeys"));
    let fields = [
        ("metadata.namespace", !matches!(field("metadata.namespace").text(), "" | MachineDeployment::NAMESPACE)),
        ("metadata.finalizers", field("metadata.finalizers").items().iter().any(|held| held.text() != FINALIZER)),
        ("spec.selector.matchLabels", !field("spec.selector.matchLabels").is_empty()),
        ("spec.template.spec.providerSpec.value.sshPublicKeys", keys.is_some_and(|keys| keys.items().next().is_some())),
    ];
    fields.into_iter().filter(|(_, is_discarded)| *is_discarded).map(|(field, _)| field).collect()
}

/// Letters such as an API server draws at random for a name, but derived from `seed`.
fn draw(seed: &[&str], letters: usize) -> String {
    const ALPHABET: &[u8] = b"bcdfghjklmnpqrstvwxz2456789";
    let letter = |byte| ALPHABET.get(usize::from(byte) % ALPHABET.len()).copied().map(char::from);
    sha256(seed.join("/")).into_iter().take(letters).filter_map(letter).collect()
}
