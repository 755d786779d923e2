//! The rules on an UpgradeConfig.

use serde::Deserialize;

use super::job::JobConfig;
use super::schedule::WrittenSchedule;
use super::{Floor, LABEL_LENGTH, check_duration, check_name};
use crate::Result;
use crate::admission::catalogue::Rule;
use crate::admission::context::Context;
use crate::admission::fault::Faults;
use crate::admission::kinds::Reviewed;
use crate::admission::views::{Masked, NAME, SPEC, view};
use crate::kube::json::FieldMask;
use crate::kube::{Json, ObjectMeta};

/// What a job's name adds to its config's.
const JOB_SUFFIX: &str = "-4-16-10-1799186400";

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Config {
    metadata: ObjectMeta,
    spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    schedule: WrittenSchedule,
    pin_version_window: Option<String>,
    max_scheduling_delay: Option<String>,
    max_upgrade_start_delay: Option<String>,
    job_template: Template,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Template {
    spec: TemplateSpec,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TemplateSpec {
    config: JobConfig,
}

impl Masked for Config {
    const FIELDS: &'static [FieldMask] = &[NAME, SPEC];
}

impl Reviewed for Config {
    fn read(json: &Json) -> Result<Self> {
        view(json)
    }

    fn check(&self, context: &Context<'_>, faults: &mut Faults) {
        let spec = &self.spec;
        check_name(&self.metadata, LABEL_LENGTH - JOB_SUFFIX.len(), Rule::NameTooLong, faults);
        faults.within("spec", |faults| spec.schedule.check(context.now, faults));
        check_duration("spec.pinVersionWindow", spec.pin_version_window.as_deref(), Floor::None, faults);
        check_duration("spec.maxSchedulingDelay", spec.max_scheduling_delay.as_deref(), Floor::Zero, faults);
        check_duration("spec.maxUpgradeStartDelay", spec.max_upgrade_start_delay.as_deref(), Floor::Positive, faults);
        faults.within("spec.jobTemplate.spec.config", |faults| spec.job_template.spec.config.check(faults));
    }
}
