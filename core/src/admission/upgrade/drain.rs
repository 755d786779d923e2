//! The rules on a NodeForceDrain.

use serde::Deserialize;

use super::{Floor, check_duration, check_selector};
use crate::Result;
use crate::admission::catalogue::Rule;
use crate::admission::context::Context;
use crate::admission::fault::Faults;
use crate::admission::kinds::Reviewed;
use crate::admission::views::{Masked, SPEC, view};
use crate::jq::Program;
use crate::kube::json::FieldMask;
use crate::kube::{Duration, Json, LabelSelector};

const PROGRAM: &str = "spec.podJQSelector";
const DRAIN_PERIOD: &str = "spec.nodeDrainGracePeriod";
const FORCE_PERIOD: &str = "spec.podForceDeleteGracePeriod";

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Drain {
    spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    node_selector: LabelSelector,
    namespace_selector: LabelSelector,
    #[serde(rename = "podJQSelector")]
    pod_jq_selector: String,
    node_drain_grace_period: Option<String>,
    pod_force_delete_grace_period: Option<String>,
}

impl Masked for Drain {
    const FIELDS: &'static [FieldMask] = &[SPEC];
}

impl Reviewed for Drain {
    fn read(json: &Json) -> Result<Self> {
        view(json)
    }

    fn check(&self, _: &Context<'_>, faults: &mut Faults) {
        let spec = &self.spec;
        check_selector("spec.nodeSelector", Some(&spec.node_selector), faults);
        check_selector("spec.namespaceSelector", Some(&spec.namespace_selector), faults);
        if spec.node_selector.is_empty() {
            let message = "the selector is empty, so pods are forced off control plane nodes too";
            faults.add(
                Rule::DrainAllNodes,
                "spec.nodeSelector",
                message,
                "require the label node-role.kubernetes.io/worker",
            );
        }
        let periods = [
            check_duration(DRAIN_PERIOD, spec.node_drain_grace_period.as_deref(), Floor::None, faults),
            check_duration(FORCE_PERIOD, spec.pod_force_delete_grace_period.as_deref(), Floor::None, faults),
        ];
        if periods == [Some(Duration::ZERO); 2] {
            let message = "both grace periods are zero, which turns them off, so no pod is ever deleted";
            faults.add(Rule::NoEffect, DRAIN_PERIOD, message, "set one of them, such as 30m");
        }
        check_program(&spec.pod_jq_selector, faults);
    }
}

fn check_program(text: &str, faults: &mut Faults) {
    if text.is_empty() {
        return;
    }
    match Program::defect(text) {
        Ok(None) => {}
        Ok(Some(defect)) => {
            let message = format!("the program {defect}, so it selects no pod");
            faults.add(Rule::NoEffect, PROGRAM, message, "correct the name or its arguments");
        }
        Err(error) => {
            let message = format!("no drain would be forced: the program {}", error.cause());
            faults.add(Rule::JqInvalid, PROGRAM, message, "correct it; reckon plan can try it on a dump of pods");
        }
    }
}
