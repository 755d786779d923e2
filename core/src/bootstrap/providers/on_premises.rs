//! The platforms that run in one's own datacenter.

use super::Provider;
use crate::Result;
use crate::bootstrap::provider_context::ProviderContext;
use crate::bootstrap::rules::Rule::{Custom, Fill, FillAbsent, TagMap, When};
use crate::bootstrap::rules::Source::{
    Cloud, Computed, Datacenter, DatacenterFlag, DatacenterFlagOrFalse, Image, ListOf,
};
use crate::bootstrap::rules::{Need, unless_empty};
use crate::bootstrap::shape::Type::{Any, Bool, Flag, I32, I64, List, Map, Object, Optional, Str, Text, U64};
use crate::bootstrap::value::Value;

pub(super) const BAREMETAL: Provider = Provider {
    name: "baremetal",
    section: "baremetal",
    fields: &[(Text, "driver"), (Any, "driverSpec")],
    rules: &[Custom(baremetal_driver)],
};

fn baremetal_driver(spec: &mut Value, context: &ProviderContext<'_>) -> Result<()> {
    if context.cloud.member("tinkerbell")?.is_present() {
        spec.field("driver").set("tinkerbell");
    }
    Ok(())
}

pub(super) const NUTANIX: Provider = Provider {
    name: "nutanix",
    section: "nutanix",
    fields: &[
        (Text, "endpoint port username password proxyURL clusterName subnetName imageName"),
        (Optional(&Text), "projectName"),
        (List(&Str), "additionalSubnetNames"),
        (I64, "cpus memoryMB"),
        (Optional(&I64), "cpuCores diskSize"),
        (Flag, "allowInsecure"),
        (Bool, "cpuPassthrough"),
        (Map, "categories"),
    ],
    rules: &[
        When(
            |_, context| Ok(context.cloud.text("projectName")? != "default"),
            &[Fill("projectName", Cloud("projectName"))],
        ),
        TagMap("categories", &[("KKPCluster", "kubernetes-{cluster}"), ("KKPProject", "{project}")]),
        Fill("allowInsecure", DatacenterFlagOrFalse("allowInsecure")),
        Fill("imageName", Image("images", Need::Key)),
    ],
};

pub(super) const OPENSTACK: Provider = Provider {
    name: "openstack",
    section: "openstack",
    fields: &[
        (Text, "identityEndpoint username password applicationCredentialID applicationCredentialSecret tokenId"),
        (Text, "domainName projectName projectID tenantName tenantID region availabilityZone computeAPIVersion"),
        (Text, "instanceReadyCheckPeriod instanceReadyCheckTimeout image flavor rootDiskVolumeType serverGroup"),
        (Text, "network subnet floatingIpPool"),
        (List(&Text), "securityGroups networks"),
        (Optional(&I64), "rootDiskSizeGB"),
        (Optional(&U64), "nodeVolumeAttachLimit"),
        (Flag, "trustDevicePath configDrive disablePortSecurity"),
        (Map, "tags"),
    ],
    rules: &[
        Fill("image", Image("images", Need::Key)),
        Fill("availabilityZone", Datacenter("availabilityZone")),
        Fill("region", Datacenter("region")),
        Fill("identityEndpoint", Datacenter("authURL")),
        Fill("trustDevicePath", DatacenterFlagOrFalse("trustDevicePath")),
        Fill("configDrive", DatacenterFlag("enableConfigDrive")),
        Fill("network", Cloud("network")),
        Fill("subnet", Cloud("subnetID")),
        Fill("securityGroups", ListOf(&Cloud("securityGroups"))),
        TagMap("tags", &[("system-cluster", "{cluster}"), ("system-project", "{project}")]),
        TagMap("tags", &[("kubernetes-cluster", "{cluster}")]),
    ],
};

pub(super) const VMWARE_CLOUD_DIRECTOR: Provider = Provider {
    name: "vmware-cloud-director",
    section: "vmwareclouddirector",
    fields: &[
        (Text, "username password apiToken organization url vdc vapp template catalog network"),
        (Optional(&Str), "placementPolicy sizingPolicy ipAllocationMode diskBusType storageProfile"),
        (List(&Text), "networks"),
        (I64, "cpus cpuCores memoryMB"),
        (Optional(&I64), "diskSizeGB diskIOPS"),
        (Flag, "allowInsecure"),
        (Map, "metadata"),
    ],
    rules: &[
        Fill("allowInsecure", DatacenterFlagOrFalse("allowInsecure")),
        Fill("catalog", Datacenter("catalog")),
        FillAbsent("storageProfile", Datacenter("storageProfile")),
        Fill("template", Image("templates", Need::Value)),
        Fill("vapp", Cloud("vapp")),
        Fill("network", Computed(cloud_director_network)),
    ],
};

fn cloud_director_network(ProviderContext { cloud, .. }: &ProviderContext<'_>) -> Result<Option<Value>> {
    match cloud.texts("ovdcNetworks")?.into_iter().next() {
        Some(first) => Ok(Some(first.into())),
        None => cloud.text("ovdcNetwork").map(unless_empty),
    }
}

pub(super) const VSPHERE: Provider = Provider {
    name: "vsphere",
    section: "vsphere",
    fields: &[
        (Text, "username password vsphereURL datacenter cluster folder resourcePool datastoreCluster datastore"),
        (Text, "templateVMName vmNetName vmGroup"),
        (List(&Text), "networks"),
        (I32, "cpus"),
        (I64, "memoryMB"),
        (Optional(&I64), "diskSizeGB"),
        (Flag, "allowInsecure vmAntiAffinity"),
        (List(&Object(&[(Optional(&Str), "description id name"), (Str, "categoryID")])), "tags"),
    ],
    rules: &[
        When(
            |_, context| Ok(context.cloud.text("datastoreCluster")?.is_empty()),
            &[Fill("datastore", Cloud("datastore")), Fill("datastore", Datacenter("datastore"))],
        ),
        Fill("datacenter", Datacenter("datacenter")),
        Fill("allowInsecure", DatacenterFlagOrFalse("allowInsecure")),
        Fill("cluster", Datacenter("cluster")),
        Fill("templateVMName", Image("templates", Need::Key)),
        When(
            |spec, _| Ok(spec.get("vmNetName").is_empty()),
            &[FillAbsent("networks", Computed(vsphere_networks)), FillAbsent("networks", ListOf(&Cloud("vmNetName")))],
        ),
        Fill("datastoreCluster", Cloud("datastoreCluster")),
        Fill("folder", Cloud("folder")),
        Fill("folder", Computed(vsphere_folder)),
        Fill("resourcePool", Cloud("resourcePool")),
        Custom(vsphere_tag_categories),
    ],
};

fn vsphere_networks(context: &ProviderContext<'_>) -> Result<Option<Value>> {
    context.cloud.texts("networks").map(Value::from_iter).map(unless_empty)
}

fn vsphere_folder(context: &ProviderContext<'_>) -> Result<Option<Value>> {
    let root = context.datacenter.text("rootPath")?;
    Ok(context.datacenter.is_present().then(|| format!("{root}/{}", context.cluster.name()).into()))
}

fn vsphere_tag_categories(spec: &mut Value, context: &ProviderContext<'_>) -> Result<()> {
    if let Value::List(tags) = spec.field("tags") {
        let category = context.cloud.text("tags.categoryID")?;
        let blank = tags.iter_mut().map(|tag| tag.field("categoryID")).filter(|id| id.is_empty());
        blank.for_each(|id| id.set(&*category));
    }
    Ok(())
}
