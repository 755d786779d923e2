//! The public clouds.

use super::Provider;
use crate::bootstrap::completion::PROVIDER_SPEC;
use crate::bootstrap::provider_context::ProviderContext;
use crate::bootstrap::rules::Need;
use crate::bootstrap::rules::Rule::{Custom, Fill, TagList, TagMap};
use crate::bootstrap::rules::Source::{
    Cloud, CloudFlag, Computed, Datacenter, FirstZoneOf, Image, ListOf, Number, Switch, Word,
};
use crate::bootstrap::shape::Type::{Bool, Flag, I32, I64, List, Map, Object, Optional, Str, Text};
use crate::bootstrap::value::Value;
use crate::{Error, Result};

pub(super) const ALIBABA: Provider = Provider {
    name: "alibaba",
    section: "alibaba",
    fields: &[
        (Text, "accessKeyID accessKeySecret regionID zoneID vSwitchID internetMaxBandwidthOut"),
        (Text, "instanceName instanceType diskType diskSize"),
        (Map, "labels"),
    ],
    rules: &[
        Fill("diskType", Word("cloud")),
        Fill("diskSize", Word("40")),
        Fill("internetMaxBandwidthOut", Word("10")),
        Fill("regionID", Datacenter("region")),
        Fill("zoneID", FirstZoneOf("regionID")),
    ],
};

pub(super) const ANEXIA: Provider = Provider {
    name: "anexia",
    section: "anexia",
    fields: &[
        (Text, "token locationID templateID template templateBuild vlanID"),
        (Str, "cpuPerformanceType"),
        (I64, "cpus memory diskSize"),
        (List(&Object(&[(I64, "size"), (Text, "performanceType")])), "disks"),
        (List(&Object(&[(Text, "vlan"), (List(&Text), "prefixes")])), "networks"),
    ],
    rules: &[Fill("locationID", Datacenter("locationID")), Custom(anexia_disks)],
};

fn anexia_disks(spec: &mut Value, _: &ProviderContext<'_>) -> Result<()> {
    if spec.get("diskSize").is_positive() && !spec.get("disks").is_empty() {
        return Err(Error::invalid("has both diskSize and disks; keep one of them").at(PROVIDER_SPEC));
    }
    Ok(())
}

pub(super) const AWS: Provider = Provider {
    name: "aws",
    section: "aws",
    fields: &[
        (Text, "accessKeyId secretAccessKey assumeRoleARN assumeRoleExternalID"),
        (Text, "region availabilityZone vpcId subnetId instanceProfile instanceType ami diskType"),
        (List(&Text), "securityGroupIDs"),
        (I32, "diskSize"),
        (Optional(&I32), "diskIops"),
        (Flag, "ebsVolumeEncrypted"),
        (Bool, "assignPublicIP isSpotInstance"),
        (Map, "tags"),
        (
            Optional(&Object(&[(Text, "maxPrice interruptionBehavior"), (Flag, "persistentRequest")])),
            "spotInstanceConfig",
        ),
    ],
    rules: &[
        Fill("diskType", Word("gp2")),
        Fill("diskSize", Number(25)),
        Fill("ebsVolumeEncrypted", Switch(false)),
        Fill("region", Datacenter("region")),
        Fill("ami", Image("images", Need::Nothing)),
        Fill("availabilityZone", FirstZoneOf("region")),
        Fill("vpcId", Cloud("vpcID")),
        Fill("instanceProfile", Cloud("instanceProfileName")),
        Custom(aws_security_groups),
        TagMap("tags", &[("system/cluster", "{cluster}"), ("system/project", "{project}")]),
        TagMap("tags", &[("kubernetes.io/cluster/{cluster}", "")]),
    ],
};

fn aws_security_groups(spec: &mut Value, context: &ProviderContext<'_>) -> Result<()> {
    let groups = spec.field("securityGroupIDs");
    if groups.items().iter().all(|group| group.is_empty() && !group.has_reference()) {
        *groups = Value::from_iter([context.cloud.text("securityGroupID")?]);
    }
    Ok(())
}

pub(super) const AZURE: Provider = Provider {
    name: "azure",
    section: "azure",
    fields: &[
        (Text, "subscriptionID tenantID clientID clientSecret location resourceGroup vmSize imageID availabilitySet"),
        (Text, "vnetResourceGroup vnetName subnetName loadBalancerSku routeTableName securityGroupName"),
        (Optional(&Str), "osDiskSKU dataDiskSKU publicIPSKU"),
        (List(&Str), "zones"),
        (I32, "osDiskSize dataDiskSize"),
        (Flag, "assignPublicIP"),
        (Bool, "assignAvailabilitySet enableAcceleratedNetworking enableBootDiagnostics"),
        (Map, "tags"),
        (Optional(&Object(&[(Optional(&Str), "name publisher product")])), "imagePlan"),
        (Optional(&Object(&[(Optional(&Str), "publisher offer sku version")])), "imageReference"),
        (
            Optional(&Object(&[(Optional(&Str), "securityType"), (Bool, "secureBootEnabled vTpmEnabled")])),
            "securityProfile",
        ),
    ],
    rules: &[
        Fill("location", Datacenter("location")),
        Fill("imageID", Image("images", Need::Nothing)),
        Fill("assignAvailabilitySet", CloudFlag("assignAvailabilitySet")),
        Fill("availabilitySet", Cloud("availabilitySet")),
        Fill("resourceGroup", Cloud("resourceGroup")),
        Fill("vnetResourceGroup", Cloud("vnetResourceGroup")),
        Fill("vnetName", Cloud("vnet")),
        Fill("subnetName", Cloud("subnet")),
        Fill("routeTableName", Cloud("routeTable")),
        Fill("securityGroupName", Cloud("securityGroup")),
        Fill("loadBalancerSku", Cloud("loadBalancerSKU")),
        Custom(azure_public_ip),
        TagMap("tags", &[("system-cluster", "{cluster}"), ("system-project", "{project}")]),
        TagMap("tags", &[("KubernetesCluster", "{cluster}")]),
    ],
};

/// A standard load balancer takes only machines whose addresses are standard too.
fn azure_public_ip(spec: &mut Value, _: &ProviderContext<'_>) -> Result<()> {
    if spec.get("assignPublicIP").is_true() && spec.get("loadBalancerSku").text() == "standard" {
        spec.field("publicIPSKU").set("standard");
    }
    Ok(())
}

pub(super) const DIGITALOCEAN: Provider = Provider {
    name: "digitalocean",
    section: "digitalocean",
    fields: &[(Text, "token region size"), (Flag, "backups ipv6 private_networking monitoring"), (List(&Text), "tags")],
    rules: &[
        Fill("region", Datacenter("region")),
        Fill("private_networking", Switch(true)),
        TagList(
            "tags",
            &["kubernetes", "kubernetes-cluster-{cluster}", "system-cluster-{cluster}", "system-project-{project}"],
        ),
    ],
};

pub(super) const GCE: Provider = Provider {
    name: "gce",
    section: "gcp",
    fields: &[
        (Text, "serviceAccount projectID zone machineType diskType network subnetwork customImage minCPUPlatform"),
        (Optional(&Text), "provisioningModel"),
        (List(&Str), "tags guestOSFeatures"),
        (I64, "diskSize"),
        (Flag, "preemptible automaticRestart assignPublicIPAddress multizone regional"),
        (Flag, "disableMachineServiceAccount enableNestedVirtualization"),
        (Map, "labels"),
    ],
    rules: &[
        Fill("assignPublicIPAddress", Switch(true)),
        Fill("multizone", Switch(false)),
        Fill("regional", Switch(false)),
        Fill("network", Cloud("network")),
        Fill("subnetwork", Cloud("subnetwork")),
        TagList("tags", &["kubernetes-cluster-{cluster}", "system-cluster-{cluster}", "system-project-{project}"]),
        Fill("zone", Computed(gce_zone)),
    ],
};

fn gce_zone(ProviderContext { datacenter, .. }: &ProviderContext<'_>) -> Result<Option<Value>> {
    if !datacenter.is_present() {
        return Ok(None);
    }
    let region = datacenter.text("region")?;
    match datacenter.texts("zoneSuffixes")?.first() {
        Some(suffix) if !region.is_empty() => Ok(Some(format!("{region}-{suffix}").into())),
        _ => Err(datacenter.locate_error("needs a region and zoneSuffixes, unless the request names a zone")),
    }
}

pub(super) const HETZNER: Provider = Provider {
    name: "hetzner",
    section: "hetzner",
    fields: &[
        (Text, "token serverType datacenter image location placementGroupPrefix"),
        (List(&Text), "networks firewalls"),
        (Flag, "assignPublicIPv4 assignPublicIPv6"),
        (Map, "labels"),
    ],
    rules: &[
        Fill("datacenter", Datacenter("datacenter")),
        Fill("location", Datacenter("location")),
        Fill("networks", ListOf(&Cloud("network"))),
        Fill("networks", ListOf(&Datacenter("network"))),
    ],
};
