//! The Job that is made from a hook's template.

use serde::{Deserialize, Serialize};

use super::{EVENT_LABEL, FINALIZER, Firing, HOOK_LABEL, HookVariable, JOB_LABEL, KEY_LABEL};
use crate::kube::json::Unknown;
use crate::kube::{Json, ObjectMeta, OwnerReference, sha256_hex};
use crate::plan::{Resource, View};
use crate::upgrade::objects::{UpgradeJob, UpgradeJobHook};
use crate::{Error, Result, limits};

/// The parts joined, with `-hook`. A name that is too long for a label keeps its start and gets a hash.
pub(super) fn job_name(parts: &[&str]) -> String {
    let name = format!("{}-hook", parts.join("-")).to_lowercase();
    if name.len() <= 63 {
        return name;
    }
    format!("{}-{:.10}", name.get(..name.floor_char_boundary(52)).unwrap_or_default(), sha256_hex(&name))
}

/// A hook's `spec.template`, and in the same shape the Job that results.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct NewHookJob {
    metadata: ObjectMeta,
    spec: BatchSpec,
}

impl NewHookJob {
    pub(super) fn new(
        name: &str,
        job: &UpgradeJob,
        hook: &View<UpgradeJobHook>,
        firing: Firing<'_>,
        env: &[HookVariable],
    ) -> Result<Self> {
        let Self { metadata: ObjectMeta { mut labels, annotations, .. }, mut spec } =
            hook.object().decode::<Hook>()?.spec.template;
        let ours = [
            (HOOK_LABEL, hook.name()),
            (JOB_LABEL, &job.metadata.name),
            (EVENT_LABEL, &firing.event.to_string()),
            (KEY_LABEL, firing.key()),
        ];
        labels.extend(ours.map(|(key, value)| (key.into(), value.into())));
        spec.template.spec.append_env(env).map_err(|error| hook.object().blame(error.at("spec.template")))?;
        let metadata = ObjectMeta {
            labels,
            annotations,
            finalizers: vec![FINALIZER.into()],
            owner_references: vec![OwnerReference::controlled_by(UpgradeJob::KIND, &job.metadata)],
            ..ObjectMeta::named(&job.metadata.namespace, name)
        };
        Ok(Self { metadata, spec })
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Hook {
    spec: HookTemplate,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct HookTemplate {
    template: NewHookJob,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct BatchSpec {
    template: PodTemplate,
    #[serde(flatten)]
    unknown: Unknown,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct PodTemplate {
    spec: PodSpec,
    #[serde(flatten)]
    unknown: Unknown,
}

#[serde_with::apply(Vec => #[serde(skip_serializing_if = "Vec::is_empty")])]
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PodSpec {
    init_containers: Vec<Container>,
    containers: Vec<Container>,
    #[serde(flatten)]
    unknown: Unknown,
}

impl PodSpec {
    fn append_env(&mut self, env: &[HookVariable]) -> Result<()> {
        let bytes: usize = env.iter().map(HookVariable::size).sum();
        if bytes.saturating_mul(self.init_containers.len() + self.containers.len()) > limits::GENERATED_BYTES {
            return Err(Error::over_limit(limits::GENERATED_BYTES, "bytes of environment in its containers"));
        }
        let env: Vec<_> = env.iter().map(Json::of).collect();
        for container in self.init_containers.iter_mut().chain(&mut self.containers) {
            container.env.extend_from_slice(&env);
        }
        Ok(())
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Container {
    env: Vec<Json>,
    #[serde(flatten)]
    unknown: Unknown,
}
