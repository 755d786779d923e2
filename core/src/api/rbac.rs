//! `rbac`: the rights that a host needs for a set of operations.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{KindInfo, KindsRequest, Settings, kinds, metrics_reads};
use crate::admission::LOOKED_UP;
use crate::engine::{Access, DEFAULT_NAMESPACE, Need};
use crate::kube::{Kind, quoted};
use crate::plan::Query;
use crate::upgrade::MetricsRequest;
use crate::{Error, Result};

const METRICS: &str = "upgrade.metrics";
const REVIEWS: [&str; 2] = ["admission.review", "admission.respond"];

/// What a host runs, and how.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct RbacRequest {
    /// Any of the reconcilers, `upgrade.metrics`, `admission.review` and `admission.respond`.
    pub ops: Vec<String>,
    /// Settings keyed by area.
    #[serde(default)]
    pub settings: Settings,
    /// The host reads from a cache, which lists and watches each kind in all namespaces. Secrets, lists by field and
    /// other clusters are never cached.
    #[serde(default)]
    pub cached_reads: bool,
    /// The host applies no plan, so it gets no right to write.
    #[serde(default)]
    pub shadow: bool,
}

impl RbacRequest {
    /// For a host with the default settings, which reads from the API server and applies its plans.
    pub fn new(ops: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let ops = ops.into_iter().map(Into::into).collect();
        Self { ops, settings: Settings::default(), cached_reads: false, shadow: false }
    }
}

/// The rights that a host needs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Rbac {
    /// Sorted by cluster, then by namespace; absent comes first.
    pub roles: Vec<RbacRole>,
}

/// The rules of one ClusterRole or Role.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RbacRole {
    /// The cluster that it belongs in, if not the one that holds the reconciled objects.
    pub cluster: Option<String>,
    /// The namespace of a Role; absent for a ClusterRole.
    pub namespace: Option<String>,
    /// Sorted by group, then by verbs.
    pub rules: Vec<RbacRule>,
}

/// A PolicyRule of `rbac.authorization.k8s.io/v1`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RbacRule {
    /// One group; the core group is the empty string.
    pub api_groups: Vec<String>,
    /// Resources and subresources, such as `workers/status`.
    pub resources: Vec<String>,
    /// What may be done with each of them.
    pub verbs: Vec<String>,
}

/// Gives the RBAC rules for all that these operations watch, read, write and record. What a host does on its own
/// account, such as electing a leader, is not among them.
///
/// ```
/// use reckon_core::api::{RbacRequest, rbac};
///
/// let roles = rbac(&RbacRequest::new(["bootstrap.reconcile"]))?.roles;
/// let elsewhere = roles.iter().find(|role| role.cluster.as_deref() == Some("user")).unwrap();
/// assert_eq!(elsewhere.namespace.as_deref(), Some("kube-system"));
/// assert_eq!(elsewhere.rules[0].resources, ["machinedeployments"]);
/// assert_eq!(elsewhere.rules[0].verbs, ["create", "list"]);
/// # Ok::<(), reckon_core::Error>(())
/// ```
pub fn rbac(request: &RbacRequest) -> Result<Rbac> {
    if request.ops.is_empty() {
        return Err(Error::invalid("must name at least one operation").at("ops"));
    }
    let mut grants = Grants { request, kinds: kinds(&KindsRequest::default())?.kinds, given: BTreeSet::new() };
    for (index, op) in request.ops.iter().enumerate() {
        if let Some(controller) = request.settings.controllers().find(|controller| controller.op() == op) {
            controller.watched()?.iter().for_each(|query| grants.watch(&access_for(query)));
            controller.access()?.iter().for_each(|access| grants.allow(access));
        } else if op == METRICS {
            let nothing_loaded = MetricsRequest { settings: request.settings.upgrade.clone(), ..Default::default() };
            metrics_reads(&nothing_loaded)?.queries.iter().for_each(|query| grants.allow(&access_for(query)));
        } else if REVIEWS.contains(&op.as_str()) {
            for kind in LOOKED_UP.iter().copied() {
                match kind {
                    // They hold much that is no rule's business. One is asked for by name, and no host caches them for that.
                    Kind::CONFIG_MAP => grants.give(kind, None, "", &["get"]),
                    _ => grants.allow(&Access::to(kind, &[Need::Get, Need::List])),
                }
            }
        } else {
            let reconcilers = request.settings.controllers().map(|controller| controller.op());
            let known = reconcilers.chain([METRICS]).chain(REVIEWS).collect::<Vec<_>>().join(", ");
            let message = format!("must be an operation that needs a cluster ({known}), got {}", quoted(op));
            return Err(Error::invalid(message).at(format_args!("ops[{index}]")));
        }
    }
    Ok(Rbac { roles: grants.into_roles() })
}

fn access_for(query: &Query) -> Access<'_> {
    let kind = Kind { cluster: query.cluster.as_deref(), ..Kind::namespaced(&query.api_version, &query.kind) };
    Access::within(query.namespace.as_deref(), kind, if query.name.is_some() { &[Need::Get] } else { &[Need::List] })
}

/// One verb on one resource.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Grant {
    cluster: Option<String>,
    namespace: Option<String>,
    group: String,
    resource: String,
    verb: &'static str,
}

struct Grants<'a> {
    request: &'a RbacRequest,
    kinds: Vec<KindInfo>,
    given: BTreeSet<Grant>,
}

impl Grants<'_> {
    fn allow(&mut self, access: &Access<'_>) {
        let Access { kind, namespace, needs } = *access;
        for need in needs {
            match need {
                Need::Get => self.read(access, "get"),
                Need::List => self.read(access, "list"),
                Need::ListByField => self.give(kind, namespace, "", &["list"]),
                _ if self.request.shadow => {}
                Need::Create => self.give(kind, namespace, "", &["create"]),
                Need::Patch => self.give(kind, namespace, "", &["patch"]),
                Need::PatchStatus => self.give(kind, namespace, "/status", &["patch"]),
                Need::Delete => self.give(kind, namespace, "", &["delete"]),
                // The admission plugin OwnerReferencesPermissionEnforcement asks for it, as on OpenShift.
                Need::Own => self.give(kind, namespace, "/finalizers", &["update"]),
                Need::Report => {
                    let namespace = if kind.namespaced { namespace } else { Some(DEFAULT_NAMESPACE) };
                    self.give(Kind::namespaced("events.k8s.io/v1", "Event"), namespace, "", &["create", "patch"]);
                }
            }
        }
    }

    /// Even a host with a cache reads past it at times, as after a write of its own.
    fn read(&mut self, access: &Access<'_>, verb: &'static str) {
        self.give(access.kind, access.namespace, "", &[verb]);
        if self.request.cached_reads && access.kind != Kind::SECRET && access.kind.cluster.is_none() {
            self.watch(access);
        }
    }

    fn watch(&mut self, access: &Access<'_>) {
        self.give(access.kind, access.namespace.filter(|_| !self.request.cached_reads), "", &["list", "watch"]);
    }

    fn give(&mut self, kind: Kind<'_>, namespace: Option<&str>, subresource: &str, verbs: &[&'static str]) {
        let known = self.kinds.iter().find(|known| known.kind == kind.name && known.group == kind.group());
        // The others are Event, and an operator that the settings name.
        let plural = known.map_or_else(|| kind.name.to_ascii_lowercase() + "s", |known| known.plural.clone());
        self.given.extend(verbs.iter().map(|verb| Grant {
            cluster: kind.cluster.map(Into::into),
            namespace: namespace.map(Into::into),
            group: kind.group().into(),
            resource: format!("{plural}{subresource}"),
            verb,
        }));
    }

    fn into_roles(self) -> Vec<RbacRole> {
        let is_in_cluster_role = |grant: &Grant| {
            grant.namespace.is_some() && self.given.contains(&Grant { namespace: None, ..grant.clone() })
        };
        let needed: Vec<_> = self.given.iter().filter(|grant| !is_in_cluster_role(grant)).collect();
        needed.chunk_by(|a, b| (&a.cluster, &a.namespace) == (&b.cluster, &b.namespace)).filter_map(role).collect()
    }
}

/// Resources of one group that have the same verbs share a rule.
fn role(grants: &[&Grant]) -> Option<RbacRole> {
    let mut resources = BTreeMap::<_, Vec<_>>::new();
    for on_resource in grants.chunk_by(|a, b| (&a.group, &a.resource) == (&b.group, &b.resource)) {
        let Grant { group, resource, .. } = on_resource.first()?;
        let verbs: Vec<_> = on_resource.iter().map(|grant| grant.verb.to_owned()).collect();
        resources.entry((group.clone(), verbs)).or_default().push(resource.clone());
    }
    let rule = |((group, verbs), resources)| RbacRule { api_groups: vec![group], resources, verbs };
    let Grant { cluster, namespace, .. } = grants.first()?;
    let rules = resources.into_iter().map(rule).collect();
    Some(RbacRole { cluster: cluster.clone(), namespace: namespace.clone(), rules })
}
