//! The two sides of an edit, completed, and the same whether they came as Shoots or as Workers.

use std::collections::{BTreeMap, BTreeSet};

use super::{ImpactSettings, operations, shoots, workers};
use crate::engine::Object;
use crate::kube::error::At;
use crate::kube::quoted;
use crate::worker::hash::Part;
use crate::worker::objects::{Cluster, Pool, Shoot, kinds};
use crate::worker::profile::Offer;
use crate::worker::provider::Cloud;
use crate::worker::wanted::{check_bounds, repeated};
use crate::worker::{HashScheme, VersionMove};
use crate::{Error, Result};

/// What else is known of the shoot.
pub(crate) struct Context<'a> {
    pub(crate) offer: Option<&'a Offer>,
    /// Before and after.
    pub(crate) clusters: [Option<&'a Object>; 2],
    /// `before` may be a manifest too, without what the server gave it at its creation.
    pub(crate) allows_manifests: bool,
}

/// Stands for a version that is not known. It equals only itself.
pub(super) const SOME_VERSION: &str = "4294967296.0";

pub(super) fn shoot_in(cluster: Option<&Object>) -> Result<Option<Shoot>> {
    Ok(cluster.map(Object::decode::<Cluster>).transpose()?.and_then(|cluster| cluster.spec.shoot))
}

pub(crate) struct Edit {
    pub(super) is_of_shoots: bool,
    /// Starts the name of each deployment.
    pub(super) id: String,
    pub(super) before: Side,
    pub(super) after: Side,
    pub(super) settings: ImpactSettings,
    /// By pool, the values of `after` that the server would choose from something that we lack. Each has been
    /// replaced by that of `before`.
    pub(super) open: BTreeMap<String, BTreeSet<Part>>,
    /// Node-local DNS is enabled in `after` only in that some landscapes keep it so.
    pub(super) is_dns_open: bool,
    /// The pools that an annotation asks to roll; `*` for all.
    pub(super) forced: BTreeSet<String>,
    pub(super) is_deferred: bool,
    /// The object is created or deleted.
    pub(super) is_one_sided: bool,
}

#[derive(Clone)]
pub(super) struct Side {
    pub(super) shoot: Shoot,
    pub(super) region: String,
    pub(super) cloud: Cloud,
    pub(super) pools: Vec<(Pool, HashScheme)>,
}

impl Edit {
    pub(crate) fn of(before: &Object, after: &Object, context: &Context<'_>, settings: ImpactSettings) -> Result<Self> {
        let kind = &before.reference().kind;
        if !is_subject(before) {
            return Err(
                Error::invalid(format!("must be Gardener's Shoot or Worker, got {}", quoted(kind))).at("before")
            );
        }
        if !is_subject(after) || after.reference().kind != *kind {
            let cause = format!("must be a {kind} as before is, got {}", quoted(&after.reference().kind));
            return Err(Error::invalid(cause).at("after"));
        }
        let complete = if before.is(kinds::SHOOT) { shoots::complete } else { workers::complete };
        let edit = complete(before, after, context, settings)?;
        for (side, name) in [(&edit.before, "before"), (&edit.after, "after")] {
            side.check_pools().at(edit.pools_path()).at(name)?;
        }
        Ok(edit)
    }

    /// For an object that is on one side only, and has stood in for the other.
    pub(crate) fn on_sides(mut self, in_before: bool, in_after: bool) -> Self {
        self.before.pools.retain(|_| in_before);
        self.after.pools.retain(|_| in_after);
        self.is_one_sided = !(in_before && in_after);
        self.is_deferred &= !self.is_one_sided;
        self
    }

    /// Lets a maintenance work on `after`.
    pub(in crate::worker) fn maintain(&mut self, moves: &[VersionMove], items: &[&str]) {
        let Side { shoot, pools, .. } = &mut self.after;
        shoot.make_moves(moves);
        self.forced.extend(operations::apply(items, shoot, true));
        for ((pool, _), worker) in pools.iter_mut().zip(&shoot.spec.provider.workers) {
            *pool = shoot.pool_of(worker);
        }
    }

    /// Takes the edit as done, so that `after` is what the next one starts from.
    pub(in crate::worker) fn settle(&mut self) {
        self.before = self.after.clone();
        (self.open, self.is_dns_open, self.forced) = Default::default();
    }

    pub(super) fn pools_path(&self) -> &'static str {
        if self.is_of_shoots { "spec.provider.workers" } else { "spec.pools" }
    }
}

impl Side {
    fn check_pools(&self) -> Result<()> {
        let mut names = BTreeSet::new();
        self.pools.iter().enumerate().try_for_each(|(index, (pool, _))| {
            let checked =
                if names.insert(&pool.name) { check_numbers(pool) } else { Err(repeated(&pool.name).at("name")) };
            checked.at(format_args!("[{index}]"))
        })
    }
}

fn check_numbers(pool: &Pool) -> Result<()> {
    check_bounds(pool.minimum, pool.maximum)?;
    pool.max_surge.amount().at("maxSurge")?;
    pool.max_unavailable.amount().at("maxUnavailable").map(drop)
}

pub(crate) fn is_subject(object: &Object) -> bool {
    object.is(kinds::SHOOT) || object.is(kinds::WORKER)
}

pub(super) fn require_same_type(before: &str, after: &str) -> Result<()> {
    if before == after {
        return Ok(());
    }
    Err(Error::invalid(format!("must stay {}, got {}", quoted(before), quoted(after))))
}

/// `rolling` is the scheme unless the pool is updated in place.
pub(super) fn with_scheme(pool: Pool, rolling: HashScheme) -> (Pool, HashScheme) {
    let scheme = if pool.update_strategy.is_in_place() { HashScheme::InPlace } else { rolling };
    (pool, scheme)
}
