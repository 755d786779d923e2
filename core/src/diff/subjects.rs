//! The Shoots and Workers to compare, and the live objects that belong to each.

use std::collections::{BTreeMap, BTreeSet};

use super::pairing::Pairing;
use crate::engine::Object;
use crate::kube::listed;
use crate::worker::impact::{is_subject, may_hold, paired, shoot_id};
use crate::worker::objects::kinds;
use crate::{Error, Result};

/// A Shoot or a Worker. One that is on one side only stands in for the other side too.
pub(super) struct Subject<'a> {
    pub(super) was: &'a Object,
    pub(super) is: &'a Object,
    pub(super) in_before: bool,
    pub(super) in_after: bool,
    /// `after` says nothing of it, and it stays. It matters only if its profile is edited.
    pub(super) is_bystander: bool,
    /// A Shoot as it is served.
    pub(super) live: Option<&'a Object>,
    /// The shoot's namespace in the seed, which is its Cluster's name. Empty if nothing tells.
    id: String,
    /// Of a Worker, where that is a subject too.
    pub(super) shoot: Option<&'a Object>,
}

impl<'a> Subject<'a> {
    fn of(old: Option<&'a Object>, new: Option<&'a Object>, live: Option<&'a Object>) -> Option<Self> {
        let (was, is) = (old.or(new)?, new.or(old)?);
        let id = if was.is(kinds::WORKER) { was.namespace().into() } else { shoot_id(live.unwrap_or(was)) };
        Some(Self {
            was,
            is,
            in_before: old.is_some(),
            in_after: new.is_some(),
            is_bystander: false,
            live,
            id,
            shoot: None,
        })
    }

    fn into_bystander(self) -> Self {
        Self { in_after: true, is_bystander: true, ..self }
    }
}

pub(super) fn refuse_differing_copies(side: &[Object], field: &str) -> Result<()> {
    let mut seen = BTreeMap::new();
    for (index, object) in side.iter().enumerate().filter(|(_, object)| is_subject(object) && !object.name().is_empty())
    {
        if seen.insert(object.reference(), object.json()).is_some_and(|first| first != object.json()) {
            let cause = format!("{} differs from an earlier copy", object.reference());
            return Err(Error::invalid(cause).at(format_args!("{field}[{index}]")));
        }
    }
    Ok(())
}

/// Those of `after`, then those that only `before` has, then the Shoots that are only live.
pub(super) fn all<'a>(
    before: &'a [Object],
    after: &'a [Object],
    given: impl Iterator<Item = &'a Object> + Clone,
    keeps_others: bool,
) -> Result<Vec<Subject<'a>>> {
    let [olds, news] = [before, after].map(|side| side.iter().filter(|object| is_subject(object)).collect::<Vec<_>>());
    let pairing = Pairing::of([&olds, &news]);
    let shoots = || given.clone().filter(|object| object.is(kinds::SHOOT));
    let (live, earlier) = (Namesakes::among(shoots()), Namesakes::among(olds.iter().copied()));
    let mut subjects = Vec::new();
    for (_, old, new) in paired(&olds, &news, |object| pairing.key(object)) {
        let (old, new) = (old.copied(), new.copied());
        // Taken as new, it would read as harmless, and no deletion would stand beside it.
        new.filter(|_| keeps_others && old.is_none()).map(|new| earlier.of(new)).transpose()?;
        let named = old.filter(|old| !old.namespace().is_empty()).or(new).or(old);
        let subject = Subject::of(old, new, named.map(|named| live.of(named)).transpose()?.flatten());
        subjects.extend(subject.map(|it| if keeps_others && new.is_none() { it.into_bystander() } else { it }));
    }
    let mut taken: BTreeSet<_> = subjects.iter().filter_map(|subject| subject.live).map(Object::reference).collect();
    let others = shoots().filter(|shoot| taken.insert(shoot.reference()));
    subjects
        .extend(others.filter_map(|shoot| Subject::of(Some(shoot), None, Some(shoot))).map(Subject::into_bystander));
    Ok(subjects)
}

/// By kind and name, then by namespace.
struct Namesakes<'a>(BTreeMap<[&'a str; 2], BTreeMap<&'a str, &'a Object>>);

impl<'a> Namesakes<'a> {
    fn among(objects: impl Iterator<Item = &'a Object>) -> Self {
        let mut index = BTreeMap::<_, BTreeMap<_, _>>::new();
        for object in objects {
            index.entry([&*object.reference().kind, object.name()]).or_default().insert(object.namespace(), object);
        }
        Self(index)
    }

    /// Either may name no namespace. It is an error if that leaves a choice.
    fn of(&self, object: &'a Object) -> Result<Option<&'a Object>> {
        let Some(namesakes) = self.0.get(&[&*object.reference().kind, object.name()]) else {
            return Ok(None);
        };
        match namesakes.get(object.namespace()).or(namesakes.get("")) {
            None if object.namespace().is_empty() && namesakes.len() > 1 => {
                Err(object.locate_error(ambiguous(namesakes.keys().copied())))
            }
            None if object.namespace().is_empty() => Ok(namesakes.values().next().copied()),
            found => Ok(found.copied()),
        }
    }
}

fn ambiguous<'a>(namespaces: impl Iterator<Item = &'a str>) -> Error {
    Error::invalid(format!("is required, since there is one of that name in {}", listed(namespaces)))
        .at("metadata.namespace")
}

/// A Worker goes by its Shoot's id. Two that are alone may go by their name, if an id is missing.
pub(super) fn find_shoots(subjects: &mut [Subject<'_>]) {
    let (shoots, workers): (Vec<_>, Vec<_>) = subjects.iter_mut().partition(|subject| subject.is.is(kinds::SHOOT));
    let sole = shoots.first().filter(|_| shoots.len() == 1 && workers.len() == 1);
    let by_id: BTreeMap<_, _> = shoots.iter().map(|shoot| (shoot.id.as_str(), shoot)).collect();
    for worker in workers {
        let may_be_own =
            |shoot: &Subject<'_>| shoot.is.name() == worker.is.name() && (shoot.id.is_empty() || worker.id.is_empty());
        let known = by_id.get(worker.id.as_str()).copied().filter(|shoot| !shoot.id.is_empty());
        worker.shoot = known.or(sole.filter(|shoot| may_be_own(shoot))).map(|shoot| shoot.is);
    }
}

type ByName<'a> = BTreeMap<&'a str, &'a Object>;

pub(super) struct Clusters<'a> {
    /// Before and after. Each side falls back on the live one, and then on the other side's.
    sides: [ByName<'a>; 2],
    /// Those that tell what runs now.
    live: ByName<'a>,
    /// By their Shoots' name and namespace, for a manifest that does not tell its id.
    ids: BTreeMap<String, BTreeMap<String, &'a str>>,
    is_one_shoot: bool,
}

impl<'a> Clusters<'a> {
    pub(super) fn new(before: &'a [Object], after: &'a [Object], given: &'a [Object], is_one_shoot: bool) -> Self {
        // Of namesakes the last counts.
        let by_name = |lists: &[&'a [Object]]| -> ByName<'a> {
            lists
                .iter()
                .copied()
                .flatten()
                .filter(|object| object.is(kinds::CLUSTER))
                .map(|it| (it.name(), it))
                .collect()
        };
        let live = by_name(&[before, given]);
        let shoot_of = |cluster: &Object| {
            let metadata = cluster.json().raw().path(&["spec", "shoot", "metadata"])?;
            Some([metadata.get("namespace")?.as_str()?.into(), metadata.get("name")?.as_str()?.into()])
        };
        let mut ids = BTreeMap::<_, BTreeMap<_, _>>::new();
        for ([namespace, name], id) in live.iter().filter_map(|(id, cluster)| Some((shoot_of(cluster)?, *id))) {
            ids.entry(name).or_default().insert(namespace, id);
        }
        Self { sides: [by_name(&[after, given, before]), by_name(&[before, given, after])], live, ids, is_one_shoot }
    }

    pub(super) fn of(&self, subject: &Subject<'_>) -> [Option<&'a Object>; 2] {
        self.sides.each_ref().map(|side| self.find(side, subject))
    }

    /// Passed over, the right one of several would leave what runs unseen.
    pub(super) fn refuse_choice(&self, subject: &Subject<'_>) -> Result<()> {
        let is_unplaced = subject.id.is_empty() && subject.live.unwrap_or(subject.was).namespace().is_empty();
        let namesakes =
            self.ids.get(subject.was.name()).filter(|all| is_unplaced && subject.was.is(kinds::SHOOT) && all.len() > 1);
        namesakes.map_or(Ok(()), |all| Err(ambiguous(all.keys().map(String::as_str)).at("after")))
    }

    pub(super) fn live(&self, subject: &Subject<'_>) -> Option<&'a Object> {
        self.find(&self.live, subject)
    }

    pub(super) fn afterwards(&self) -> impl Iterator<Item = &Object> {
        self.sides[1].values().copied()
    }

    fn find(&self, clusters: &ByName<'a>, subject: &Subject<'_>) -> Option<&'a Object> {
        let by_shoot = || {
            let (namesakes, namespace) =
                (self.ids.get(subject.was.name())?, subject.live.unwrap_or(subject.was).namespace());
            clusters.get(namesakes.get(namespace).or(namesakes.values().next().filter(|_| namespace.is_empty()))?)
        };
        let sole = || clusters.values().next().filter(|_| self.is_one_shoot && clusters.len() == 1);
        clusters
            .get(&*subject.id)
            .or_else(by_shoot)
            .or_else(sole)
            .copied()
            .filter(|cluster| may_hold(cluster, subject.was))
    }
}
