//! The rules on pools that hold in a Shoot and in a Worker alike: names, sizes and zones.

use std::collections::{BTreeMap, BTreeSet};

use crate::admission::catalogue::Rule;
use crate::admission::fault::Faults;
use crate::admission::gathered;
use crate::kube::{IntOrPercent, listed, quoted};
use crate::worker::distribute::Slot;
use crate::worker::objects::Pool;
use crate::worker::provider::Provider;
use crate::{Error, Result, limits};

/// The pools of one object.
pub(super) struct Pools {
    pub(super) path: &'static str,
    pub(super) provider: Provider,
    pub(super) list: Vec<Pool>,
}

/// A pool, and the first of the same name before the update. Each with its position.
#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    pub(super) old_index: usize,
    pub(super) old: &'a Pool,
    pub(super) index: usize,
    pub(super) new: &'a Pool,
}

impl Pools {
    pub(super) fn new(path: &'static str, r#type: &str, list: impl ExactSizeIterator<Item = Pool>) -> Result<Self> {
        if list.len() > limits::REVIEWED_POOLS {
            return Err(Error::over_limit(limits::REVIEWED_POOLS, "pools").at(path));
        }
        Ok(Self { path, provider: Provider::of(r#type), list: list.collect() })
    }

    pub(super) fn is_of_known_provider(&self) -> bool {
        self.provider != Provider::Generic
    }

    pub(super) fn path_of(&self, index: usize) -> String {
        format!("{}[{index}]", self.path)
    }

    /// Runs the shared rules on each pool, and `check_more`. Paths count from the pool.
    pub(super) fn check(&self, faults: &mut Faults, mut check_more: impl FnMut(usize, &Pool, &mut Faults)) {
        let mut names = BTreeSet::new();
        for (index, pool) in self.list.iter().enumerate() {
            faults.within_pool(format_args!("{}[{index}]", self.path), &pool.name, |faults| {
                if !names.insert(&pool.name) {
                    let message = format!("an earlier pool is also called {}", quoted(&pool.name));
                    faults.add(Rule::NameInvalid, "name", message, "give each pool a name of its own");
                }
                check_bounds(pool, faults);
                self.check_surge_in_zones(pool, faults);
                check_more(index, pool, faults);
            });
        }
    }

    pub(super) fn paired_with<'a>(&'a self, old: &'a Self) -> impl Iterator<Item = Pair<'a>> {
        let olds: BTreeMap<_, _> = gathered(old.list.iter().enumerate().rev().map(|old| (&old.1.name, old)));
        self.list.iter().enumerate().filter_map(move |(index, new)| {
            olds.get(&new.name).map(|&(old_index, old)| Pair { old_index, old, index, new })
        })
    }

    fn check_surge_in_zones(&self, pool: &Pool, faults: &mut Faults) {
        let is_subject = self.is_of_known_provider() && !pool.update_strategy.is_in_place() && is_sound(pool);
        if !is_subject || !budget_faults(&pool.max_surge, &pool.max_unavailable).is_empty() {
            return;
        }
        let placements = self.provider.placements(pool, "", true).unwrap_or_default();
        let bare = placements
            .iter()
            .filter(|it| it.maximum > 0 && allows_none(&it.max_surge) && allows_none(&it.max_unavailable));
        let bare = listed(bare.filter_map(|placement| placement.zone.map(quoted)));
        if !bare.is_empty() {
            let Pool { name, max_surge, max_unavailable, zones, .. } = pool;
            let message = format!(
                "maxSurge {max_surge} and maxUnavailable {max_unavailable} over {} zones leave nothing for {bare}, \
                 where pool {} would drain a node before its replacement exists",
                zones.len(),
                quoted(name)
            );
            faults.add(Rule::ZoneWithoutSurge, "maxSurge", message, format!("set maxSurge to {}", zones.len()));
        }
    }

    /// `denies` says whether Gardener refuses a reordering in this object.
    pub(super) fn check_zones(&self, pair: Pair<'_>, denies: bool, faults: &mut Faults) {
        let Pair { old, new, index, .. } = pair;
        let path = || format!("{}.zones", self.path_of(index));
        if !new.zones.starts_with(&old.zones) {
            let moves = old.zones.iter().enumerate().filter_map(|(position, from)| match new.zones.get(position) {
                Some(to) if to == from => None,
                Some(to) => Some(format!("z{} would move from {} to {}", position + 1, quoted(from), quoted(to))),
                None => Some(format!("z{} in {} would go", position + 1, quoted(from))),
            });
            let message = format!(
                "pool {} has a deployment for each position in its zones: {}",
                quoted(&new.name),
                listed(moves)
            );
            let kept = listed(old.zones.iter().map(|zone| quoted(zone)));
            let fix = format!("keep {kept} in that order and only append, or add a new pool");
            faults.add(Rule::ZonesReordered, path(), message, fix).warn_unless(denies);
        } else if let Some((losses, enough)) = shrinkage(old, new) {
            let (name, count) = (quoted(&new.name), new.zones.len());
            let message = format!(
                "pool {name} now spreads its maximum of {} over {count} zones, which lowers {losses}",
                new.maximum
            );
            faults.add(Rule::ZoneShrinks, path(), message, format!("set maximum to {enough}"));
        }
    }
}

fn is_sound(pool: &Pool) -> bool {
    (0..=pool.maximum).contains(&pool.minimum)
}

fn check_bounds(&Pool { minimum, maximum, .. }: &Pool, faults: &mut Faults) {
    if minimum < 0 {
        faults.add(Rule::BoundsInvalid, "minimum", format!("a pool cannot have {minimum} nodes"), "use 0 or more");
    }
    if maximum < minimum {
        let message = format!("the maximum of {maximum} is below the minimum of {minimum}");
        faults.add(Rule::BoundsInvalid, "maximum", message, format!("use at least {minimum}, or lower the minimum"));
    }
}

pub(super) fn has_too_few_nodes(pool: &Pool) -> bool {
    usize::try_from(pool.maximum).ok().is_none_or(|maximum| maximum < pool.zones.len())
}

pub(super) fn check_nodes_in_zones(pool: &Pool, faults: &mut Faults) {
    if pool.maximum > 0 && has_too_few_nodes(pool) {
        let (name, maximum, count) = (quoted(&pool.name), pool.maximum, pool.zones.len());
        let empty =
            listed(pool.zones.iter().skip(usize::try_from(maximum).unwrap_or_default()).map(|zone| quoted(zone)));
        let message =
            format!("with a maximum of {maximum} over {count} zones, pool {name} can never have a node in {empty}");
        faults.add(Rule::ZoneWithoutNodes, "maximum", message, format!("set maximum to {count}"));
    }
}

/// The old zones whose share falls as others are appended, and the least maximum at which none does.
fn shrinkage(old: &Pool, new: &Pool) -> Option<(String, i64)> {
    if new.zones.len() == old.zones.len() || !is_sound(old) || !is_sound(new) {
        return None;
    }
    let count = i64::try_from(new.zones.len()).ok()?;
    let slots = Slot::all(old.zones.len()).ok()?.zip(Slot::all(new.zones.len()).ok()?);
    let (mut losses, mut enough) = (Vec::new(), 0);
    for (zone, (was, is)) in old.zones.iter().zip(slots) {
        let (before, after) = (was.share_of(old.maximum), is.share_of(new.maximum));
        if after < before {
            losses.push(format!("{} from {before} to {after}", quoted(zone)));
            // Nodes are dealt out in rounds, the first zones first.
            enough = enough.max(i64::from(before - 1) * count + i64::from(is.number()));
        }
    }
    (!losses.is_empty()).then(|| (listed(losses), enough))
}

fn allows_none(value: &IntOrPercent) -> bool {
    value.amount() == Ok(0)
}

/// What Gardener has against the numbers of an automatic update: field, message and fix.
pub(super) fn budget_faults(
    surge: &IntOrPercent,
    unavailable: &IntOrPercent,
) -> Vec<(&'static str, String, &'static str)> {
    let mut found = Vec::new();
    for (field, value) in [("maxSurge", surge), ("maxUnavailable", unavailable)] {
        let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        match value {
            IntOrPercent::Int(count @ ..0) => found.push((field, format!("{count} is negative"), "use 0 or more")),
            IntOrPercent::Percent(text) if !text.strip_suffix('%').is_some_and(is_digits) => {
                let fix = "write a count without quotes, or a whole percentage such as 25%";
                found.push((field, format!("{} is not a percentage", quoted(text)), fix));
            }
            IntOrPercent::Percent(text) if field == "maxUnavailable" && !matches!(value.amount(), Ok(..=100)) => {
                found.push((field, format!("{} is more than all nodes", quoted(text)), "use at most 100%"));
            }
            _ => {}
        }
    }
    if found.is_empty() && allows_none(surge) && allows_none(unavailable) {
        let message = "maxUnavailable and maxSurge are both zero, so no node could ever be updated";
        found.push(("maxUnavailable", message.into(), "raise one of them"));
    }
    found
}
