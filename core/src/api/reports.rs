//! `report.changes` and `report.golden`: a whole plan, as people read it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{PlanRequest, plan};
use crate::Result;
use crate::kube::error::At;
use crate::plan::PlanSummary;
use crate::report::{self, Golden, SubjectReport};

/// A world to plan, and how much to say about it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ChangesRequest {
    /// What to plan.
    pub plan: PlanRequest,
    /// Whether to give bookkeeping and events too, and long values whole.
    #[serde(default)]
    pub verbose: bool,
}

impl ChangesRequest {
    /// A request for the short form.
    pub fn new(plan: PlanRequest) -> Self {
        Self { plan, verbose: false }
    }
}

/// What `reckon plan` prints, before it is laid out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PlanReport {
    /// The reconciled objects about which there is something to say.
    pub subjects: Vec<SubjectReport>,
    /// What the plan comes to.
    pub summary: PlanSummary,
}

/// Plans, and gives the fields that change in each object, with credentials hidden.
pub fn changes(request: &ChangesRequest) -> Result<PlanReport> {
    let whole = plan(&request.plan).at("plan")?;
    Ok(PlanReport {
        subjects: report::subjects(&whole, &request.plan.objects, request.verbose).collect(),
        summary: whole.summary,
    })
}

/// A world to plan, and the golden file that pins its plan.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct GoldenRequest {
    /// What to plan.
    pub plan: PlanRequest,
    /// The text of the file, if there is one yet.
    pub pinned: Option<String>,
}

impl GoldenRequest {
    /// A request for the text alone.
    pub fn new(plan: PlanRequest) -> Self {
        Self { plan, pinned: None }
    }
}

/// Plans, and gives the text of the golden file, with credentials hidden.
pub fn golden(request: &GoldenRequest) -> Result<Golden> {
    Ok(Golden::of(&plan(&request.plan).at("plan")?, request.pinned.as_deref()))
}
