//! Which workload a series belongs to.

use std::collections::{BTreeMap, BTreeSet};

use super::find::{FindUsageRequest, SeriesIdentity};
use super::matching::{SeriesMatch, cut_stem};
use super::query::{KIND_LABEL, LONGEST_STEM};
use crate::engine::Object;
use crate::kube::{Kind, Reference};

/// Labels whose value is a workload's name. All but the first also say its kind.
const OWNER_LABELS: [&str; 5] = ["workload", "deployment", "statefulset", "rollout", "deploymentconfig"];
/// Labels whose value often is.
const HINT_LABELS: [&str; 3] = ["app", "app_kubernetes_io_name", "service"];

/// The workloads of one namespace and name. Mostly there is one.
type Namesakes<'w> = Vec<&'w Reference>;

/// The workloads by name and namespace.
pub(super) struct Owners<'w> {
    by_name: BTreeMap<&'w str, BTreeMap<&'w str, Namesakes<'w>>>,
    /// Those whose pods keep only the start of the name, by that and namespace. `None` where several share it.
    by_stem: BTreeMap<&'w str, BTreeMap<&'w str, Option<&'w Reference>>>,
    /// The one that series without a name are of.
    only: Option<&'w Reference>,
}

impl<'w> Owners<'w> {
    pub(super) fn new(workloads: &[&'w Object], only: Option<&'w Object>) -> Self {
        let mut by_name: BTreeMap<_, BTreeMap<_, Vec<_>>> = BTreeMap::new();
        let mut by_stem: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
        for workload in workloads {
            if let Some(stem) = workload.name().get(..LONGEST_STEM).filter(|_| !workload.is(Kind::STATEFUL_SET)) {
                let owner = by_stem.entry(stem).or_default().entry(workload.namespace());
                owner.and_modify(|shared| *shared = None).or_insert(Some(workload.reference()));
            }
            by_name
                .entry(workload.name())
                .or_default()
                .entry(workload.namespace())
                .or_default()
                .push(workload.reference());
        }
        Self { by_name, by_stem, only: only.map(Object::reference) }
    }

    pub(super) fn matches(&self, request: &'w FindUsageRequest) -> BTreeMap<&'w Reference, Vec<SeriesMatch<'w>>> {
        let (mut matches, mut nameless) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for (position, series) in (0..).zip(&request.series) {
            let container = series.label("container").unwrap_or_default();
            let piece = |pod: Option<&str>, namesakes| SeriesMatch {
                position,
                series,
                part: (pod.unwrap_or_default().into(), container),
                namesakes,
            };
            let by_legend = || self.named_by_legend(series).map(|owners| (owners, series.label("pod")));
            if request.sum {
                nameless.push(SeriesMatch { part: (series.title(), ""), ..piece(None, Vec::new()) });
            } else if let Some((owners, pod)) = by_legend().or_else(|| Some((self.owner(series)?, series.pod()))) {
                let owners = told_apart(owners, series);
                for owner in &owners {
                    let namesakes = if owners.len() > 1 { owners.clone() } else { Vec::new() };
                    matches.entry(*owner).or_default().push(piece(pod, namesakes));
                }
            } else if self.only.is_some_and(|only| is_nameless(series, only)) {
                nameless.push(piece(None, Vec::new()));
            }
        }
        // Beside series that name the workload, a legend that does not is about something else.
        if let Some(only) = self.only {
            let own = matches.entry(only).or_default();
            let named: BTreeSet<_> = own.iter().map(|matched| &matched.series.source).collect();
            own.extend(nameless.into_iter().filter(|matched| !named.contains(&matched.series.source)));
        }
        matches
    }

    /// `web`, `shop/web` or `statefulset/web`.
    fn named_by_legend(&self, series: &SeriesIdentity) -> Option<Namesakes<'w>> {
        let named = |name| self.get(name, series.label("namespace"));
        let Some((prefix, name)) = series.name.split_once('/') else {
            return named(&series.name);
        };
        let of_kind = |mut owners: Namesakes<'w>| {
            owners.retain(|owner| owner.kind.eq_ignore_ascii_case(prefix));
            (!owners.is_empty()).then_some(owners)
        };
        named(name).and_then(of_kind).or_else(|| self.get(name, Some(prefix)))
    }

    fn owner(&self, series: &SeriesIdentity) -> Option<Namesakes<'w>> {
        let named = |name: &str| self.get(name, series.label("namespace"));
        if let Some(name) = OWNER_LABELS.iter().find_map(|key| series.label(key)) {
            return named(name);
        }
        if let Some(pod) = series.pod() {
            if let Some(owners) = cut_stem(pod).and_then(|stem| self.by_stem.get(stem)) {
                return in_namespace(owners, series.label("namespace"))?.map(|owner| vec![owner]);
            }
            // `web-0` of a StatefulSet, or `web-7d9f8b6c5-x2x4q` of a Deployment.
            let (stem, last) = pod.rsplit_once('-')?;
            return named(stem).or_else(|| named(stem.rsplit_once('-').filter(|_| last.len() == 5)?.0));
        }
        HINT_LABELS.iter().filter_map(|key| series.label(key)).chain([series.source_name()]).find_map(named)
    }

    fn get(&self, name: &str, namespace: Option<&str>) -> Option<Namesakes<'w>> {
        let namesakes = self.by_name.get(name).or_else(|| self.by_name.get(name.to_lowercase().as_str()))?;
        in_namespace(namesakes, namespace).cloned()
    }
}

/// Those of the kind that a label names, or that names its pods in this way. If none is, all.
fn told_apart<'w>(owners: Namesakes<'w>, series: &SeriesIdentity) -> Namesakes<'w> {
    if owners.len() < 2 {
        return owners;
    }
    let labelled =
        series.label(KIND_LABEL).or(OWNER_LABELS.into_iter().skip(1).find(|key| series.label(key).is_some()));
    let fits = |owner: &&Reference| match (series.pod().and_then(|pod| pod.strip_prefix(&owner.name)), labelled) {
        (Some(suffix), _) => match suffix.trim_start_matches('-').split_once('-') {
            None => owner.is(Kind::STATEFUL_SET),
            // A revision, where the others have a hash.
            Some((middle, _)) if middle.parse::<u16>().is_ok() => owner.is(Kind::DEPLOYMENT_CONFIG),
            Some(_) => !owner.is(Kind::STATEFUL_SET) && !owner.is(Kind::DEPLOYMENT_CONFIG),
        },
        (None, kind) => kind.is_some_and(|kind| owner.kind.eq_ignore_ascii_case(kind)),
    };
    Some(owners.iter().copied().filter(fits).collect::<Vec<_>>()).filter(|it| !it.is_empty()).unwrap_or(owners)
}

/// Without a namespace on either side, the name is enough if only one namespace has it.
fn in_namespace<'m, T>(namesakes: &'m BTreeMap<&str, T>, namespace: Option<&str>) -> Option<&'m T> {
    match namespace {
        Some(namespace) => namesakes.get(namespace).or_else(|| namesakes.get("")),
        None => namesakes.values().next().filter(|_| namesakes.len() == 1),
    }
}

/// Whether nothing on the series speaks of another workload than this.
fn is_nameless(series: &SeriesIdentity, workload: &Reference) -> bool {
    let elsewhere =
        series.label("namespace").is_some_and(|it| !workload.namespace.is_empty() && it != workload.namespace);
    !elsewhere && series.pod().is_none() && OWNER_LABELS.iter().all(|key| series.label(key).is_none())
}
