//! `inventory.take`: all that a question about a whole cluster reads, in few queries.

mod batch;
mod loaded;
mod overlay;
mod saved;
mod sharing;
mod types;
mod wanted;

use std::collections::BTreeSet;

pub use types::{InventoryAnswer, InventoryPurpose, InventoryQuery, InventoryRequest, InventoryScope, TakenInventory};

use self::wanted::Wanted;
use super::kinds;
use crate::engine::{DEFAULT_NAMESPACE, GivenNamespace, Object};
use crate::kube::Kind;
use crate::plan::{FailedQuery, Inventory, Places, Query};
use crate::{Error, Result};

/// Says what to load next, and once all is loaded gives the objects. What is wanted depends on what is found, so a
/// host runs the queries, adds their answers and asks again. However many objects there are, it takes a few queries
/// for each kind.
///
/// ```
/// use reckon_core::api::{InventoryAnswer, InventoryPurpose, InventoryRequest, take_inventory};
///
/// let mut request = InventoryRequest::new(vec![InventoryPurpose::Plan], "2027-01-05T21:00:00Z".parse()?);
/// let queries = take_inventory(&request)?.queries;
/// assert!(queries.iter().any(|asked| asked.query.kind == "Worker"));
///
/// request.answers = queries.into_iter().map(|asked| InventoryAnswer::not_installed(asked.query)).collect();
/// let taken = take_inventory(&request)?;
/// assert_eq!((taken.queries.len(), taken.objects.len()), (0, 1));
/// # Ok::<(), reckon_core::Error>(())
/// ```
pub fn take_inventory(request: &InventoryRequest) -> Result<TakenInventory> {
    if request.purposes.is_empty() {
        return Err(Error::invalid("must name at least one").at("purposes"));
    } else if !request.saved.is_empty() {
        return Ok(TakenInventory { queries: saved::lacking(request)?, ..TakenInventory::default() });
    }
    let manifests = overlay::placed(request)?;
    let mut inventory = record(request, &manifests)?;
    let (mut objects, mut warnings) = (loaded::objects(&request.answers)?, Vec::new());
    if request.overlay {
        objects = overlay::apply(&manifests, objects, &mut warnings)?;
    }

    let asked: Vec<_> = request.answers.iter().map(|answer| answer.query.clone()).collect();
    let mut wanted = Wanted::of(request, &inventory, &manifests, &objects)?;
    let mut queries = batch::unasked(wanted.queries(), &asked);
    if queries.is_empty() {
        wanted.look_ahead();
        queries = batch::unasked(wanted.queries(), &asked);
    }
    if !queries.is_empty() {
        return Ok(TakenInventory { queries, ..TakenInventory::default() });
    }

    // What only a joined query has found is left out.
    let (places, mut unplanned) = (Places::of(wanted.queries()), wanted.unplanned());
    objects.retain(|object| places.hold(object.reference()));
    unplanned.retain(|it| it.lacks.is_some() || places.hold(&it.object));
    inventory.unplanned = unplanned;
    report_not_installed(request, &manifests, &mut inventory, &mut warnings);
    let mut objects = [inventory.to_object()].into_iter().chain(objects.iter().map(|it| it.json().clone())).collect();
    if request.redact {
        objects = sharing::redacted(objects, request, &mut warnings);
    }
    Ok(TakenInventory { queries, objects, warnings })
}

/// Of the answers so far.
fn record(request: &InventoryRequest, manifests: &[Object]) -> Result<Inventory> {
    let namespace = GivenNamespace::new(request.namespace.as_deref()).get().unwrap_or(DEFAULT_NAMESPACE);
    let subject = request.subject.as_deref().map(super::explain::Subject::parse).transpose()?;
    let applied = || manifests.iter().filter(|manifest| request.overlay && kinds::of(manifest).is_some());
    let is_everywhere = match request.scope {
        InventoryScope::Namespace => false,
        InventoryScope::NamespaceAndCluster => applied().any(|manifest| manifest.namespace().is_empty()),
        InventoryScope::All => true,
    };
    let own = subject.and_then(|subject| subject.namespace()).unwrap_or(namespace);
    let names: BTreeSet<_> = applied().map(Object::namespace).chain([own]).filter(|name| !name.is_empty()).collect();

    let mut answers: Vec<_> = request.answers.iter().collect();
    answers.sort_by_key(|answer| &answer.query);
    let failure = |it: &&InventoryAnswer| Some(FailedQuery::new(it.query.clone(), it.failure.as_ref()?));
    // Of a kind that is not installed, all is known.
    let known = |it: &&InventoryAnswer| if it.not_installed { it.query.whole_kind() } else { it.query.clone() };
    let read: BTreeSet<_> = answers.iter().filter(|it| it.failure.is_none()).map(known).collect();
    Ok(Inventory {
        read_at: request.now,
        namespace: namespace.into(),
        namespaces: (!is_everywhere).then(|| names.into_iter().map(Into::into).collect()),
        cluster_scoped: request.scope != InventoryScope::Namespace,
        read: read.into_iter().collect(),
        failed: answers.iter().filter_map(failure).collect(),
        unplanned: Vec::new(),
    })
}

/// A manifest of a kind that the cluster lacks is most likely meant for another cluster. It would pass for a new object.
fn report_not_installed(
    request: &InventoryRequest,
    manifests: &[Object],
    inventory: &mut Inventory,
    warnings: &mut Vec<String>,
) {
    let is_lacking = |kind: &Kind<'_>| {
        request.answers.iter().any(|it| it.not_installed && kind.is(&it.query.api_version, &it.query.kind))
    };
    let is_defined = |kind: &Kind<'_>| {
        let defines =
            |it: &Object| it.json().raw().path(&["spec", "names", "kind"])?.as_str().map(|it| it == kind.name);
        manifests.iter().any(|it| it.reference().kind == "CustomResourceDefinition" && defines(it) == Some(true))
    };
    let mut lacking: Vec<_> = manifests.iter().filter_map(kinds::of).filter(is_lacking).collect();
    lacking.sort_by_key(|kind| (kind.name, kind.api_version));
    lacking.dedup();
    for kind in lacking.into_iter().filter(|kind| !is_defined(kind)) {
        let is_for = |purpose| request.purposes.contains(&purpose);
        if is_for(InventoryPurpose::Check) || (is_for(InventoryPurpose::Diff) && wanted::EDITED.contains(&kind)) {
            let cause = "this cluster does not have the kind, so the manifests may be for a different cluster";
            inventory.failed.push(FailedQuery::new(Query::list(kind, None), cause));
        } else if request.overlay {
            warnings.push(format!("the cluster has no kind {}, so it would refuse those manifests", kind.name));
        }
    }
}
