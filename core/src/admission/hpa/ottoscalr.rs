//! The rules on Ottoscalr's Policies and PolicyRecommendations.

use super::ladder;
use crate::Result;
use crate::admission::catalogue::Rule;
use crate::admission::context::Context;
use crate::admission::fault::Faults;
use crate::admission::kinds::Reviewed;
use crate::admission::views::{Masked, NAME, SPEC, view};
use crate::hpa::controllers::policy::Policy;
use crate::hpa::controllers::recommendation::PolicyRecommendation;
use crate::hpa::controllers::workload::ROLLOUT;
use crate::kube::json::FieldMask::{self, Whole, Within};
use crate::kube::{Json, Kind, quoted};

impl Masked for Policy {
    const FIELDS: &'static [FieldMask] = &[Within("metadata", &[Whole("name deletionTimestamp")]), SPEC];
}

impl Reviewed for Policy {
    fn read(json: &Json) -> Result<Self> {
        view(json)
    }

    fn check(&self, context: &Context<'_>, faults: &mut Faults) {
        let percentages = [
            ("spec.targetUtilization", self.spec.target_utilization, 1, "is above the pods' CPU limit"),
            (
                "spec.minReplicaPercentageCut",
                self.spec.min_replica_percentage_cut,
                0,
                "cuts below the recommended minimum",
            ),
        ];
        for (field, percent, least, excess) in percentages {
            let fix = || format!("use {least} to 100");
            if percent < least {
                faults.add(Rule::PolicyInvalid, field, format!("no autoscaler can be made from {percent}%"), fix());
            } else if percent > 100 {
                faults.add(Rule::PolicySuspect, field, format!("{percent}% {excess}"), fix());
            }
        }
        if context.runs(Rule::PolicySuspect) {
            ladder::check(self, context, faults);
        }
    }
}

impl Masked for PolicyRecommendation {
    const FIELDS: &'static [FieldMask] = &[
        NAME,
        Within("spec", &[Whole("targetHPAConfig currentHPAConfig"), Within("workload", &[Whole("kind name")])]),
    ];
}

impl Reviewed for PolicyRecommendation {
    fn read(json: &Json) -> Result<Self> {
        view(json)
    }

    fn check(&self, _: &Context<'_>, faults: &mut Faults) {
        let (workload, name) = (&self.spec.workload, &self.metadata.name);
        if !workload.name.is_empty() && workload.name != *name {
            let message =
                format!("Ottoscalr looks for the recommendation of {} under that name", quoted(&workload.name));
            faults.add(Rule::RecommendationInvalid, "spec.workload.name", message, format!("use {}", quoted(name)));
        }
        if !["", Kind::DEPLOYMENT.name, ROLLOUT.name].contains(&workload.kind.as_str()) {
            let message = format!("Ottoscalr cannot scale a {}", quoted(&workload.kind));
            faults.add(Rule::RecommendationInvalid, "spec.workload.kind", message, "use Deployment or Rollout");
        }
        let configs =
            [("spec.targetHPAConfig", self.spec.target_config), ("spec.currentHPAConfig", self.spec.current_config)];
        for (field, config) in configs {
            if let Some(config) = config.filter(|it| it.min < 0 || it.min > it.max || it.target_metric_value < 0) {
                let message = format!("no autoscaler can be made for {config}");
                faults.add(
                    Rule::RecommendationInvalid,
                    field,
                    message,
                    "use no negative number, and a min of at most max",
                );
            }
        }
    }
}
