//! How much of the window the samples cover.

use super::kubernetes::explain::rounded;
use super::{Fallback, FallbackReason, Settings, UsageWarning};
use crate::kube::Duration;
use crate::{Error, Result};

/// In percent of the window.
#[derive(Clone, Copy)]
pub(super) struct Coverage {
    /// From the first sample to the last, gaps included.
    pub(super) spanned: f64,
    pub(super) real: f64,
    /// A window holds one sample more than it has steps, so this may be above 100.
    uncapped: f64,
}

impl Coverage {
    pub(super) fn check(step: Duration, window: Duration) -> Result<()> {
        if window < step {
            let cause = format!("must be at least the usage's step of {step}, got {window}");
            return Err(Error::invalid(cause).at("settings.window"));
        }
        Ok(())
    }

    /// From numbers of samples.
    pub(super) fn new(spanned: usize, real: usize, step: Duration, window: Duration) -> Self {
        let expected = (window.whole_secs() / step.whole_secs()) as f64;
        let [spanned, real] = [spanned, real].map(|count| count as f64 / expected * 100.0);
        Self { spanned: spanned.min(100.0), real: real.min(100.0), uncapped: spanned }
    }

    pub(super) fn shortfall(self, settings: &Settings) -> Option<Fallback> {
        let (spanned, window, least) = (self.uncapped.trunc(), settings.window, settings.min_coverage_percent);
        (spanned < least.into()).then(|| Fallback {
            reason: FallbackReason::LowCoverage,
            message: format!("the samples span {spanned}% of the window of {window}, under {least}%"),
        })
    }

    /// Ottoscalr fills gaps before it checks coverage, so two samples a week apart pass.
    pub(super) fn warning(self, settings: &Settings) -> Option<UsageWarning> {
        let (real, least) = (self.real, settings.min_coverage_percent);
        (real < least.into() && self.spanned >= least.into()).then(|| {
            let message = format!(
                "real samples cover only {}% of the window; the {least}% that is required is met by filling the gaps",
                if real < 0.1 { rounded(real).max(0.001) } else { (real * 10.0).round() / 10.0 }
            );
            UsageWarning::new("FewRealSamples", message)
        })
    }
}
