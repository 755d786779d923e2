//! The profiles before and after an edit, and which Shoots a change of one reaches.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::Result;
use crate::engine::{GivenNamespace, Object};
use crate::kube::Reference;
use crate::kube::json::{Raw, patch, same};
use crate::worker::impact::is_acknowledged;
use crate::worker::objects::kinds;
use crate::worker::profile::{MERGED, Offer, ProfileName, Profiles};

/// The fields of a profile's spec that maintenance reads.
const MAINTAINED: [&str; 5] = ["parent", "kubernetes", "machineImages", "machineTypes", "machineCapabilities"];

pub(super) struct ProfileEdits {
    old: Profiles,
    new: Profiles,
    edited: BTreeMap<Reference, ProfileEdit>,
    /// How many of `after` had an earlier state.
    pub(super) compared: u32,
}

struct ProfileEdit {
    is_acknowledged: bool,
    /// Nothing has its earlier state. It matters only to the Shoots that ran on it before.
    is_new: bool,
}

/// What one Shoot is offered.
pub(super) struct Offers {
    pub(super) old: Option<Rc<Offer>>,
    pub(super) new: Option<Rc<Offer>>,
    /// Its profile is edited, or may be.
    pub(super) is_edited: bool,
    /// That profile, if it is known.
    pub(super) source: Option<Reference>,
    pub(super) is_acknowledged: bool,
}

impl ProfileEdits {
    /// A live profile overrules a manifest, unless that is edited. Without the time, one that only `after` has is mere context.
    pub(super) fn new(before: &[Object], after: &[Object], given: &[Object], has_time: bool) -> Self {
        let (written, live) = (Profiles::among(before), Profiles::among(given));
        let (mut edited, mut replacements, mut unedited, mut compared) = (BTreeMap::new(), Vec::new(), Vec::new(), 0);
        for (name, new) in after.iter().filter_map(|object| Some((Profiles::name_of(object)?, object))) {
            // A manifest without a namespace may be applied to any of its namesakes.
            let is_unplaced = name.is_namespaced && new.namespace().is_empty();
            let namesakes = written.namesakes(&name).chain(live.namesakes(&name)).filter(|_| is_unplaced);
            let placed = namesakes
                .filter(|it| !it.namespace().is_empty())
                .map(|it| GivenNamespace::new(Some(it.namespace())).or_default(new.clone()));
            let placed: Vec<_> = placed.collect();
            for new in if placed.is_empty() { vec![new.clone()] } else { placed } {
                let earlier = written.object(&name, new.namespace()).or(live.object(&name, new.namespace()));
                compared += u32::from(earlier.is_some());
                let has_versions = name.is_namespaced || new.json().raw().path(&["spec", "kubernetes"]).is_some();
                if !earlier.map_or(has_time && has_versions, |old| differs(old, &new)) {
                    unedited.push(new);
                    continue;
                }
                let is_acknowledged = is_acknowledged(earlier.map_or(&Raw::NULL.into(), Object::json), new.json());
                edited.insert(new.reference().clone(), ProfileEdit { is_acknowledged, is_new: earlier.is_none() });
                replacements.push(if earlier.is_some_and(|old| same(merged(old), merged(&new))) {
                    without_status(&new)
                } else {
                    new
                });
            }
        }
        let all = || unedited.iter().chain(before).chain(given);
        let parents: BTreeSet<_> =
            replacements.iter().filter(|it| it.is(kinds::PROFILE)).map(|it| it.name().to_owned()).collect();
        // The status of a project's profile has the old parent in it.
        let old = Profiles::among(all());
        let is_outdated = |it: &&Object| ProfileName::parent_of(it).is_some_and(|parent| parents.contains(&parent));
        let outdated: Vec<_> = old.all().filter(is_outdated).map(without_status).collect();
        Self { new: Profiles::among(all().chain(&outdated).chain(&replacements)), old, edited, compared }
    }

    pub(super) fn afterwards(&self) -> impl Iterator<Item = &Object> {
        self.new.all()
    }

    fn name(&self, shoot: &Object) -> Option<ProfileName> {
        ProfileName::of(shoot.json()).or_else(|| self.new.sole())
    }

    /// The edited ones among the Shoot's profile and its parent. `None` if it is not known which those are.
    fn edited_for(&self, shoot: &Object) -> Option<Vec<(&Reference, &ProfileEdit)>> {
        let name = self.name(shoot)?;
        let own = self.new.object(&name, shoot.namespace());
        let parent = match name.is_namespaced {
            true => self.new.object(&ProfileName { is_namespaced: false, name: ProfileName::parent_of(own?)? }, ""),
            false => None,
        };
        Some(own.into_iter().chain(parent).filter_map(|object| self.edited.get_key_value(object.reference())).collect())
    }

    pub(super) fn reach(&self, shoot: &Object) -> bool {
        !self.edited.is_empty()
            && shoot.is(kinds::SHOOT)
            && self.edited_for(shoot).is_none_or(|edited| !edited.is_empty())
    }

    pub(super) fn offers(&self, [before, after]: [&Object; 2], cluster: Option<&Object>) -> Result<Offers> {
        let is_edited = self.reach(after);
        let [old_name, name] = [before, after].map(|side| self.name(side));
        // The Cluster's copy is of the old profile.
        let carried = cluster.filter(|_| !is_edited && (old_name == name || old_name.is_none()));
        let new = self.new.offer_or_carried(name.as_ref(), after.namespace(), carried);
        // Only a Shoot needs its profile.
        let new = if after.is(kinds::SHOOT) { new? } else { new.unwrap_or_default() };
        // An edit may mend a profile that could not be read.
        let old = match is_edited || old_name != name {
            true => self.old.offer_or_carried(old_name.as_ref(), before.namespace(), cluster).unwrap_or_default(),
            false => new.clone(),
        };
        let edited = self.edited_for(after).unwrap_or_default();
        let is_acknowledged = !edited.is_empty() && edited.iter().all(|(_, edit)| edit.is_acknowledged);
        Ok(Offers { old, new, is_edited, source: edited.first().map(|(source, _)| (*source).clone()), is_acknowledged })
    }

    pub(super) fn is_any_edited(&self) -> bool {
        !self.edited.is_empty()
    }

    pub(super) fn has_edited(&self, object: &Reference) -> bool {
        self.edited.contains_key(object)
    }

    /// The edited profiles whose effect is unknown, since none of these uses them. If `has_shoots`, so that some were
    /// looked at, an acknowledgement says that there are no others.
    pub(super) fn unused_by<'a>(&self, subjects: impl Iterator<Item = &'a Object>, has_shoots: bool) -> Vec<Reference> {
        let shoots = subjects.filter(|subject| !self.edited.is_empty() && subject.is(kinds::SHOOT));
        let used: BTreeSet<_> =
            shoots.filter_map(|shoot| self.edited_for(shoot)).flatten().map(|(profile, _)| profile).collect();
        let is_settled = |edit: &ProfileEdit| edit.is_new || (edit.is_acknowledged && has_shoots);
        let unused = self.edited.iter().filter(|(profile, edit)| !is_settled(edit) && !used.contains(profile));
        unused.map(|(profile, _)| profile.clone()).collect()
    }
}

fn differs(old: &Object, new: &Object) -> bool {
    let part = |field| [old, new].map(|side| side.json().raw().path(&["spec", field]));
    let has_new_status = merged(old).is_some() && merged(new).is_some() && !same(merged(old), merged(new));
    has_new_status || MAINTAINED.into_iter().map(part).any(|[old, new]| !same(old, new))
}

fn merged(profile: &Object) -> Option<Raw<'_>> {
    profile.json().raw().path(&MERGED)
}

fn without_status(profile: &Object) -> Object {
    profile.with_json(profile.json().patched(&patch::object_of([("status", Raw::NULL)])))
}
