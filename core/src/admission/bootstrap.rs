//! The rules on Kubermatic's MachineDeployments, and on the Clusters that ask for one.

use super::catalogue::Rule;
use super::context::Context;
use super::fault::{Faults, annotation};
use super::kinds::Reviewed;
use super::views::{ANNOTATIONS, Masked, SPEC, view};
use crate::Result;
use crate::bootstrap::completion::{Completion, discarded_fields};
use crate::bootstrap::deployment::KUBELET;
pub(super) use crate::bootstrap::deployment::MachineDeployment;
use crate::bootstrap::objects::{Cluster, REQUEST, Seed};
use crate::bootstrap::validation::{MAX_SKEW, minors_behind, suitable_releases};
use crate::engine::Resource;
use crate::kube::json::FieldMask::{self, Whole, Within};
use crate::kube::json::{Raw, Shape};
use crate::kube::{Json, Metadata, Version, listed, quoted};

/// How many minor versions Kubernetes lets a kubelet be behind.
const KUBERNETES_SKEW: u64 = 3;

const OPERATING_SYSTEMS: [&str; 5] = ["ubuntu", "amzn2", "rhel", "flatcar", "rockylinux"];

/// A Cluster, if it asks for an initial MachineDeployment. Of any other only the metadata is read.
pub(super) struct Requester(Option<Cluster>);

impl Requester {
    fn request(&self) -> Option<&str> {
        self.0.as_ref()?.request()
    }
}

impl Masked for Metadata {
    const FIELDS: &'static [FieldMask] = &[ANNOTATIONS];
}

impl Masked for Cluster {
    const FIELDS: &'static [FieldMask] = &[
        Within("metadata", &[Whole("name labels annotations")]),
        Within("spec", &[Whole("version cloud machineNetworks")]),
        Within("status", &[Whole("namespaceName")]),
    ];
}

impl Masked for Seed {
    const FIELDS: &'static [FieldMask] = &[SPEC];
}

impl Reviewed for Requester {
    fn read(json: &Json) -> Result<Self> {
        let asks = view::<Metadata>(json)?.metadata.annotation(REQUEST).is_some_and(|text| !text.is_empty());
        asks.then(|| view(json)).transpose().map(Self)
    }

    fn check(&self, context: &Context<'_>, faults: &mut Faults) {
        let Some((cluster, request)) = self.0.as_ref().zip(self.request()) else {
            return;
        };
        let deployment = match MachineDeployment::parse(request) {
            Ok(deployment) => deployment,
            Err(error) => {
                let message = format!("the request would be thrown away, and no workers created: {error}");
                faults.add(Rule::RequestMalformed, annotation(REQUEST), message, "write a MachineDeployment as JSON");
                return;
            }
        };
        if cluster.project().is_none_or(str::is_empty) {
            let message = "the Cluster has no label project-id, so the request would always fail";
            faults.add(Rule::ProjectMissing, annotation(REQUEST), message, "set that label to the id of its project");
        }
        Subject { deployment: &deployment, is_request: true }.check(Some(&cluster.spec.version), faults);
        for field in discarded_fields(&deployment) {
            let message = format!("the request's {field} will be replaced with Kubermatic's own");
            faults.add(Rule::FieldReplaced, annotation(REQUEST), message, format!("leave {field} out"));
        }
        if context.runs(Rule::ProviderInvalid) {
            check_completion(cluster, deployment, context, faults);
        }
    }

    fn is_untouched(&self, old: &Self) -> bool {
        self.request() == old.request()
    }
}

fn check_completion(cluster: &Cluster, mut deployment: MachineDeployment, context: &Context<'_>, faults: &mut Faults) {
    let name = cluster.datacenter_name();
    let seeds = context.other_objects.summary("", || context.other_objects.list::<Seed>(Seed::KIND, None));
    let datacenter = seeds.iter().find_map(|seed| seed.spec.datacenters.get(&name).cloned());
    let datacenter = datacenter.unwrap_or_else(|| Raw::EMPTY_OBJECT.into());
    let completion = Completion { cluster, datacenter: &datacenter, public_keys: Vec::new(), selector_suffix: "" };
    if let Err(error) = completion.fill(&mut deployment) {
        let message = format!("the request cannot be completed, so no workers would be created: {error}");
        let fix = match error.field().strip_prefix("machineDeployment.") {
            Some(field) => format!("correct {field} in the request"),
            None => format!("correct {}", error.field()),
        };
        faults.add(Rule::ProviderInvalid, annotation(REQUEST), message, fix);
    }
}

impl Reviewed for MachineDeployment {
    fn read(json: &Json) -> Result<Self> {
        Self::read(json)
    }

    fn check(&self, context: &Context<'_>, faults: &mut Faults) {
        let name =
            self.cluster_name().filter(|_| context.runs(Rule::SkewKubernetes) || context.runs(Rule::SkewKubermatic));
        let cluster = name.and_then(|name| context.read::<Cluster>(Cluster::KIND, name));
        let control_plane = cluster.as_ref().map(|cluster| cluster.spec.version.as_str());
        Subject { deployment: self, is_request: false }.check(control_plane, faults);
    }
}

/// A deployment that is an object of its own, or the request in a Cluster's annotation.
struct Subject<'a> {
    deployment: &'a MachineDeployment,
    is_request: bool,
}

impl Subject<'_> {
    fn path(&self, field: &str) -> String {
        if self.is_request { annotation(REQUEST) } else { field.into() }
    }

    fn check(&self, control_plane: Option<&str>, faults: &mut Faults) {
        let control_plane = control_plane.and_then(|version| version.parse::<Version>().ok());
        match (self.deployment.kubelet().parse::<Version>(), control_plane) {
            (Ok(kubelet), Some(control_plane)) => self.check_skew(&kubelet, &control_plane, faults),
            (Ok(_), None) => {}
            // Completion gives it the control plane's version.
            (Err(_), _) if self.is_request && self.deployment.kubelet().is_empty() => {}
            (Err(error), _) => {
                let message = format!("the kubelet version {}", error.cause());
                faults.add(Rule::KubeletInvalid, self.path(KUBELET), message, "use the control plane's version");
            }
        }
        if self.deployment.has_config_source() {
            let (field, message) =
                ("spec.template.spec.configSource", "Kubernetes has removed dynamic kubelet configuration");
            faults.add(Rule::KubeletInvalid, self.path(field), message, format!("remove {field}"));
        }
        self.check_operating_system(faults);
        super::node_group::check_bounds(self.deployment, self.path("spec.replicas"), faults);
    }

    fn check_skew(&self, kubelet: &Version, control_plane: &Version, faults: &mut Faults) {
        let (rule, fault) = match minors_behind(kubelet, control_plane) {
            Some(..=MAX_SKEW) => return,
            Some(KUBERNETES_SKEW) => {
                (Rule::SkewKubermatic, format!("Kubermatic allows at most {MAX_SKEW} minor versions behind"))
            }
            _ => (
                Rule::SkewKubernetes,
                format!("Kubernetes allows none newer, and at most {KUBERNETES_SKEW} minor versions behind"),
            ),
        };
        let message = format!("kubelet {kubelet} is not compatible with control plane {control_plane}: {fault}");
        let fix = format!("use {}", suitable_releases(control_plane));
        faults.add(rule, self.path(KUBELET), message, fix).warn_unless(self.is_request);
    }

    fn check_operating_system(&self, faults: &mut Faults) {
        let Some(value) = self.deployment.provider_value().map(Json::raw).filter(|it| it.shape() == Shape::Object)
        else {
            return;
        };
        let system = value.get("operatingSystem").and_then(Raw::as_str).unwrap_or_default();
        if !OPERATING_SYSTEMS.contains(&&*system) {
            let message =
                format!("the machine-controller is likely to refuse the operating system {}", quoted(&system));
            let path = self.path("spec.template.spec.providerSpec.value.operatingSystem");
            faults.add(Rule::OsUnknown, path, message, format!("use one of {}", listed(OPERATING_SYSTEMS)));
        }
    }
}
