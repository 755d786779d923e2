//! KubeVirt: virtual machines in another Kubernetes cluster.

use super::Provider;
use crate::Result;
use crate::bootstrap::provider_context::ProviderContext;
use crate::bootstrap::rules::Rule::{Custom, Fill, FillAbsent, When};
use crate::bootstrap::rules::Source::{Computed, Datacenter};
use crate::bootstrap::shape::Type::{Flag, I64, List, Object, Optional, Str, Text};
use crate::bootstrap::shape::{Reading, Type};
use crate::bootstrap::value::Value;

pub(super) const KUBEVIRT: Provider = Provider {
    name: "kubevirt",
    section: "kubevirt",
    fields: &[
        (Text, "clusterName projectID"),
        (Object(&[(Text, "kubeconfig")]), "auth"),
        (List(&Object(&[(Text, "maxSkew topologyKey whenUnsatisfiable")])), "topologySpreadConstraints"),
        (AFFINITY, "affinity"),
        (VIRTUAL_MACHINE, "virtualMachine"),
    ],
    rules: &[
        Fill("virtualMachine.dnsPolicy", Datacenter("dnsPolicy")),
        FillAbsent("virtualMachine.dnsConfig", Computed(dns_config)),
        Fill("virtualMachine.evictionStrategy", Datacenter("vmEvictionStrategy")),
        Fill("virtualMachine.template.primaryDisk.size", Datacenter("nodeDefaults.primaryDiskSize")),
        When(
            |spec, _| Ok(spec.get("virtualMachine.instancetype").is_absent()),
            &[
                Fill("virtualMachine.template.memory", Datacenter("nodeDefaults.memory")),
                When(
                    |spec, _| Ok(spec.get("virtualMachine.template.vcpus.cores").is_empty()),
                    &[Fill("virtualMachine.template.cpus", Datacenter("nodeDefaults.cpus"))],
                ),
            ],
        ),
        Custom(cluster_name),
        Custom(image_namespace),
    ],
};

const AFFINITY: Type = Object(&[
    (Text, "podAffinityPreset podAntiAffinityPreset"),
    (Object(&[(Text, "type key"), (List(&Text), "values")]), "nodeAffinityPreset"),
]);

const VIRTUAL_MACHINE: Type = Object(&[
    (Text, "dnsPolicy"),
    (Optional(&Str), "evictionStrategy"),
    (Flag, "enableNetworkMultiQueue"),
    (Object(&[(Text, "name profile")]), "flavor"),
    (Optional(&MATCHER), "instancetype preference"),
    (Optional(&DNS_CONFIG), "dnsConfig"),
    (Optional(&Object(&[(Optional(&Str), "region zone")])), "location"),
    (Optional(&Object(&[(Str, "name"), (VPC, "vpc")])), "providerNetwork"),
    (TEMPLATE, "template"),
]);

const MATCHER: Type =
    Object(&[(Optional(&Str), "name kind revisionName inferFromVolume inferFromVolumeFailurePolicy")]);

const DNS_CONFIG: Type =
    Object(&[(List(&Str), "nameservers searches"), (List(&Object(&[(Optional(&Str), "name value")])), "options")]);

const VPC: Type = Object(&[(Str, "name"), (Optional(&Object(&[(Str, "name")])), "subnet")]);

const DISK: (Type, &str) = (Text, "size storageClassName storageAccessType");

const PRIMARY_DISK: Type = Object(&[
    DISK,
    (Text, "dataVolumeSecretRef extraHeadersSecretRef storageTarget osImage source pullMethod"),
    (List(&Str), "extraHeaders"),
]);

const TEMPLATE: Type = Object(&[
    (Text, "cpus memory"),
    (Object(&[(Optional(&I64), "cores")]), "vcpus"),
    (PRIMARY_DISK, "primaryDisk"),
    (List(&Object(&[DISK])), "secondaryDisks"),
]);

fn dns_config(context: &ProviderContext<'_>) -> Result<Option<Value>> {
    context.datacenter.member("dnsConfig")?.read(|raw| DNS_CONFIG.read(raw, Reading::Lenient))
}

/// A reference goes too: the name is not the user's to choose.
fn cluster_name(spec: &mut Value, context: &ProviderContext<'_>) -> Result<()> {
    *spec.field("clusterName") = context.cluster.name().into();
    Ok(())
}

/// An image that is only a name is a volume in the namespace of the cluster's machines.
fn image_namespace(spec: &mut Value, context: &ProviderContext<'_>) -> Result<()> {
    let image = spec.field("virtualMachine.template.primaryDisk.osImage");
    if image.text().contains('/') || is_request_uri(image.text()) {
        return Ok(());
    }
    let namespace = match context.datacenter.get("namespacedMode.enabled")? {
        Some(true) => context.datacenter.text("namespacedMode.name")?,
        _ => context.cluster.status.namespace_name.clone(),
    };
    image.set(format!("{namespace}/{}", image.text()));
    Ok(())
}

/// Whether Go's `url.ParseRequestURI` takes a text that has no slash.
fn is_request_uri(text: &str) -> bool {
    let is_scheme = |scheme: &str| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '+' | '.' | '-'))
    };
    let has_scheme = text.split_once(':').is_some_and(|(scheme, _)| is_scheme(scheme));
    text == "*" || (has_scheme && !text.contains(|c: char| c.is_ascii_control()))
}
