//! The rules on Gardener's Shoots and Workers.

mod extension;
mod in_place;
mod name;
mod offered;
mod operations;
mod pools;
mod rolls;
mod shoot;
mod versions;

pub(super) use extension::Worker;
pub(super) use shoot::Shoot;

use super::catalogue::Rule;
use super::fault::Faults;
use crate::Result;
use crate::kube::error::At;
use crate::kube::{Amount, quoted};
use crate::worker::objects::Kubelet;

/// A pool's key reads these, but decodes them too late for their types to count.
fn check_reserved(kubelet: Option<&Kubelet>) -> Result<()> {
    let Some(reserved) = kubelet.and_then(|kubelet| kubelet.kube_reserved.as_ref()) else {
        return Ok(());
    };
    reserved
        .named()
        .into_iter()
        .try_for_each(|(name, amount)| amount.get_as::<Amount>().map(drop).at(name))
        .at("kubeReserved")
}

fn require(field: &str, value: &str, faults: &mut Faults) {
    if value.is_empty() {
        faults.add(
            Rule::FieldMissing,
            field,
            format!("{field} is empty, which Gardener refuses"),
            format!("set {field}"),
        );
    }
}

fn check_unchanged(field: &str, old: &str, new: &str, faults: &mut Faults) {
    if old != new {
        let message = format!("Gardener does not let it go from {} to {}", quoted(old), quoted(new));
        faults.add(Rule::Immutable, field, message, format!("keep {}, or create another cluster", quoted(old)));
    }
}

fn refuse_edit_in_deletion(faults: &mut Faults) {
    faults.add(
        Rule::Immutable,
        "spec",
        "the object is being deleted, so its spec cannot change",
        "leave the spec as it was",
    );
}
