//! `fleet.summarize`: the clusters in the order of their need, the totals and the verdict.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::tally::Tally;
use crate::admission::Check;
use crate::api::ExplainSummary;
use crate::kube::quoted;
use crate::plan::PlanSummary;
use crate::upgrade::Calendar;
use crate::worker::{Audit, MaintenanceCalendar};
use crate::{Error, Result};

/// What each cluster of a fleet has answered.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct FleetRequest {
    /// At least one, in any order, each with a name of its own.
    pub clusters: Vec<ClusterAnswer>,
}

impl FleetRequest {
    /// Asks what these answers come to.
    pub fn new(clusters: Vec<ClusterAnswer>) -> Self {
        Self { clusters }
    }
}

/// One cluster's answers. With none, the cluster could not be read.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ClusterAnswer {
    /// The cluster.
    pub name: String,
    /// True if some of its objects could not be read, and so were left out.
    #[serde(default)]
    pub incomplete: bool,
    /// The `summary` of `plan`.
    pub plan: Option<PlanSummary>,
    /// The `summary` of `explain`.
    pub explain: Option<ExplainSummary>,
    /// The result of `admission.check`.
    pub check: Option<Check>,
    /// The result of `upgrade.calendar`.
    pub calendar: Option<Calendar>,
    /// How many of the `breaches` of `upgrade.checkOrder` are this cluster's.
    pub breaches: Option<u32>,
    /// The result of `worker.calendar`.
    pub maintenance: Option<MaintenanceCalendar>,
    /// The result of `worker.audit`.
    pub audit: Option<Audit>,
}

impl ClusterAnswer {
    /// A cluster without an answer yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

/// What a fleet comes to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FleetSummary {
    /// That of the worst cluster.
    pub verdict: FleetVerdict,
    /// Worst first: by verdict, then by their counts, then by name.
    pub clusters: Vec<ClusterSummary>,
    /// The names of the counts, from the gravest to the most harmless.
    pub columns: Vec<String>,
    /// Each count over all clusters.
    pub totals: BTreeMap<String, u32>,
}

/// What one cluster comes to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ClusterSummary {
    /// The cluster.
    pub name: String,
    /// Its answer in one word.
    pub verdict: FleetVerdict,
    /// By the names in `columns`. Empty if it could not be read.
    pub counts: BTreeMap<String, u32>,
}

/// The answer for a cluster or a fleet. Where several hold, the latest in this list counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum FleetVerdict {
    /// Nothing is wrong, and nothing changes.
    Sound,
    /// The controllers would change something.
    Changes,
    /// The objects do not tell.
    Unknown,
    /// Something is failed, stuck, denied or broken.
    Troubled,
    /// Some of the objects could not be read.
    Incomplete,
    /// There is no answer at all.
    Unreadable,
}

/// Orders the clusters of a fleet, adds up their answers, and gives the verdict.
///
/// ```
/// use reckon_core::api::{ClusterAnswer, FleetRequest, FleetVerdict, PlanRequest, plan, summarize_fleet};
///
/// let mut staging = ClusterAnswer::new("staging");
/// staging.plan = Some(plan(&PlanRequest::new(Vec::new(), "2027-01-05T21:00:00Z".parse()?))?.summary);
/// let fleet = summarize_fleet(&FleetRequest::new(vec![staging, ClusterAnswer::new("unreachable")]))?;
/// assert_eq!((fleet.verdict, &*fleet.clusters[0].name), (FleetVerdict::Unreadable, "unreachable"));
/// # Ok::<(), reckon_core::Error>(())
/// ```
pub fn summarize_fleet(request: &FleetRequest) -> Result<FleetSummary> {
    let (mut names, mut columns, mut totals) = (BTreeSet::new(), Vec::new(), BTreeMap::<String, u32>::new());
    let mut clusters = Vec::new();
    for (index, cluster) in request.clusters.iter().enumerate() {
        if !names.insert(&cluster.name) {
            return Err(Error::invalid(format!("{} is given twice", quoted(&cluster.name)))
                .at(format_args!("clusters[{index}].name")));
        }
        let tallies = Tally::all_of(cluster);
        let verdict = tallies.iter().map(|tally| tally.verdict).max().unwrap_or(FleetVerdict::Unreadable);
        let verdict = if cluster.incomplete { verdict.max(FleetVerdict::Incomplete) } else { verdict };
        let mut counts = BTreeMap::<String, u32>::new();
        for (is_harmless, (column, count)) in tallies.iter().flat_map(Tally::counts) {
            columns.extend((!totals.contains_key(column)).then_some((is_harmless, column)));
            for sums in [&mut counts, &mut totals] {
                let sum = sums.entry(column.into()).or_default();
                *sum = sum.saturating_add(count);
            }
        }
        clusters.push(ClusterSummary { name: cluster.name.clone(), verdict, counts });
    }
    columns.sort_by_key(|(is_harmless, _)| *is_harmless);
    clusters.sort_by_cached_key(|cluster| {
        let grave = columns.iter().filter(|(is_harmless, _)| !is_harmless);
        let counts: Vec<_> = grave.map(|(_, column)| cluster.counts.get(*column).copied().unwrap_or(0)).collect();
        (Reverse((cluster.verdict, counts)), cluster.name.clone())
    });
    let worst = clusters.first().ok_or_else(|| Error::invalid("must hold at least one cluster").at("clusters"))?;
    let columns = columns.into_iter().map(|(_, column)| column.into()).collect();
    Ok(FleetSummary { verdict: worst.verdict, clusters, columns, totals })
}
