//! From the hash inputs that differ to the fields that people edit.

use crate::worker::hash::Part;
use crate::worker::objects::{Pool, Shoot, ShootWorker};

/// Names the fields of one pool. Each pair is before and after.
pub(crate) struct Fields<'a> {
    /// The pool's own path, such as `spec.pools[web]`.
    pub(crate) pool_path: &'a str,
    pub(crate) pools: [&'a Pool; 2],
    /// `None` where the edit is one of a Worker.
    pub(crate) shoots: Option<[(&'a Shoot, &'a ShootWorker); 2]>,
    /// The `legacy` scheme takes the Shoot's version even from a pool that has its own.
    pub(crate) is_legacy: bool,
}

impl Fields<'_> {
    /// The fields for which a part's items differ.
    pub(crate) fn changed(&self, part: Part) -> Vec<String> {
        let [old, new] = self.pools;
        match (part, self.shoots) {
            (Part::Image, _) => {
                let (old, new) = (&old.machine_image, &new.machine_image);
                let differs = [old.name != new.name, old.version != new.version];
                self.of(part).into_iter().zip(differs).filter(|(_, differs)| *differs).map(|(path, _)| path).collect()
            }
            // The version decides how the config is hashed. In a Shoot it is a cause of its own.
            (Part::ConfigExtract, shoots) if old.provider_config == new.provider_config => {
                if shoots.is_some() {
                    Vec::new()
                } else {
                    self.of(Part::Minor)
                }
            }
            (Part::NodeLocalDns, Some([(old, _), (new, _)]))
                if old.has_node_local_dns() == new.has_node_local_dns() =>
            {
                (old.uses_ipvs() != new.uses_ipvs()).then(|| "spec.kubernetes.kubeProxy".into()).into_iter().collect()
            }
            _ => self.of(part),
        }
    }

    /// The fields that a part is taken from.
    pub(crate) fn of(&self, part: Part) -> Vec<String> {
        let is_shoot = self.shoots.is_some();
        let pick = |of_shoot, of_worker| if is_shoot { of_shoot } else { of_worker };
        let own = |field: &str| format!("{}.{field}", self.pool_path);
        let image = |field| own(&format!("{}.{field}", pick("machine.image", "machineImage")));
        let has_own =
            |has: fn(&ShootWorker) -> bool| self.shoots.is_none_or(|sides| sides.iter().any(|(_, worker)| has(worker)));
        let kubelet = |field| match has_own(|worker| worker.kubernetes.kubelet.is_some()) {
            true => own(&format!("{}.{field}", pick("kubernetes.kubelet", "kubeletConfig"))),
            false => format!("spec.kubernetes.kubelet.{field}"),
        };
        vec![match part {
            Part::Minor if !is_shoot => own("kubernetesVersion"),
            Part::Minor if !self.is_legacy && has_own(|worker| worker.kubernetes.version.is_some()) => {
                own("kubernetes.version")
            }
            Part::Minor => "spec.kubernetes.version".into(),
            Part::MachineType => own(pick("machine.type", "machineType")),
            Part::Image => return vec![image("name"), image("version")],
            Part::ImageName => image("name"),
            Part::ImageVersion => image("version"),
            Part::VolumeSize => own("volume.size"),
            Part::VolumeType => own("volume.type"),
            Part::VolumeEncrypted => own("volume.encrypted"),
            Part::DataVolumes => own("dataVolumes"),
            Part::RawConfig | Part::ConfigExtract | Part::ConfigField | Part::GroupPolicy => own("providerConfig"),
            Part::Runtime => own("cri.name"),
            Part::AuthorityRotation => "status.credentials.rotation.certificateAuthorities".into(),
            Part::AccountKeyRotation => "status.credentials.rotation.serviceAccountKey".into(),
            Part::NodeLocalDns if is_shoot => super::refusals::NODE_LOCAL_DNS.into(),
            Part::KubeReserved => kubelet("kubeReserved"),
            Part::EvictionHard => kubelet("evictionHard"),
            Part::CpuManagerPolicy => kubelet("cpuManagerPolicy"),
            Part::Key => own("nodeAgentSecretName"),
            Part::Infrastructure => {
                pick("spec.provider.infrastructureConfig", "spec.infrastructureProviderStatus").into()
            }
            Part::ProviderStatus => "status.providerStatus".into(),
            Part::NodeLocalDns | Part::InPlaceHash | Part::Additional => return Vec::new(),
        }]
    }
}
