//! Slips in `apiVersion`, `kind` and `metadata.name`. An API server would refuse the object, where the core would
//! pass it over in silence as an unrelated one.

use reckon_core::kube::{Json, Reference};
use serde::Deserialize;

/// What the commands read, by group. Other kinds may be spelt any way and need no name, as a Kustomization has none.
const KINDS: [(&str, &str); 18] = [
    ("", "ConfigMap Namespace Node Pod Secret"),
    ("apps", "DaemonSet Deployment StatefulSet"),
    ("argoproj.io", "Rollout"),
    ("autoscaling", "HorizontalPodAutoscaler"),
    ("batch", "Job"),
    ("cluster.k8s.io", "MachineDeployment"),
    ("config.openshift.io", "ClusterVersion Node"),
    ("core.gardener.cloud", "CloudProfile Shoot ShootState"),
    ("extensions.gardener.cloud", "Cluster Worker"),
    ("keda.sh", "ScaledObject"),
    ("kubermatic.k8c.io", "Cluster Seed UserSSHKey"),
    ("machine.openshift.io", "Machine"),
    ("machine.sapcloud.io", "Machine MachineClass MachineDeployment MachineSet"),
    ("machineconfiguration.openshift.io", "MachineConfigPool"),
    (
        "managedupgrade.appuio.io",
        "ClusterVersion NodeForceDrain UpgradeConfig UpgradeJob UpgradeJobHook UpgradeSuspensionWindow",
    ),
    ("metrics.k8s.io", "PodMetrics"),
    ("operator.openshift.io", "KubeAPIServer KubeControllerManager"),
    ("ottoscaler.io", "Policy PolicyRecommendation"),
];

/// The field, and what is wrong with it.
pub(super) fn fault(reference: &Reference, object: &Json) -> Option<(&'static str, String)> {
    let Reference { api_version, kind, name, .. } = reference;
    if !kind.starts_with(|c: char| c.is_ascii_uppercase()) || !kind.chars().all(|c| c.is_ascii_alphanumeric()) {
        return Some(("kind", format!("must be one capitalised word, such as \"Worker\", got {kind:?}")));
    }
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-'));
    if !api_version.split(['.', '/']).all(is_word) {
        let cause = format!("must be in lower case and without spaces, such as \"apps/v1\", got {api_version:?}");
        return Some(("apiVersion", cause));
    }
    let (_, kinds) = KINDS.iter().find(|(group, _)| *group == reference.group())?;
    let known = kinds.split(' ').find(|known| known.eq_ignore_ascii_case(kind))?;
    if known != kind {
        return Some(("kind", format!("must be spelt {known:?}, got {kind:?}")));
    }
    (name.is_empty() && !generates_name(object)).then(|| ("metadata.name", "is required".into()))
}

fn generates_name(object: &Json) -> bool {
    #[derive(Deserialize)]
    struct Object {
        metadata: Metadata,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Metadata {
        generate_name: String,
    }
    object.decode::<Object>().is_ok_and(|object| !object.metadata.generate_name.is_empty())
}
