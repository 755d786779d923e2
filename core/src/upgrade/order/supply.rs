//! What a cluster's ClusterVersion says of the versions that it has run, and of those that it can get.

use serde::Deserialize;

use crate::Result;
use crate::engine::{Object, Resource};
use crate::kube::{Conditions, Json, Time};
use crate::upgrade::objects::{ClusterVersion, Release};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Supply {
    spec: Subscription,
    status: Option<Status>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Subscription {
    channel: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    available_updates: Vec<Release>,
    conditions: Conditions,
    history: Vec<Update>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Update {
    state: String,
    version: String,
    completion_time: Option<Time>,
}

impl Supply {
    /// Without a ClusterVersion, it rules nothing out.
    pub(super) fn of(objects: &[Json]) -> Result<Self> {
        let objects = Object::all(objects)?;
        objects
            .iter()
            .find(|object| object.is(ClusterVersion::KIND))
            .map_or_else(|| Ok(Self::default()), Object::decode)
    }

    pub(super) fn channel(&self) -> Option<&str> {
        self.spec.channel.as_deref().filter(|channel| !channel.is_empty())
    }

    /// When each version was reached.
    pub(super) fn history(&self) -> impl Iterator<Item = (&str, Time)> {
        let completed = self.status.iter().flat_map(|it| &it.history).filter(|update| update.state == "Completed");
        completed.filter_map(|update| Some((update.version.as_str(), update.completion_time?)))
    }

    pub(super) fn is_cut_off(&self) -> bool {
        self.status.as_ref().and_then(|it| it.conditions.get("RetrievedUpdates")).is_some_and(|it| it.is_false())
    }

    /// Why the cluster's coming runs do not bring it what another wants.
    pub(super) fn lack_of(&self, wanted: Wanted<'_>) -> Option<String> {
        match (wanted, &self.status) {
            (Wanted::Version(version), Some(status)) => {
                let is_offered = status.available_updates.iter().any(|update| update.title() == version);
                (!is_offered).then(|| format!("is not offered {version}"))
            }
            (Wanted::Version(_), None) => None,
            (Wanted::Latest(theirs), _) => {
                let (theirs, own) = theirs.zip(self.channel())?;
                leads(theirs, own)?.then(|| format!("is on the channel {own}, which is behind {theirs}"))
            }
        }
    }
}

/// What an upgrade takes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Wanted<'a> {
    Version(&'a str),
    /// Of this channel, if that is known.
    Latest(Option<&'a str>),
}

/// Whether a channel has releases that the other gets later, or never. `None` unless both are OpenShift's own.
fn leads(channel: &str, other: &str) -> Option<bool> {
    let rank = |channel: &str| {
        let (tier, line) = channel.split_once('-')?;
        let (major, minor) = line.split_once('.')?;
        let haste = match tier {
            "candidate" => 2,
            "fast" => 1,
            "stable" | "eus" => 0,
            _ => return None,
        };
        Some((haste, (major.parse::<u32>().ok()?, minor.parse::<u32>().ok()?)))
    };
    let ((haste, line), (other_haste, other_line)) = (rank(channel)?, rank(other)?);
    Some(haste > other_haste || line > other_line)
}
