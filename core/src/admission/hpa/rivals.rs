//! The rules on two autoscalers that would scale the same pods. Kubernetes then stops both.

use super::neighbours::Neighbours;
use super::scaler::Scaler;
use crate::Result;
use crate::admission::catalogue::Rule;
use crate::admission::context::Context;
use crate::admission::fault::Faults;
use crate::admission::kinds::Reviewed;
use crate::admission::views::{Masked, view};
use crate::hpa::controllers::autoscaler::ScaledObject;
use crate::kube::json::FieldMask::{self, Whole, Within};
use crate::kube::{Json, listed, quoted};

pub(super) const TARGET: &str = "spec.scaleTargetRef.name";

impl Masked for ScaledObject {
    const FIELDS: &'static [FieldMask] = &[
        Within("metadata", &[Whole("name annotations deletionTimestamp")]),
        Within("spec", &[Whole("scaleTargetRef advanced")]),
    ];
}

impl Reviewed for ScaledObject {
    fn read(json: &Json) -> Result<Self> {
        view(json)
    }

    fn check(&self, context: &Context<'_>, faults: &mut Faults) {
        check_rivals(&Scaler::of_keda(self), context, faults);
    }
}

pub(super) fn check_rivals(ours: &Scaler, context: &Context<'_>, faults: &mut Faults) {
    if !context.runs(Rule::SecondAutoscaler) && !context.runs(Rule::PodsShared) {
        return;
    }
    let (neighbours, name) = (Neighbours::of(context), quoted(&ours.target.name));
    let rivals = listed(neighbours.on_target_of(ours).map(Scaler::to_string));
    if !rivals.is_empty() {
        let message = format!("{name} is already scaled by {rivals}, and two autoscalers on one workload both stop");
        faults.add(Rule::SecondAutoscaler, TARGET, message, format!("edit {rivals} instead, or delete that first"));
    }
    let sharing = if context.runs(Rule::PodsShared) { neighbours.on_pods_of(ours, context) } else { Vec::new() };
    if !sharing.is_empty() {
        let sharing = listed(sharing.iter().map(|rival| format!("{} (scaled by {rival})", quoted(&rival.target.name))));
        let message =
            format!("the selectors of {name} and {sharing} overlap, and two autoscalers on the same pods both stop");
        faults.add(Rule::PodsShared, TARGET, message, "give each workload a selector that only its own pods match");
    }
}
