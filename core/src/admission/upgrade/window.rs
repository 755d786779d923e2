//! The rules on an UpgradeSuspensionWindow.

use serde::Deserialize;

use super::check_selector;
use crate::Result;
use crate::admission::catalogue::Rule;
use crate::admission::context::Context;
use crate::admission::fault::Faults;
use crate::admission::kinds::Reviewed;
use crate::admission::views::{Masked, view};
use crate::kube::Json;
use crate::kube::json::FieldMask::{self, Whole, Within};
use crate::upgrade::objects::WindowSpec;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Window {
    spec: WindowSpec,
}

impl Masked for Window {
    const FIELDS: &'static [FieldMask] = &[Within("spec", &[Whole("start end configSelector jobSelector")])];
}

impl Reviewed for Window {
    fn read(json: &Json) -> Result<Self> {
        view(json)
    }

    fn check(&self, context: &Context<'_>, faults: &mut Faults) {
        let spec = &self.spec;
        check_selector("spec.configSelector", spec.config_selector.as_ref(), faults);
        check_selector("spec.jobSelector", spec.job_selector.as_ref(), faults);
        if spec.config_selector.is_none() && spec.job_selector.is_none() {
            let message = "the window has no selector, so it suspends nothing";
            faults.add(
                Rule::NoEffect,
                "spec.configSelector",
                message,
                "set configSelector and jobSelector; {} selects all",
            );
        }
        if let Some((start, end)) = spec.start.zip(spec.end).filter(|(start, end)| end < start) {
            let message = format!("the window ends at {end}, before it starts, so it suspends nothing");
            faults.add(Rule::WindowEmpty, "spec.end", message, format!("use a time after {start}"));
        }
        if let Some(end) = spec.end.filter(|end| context.now.is_some_and(|now| *end < now)) {
            faults.add(
                Rule::NoEffect,
                "spec.end",
                format!("the window ended at {end}"),
                "move the end, or delete the window",
            );
        }
    }
}
