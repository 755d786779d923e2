//! From a Shoot to its profile, which is a CloudProfile or a project's NamespacedCloudProfile.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use super::Offer;
use crate::engine::Object;
use crate::kube::error::At;
use crate::kube::json::Raw;
use crate::kube::{Json, Kind, quoted};
use crate::worker::objects::kinds::{NAMESPACED_PROFILE, PROFILE};
use crate::{Error, Result};

/// Where a Shoot refers to its profile.
pub(crate) const PROFILE_FIELD: &str = "spec.cloudProfile";

/// Where a NamespacedCloudProfile has its spec laid over its parent's.
pub(crate) const MERGED: [&str; 2] = ["status", "cloudProfileSpec"];

/// A Shoot's reference to its profile.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ProfileName {
    pub(crate) is_namespaced: bool,
    pub(crate) name: String,
}

impl ProfileName {
    /// `None` if the Shoot names none.
    pub(crate) fn of(shoot: &Json) -> Option<Self> {
        let spec = shoot.raw().get("spec")?;
        let referred = text(spec, &["cloudProfile", "name"]).map(|name| Self {
            is_namespaced: text(spec, &["cloudProfile", "kind"]).is_some_and(|kind| kind == NAMESPACED_PROFILE.name),
            name,
        });
        referred.or_else(|| Some(Self { is_namespaced: false, name: text(spec, &["cloudProfileName"])? }))
    }

    /// The CloudProfile that a NamespacedCloudProfile extends.
    pub(crate) fn parent_of(profile: &Object) -> Option<String> {
        text(profile.json().raw(), &["spec", "parent", "name"])
    }

    pub(crate) fn kind(&self) -> Kind<'static> {
        if self.is_namespaced { NAMESPACED_PROFILE } else { PROFILE }
    }

    /// `None` unless `find` has all that it takes, by kind and name. A NamespacedCloudProfile stands for its status.
    /// Without one, as in a manifest, it takes its parent too.
    pub(crate) fn resolve(&self, find: &dyn Fn(Kind<'_>, &str) -> Option<Object>) -> Result<Option<Offer>> {
        let Some(profile) = find(self.kind(), &self.name) else {
            return Ok(None);
        };
        let own = || Offer::at(&profile, &["spec"])?.ok_or_else(|| profile.locate_error(Error::partial("spec")));
        if !self.is_namespaced {
            return own().map(Some);
        }
        if let Some(merged) = Offer::at(&profile, &MERGED)?.filter(|merged| merged.size() > 0) {
            return Ok(Some(merged));
        }
        let name =
            Self::parent_of(&profile).ok_or_else(|| profile.locate_error(Error::required("spec.parent.name")))?;
        let parent = Self { is_namespaced: false, name }.resolve(find)?;
        parent.map(|parent| Ok(parent.overlaid(own()?))).transpose()
    }
}

impl fmt::Display for ProfileName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind().name, quoted(&self.name))
    }
}

fn text(parent: Raw<'_>, path: &[&str]) -> Option<String> {
    parent.path(path)?.as_str().filter(|text| !text.is_empty()).map(Into::into)
}

impl Offer {
    /// The profile that a Cluster carries. Gardenlet has resolved it.
    pub(crate) fn in_cluster(cluster: &Object) -> Result<Option<Self>> {
        Self::at(cluster, &["spec", "cloudProfile", "spec"])
    }

    fn at(object: &Object, path: &[&str]) -> Result<Option<Self>> {
        let Some(spec) = object.json().raw().path(path).filter(|spec| !spec.is_null()) else {
            return Ok(None);
        };
        spec.decode().map(Some).at(path.join(".")).map_err(|error| object.locate_error(error))
    }
}

type Resolved = Result<Option<Rc<Offer>>>;

/// The profiles among a request's objects. Each is decoded once, however many Shoots refer to it.
pub(crate) struct Profiles {
    /// Each by its namespace. Of two copies the later counts.
    objects: BTreeMap<ProfileName, BTreeMap<String, Object>>,
    resolved: RefCell<BTreeMap<(ProfileName, String), Resolved>>,
}

impl Profiles {
    pub(crate) fn among<'a>(objects: impl IntoIterator<Item = &'a Object>) -> Self {
        let mut profiles = Self { objects: BTreeMap::new(), resolved: RefCell::default() };
        for object in objects {
            if let Some(name) = Self::name_of(object) {
                let namespace = if name.is_namespaced { object.namespace() } else { "" };
                profiles.objects.entry(name).or_default().insert(namespace.into(), object.clone());
            }
        }
        profiles
    }

    /// `None` for an object that is no profile.
    pub(crate) fn name_of(object: &Object) -> Option<ProfileName> {
        let is_namespaced = object.is(NAMESPACED_PROFILE);
        (is_namespaced || object.is(PROFILE)).then(|| ProfileName { is_namespaced, name: object.name().into() })
    }

    /// A manifest may name no namespace, be it the Shoot's or the profile's.
    pub(crate) fn object(&self, name: &ProfileName, namespace: &str) -> Option<&Object> {
        let namesakes = self.objects.get(name)?;
        let sole = || namesakes.values().next().filter(|_| namespace.is_empty() && namesakes.len() == 1);
        namesakes.get(namespace).or_else(|| namesakes.get("")).or_else(sole)
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Object> {
        self.objects.values().flat_map(BTreeMap::values)
    }

    /// One for each namespace.
    pub(crate) fn namesakes(&self, name: &ProfileName) -> impl Iterator<Item = &Object> + use<'_> {
        self.objects.get(name).into_iter().flat_map(BTreeMap::values)
    }

    /// The projects' profiles whose status has other versions than their spec and their given parent make.
    pub(crate) fn outdated(&self) -> impl Iterator<Item = &Object> {
        let differs = |profile: &Object| {
            let parent = ProfileName { is_namespaced: false, name: ProfileName::parent_of(profile)? };
            let [own, merged] = [&["spec"][..], &MERGED].map(|path| Offer::at(profile, path).ok().flatten());
            Some(!Rc::unwrap_or_clone(self.offer(&parent, "").ok()??).overlaid(own?).has_versions_of(&merged?))
        };
        self.all().filter(move |profile| differs(profile) == Some(true))
    }

    /// The name of the only profile, if there is just one.
    pub(crate) fn sole(&self) -> Option<ProfileName> {
        self.objects.keys().next().filter(|_| self.objects.len() == 1).cloned()
    }

    /// What a Shoot of this namespace is offered under that name.
    pub(crate) fn offer(&self, name: &ProfileName, namespace: &str) -> Resolved {
        let find = |kind: Kind<'_>, name: &str| {
            self.object(&ProfileName { is_namespaced: kind.namespaced, name: name.into() }, namespace).cloned()
        };
        let key = (name.clone(), if name.is_namespaced { namespace.into() } else { String::new() });
        self.resolved.borrow_mut().entry(key).or_insert_with(|| Ok(name.resolve(&find)?.map(Rc::new))).clone()
    }

    /// As [`Self::offer`], or else the copy in the Shoot's Cluster, which may be older.
    pub(crate) fn offer_or_carried(
        &self,
        name: Option<&ProfileName>,
        namespace: &str,
        cluster: Option<&Object>,
    ) -> Resolved {
        match name.map(|name| self.offer(name, namespace)).transpose()?.flatten() {
            Some(offer) => Ok(Some(offer)),
            None => Ok(cluster.map(Offer::in_cluster).transpose()?.flatten().map(Rc::new)),
        }
    }
}
