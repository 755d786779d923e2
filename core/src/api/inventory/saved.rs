//! Whether objects that were loaded for one question will do for another.

use super::wanted::Wanted;
use super::{InventoryQuery, InventoryRequest, batch};
use crate::api::whole_plan::inventories;
use crate::bootstrap::deployment::in_user_cluster;
use crate::engine::Object;
use crate::kube::error::At;
use crate::plan::Query;
use crate::{Error, Result};

/// What the question reads, and the cluster was never asked for.
pub(super) fn lacking(request: &InventoryRequest) -> Result<Vec<InventoryQuery>> {
    let objects: Vec<_> = Object::listed(&request.saved, "saved")?.into_iter().map(in_user_cluster).collect();
    let Some(inventory) = inventories(&objects).at("saved")?.pop() else {
        return Err(Error::invalid("has no Inventory").at("saved"));
    };
    let namespace = request.namespace.clone().or(Some(inventory.namespace.clone()));
    let request = InventoryRequest { namespace, ..request.clone() };
    let manifests = super::overlay::placed(&request)?;

    // The question need not know which cluster the Shoots came from.
    let here = |query: &Query| Query { cluster: query.cluster.clone().filter(|it| it != "garden"), ..query.clone() };
    let asked = inventory.read.iter().chain(inventory.failed.iter().map(|failed| &failed.query));
    let asked: Vec<_> = asked.map(here).collect();
    let wanted = Wanted::of(&request, &inventory, &manifests, &objects)?;
    Ok(batch::unasked(&wanted.queries().iter().map(here).collect(), &asked))
}
