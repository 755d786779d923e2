//! The Job that is made from a hook's template.

use serde::{Deserialize, Serialize};

use super::{EVENT_LABEL, FINALIZER, Firing, HOOK_LABEL, HookVariable, JOB_LABEL, KEY_LABEL};
use crate::engine::{Resource, View};
use crate::kube::json::Unknown;
use crate::kube::{Json, ObjectMeta, OwnerReference, sha256_hex};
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

/// The variables of one event, as each container gets them.
pub(super) struct Environment {
    variables: Vec<Json>,
    bytes: usize,
}

impl Environment {
    pub(super) fn new(variables: &[HookVariable]) -> Self {
        let bytes = variables.iter().map(|variable| variable.name.len() + variable.value.len()).sum();
        Self { variables: variables.iter().map(Json::of).collect(), bytes }
    }
}

/// A hook with its `spec.template`.
pub(super) struct HookTemplate<'h> {
    pub(super) hook: &'h View<UpgradeJobHook>,
    job: BatchJob,
}

impl<'h> HookTemplate<'h> {
    pub(super) fn of(hook: &'h View<UpgradeJobHook>) -> Result<Self> {
        Ok(Self { hook, job: hook.object().decode::<Hook>()?.spec.template })
    }

    /// About the size of the Job, which repeats the environment in each container.
    pub(super) fn bytes_with(&self, env: &Environment) -> Result<usize> {
        let (hook, pod) = (self.hook.object(), &self.job.spec.template.spec);
        let bytes = env.bytes.saturating_mul(pod.init_containers.len() + pod.containers.len());
        if bytes > limits::GENERATED_BYTES {
            let error = Error::over_limit(limits::GENERATED_BYTES, "bytes of environment in its containers");
            return Err(hook.locate_error(error.at("spec.template")));
        }
        Ok(bytes + hook.json().raw().text().len())
    }

    pub(super) fn into_job(self, name: &str, job: &UpgradeJob, firing: Firing<'_>, env: &Environment) -> BatchJob {
        let BatchJob { metadata: ObjectMeta { mut labels, annotations, .. }, mut spec } = self.job;
        let ours = [
            (HOOK_LABEL, self.hook.name()),
            (JOB_LABEL, &job.metadata.name),
            (EVENT_LABEL, firing.event.name()),
            (KEY_LABEL, firing.key()),
        ];
        labels.extend(ours.map(|(key, value)| (key.into(), value.into())));
        let pod = &mut spec.template.spec;
        for container in pod.init_containers.iter_mut().chain(&mut pod.containers) {
            container.env.extend_from_slice(&env.variables);
        }
        let metadata = ObjectMeta {
            labels,
            annotations,
            finalizers: vec![FINALIZER.into()],
            owner_references: vec![OwnerReference::controlled_by(UpgradeJob::KIND, &job.metadata)],
            ..ObjectMeta::named(&job.metadata.namespace, name)
        };
        BatchJob { metadata, spec }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Hook {
    spec: HookSpec,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct HookSpec {
    template: BatchJob,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct BatchJob {
    metadata: ObjectMeta,
    spec: BatchSpec,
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

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Container {
    env: Vec<Json>,
    #[serde(flatten)]
    unknown: Unknown,
}
