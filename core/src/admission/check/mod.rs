//! `admission.check`: the reviews that applying a set of manifests would get.

mod pairing;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::catalogue::Rule;
use super::context::Subject;
use super::kinds::{self, Change};
use super::other_objects::OtherObjects;
use super::{Finding, Review, Reviewer, RuleSeverity, Settings, Severity};
use crate::Result;
use crate::bootstrap::deployment::in_user_cluster;
use crate::engine::{GivenNamespace, Object};
use crate::kube::{Json, Reference, Time};
use crate::plan::Query;
use pairing::Pair;

/// Manifests, and the objects that they replace.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CheckRequest {
    /// The manifests. Each is reviewed as a creation, or as an update if `old` has one of its kind and name.
    pub objects: Vec<Json>,
    /// The objects as they are now. A manifest without a `status` keeps the one that it has here.
    #[serde(default)]
    pub old: Vec<Json>,
    /// Reviews what only `old` has as deletions. Otherwise those objects stay, and rules see them.
    #[serde(default)]
    pub prune: bool,
    /// The namespace of objects that name none. Without it: that of their namesake on the other side, or `default`.
    pub namespace: Option<String>,
    /// Without it, the rules that look at the calendar are silent.
    pub now: Option<Time>,
    /// Severities in place of the rules' own.
    #[serde(default)]
    pub settings: Settings,
}

impl CheckRequest {
    /// A check of creations, without the time, and with each rule's own severity.
    pub fn new(objects: Vec<Json>) -> Self {
        Self { objects, old: Vec::new(), prune: false, namespace: None, now: None, settings: Settings::default() }
    }
}

/// The verdict on a set of manifests.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Check {
    /// True if every object could be reviewed, and no rule denies one.
    pub allowed: bool,
    /// How many objects are created, updated or deleted.
    pub objects: u32,
    /// How many of those are of a kind that has rules.
    pub reviewed: u32,
    /// How many of the reviewed ones replace an object of `old`. The rules on updates run only on those.
    #[serde(default)]
    pub updated: u32,
    /// The objects about which there is something to say, in the order of the request.
    pub results: Vec<CheckedObject>,
}

/// What there is to say about one object.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CheckedObject {
    /// Which one.
    pub object: Reference,
    /// Its position in `objects`, or in `old` if it is deleted.
    pub position: u32,
    /// True if it is pruned.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub deleted: bool,
    /// Sorted by rule, then path.
    pub findings: Vec<Finding>,
    /// Why it could not be reviewed.
    pub error: Option<String>,
}

/// Reviews each manifest in the cluster as it will be once all are applied.
///
/// ```
/// use reckon_core::admission::{CheckRequest, check};
///
/// let config = |profile: &str| format!(r#"{{
///     "apiVersion": "config.openshift.io/v1", "kind": "Node",
///     "metadata": {{"name": "cluster"}}, "spec": {{"workerLatencyProfile": "{profile}"}}
/// }}"#).parse();
/// let mut request = CheckRequest::new(vec![config("LowUpdateSlowReaction")?]);
/// request.old = vec![config("Default")?];
/// assert_eq!(check(&request)?.results[0].findings[0].rule, "latency.extreme-transition");
/// # Ok::<(), reckon_core::Error>(())
/// ```
pub fn check(request: &CheckRequest) -> Result<Check> {
    check_with_progress(request, |_, _| ())
}

/// As [`check`]. After each object, `progress` hears how many are done and how many there are.
pub fn check_with_progress(request: &CheckRequest, progress: impl FnMut(usize, usize)) -> Result<Check> {
    run(request, progress).map(|(check, _)| check)
}

/// What the rules look up, judging by the `old` objects so far.
pub(crate) fn check_reads(request: &CheckRequest) -> Result<Vec<Query>> {
    run(request, |_, _| ()).map(|(_, reviewer)| reviewer.into_queries())
}

fn run(request: &CheckRequest, mut progress: impl FnMut(usize, usize)) -> Result<(Check, Reviewer<'_>)> {
    let namespace = GivenNamespace::new(request.namespace.as_deref());
    let [old, new] = [Object::listed(&request.old, "old")?, Object::all(&request.objects)?]
        .map(|objects| objects.into_iter().map(in_user_cluster).collect::<Vec<_>>());
    let known: Vec<_> = kinds::all().collect();
    Object::check_spelling(&old, "old", &known)?;
    Object::check_spelling(&new, "objects", &known)?;
    let mut pairs = pairing::pair(&old, &new, namespace);
    let staying = pairs.iter().filter(|pair| pair.new.is_some() || !request.prune);
    let others = OtherObjects::identified(staying.map(|pair| pair.applied(namespace)));
    let reviewer = Reviewer::among(others, &request.settings, request.now)?;
    pairs.retain(|pair| pair.new.is_some() || request.prune);

    let mut check = Check { allowed: true, objects: pairs.len() as u32, reviewed: 0, updated: 0, results: Vec::new() };
    for (done, pair) in (1..).zip(&pairs) {
        if let Some(review) = review(pair, &reviewer, namespace) {
            check.add(pair, review);
        }
        progress(done, pairs.len());
    }
    Ok((check, reviewer))
}

/// Finds what the rules deny in single edits, under their own severities.
pub(crate) struct Denials<'a>(Reviewer<'a>);

impl<'a> Denials<'a> {
    /// Leaves out the one rule that is costly and only warns.
    pub(crate) fn settings() -> Settings {
        Settings { rules: [(Rule::PoolRolls.id().into(), RuleSeverity::Off)].into(), warn_only: false }
    }

    pub(crate) fn among(
        others: impl Iterator<Item = Object>,
        settings: &'a Settings,
        now: Option<Time>,
    ) -> Result<Self> {
        let placed = others.map(|object| Pair::creation(&object).applied(GivenNamespace::new(None)));
        Reviewer::among(OtherObjects::identified(placed), settings, now).map(Self)
    }

    /// When `new` is applied over `old`.
    pub(crate) fn of(&self, old: Option<&Object>, new: &Object) -> Result<Vec<Finding>> {
        let mut pair = Pair::creation(new);
        pair.replaces(old);
        let reviewed = review(&pair, &self.0, GivenNamespace::new(old.map(Object::namespace))).transpose()?;
        let findings = reviewed.into_iter().flat_map(|review| review.findings);
        Ok(findings.filter(|finding| finding.severity == Severity::Deny).collect())
    }
}

/// `None` for a kind without rules.
fn review(pair: &Pair<'_>, reviewer: &Reviewer<'_>, namespace: GivenNamespace<'_>) -> Option<Result<Review>> {
    let rules = kinds::find(pair.named.reference().group(), &pair.named.reference().kind)?;
    let change = match (pair.old.map(Object::json), &pair.new) {
        (None, Some(new)) => Change::Create(new),
        (Some(old), Some(new)) => Change::Update { old, new },
        (old, None) => Change::Delete(old?),
    };
    let request_namespace = namespace.of(pair.named);
    Some(reviewer.run(
        rules,
        change,
        Subject {
            json: change.subject(),
            kind: rules.kind,
            request_namespace,
            manifest_rules: Some(super::hpa::check_manifest),
        },
    ))
}

impl Check {
    fn add(&mut self, pair: &Pair<'_>, review: Result<Review>) {
        // A denial may name what is missing better.
        let partial =
            || review.as_ref().is_ok_and(|review| review.allowed).then(|| pair.require_whole().err()).flatten();
        let error = review.as_ref().err().cloned().or_else(partial).map(|error| error.to_string());
        let mut findings = review.map(|review| review.findings).unwrap_or_default();
        // What is pruned is gone from the cluster in which its rivals are found, and nobody creates what is being deleted.
        let is_leaving =
            pair.new.is_none() || (pair.old.is_none() && pair.named.meta_field("deletionTimestamp").is_some());
        let is_about_rivals =
            |finding: &Finding| [Rule::SecondAutoscaler, Rule::PodsShared].iter().any(|rule| rule.id() == finding.rule);
        findings.retain(|finding| !is_leaving || !is_about_rivals(finding));
        self.reviewed += 1;
        self.updated += u32::from(pair.old.is_some() && pair.new.is_some());
        self.allowed &= error.is_none() && findings.iter().all(|finding| finding.severity != Severity::Deny);
        if error.is_some() || !findings.is_empty() {
            let (object, position) = (pair.named.reference().clone(), pair.position as u32);
            self.results.push(CheckedObject { object, position, deleted: pair.new.is_none(), findings, error });
        }
    }
}
