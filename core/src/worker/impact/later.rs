//! What an edit of a Shoot does beyond its own fields: through the maintenances that follow it, and through earlier
//! edits that it releases.

use std::collections::{BTreeMap, BTreeSet};

use super::{Edit, Impact, PoolEffect, PoolImpact, Running};
use crate::Result;
use crate::engine::Object;
use crate::kube::error::At;
use crate::kube::{Duration, Json, LONGEST_SPAN, Reference, Time, Version};
use crate::worker::maintenance::{DailyWindow, Steps, Timeline, unnamed_version};
use crate::worker::objects::{MAINTAIN, MAINTENANCE_OPERATION, OPERATION, Shoot, ShootOperation};
use crate::worker::profile::{Offer, PROFILE_FIELD, ProfileName};
use crate::worker::{MaintenanceProblem, VersionMove};

/// Says that the roll which an edit causes is meant. It counts only in the edit that gives it a new value.
pub(crate) const ACKNOWLEDGEMENT: &str = "reckon/acknowledge-roll";

const AUTO_UPDATE: &str = "spec.maintenance.autoUpdate";

pub(crate) fn is_acknowledged(before: &Json, after: &Json) -> bool {
    let [old, new] = [before, after].map(|side| side.raw().path(&["metadata", "annotations", ACKNOWLEDGEMENT]));
    new.is_some_and(|value| !value.is_null() && value.text() != "\"\"") && old != new
}

/// What is known of the time after an edit.
pub(crate) struct Outlook<'a> {
    /// Before and after.
    pub(crate) offers: [Option<&'a Offer>; 2],
    /// The Shoot's profile is edited too, or may be.
    pub(crate) has_new_offer: bool,
    pub(crate) now: Option<Time>,
    /// `before` is the Shoot as gardenlet last applied it, so that no edit is held back unseen.
    pub(crate) knows_what_runs: bool,
    pub(crate) steps: &'a Steps,
}

/// An edit's impact, with all that follows from it.
pub(crate) struct Foreseen {
    pub(crate) impact: Impact,
    /// Whether machines are affected without any maintenance's doing.
    pub(crate) is_disruptive_itself: bool,
    /// The updates that maintenance makes because of the edit, or makes sooner.
    pub(crate) moves: Vec<VersionMove>,
    pub(crate) problems: Vec<MaintenanceProblem>,
    pub(crate) deferred_until: Option<Time>,
}

impl Edit {
    /// `sides` are the objects that the edit was made of. Afterwards its `after` has had the moves.
    pub(crate) fn foresee(
        &mut self,
        sides: [&Object; 2],
        outlook: &Outlook<'_>,
        running: &Running<'_>,
    ) -> Result<Foreseen> {
        let impact = self.impact(running)?;
        let is_disruptive_itself = impact.disruptive;
        let mut foreseen =
            Foreseen { impact, is_disruptive_itself, moves: Vec::new(), problems: Vec::new(), deferred_until: None };
        if !self.is_of_shoots || self.is_one_sided {
            return Ok(foreseen);
        }
        let (before, after) = (&self.before.shoot, &self.after.shoot);
        if after.operations(OPERATION).any(|item| ShootOperation::of(item).may_roll()) {
            foreseen.blame_rotations_on(OPERATION, &BTreeSet::new());
        }
        let later = Later { name: sides[1].reference(), before, after, outlook };
        let profiles = sides.map(|side| ProfileName::of(side.json()));
        let triggers = later.triggers(&profiles).at("after")?;
        let Timeline { moves, problems } = later.timeline(&triggers, profiles[1].as_ref()).at("after")?;
        (foreseen.moves, foreseen.problems) = (moves, problems);
        let mut open =
            if foreseen.problems.iter().any(|problem| problem.at.is_none()) { triggers.clone() } else { Vec::new() };
        match later.releasing_field().filter(|_| !self.is_deferred) {
            Some(field) if outlook.knows_what_runs => foreseen.add_cause(&field),
            Some(field) => {
                let message = "this releases the edits that confineSpecUpdateRollout has held back, which only the Shoot's Cluster shows";
                foreseen.problems.push(MaintenanceProblem::unknown(later.name, &field, message.into()));
                open.push(field);
            }
            None => {}
        }

        let (items, is_now) = (later.operations(), after.asks_for(MAINTAIN));
        let next_window = later.next_window().filter(|_| self.is_deferred || !items.is_empty());
        if !items.is_empty() || !foreseen.moves.is_empty() {
            self.maintain(&foreseen.moves, &items.iter().map(String::as_str).collect::<Vec<_>>());
            foreseen.take_over(self.impact(running)?, &triggers);
            foreseen.impact.deferred |= !is_disruptive_itself && !is_now;
        }
        let first_move = foreseen.moves.first().map(|first| first.at);
        foreseen.deferred_until = next_window.or(first_move).filter(|_| foreseen.impact.deferred);
        foreseen.leave_open(&open);
        Ok(foreseen)
    }
}

struct Later<'a> {
    name: &'a Reference,
    before: &'a Shoot,
    after: &'a Shoot,
    outlook: &'a Outlook<'a>,
}

impl Later<'_> {
    /// The edited fields that change what maintenance does to the versions.
    fn triggers(&self, profiles: &[Option<ProfileName>; 2]) -> Result<Vec<String>> {
        let is_switched = matches!(profiles, [Some(old), Some(new)] if old != new);
        let [old, new] = [self.before, self.after].map(|shoot| &shoot.spec.maintenance.auto_update);
        let is_switched_on = old != new && {
            let (old, new) = (old.or_default().unwrap_or_default(), new.or_default().at(AUTO_UPDATE)?);
            new.has_images() && !old.has_images()
        };
        let triggers = [
            (self.is_maintained_now()).then(|| annotation(OPERATION)),
            (self.outlook.has_new_offer || is_switched).then(|| PROFILE_FIELD.into()),
            // Kubernetes' own switch only ever brings patches, which roll nothing.
            is_switched_on.then(|| AUTO_UPDATE.into()),
        ];
        Ok(triggers.into_iter().flatten().collect())
    }

    /// Gardener removes an operation that it has taken up, so applying a manifest that still has it asks again.
    fn is_asked_anew(&self) -> bool {
        !self.before.has_last_operation() || self.after.operations(OPERATION).ne(self.before.operations(OPERATION))
    }

    fn is_maintained_now(&self) -> bool {
        self.after.asks_for(MAINTAIN) && self.is_asked_anew()
    }

    /// What would not have happened without the edit, or not so soon. A problem without a time means that this is unknown.
    fn timeline(&self, triggers: &[String], profile: Option<&ProfileName>) -> Result<Timeline> {
        let Self { name, after, outlook: &Outlook { offers: offers @ [old_offer, offer], now, steps, .. }, .. } = *self;
        // A patch rolls nothing itself, but it may expire sooner than the one that it replaces.
        let patches = self.patches();
        if triggers.is_empty() && patches.is_empty() {
            return Ok(Timeline::default());
        }
        let unnamed = offer.and_then(|_| unnamed_version(after, offers));
        let (offer, now) =
            match (offer.filter(|offer| offer.size() > 0 && unnamed.is_none()).zip(now), triggers.first()) {
                (Some(known), _) => known,
                // Patches are too common to call for the profile.
                (None, None) => return Ok(Timeline::default()),
                (None, Some(trigger)) => {
                    let problem = match now {
                        Some(_) => MaintenanceProblem::lacking(name, unnamed, profile),
                        None => MaintenanceProblem::unknown(
                            name,
                            trigger,
                            "what has expired depends on the time, which was not given".into(),
                        ),
                    };
                    return Ok(Timeline { moves: Vec::new(), problems: vec![problem] });
                }
            };

        // `maintain` alone brings one maintenance forward. All that follow would have come anyway.
        let is_only_now = self.is_maintained_now() && triggers.len() == 1 && patches.is_empty();
        let span = now..now + if is_only_now { Duration::from_nanos(1) } else { LONGEST_SPAN };
        let timeline = Timeline::of(name, after.clone(), offer, span.clone(), steps)?;
        let anyway = old_offer
            .filter(|_| !is_only_now)
            .map(|offer| Timeline::of(name, self.unedited(&patches), offer, span, steps));
        let mut timeline = timeline.beyond(&anyway.transpose()?.unwrap_or_default());
        timeline.problems.retain(|_| !triggers.is_empty());
        Ok(timeline)
    }

    /// The old Kubernetes versions that the edit changes only in their patch: each pool's by its position, and the control plane's.
    fn patches(&self) -> Vec<(Option<usize>, &str)> {
        let Self { before, after, .. } = self;
        let mut olds = BTreeMap::new();
        olds.extend(before.spec.provider.workers.iter().map(|worker| (&worker.name, before.version_of(worker))));
        let own = after.spec.provider.workers.iter().enumerate().filter_map(|(index, worker)| {
            Some((Some(index), *olds.get(&worker.name)?, worker.kubernetes.version.as_ref()?))
        });
        let all = own.chain([(None, before.spec.kubernetes.version.as_str(), &after.spec.kubernetes.version)]);
        all.filter(|(_, old, new)| old != new && rolling_release(old, new).is_none())
            .map(|(pool, old, _)| (pool, old))
            .collect()
    }

    /// The new Shoot without those of its edits that reach maintenance.
    fn unedited(&self, patches: &[(Option<usize>, &str)]) -> Shoot {
        let mut shoot = self.after.clone();
        shoot.metadata.annotations.remove(OPERATION);
        shoot.spec.maintenance.auto_update = self.before.spec.maintenance.auto_update.clone();
        for &(pool, old) in patches {
            match pool.and_then(|index| shoot.spec.provider.workers.get_mut(index)) {
                Some(worker) => worker.kubernetes.version = Some(old.into()),
                None => shoot.spec.kubernetes.version = old.into(),
            }
        }
        shoot
    }

    /// The items of the maintenance annotation that this edit adds, or that it brings forward.
    fn operations(&self) -> Vec<String> {
        let mut waiting = BTreeSet::new();
        waiting.extend(self.before.operations(MAINTENANCE_OPERATION).filter(|_| !self.is_maintained_now()));
        let items = self.after.operations(MAINTENANCE_OPERATION);
        items.filter(|item| ShootOperation::of(item).may_roll() && !waiting.contains(item)).map(Into::into).collect()
    }

    /// A manifest may leave the window to the API server, which picks one at random.
    fn next_window(&self) -> Option<Time> {
        let window =
            DailyWindow::of(self.after).ok().filter(|_| !self.after.spec.maintenance.time_window.is_absent())?;
        Some(window.next_maintenance(self.after, self.outlook.now?))
    }

    /// The field by which the edit makes gardenlet apply a confined Shoot at once.
    fn releasing_field(&self) -> Option<String> {
        let Self { before, after, .. } = self;
        let is_confined = |shoot: &Shoot| shoot.spec.maintenance.confine_spec_update_rollout;
        if !is_confined(before) || before.is_hibernating() || after.is_hibernating() {
            return None;
        }
        let is_asked = after.operations(OPERATION).next().is_some() && self.is_asked_anew();
        let is_freed = !is_confined(after);
        is_asked.then(|| annotation(OPERATION)).or(is_freed.then(|| "spec.maintenance.confineSpecUpdateRollout".into()))
    }
}

impl Timeline {
    /// The rolls and problems that `anyway` does not have as early.
    fn beyond(mut self, anyway: &Self) -> Self {
        let mut earliest = BTreeMap::new();
        let problem = |it: &MaintenanceProblem| format!("{} {}", it.field, it.message);
        earliest.extend(anyway.moves.iter().rev().filter_map(|it| Some((rolling_target(it)?, Some(it.at)))));
        earliest.extend(anyway.problems.iter().rev().map(|it| (problem(it), it.at)));
        let is_new = |key: String, at| earliest.get(&key).is_none_or(|anyway| *anyway > at);
        self.moves.retain(|it| rolling_target(it).is_some_and(|target| is_new(target, Some(it.at))));
        self.problems.retain(|it| is_new(problem(it), it.at));
        self
    }
}

/// The field and as much of the new version as reaches a hash. `None` for a patch of Kubernetes.
fn rolling_target(VersionMove { field, image, from, to, .. }: &VersionMove) -> Option<String> {
    match image {
        Some(_) => Some(format!("{field} {to}")),
        None => rolling_release(from, to).map(|(major, minor)| format!("{field} {major}.{minor}")),
    }
}

/// The minor version of `to`, if that is not the one of `from`.
fn rolling_release(from: &str, to: &str) -> Option<(u64, u64)> {
    let release = |text: &str| text.parse::<Version>().ok().map(|version| version.release());
    release(to).filter(|_| release(to) != release(from))
}

fn annotation(key: &str) -> String {
    format!("metadata.annotations[{key}]")
}

impl Foreseen {
    /// People edit an annotation, not the status that it leads to. `kept` are pairs of a pool and a cause to leave alone.
    fn blame_rotations_on(&mut self, key: &str, kept: &BTreeSet<String>) {
        for pool in &mut self.impact.pools {
            for cause in pool.causes.iter_mut().filter(|cause| !kept.contains(&format!("{} {cause}", pool.name))) {
                if cause.starts_with("status.credentials") || *cause == annotation(OPERATION) {
                    *cause = annotation(key);
                }
            }
            tidy(&mut pool.causes);
        }
    }

    fn add_cause(&mut self, field: &str) {
        for pool in self.impact.pools.iter_mut().filter(|pool| is_updated(pool)) {
            pool.causes.push(field.into());
            tidy(&mut pool.causes);
        }
    }

    /// Replaces the impact by one that has the maintenance in it.
    fn take_over(&mut self, maintained: Impact, triggers: &[String]) {
        let mut own = BTreeSet::new();
        let earlier = std::mem::replace(&mut self.impact, maintained);
        for pool in earlier.pools.iter().filter(|pool| is_updated(pool)) {
            own.extend(pool.causes.iter().map(|cause| format!("{} {cause}", pool.name)));
        }
        self.blame_rotations_on(MAINTENANCE_OPERATION, &own);
        let mut moved = BTreeSet::new();
        moved.extend(self.moves.iter().map(|it| &it.field));
        for (pool, earlier) in self.impact.pools.iter_mut().zip(earlier.pools) {
            if pool.causes.iter().any(|cause| moved.contains(cause)) {
                pool.causes.extend_from_slice(triggers);
            }
            pool.causes.extend(earlier.causes);
            tidy(&mut pool.causes);
        }
    }

    /// Every pool that would keep its machines may lose them for these fields.
    fn leave_open(&mut self, fields: &[String]) {
        let is_calm = |effect| matches!(effect, PoolEffect::None | PoolEffect::Scale);
        for pool in self.impact.pools.iter_mut().filter(|pool| !fields.is_empty() && is_calm(pool.effect)) {
            pool.effect = PoolEffect::Unknown;
            pool.zones
                .iter_mut()
                .filter(|zone| is_calm(zone.effect))
                .for_each(|zone| zone.effect = PoolEffect::Unknown);
            pool.causes.extend_from_slice(fields);
            tidy(&mut pool.causes);
        }
        self.impact.recount();
    }
}

fn is_updated(pool: &PoolImpact) -> bool {
    matches!(pool.effect, PoolEffect::Roll | PoolEffect::InPlace)
}

fn tidy(causes: &mut Vec<String>) {
    causes.sort();
    causes.dedup();
}
