//! `admission.review` and `admission.reads`: which rules run on a request, and what their faults amount to.

use std::fmt;

use serde::Deserialize;

use super::catalogue::Rule;
use super::context::{Context, Subject};
use super::fault::{Fault, FaultOrigin, Faults};
use super::kinds::{self, Change, KindRules};
use super::other_objects::OtherObjects;
use super::{AdmissionResponse, FailedQuery, Finding, Review, ReviewReads, ReviewRequest, Settings, Severity};
use crate::kube::error::At;
use crate::kube::{Json, Time, check_spelling, quoted};
use crate::plan::Query;
use crate::{Error, Result, limits};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AdmissionRequest {
    operation: Operation,
    kind: GroupKind,
    #[serde(default)]
    sub_resource: String,
    #[serde(default)]
    namespace: String,
    object: Option<Json>,
    old_object: Option<Json>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Operation {
    Create,
    Update,
    Delete,
    Connect,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct GroupKind {
    group: String,
    kind: String,
}

/// Reviews a creation, an update or a deletion.
///
/// ```
/// use reckon_core::admission::{ReviewRequest, review};
///
/// let request = r#"{
///     "operation": "UPDATE",
///     "kind": {"group": "config.openshift.io", "kind": "Node"},
///     "oldObject": {"metadata": {"name": "cluster"}, "spec": {}},
///     "object": {"metadata": {"name": "cluster"}, "spec": {"workerLatencyProfile": "LowUpdateSlowReaction"}}
/// }"#;
/// assert_eq!(review(&ReviewRequest::new(request.parse()?))?.denied, ["latency.extreme-transition"]);
/// # Ok::<(), reckon_core::Error>(())
/// ```
pub fn review(request: &ReviewRequest) -> Result<Review> {
    Reviewer::of(request)?.review(&request.request)
}

/// Reviews a change, and puts the outcome as a webhook or a policy gives it to an API server. A request that cannot be
/// reviewed is refused, unless the settings say `warnOnly`. Only wrong settings are an error.
pub fn respond(request: &ReviewRequest) -> Result<AdmissionResponse> {
    Ok(Reviewer::of(request)?.respond(&request.request))
}

/// Says which other objects a review looks at. That depends on the objects themselves, so a host runs the queries and
/// asks again until none is new. A query that fails goes into `failed`.
pub fn reads(request: &ReviewRequest) -> Result<ReviewReads> {
    let reviewer = Reviewer::of(request)?;
    reviewer.review(&request.request)?;
    Ok(ReviewReads { queries: reviewer.other_objects.into_queries() })
}

/// Reviews changes for a host that can run a query on the spot.
///
/// Each query is run once, however many reviews need it, so a reviewer suits one state of the cluster.
///
/// ```
/// use reckon_core::admission::{Reviewer, Settings};
///
/// let request = r#"{
///     "operation": "DELETE",
///     "kind": {"group": "config.openshift.io", "kind": "Node"},
///     "oldObject": {"metadata": {"name": "cluster"}, "spec": {}}
/// }"#;
/// let settings = Settings::default();
/// let reviewer = Reviewer::new(&settings, None, |_query| Vec::new())?;
/// assert_eq!(reviewer.review(&request.parse()?)?.denied, ["latency.config-deleted"]);
/// # Ok::<(), reckon_core::Error>(())
/// ```
pub struct Reviewer<'a> {
    settings: &'a Settings,
    now: Option<Time>,
    other_objects: OtherObjects<'a>,
}

impl<'a> Reviewer<'a> {
    /// `load` gives the objects that a query finds, and nothing if it fails.
    pub fn new(settings: &'a Settings, now: Option<Time>, load: impl Fn(&Query) -> Vec<Json> + 'a) -> Result<Self> {
        Self::fallible(settings, now, move |query| Ok(load(query)))
    }

    /// As [`Self::new`], for a host that can say why a query failed. The first review that needs it gets a warning.
    pub fn fallible(
        settings: &'a Settings,
        now: Option<Time>,
        load: impl Fn(&Query) -> Result<Vec<Json>, String> + 'a,
    ) -> Result<Self> {
        Self::among(OtherObjects::loading(load), settings, now)
    }

    fn of(request: &'a ReviewRequest) -> Result<Self> {
        if request.objects.len() > limits::OBJECTS {
            return Err(Error::over_limit(limits::OBJECTS, "objects").at("objects"));
        }
        Self::among(OtherObjects::of(&request.objects, &request.failed)?, &request.settings, request.now)
    }

    pub(super) fn among(other_objects: OtherObjects<'a>, settings: &'a Settings, now: Option<Time>) -> Result<Self> {
        settings.check().at("settings")?;
        Ok(Self { settings, now, other_objects })
    }

    /// As [`review`], for an `admission.k8s.io/v1` AdmissionRequest.
    pub fn review(&self, request: &Json) -> Result<Review> {
        let admission: AdmissionRequest = request.decode().at("request")?;
        admission.check_kind().at("request")?;
        let rules = kinds::find(&admission.kind.group, &admission.kind.kind);
        let rules = rules.filter(|_| admission.sub_resource.is_empty());
        let change = if rules.is_some() { admission.change().at("request")? } else { None };
        let Some((rules, change)) = rules.zip(change) else {
            return Ok(Review::of(Vec::new()));
        };
        let subject = Subject {
            json: change.subject(),
            kind: rules.kind,
            request_namespace: &admission.namespace,
            manifest_rules: None,
        };
        self.run(rules, change, subject).at("request")
    }

    /// As [`respond`], for an `admission.k8s.io/v1` AdmissionRequest.
    pub fn respond(&self, request: &Json) -> AdmissionResponse {
        match self.review(request) {
            Ok(review) => AdmissionResponse::of(&review),
            Err(error) => AdmissionResponse::unreviewed(&error, self.settings.warn_only),
        }
    }

    pub(super) fn into_queries(self) -> Vec<Query> {
        self.other_objects.into_queries()
    }

    pub(super) fn run(&self, rules: &KindRules, change: Change<'_>, subject: Subject<'_>) -> Result<Review> {
        let context = Context::new(subject, &self.other_objects, self.settings, self.now);
        let mut faults = (rules.run)(change, &context)?;
        faults.extend(lookup_faults(self.other_objects.take_failures()));
        Ok(Review::of(faults.into_iter().filter_map(|fault| judge(fault, self.settings)).collect()))
    }
}

impl fmt::Debug for Reviewer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reviewer").field("settings", self.settings).field("now", &self.now).finish_non_exhaustive()
    }
}

impl AdmissionRequest {
    /// No rule would run on a request that misnames its object, and it would be allowed.
    fn check_kind(&self) -> Result<()> {
        let GroupKind { group, kind } = &self.kind;
        if self.operation == Operation::Connect || !self.sub_resource.is_empty() {
            return Ok(());
        }
        if kind.is_empty() {
            return Err(Error::required("kind.kind"));
        }
        if kinds::find(group, kind).is_none() && check_spelling(&format!("{group}/"), kind, kinds::all()).is_err() {
            let cause = format!("looks like a misspelt kind: group {}, kind {}", quoted(group), quoted(kind));
            return Err(Error::invalid(cause).at("kind"));
        }
        for (field, object) in [("object", &self.object), ("oldObject", &self.old_object)] {
            let says = |key| object.as_ref()?.raw().get(key)?.as_str().filter(|text| !text.is_empty());
            if let Some(own) = says("kind").filter(|own| own != kind) {
                let cause = format!("must be the request's kind, {}, got {}", quoted(kind), quoted(&own));
                return Err(Error::invalid(cause).at("kind").at(field));
            }

            if group.is_empty()
                && let Some(version) = says("apiVersion").filter(|version| version.contains('/'))
            {
                return Err(
                    Error::invalid(format!("is empty, but the {field} is of {}", quoted(&version))).at("kind.group")
                );
            }
        }
        Ok(())
    }

    fn change(&self) -> Result<Option<Change<'_>>> {
        let new = || self.object.as_ref().ok_or_else(|| Error::required("object"));
        let old = || self.old_object.as_ref().ok_or_else(|| Error::required("oldObject"));
        Ok(match self.operation {
            Operation::Create => Some(Change::Create(new()?)),
            Operation::Update => Some(Change::Update { new: new()?, old: old()? }),
            Operation::Delete => self.old_object.as_ref().map(Change::Delete),
            Operation::Connect => None,
        })
    }
}

fn lookup_faults(failures: Vec<FailedQuery>) -> Vec<Fault> {
    let mut faults = Faults::default();
    for FailedQuery { query: Query { api_version, kind, .. }, cause } in failures {
        let message =
            format!("the rules that read {} of {} were skipped: {cause}", quoted(&kind), quoted(&api_version));
        faults.add(
            Rule::LookupFailed,
            "",
            message,
            "fix that cause, often a missing RBAC permission to get, list or watch, or turn those rules off",
        );
    }
    faults.into_list()
}

fn judge(fault: Fault, settings: &Settings) -> Option<Finding> {
    let Fault { rule, default, origin, path, message, fix, .. } = fault;
    let severity = match (origin, settings.severity(rule, default)?) {
        (FaultOrigin::New, severity) if !settings.warn_only => severity,
        (FaultOrigin::Leaving, Severity::Warn) => return None,
        _ => Severity::Warn,
    };
    Some(Finding { rule: rule.id().into(), severity, path, message, fix })
}
