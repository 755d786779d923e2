//! The two sides of a Shoot's edit where it is known what is live. Manifests tell only what people wrote: maintenance,
//! the API server's defaults and edits that are held back all make the cluster differ from them.

use std::collections::{BTreeMap, BTreeSet};

use super::subjects::Subject;
use crate::Result;
use crate::engine::Object;
use crate::kube::Json;
use crate::kube::json::{Raw, Shape, patch, same};
use crate::worker::impact::{require_whole, running_shoot};
use crate::worker::objects::{OPERATION, kinds};

const WORKERS: [&str; 3] = ["spec", "provider", "workers"];

pub(super) struct Sides {
    /// What the machines were made from.
    pub(super) before: Object,
    /// What the API server has, and judges the edit against.
    pub(super) stored: Object,
    /// What it will have.
    pub(super) after: Object,
    /// It is on the old side, or is live.
    pub(super) exists: bool,
    pub(super) is_edited: bool,
    /// `before` is from the Cluster.
    pub(super) knows_what_runs: bool,
}

impl Sides {
    pub(super) fn of(subject: &Subject<'_>, cluster: Option<&Object>) -> Result<Self> {
        let &Subject { was, is, .. } = subject;
        let runs =
            cluster.filter(|_| was.is(kinds::SHOOT)).map(|cluster| running_shoot(cluster, was)).transpose()?.flatten();
        subject.live.map(|live| require_whole(live, Some(is)).map_err(|error| live.locate_error(error))).transpose()?;
        let [runs, live] = [runs.as_ref(), subject.live].map(|shoot| shoot.map(without_operation));
        let is_edited = !subject.in_before || !same(Some(was.json().raw()), Some(is.json().raw()));
        let knows_what_runs = runs.is_some();
        let Some(known) = live.as_ref().or(runs.as_ref()) else {
            let [before, after] = [was, is].map(|side| if is_edited { side.clone() } else { without_operation(side) });
            return Ok(Self {
                stored: before.clone(),
                before,
                after,
                exists: subject.in_before,
                is_edited,
                knows_what_runs,
            });
        };

        // Where edits are held back, the Cluster lags behind the stored Shoot, which the manifest is then closer to.
        let confines = ["spec", "maintenance", "confineSpecUpdateRollout"];
        let is_confined =
            [was, known].iter().any(|it| it.json().raw().path(&confines).is_some_and(|on| on.text() == "true"));
        let stored = match live.is_none() && is_confined && subject.in_before {
            true => known.with_json(applied([was.json(), was.json(), known.json()])),
            false => known.clone(),
        };
        let (before, after) = match is_edited {
            true => (
                runs.unwrap_or_else(|| stored.clone()),
                stored.with_json(applied([was.json(), is.json(), stored.json()])),
            ),
            false => (without_operation(&stored), without_operation(&stored)),
        };
        Ok(Self { before, stored, after, exists: true, is_edited, knows_what_runs })
    }
}

/// An operation that has been asked for already is not this edit's doing.
fn without_operation(shoot: &Object) -> Object {
    if shoot.meta_field("annotations").and_then(|annotations| annotations.get(OPERATION)).is_none() {
        return shoot.clone();
    }
    let wrapped = |value: Json, key: &str| patch::object_of([(key, value.raw())]);
    shoot.with_json(
        shoot.json().patched(&[OPERATION, "annotations", "metadata"].into_iter().fold(Raw::NULL.into(), wrapped)),
    )
}

/// The old manifest, the new one and the live object, merged as `kubectl apply` merges them: what the new one says is set,
/// what only the old one said is removed, and the rest stays. But a pool that the new one lacks always goes.
fn applied(objects: [&Json; 3]) -> Json {
    merged(objects.map(|object| Some(object.raw())), &[])
}

fn merged(sides @ [old, new, live]: [Option<Raw<'_>>; 3], path: &[&str]) -> Json {
    let Some((new, live)) = new.zip(live) else {
        return new.or(live).unwrap_or(Raw::NULL).into();
    };
    match (new.shape(), live.shape()) {
        // A status in a manifest is a copy from some time ago.
        _ if path == ["status"] && same(old, Some(new)) => live.into(),
        (Shape::Object, Shape::Object) => {
            let members = sides.map(|side| side.map(Raw::members).unwrap_or_default());
            let [olds, news, lives] = &members;
            let keys: BTreeSet<_> = news.keys().chain(lives.keys().filter(|key| !olds.contains_key(*key))).collect();
            let member =
                |key: &str| merged(members.each_ref().map(|side| side.get(key).copied()), &[path, &[key]].concat());
            let values: Vec<_> = keys.into_iter().map(|key| (key, member(key))).collect();
            patch::object_of(values.iter().map(|(key, value)| (key, value.raw())))
        }
        (Shape::List, Shape::List) if path == WORKERS => {
            let name = |worker: Raw<'_>| worker.get("name").and_then(Raw::as_str).map(String::from);
            let [olds, lives] = [old, Some(live)]
                .map(|side| side.into_iter().flat_map(Raw::items).map(|it| (name(it), it)).collect::<BTreeMap<_, _>>());
            let worker =
                |new| merged([olds.get(&name(new)).copied(), Some(new), lives.get(&name(new)).copied()], &["worker"]);
            Json::of(&new.items().map(worker).collect::<Vec<_>>())
        }
        _ => new.into(),
    }
}
