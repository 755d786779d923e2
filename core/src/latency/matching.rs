//! Whether a profile has reached every control plane node.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::RevisionsRequest;
use super::arguments::values_in;
use super::profiles::{Profiles, named};
use super::revisions::{Obstacle, arguments_in, is_day_zero};
use crate::Result;
use crate::engine::Store;
use crate::kube::{in_words, quoted};

/// Whether all revisions have the arguments of a profile.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RevisionMatch {
    /// True if they all have.
    pub r#match: bool,
    /// Why, for programs.
    pub reason: MatchReason,
    /// Why, for people.
    pub message: String,
    /// The revisions that are 0 or are known to lack the arguments, in ascending order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lagging: Vec<i32>,
}

/// What decided a [`RevisionMatch`]. Of the revisions that lag, the one that is given first counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum MatchReason {
    /// Every revision has the arguments.
    RevisionsMatch,
    /// A node runs no revision yet.
    RevisionZero,
    /// A revision has other arguments.
    RevisionsDiffer,
}

/// Says whether every revision has the arguments of the profile, and if not, which ones lag.
pub fn match_revisions(request: &RevisionsRequest) -> Result<RevisionMatch> {
    let (profiles, world) = (Profiles::of(&request.settings)?, Store::new(&request.objects)?);
    Ok(compare(&request.revisions, &request.profile, &world, &profiles)?)
}

pub(super) fn compare(
    revisions: &[i32],
    profile: &str,
    world: &Store,
    profiles: &Profiles<'_>,
) -> Result<RevisionMatch, Obstacle> {
    let lags = |revision| -> Result<bool, Obstacle> {
        if revision == 0 {
            return Ok(true);
        }
        let found = arguments_in(revision, world, profiles)?;
        let wanted = profiles.values_of(profile).ok_or_else(|| unknown(profile, profiles))?;
        Ok(values_in(&found).as_ref() != Some(wanted))
    };
    let (mut seen, mut lagging) = (BTreeSet::new(), Vec::new());
    for revision in revisions.iter().copied().filter(|revision| seen.insert(*revision)) {
        match lags(revision) {
            Ok(true) => lagging.push(revision),
            Err(obstacle) if lagging.is_empty() => return Err(obstacle),
            // The first that lags has decided. The others are read only to be named.
            Err(Obstacle::UnknownProfile(_)) => break,
            Ok(false) | Err(Obstacle::RevisionUnreadable(_)) => {}
        }
    }
    let reason = match lagging.first() {
        None if !is_day_zero(revisions) => MatchReason::RevisionsMatch,
        None | Some(0) => MatchReason::RevisionZero,
        Some(_) => MatchReason::RevisionsDiffer,
    };
    lagging.sort_unstable();
    let message = match &*lagging {
        _ if is_day_zero(revisions) => "no control plane node runs a revision yet".into(),
        [] => format!("every control plane node has the arguments of {}", named(profile)),
        [one] => format!("revision {one} lacks the arguments of {}", named(profile)),
        several => format!("revisions {} lack the arguments of {}", in_words(several, "and"), named(profile)),
    };
    Ok(RevisionMatch { r#match: reason == MatchReason::RevisionsMatch, reason, message, lagging })
}

fn unknown(profile: &str, profiles: &Profiles<'_>) -> Obstacle {
    let known: Vec<_> = profiles.known().map(named).collect();
    let known = if known.is_empty() { "no profile is in every entry".into() } else { known.join(", ") };
    Obstacle::UnknownProfile(format!("{} is not a known profile (known: {known})", quoted(profile)))
}
