//! The signs that a Shoot or a Worker in a file is not all there. What is missing would read as new, or as empty.

use crate::engine::Object;
use crate::kube::error::At;
use crate::kube::json::{Raw, same};
use crate::worker::objects::kinds;
use crate::worker::provider::Provider;
use crate::{Error, Result};

/// Where a kind has what Gardener requires.
struct Layout {
    r#type: &'static str,
    pools: &'static str,
    machine_type: &'static str,
}

const SHOOT: Layout =
    Layout { r#type: "spec.provider.type", pools: "spec.provider.workers", machine_type: "machine.type" };
const WORKER: Layout = Layout { r#type: "spec.type", pools: "spec.pools", machine_type: "machineType" };

/// Objects of other kinds pass. `other_side` is its state before or after an edit.
pub(crate) fn require_whole(object: &Object, other_side: Option<&Object>) -> Result<()> {
    let kinds = [(kinds::SHOOT, SHOOT), (kinds::WORKER, WORKER)];
    let Some((_, layout)) = kinds.into_iter().find(|(kind, _)| object.is(*kind)) else {
        return Ok(());
    };
    let provider = Provider::of(&required(object.json().raw(), layout.r#type)?.as_str().unwrap_or_default());
    // A Shoot can be without workers, but Gardener lets no edit switch to that or from it.
    if other_side.is_some_and(|other| layout.pools_of(other).next().is_some()) {
        required(object.json().raw(), layout.pools)?;
    }
    let zones = matches!(provider, Provider::Aws | Provider::Gcp | Provider::OpenStack).then_some("zones");
    for (index, pool) in layout.pools_of(object).enumerate() {
        for field in ["name", layout.machine_type, "maximum"].into_iter().chain(zones) {
            let value = required(pool, field).ok().filter(|value| !same(Some(*value), None));
            value.ok_or_else(|| Error::partial(field)).at(format_args!("{}[{index}]", layout.pools))?;
        }
    }
    Ok(())
}

impl Layout {
    fn pools_of<'a>(&self, object: &'a Object) -> impl Iterator<Item = Raw<'a>> + use<'a> {
        required(object.json().raw(), self.pools).into_iter().flat_map(Raw::items)
    }
}

fn required<'a>(parent: Raw<'a>, path: &str) -> Result<Raw<'a>> {
    path.split('.').try_fold(parent, Raw::get).filter(|value| !value.is_null()).ok_or_else(|| Error::partial(path))
}
