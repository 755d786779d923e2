//! `upgrade.checkOrder`: whether a later stage could take a version before an earlier one has run it for long enough.

mod stage;
mod supply;
mod types;

use std::collections::BTreeSet;

pub use types::{OrderBreach, StageOrder, StageOrderRequest, StagedCluster};

use self::stage::{Precedents, Run, Stage};
use crate::kube::{Duration, Time, listed, quoted};
use crate::plan::InputWarning;
use crate::{Error, Result};

/// Finds the upgrades that could take a version which the stage before has not run for the whole gap.
///
/// A job takes the highest version that is on offer when it is pinned, and a release may come at any moment. So an upgrade
/// is in order only if the stage before has one that is pinned no earlier, and starts at least the gap before it.
///
/// ```
/// use reckon_core::upgrade::{StageOrderRequest, StagedCluster, check_order};
///
/// let cluster = |name: &str, cron: &str, pin: &str| {
///     let config = format!(
///         r#"{{"apiVersion": "managedupgrade.appuio.io/v1beta1", "kind": "UpgradeConfig", "metadata": {{"name": "weekly"}},
///             "spec": {{"schedule": {{"cron": "{cron}"}}, "pinVersionWindow": "{pin}"}}}}"#
///     );
///     config.parse().map(|config| StagedCluster::new(name, vec![config]))
/// };
/// let (from, until) = ("2027-02-01T00:00:00Z".parse()?, "2027-03-01T00:00:00Z".parse()?);
/// for (pin, ordered) in [("4h", false), ("48h", true)] {
///     let clusters = vec![cluster("staging", "0 10 * * 2", "0s")?, cluster("production", "0 10 * * 4", pin)?];
///     let stages = vec!["staging".into(), "production".into()];
///     assert_eq!(check_order(&StageOrderRequest::new(clusters, stages, "48h".parse()?, from, until))?.ordered, ordered);
/// }
/// # Ok::<(), reckon_core::Error>(())
/// ```
pub fn check_order(request: &StageOrderRequest) -> Result<StageOrder> {
    if request.gap < Duration::ZERO {
        return Err(Error::invalid(format!("must not be negative, got {}", request.gap)).at("gap"));
    }
    let (members, mut order) = (members(request)?, StageOrder::default());
    let staged: BTreeSet<_> = members.iter().flatten().collect();
    let others = request.clusters.iter().enumerate().filter(|(index, _)| !staged.contains(index));
    let others = listed(others.map(|(_, cluster)| cluster.name.as_str()));
    order.warnings.extend(
        (!others.is_empty())
            .then(|| InputWarning::new("NoStage", format!("not checked, since they belong to no stage: {others}"))),
    );

    // From the last stage back, since each says how far into the past the one before it matters.
    let (mut later, mut since) = (None::<Stage<'_>>, request.from);
    for (name, members) in request.stages.iter().zip(&members).rev() {
        let stage = Stage::of(name, members, request, since)?;
        if let Some(later) = &later {
            if !later.unscheduled.is_empty() {
                let clusters = listed(later.unscheduled.iter().copied());
                let cause = format!(
                    "no UpgradeConfig or UpgradeJob is among the objects of {clusters}, so its upgrade times are unknown"
                );
                return Err(Error::invalid(cause).at("clusters"));
            }
            order.compare(&stage, later, request);
        }
        since = stage.ahead(request).map(Run::pinned).fold(request.from, Time::min);
        later = Some(stage);
    }
    order.breaches.sort_by(|a, b| (a.window.start_after, &a.cluster).cmp(&(b.window.start_after, &b.cluster)));
    order.ordered = order.breaches.is_empty();
    Ok(order)
}

/// For each stage, the positions of its clusters.
fn members(request: &StageOrderRequest) -> Result<Vec<Vec<usize>>> {
    const MOST_STAGES: usize = 100;
    let refuse = |cause: String| Err(Error::invalid(cause).at("stages"));
    match request.stages.len() {
        count @ ..2 => return refuse(format!("must name at least two stages, got {count}")),
        2..=MOST_STAGES => {}
        count => return refuse(format!("must name at most {MOST_STAGES} stages, got {count}")),
    }
    let mut members = vec![Vec::new(); request.stages.len()];
    for (index, StagedCluster { name, .. }) in request.clusters.iter().enumerate() {
        let is_exact = request.stages.contains(name);
        let has = |stage: &String| if is_exact { stage == name } else { words(name).contains(&words(stage)) };
        let mut found = request.stages.iter().zip(&mut members).filter(|(stage, _)| has(stage));
        match (found.next(), found.next()) {
            (Some((first, _)), Some((second, _))) => {
                return refuse(format!(
                    "the cluster {} belongs to both {} and {}",
                    quoted(name),
                    quoted(first),
                    quoted(second)
                ));
            }
            (only, _) => only.into_iter().for_each(|(_, members)| members.push(index)),
        }
    }
    match request.stages.iter().zip(&members).find(|(_, members)| members.is_empty()) {
        Some((stage, _)) => {
            let names = listed(request.clusters.iter().map(|cluster| cluster.name.as_str()));
            refuse(format!("no cluster that could be read has {} in its name; there are: {names}", quoted(stage)))
        }
        None => Ok(members),
    }
}

/// `EU_Staging2` gives `-eu-staging-2-`.
fn words(name: &str) -> String {
    let mut words = String::from("-");
    for c in name.chars().flat_map(char::to_lowercase) {
        if c.is_ascii_digit() && words.ends_with(char::is_alphabetic) {
            words.push('-');
        }
        words.push(if matches!(c, '_' | '.' | ' ') { '-' } else { c });
    }
    words + "-"
}

impl StageOrder {
    fn compare(&mut self, earlier: &Stage<'_>, later: &Stage<'_>, request: &StageOrderRequest) {
        let (mut precedents, checked, mut is_overtaken) = (Precedents::of(earlier), self.checked, false);
        for run in later.ahead(request) {
            self.checked += 1;
            match precedents.first_for(run) {
                Some(first) if first.start + request.gap <= run.start() => is_overtaken |= first.may_be_newer,
                first => self.breaches.push(OrderBreach {
                    cluster: run.cluster.into(),
                    window: run.window.clone(),
                    earlier_stage: earlier.name.into(),
                    earlier_start: first.map(|first| first.start),
                    message: describe(
                        run,
                        first.map(|first| first.start),
                        precedents.first_lost_for(run),
                        earlier,
                        later,
                        request.gap,
                    ),
                }),
            }
        }

        let (before, after) = (earlier.name, later.name);
        let mut warn = |reason, message| self.warnings.push(InputWarning::new(reason, message));
        if checked == self.checked {
            warn(
                "NothingChecked",
                format!("{after} has no upcoming upgrade in the period, so nothing is checked against {before}"),
            );
        }
        let unseen = later.ahead(request).filter(|run| run.is_presumed);
        let unseen = listed(unseen.map(|run| format!("{} at {}", run.cluster, run.start())));
        if !unseen.is_empty() {
            warn(
                "JobsMissing",
                format!(
                    "checked only by the schedules, since the time to pin the version has passed and no job is among the objects: {unseen}"
                ),
            );
        }
        if is_overtaken {
            warn(
                "PinnedEarlier",
                format!(
                    "{after} pins its versions before {before} does, so a release between the two makes {before} skip the version that {after} takes"
                ),
            );
        }
        let (tried, taken) = (earlier.channels(), later.channels());
        if !tried.is_empty() && !taken.is_subset(&tried) {
            let channels = listed(taken.difference(&tried).copied());
            warn(
                "ChannelsDiffer",
                format!(
                    "no cluster of {before} is on the channel {channels}, so {after} may be offered versions that {before} is not"
                ),
            );
        }
    }
}

fn describe(
    run: &Run<'_>,
    first: Option<Time>,
    lost: Option<&Run<'_>>,
    earlier: &Stage<'_>,
    later: &Stage<'_>,
    gap: Duration,
) -> String {
    let (start, stage) = (run.start(), earlier.name);
    let takes = match &run.version {
        Some(version) => format!("takes {version}"),
        None => format!("could install a release published at {}", run.pinned()),
    };
    let first_in_stage = match first {
        None => format!("{stage} does not start that upgrade within the period"),
        Some(first) if first < start => {
            format!("{stage} starts that upgrade at {first}, only {} before", (start - first).roughly())
        }
        Some(first) if first == start => format!("{stage} starts that upgrade at the same time"),
        Some(first) => format!("{stage} starts that upgrade only at {first}, {} later", (first - start).roughly()),
    };
    let lost = lost.filter(|lost| lost.start() + gap <= start).map(|lost| {
        let fate = lost.fate(run.wanted());
        format!("; the run of {} at {}, which would have been in time, {fate}", lost.cluster, lost.start())
    });
    let is_near = |end: &&Time| start > **end && start - **end < Duration::from_secs(21 * 86_400);
    let week_53 = earlier
        .long_years
        .iter()
        .chain(&later.long_years)
        .find(is_near)
        .map(|_| "; week 53 has shifted the odd and even weeks");
    format!(
        "at {start}, {} {takes}, and {first_in_stage}{}",
        run.cluster,
        lost.as_deref().or(week_53).unwrap_or_default()
    )
}
