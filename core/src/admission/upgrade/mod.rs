//! The rules on APPUiO's upgrade objects.
//!
//! The controllers' own types refuse a whole object for one bad duration. These keep the text, to say which field it is.

mod config;
mod drain;
mod hook;
mod job;
mod schedule;
mod version;
mod window;

pub(super) use config::Config;
pub(super) use drain::Drain;
pub(super) use hook::Hook;
pub(super) use job::Job;
pub(super) use version::Version;
pub(super) use window::Window;

use super::catalogue::Rule;
use super::context::Context;
use super::fault::Faults;
use crate::admission::views::{ANNOTATIONS, Masked};
use crate::engine::Resource;
use crate::kube::json::FieldMask::{self, Whole, Within};
use crate::kube::{Duration, LabelSelector, ObjectMeta, quoted};
use crate::upgrade::objects::ClusterVersion;

/// The longest label value. The names of jobs and hooks become such values.
const LABEL_LENGTH: usize = 63;

impl Masked for ClusterVersion {
    const FIELDS: &'static [FieldMask] = &[ANNOTATIONS, Within("spec", &[Whole("clusterID")])];
}

/// OpenShift's own ClusterVersion.
fn upstream(context: &Context<'_>, rule: Rule) -> Option<ClusterVersion> {
    context.runs(rule).then(|| context.read(ClusterVersion::KIND, "version"))?
}

/// The least that a duration must be for the controller to work at all.
#[derive(Clone, Copy, PartialEq)]
enum Floor {
    None,
    Zero,
    Positive,
}

/// Gives the duration, or zero if it is absent, or `None` if it is no duration.
fn check_duration(field: &str, text: Option<&str>, floor: Floor, faults: &mut Faults) -> Option<Duration> {
    let Some(text) = text else {
        return Some(Duration::ZERO);
    };
    let Ok(duration) = text.parse::<Duration>() else {
        let message = format!("{} is not a duration, so the controller could not read the object", quoted(text));
        faults.add(Rule::DurationInvalid, field, message, "use the units h, m and s, such as 24h for a day");
        return None;
    };
    let (rule, outcome) = match (floor, duration.nanos()) {
        (Floor::Positive, ..=0) | (Floor::Zero, ..0) => {
            (Rule::DurationInvalid, "leaves no time, so no upgrade could succeed")
        }
        (Floor::Zero, 0) => {
            (Rule::DurationSuspect, "leaves no time, so a run is lost if the controller is a moment late")
        }
        (Floor::None, ..0) => (Rule::DurationSuspect, "is negative, so it counts backwards"),
        _ => return Some(duration),
    };
    faults.add(rule, field, format!("{duration} {outcome}"), "use a positive duration, or leave the field out");
    Some(duration)
}

fn check_selector(field: &str, selector: Option<&LabelSelector>, faults: &mut Faults) {
    if let Some(Err(error)) = selector.map(LabelSelector::checked) {
        let fix = format!("correct its {}", error.field());
        faults.add(Rule::SelectorInvalid, field, format!("the selector is invalid: {error}"), fix);
    }
}

fn check_name(metadata: &ObjectMeta, longest: usize, rule: Rule, faults: &mut Faults) {
    let length = metadata.name.chars().count();
    if length > longest {
        let message =
            format!("a name of {length} characters makes a label of hook Jobs too long, so none could be created");
        faults.add(rule, "metadata.name", message, format!("use at most {longest} characters"));
    }
}
