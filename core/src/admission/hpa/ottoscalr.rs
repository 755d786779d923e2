//! The rules on Ottoscalr's Policies and PolicyRecommendations.

use crate::Result;
use crate::admission::catalogue::Rule;
use crate::admission::context::Context;
use crate::admission::fault::{Faults, listed};
use crate::admission::kinds::Reviewed;
use crate::admission::views::view;
use crate::engine::Resource;
use crate::hpa::controllers::policy::{Policy, PolicySpec};
use crate::hpa::controllers::recommendation::PolicyRecommendation;
use crate::hpa::controllers::workload::ROLLOUT;
use crate::kube::{Json, Kind, quoted};

impl Reviewed for Policy {
    fn read(json: &Json) -> Result<Self> {
        view(json)
    }

    fn check(&self, context: &Context<'_>, faults: &mut Faults) {
        let percentages = [
            ("spec.targetUtilization", self.spec.target_utilization, 1, "aims above the pods' CPU limit"),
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
            check_ladder(self, &context.list(Self::KIND), faults);
        }
    }
}

fn check_ladder(policy: &Policy, others: &[Policy], faults: &mut Faults) {
    let those = |are: &dyn Fn(&Policy) -> bool| {
        let found = others.iter().filter(|other| !other.metadata.is_deleting() && are(other));
        Some(listed(found.map(|other| quoted(&other.metadata.name)))).filter(|names| !names.is_empty())
    };
    let risk = policy.spec.risk_index;
    if let Some(names) = those(&|other| other.spec.risk_index == risk) {
        let message = format!("{risk} is also the riskIndex of {names}, so nothing says which is safer");
        faults.add(Rule::PolicySuspect, "spec.riskIndex", message, "give each Policy an index of its own");
    }
    if let Some(names) = those(&|other| policy.is_default() && other.is_default()) {
        let message = format!("this takes the default away from {names}, and moves the ceiling of every workload");
        faults.add(Rule::PolicySuspect, "spec.isDefault", message, "leave it out, unless that is meant");
    }
    if let Some(names) = those(&|other| steps_back(&other.spec, &policy.spec) || steps_back(&policy.spec, &other.spec))
    {
        let message = format!("between this Policy and {names}, the riskier has the smaller cut or target");
        faults.add(Rule::PolicySuspect, "spec.riskIndex", message, "let cut and target grow with riskIndex");
    }
}

fn steps_back(lower: &PolicySpec, upper: &PolicySpec) -> bool {
    upper.risk_index > lower.risk_index
        && (upper.min_replica_percentage_cut < lower.min_replica_percentage_cut
            || upper.target_utilization < lower.target_utilization)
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
