//! Horizontal autoscaling: Ottoscalr's recommendations and controllers, and Kubernetes' own decision.

mod kubernetes;
mod model;
mod recommend;
mod search;
mod series;
mod settings;
mod simulate;

pub use kubernetes::*;
pub use recommend::{Fallback, FallbackReason, RecommendRequest, Recommendation, recommend};
pub use series::{Exclusion, Series};
pub use settings::{AutoscalerApi, Search, Settings};
pub use simulate::{SimulateRequest, Simulation, simulate};

use crate::kube::Kind;
use crate::plan::{Area, Controller};

impl Area for Settings {
    const CONTROLLERS: &'static [Controller<Self>] = &[];
    const KINDS: &'static [Kind<'static>] = &[];
}
