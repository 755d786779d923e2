//! The rules on an UpgradeJobHook.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{LABEL_LENGTH, check_name, check_selector};
use crate::Result;
use crate::admission::catalogue::Rule;
use crate::admission::context::Context;
use crate::admission::fault::Faults;
use crate::admission::kinds::Reviewed;
use crate::admission::views::{Masked, NAME, SPEC, view};
use crate::kube::json::FieldMask;
use crate::kube::{Json, LabelSelector, ObjectMeta, listed, quoted};
use crate::upgrade::objects::HookEvent;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Hook {
    metadata: ObjectMeta,
    spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    events: Vec<String>,
    selector: Option<LabelSelector>,
    run: Option<String>,
    failure_policy: Option<String>,
    template: Template<BatchJob>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Template<S: Default> {
    spec: S,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct BatchJob {
    active_deadline_seconds: Option<i64>,
    template: Template<Pod>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Pod {
    active_deadline_seconds: Option<i64>,
    containers: Vec<IgnoredAny>,
}

impl Masked for Hook {
    const FIELDS: &'static [FieldMask] = &[NAME, SPEC];
}

impl Reviewed for Hook {
    fn read(json: &Json) -> Result<Self> {
        view(json)
    }

    fn check(&self, _: &Context<'_>, faults: &mut Faults) {
        check_name(&self.metadata, LABEL_LENGTH, Rule::UpgradeFieldInvalid, faults);
        faults.within("spec", |faults| {
            check_selector("selector", self.spec.selector.as_ref(), faults);
            self.spec.check_fields(faults);
            self.spec.check_effect(faults);
        });
    }
}

impl Spec {
    fn check_fields(&self, faults: &mut Faults) {
        let mut expect = |field: &str, value: Option<&String>, known: &[&str]| {
            if let Some(value) = value.filter(|value| !known.contains(&value.as_str())) {
                let fix = format!("use one of {}", listed(known.iter().copied()));
                faults.add(
                    Rule::UpgradeFieldInvalid,
                    field,
                    format!("the controller does not know {}", quoted(value)),
                    fix,
                );
            }
        };
        let events = HookEvent::ALL.map(|event| event.to_string());
        for (index, event) in self.events.iter().enumerate() {
            expect(&format!("events[{index}]"), Some(event), &events.each_ref().map(String::as_str));
        }
        expect("run", self.run.as_ref(), &["Next", "All"]);
        expect("failurePolicy", self.failure_policy.as_ref(), &["Abort", "Ignore"]);
        if self.template.spec.template.spec.containers.is_empty() {
            let message = "the hook's Job has no container, so it could not be created";
            faults.add(Rule::UpgradeFieldInvalid, "template.spec.template.spec.containers", message, "add a container");
        }
    }

    fn check_effect(&self, faults: &mut Faults) {
        use HookEvent::{Create, Failure, Finish, Start, Success};
        let is_among = |events: &[HookEvent], name: &String| events.iter().any(|event| event.to_string() == *name);
        if self.events.is_empty() {
            faults.add(
                Rule::NoEffect,
                "events",
                "the hook has no events, so it never runs",
                "list an event, such as Finish",
            );
        } else if self.failure_policy.as_deref() == Some("Abort")
            && self.events.iter().all(|event| is_among(&[Success, Failure, Finish], event))
        {
            let message = "the hook runs only once the upgrade has ended, so there is nothing left to abort";
            faults.add(Rule::NoEffect, "failurePolicy", message, "use Ignore, or an earlier event");
        }
        let job = &self.template.spec;
        if job.active_deadline_seconds.or(job.template.spec.active_deadline_seconds).is_none()
            && let Some(event) = self.events.iter().find(|event| is_among(&[Create, Start], event))
        {
            let message = format!(
                "upgradeTimeout does not apply while a {event} hook runs, so one that hangs blocks the job forever"
            );
            faults.add(
                Rule::HookCanHang,
                "template.spec.activeDeadlineSeconds",
                message,
                "set a deadline, such as 600",
            );
        }
    }
}
