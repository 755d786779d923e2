//! What a reader should know before trusting a figure.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::hpa::Series;
use crate::hpa::kubernetes::explain::count;
use crate::kube::Duration;

/// Beyond this step a rate hides the spikes that an autoscaler has to meet.
const COARSEST_STEP: Duration = Duration::from_secs(300);
/// Below this share of real samples, the gaps are worth a word.
const LEAST_REAL_PERCENT: u64 = 90;

/// Something that a replay or a piece of advice assumed, changed or could not know.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct UsageWarning {
    /// In CamelCase, for programs.
    pub reason: String,
    /// For people.
    pub message: String,
}

impl UsageWarning {
    pub(super) fn new(reason: &str, message: impl Into<String>) -> Self {
        Self { reason: reason.into(), message: message.into() }
    }

    /// What is doubtful about the samples themselves.
    pub(super) fn of_samples(usage: &Series) -> Vec<Self> {
        let (real, all) = (usage.values.iter().flatten().count() as u64, usage.values.len() as u64);
        let mut warnings = Vec::new();
        if real * 100 < all * LEAST_REAL_PERCENT {
            let message = format!("only {real} of {all} samples are real; nothing is known of the gaps");
            warnings.push(Self::new("Gaps", message));
        }
        if usage.step > COARSEST_STEP {
            let (samples, step) = (count(real as i64, "real sample"), usage.step);
            let message = format!("{samples}, {step} apart, cannot show a shorter spike; query with a step of 30s");
            warnings.push(Self::new("CoarseSamples", message));
        }
        warnings
    }
}

/// Notes or warnings, each once, in their order.
pub(super) fn distinct<T: Clone + Ord, const N: usize>(lists: [&Vec<T>; N]) -> Vec<T> {
    let mut seen = BTreeSet::new();
    lists.into_iter().flatten().filter(|item| seen.insert(*item)).cloned().collect()
}
