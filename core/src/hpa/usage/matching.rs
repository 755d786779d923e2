//! Which workload a series belongs to, and which series may be added up.

use std::collections::{BTreeMap, BTreeSet};

use super::find::{FindUsageRequest, SeriesIdentity, UsagePart};
use super::query::LONGEST_STEM;
use crate::engine::Object;
use crate::kube::{Kind, Reference};

/// Labels whose value is a workload's name.
const OWNER_LABELS: [&str; 4] = ["workload", "deployment", "statefulset", "rollout"];
/// Labels whose value often is.
const HINT_LABELS: [&str; 3] = ["app", "app_kubernetes_io_name", "service"];
/// Words of a heading that is about CPU, but not about its use.
const NOT_USAGE: [&str; 4] = ["request", "limit", "quota", "throttl"];

impl SeriesIdentity {
    fn label(&self, key: &str) -> Option<&str> {
        self.labels.get(key).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// Without folders and extension.
    fn source_name(&self) -> &str {
        let file = self.source.rsplit(['/', '\\']).next().unwrap_or_default();
        file.rsplit_once('.').map_or(file, |(stem, _)| stem)
    }

    /// The pod that it measures. A legend must look like a pod's name to count as one.
    fn pod(&self) -> Option<&str> {
        self.label("pod").or_else(|| {
            if cut_stem(&self.name).is_some() {
                return Some(&self.name);
            }
            let (stem, last) = self.name.rsplit_once('-').filter(|_| !self.name.contains(' '))?;
            let has_digit = |part: &str| part.contains(|c: char| c.is_ascii_digit());
            let is_hashed =
                last.len() == 5 && stem.rsplit_once('-').is_some_and(|(_, hash)| has_digit(hash) || has_digit(last));
            (is_hashed || last.parse::<u32>().is_ok()).then_some(&self.name)
        })
    }

    fn is_about_usage(&self) -> bool {
        let name = self.name.to_lowercase();
        ["cpu", "usage", "cores", "value"].iter().any(|word| name.contains(word))
            && !NOT_USAGE.iter().chain(&["mem"]).any(|word| name.contains(word))
    }
}

/// The stem of what looks like a generated name of the greatest length, which may have been cut anywhere.
fn cut_stem(name: &str) -> Option<&str> {
    let (stem, random) = name.split_at_checked(LONGEST_STEM)?;
    let is_drawn = |c: char| (c.is_ascii_lowercase() || c.is_ascii_digit()) && !"aeiouy013".contains(c);
    (random.len() == 5 && random.chars().all(is_drawn) && !stem.contains(' ')).then_some(stem)
}

/// One series of a workload.
pub(super) struct SeriesMatch<'a> {
    pub(super) position: u32,
    series: &'a SeriesIdentity,
    /// The pod and the container that it measures; empty for all of them.
    part: (String, &'a str),
}

/// The workloads by name and namespace.
pub(super) struct Owners<'w> {
    by_name: BTreeMap<&'w str, BTreeMap<&'w str, &'w Reference>>,
    /// Those whose pods keep only the start of the name, by that and namespace. `None` where several share it.
    by_stem: BTreeMap<&'w str, BTreeMap<&'w str, Option<&'w Reference>>>,
    only: Option<&'w Reference>,
}

impl<'w> Owners<'w> {
    pub(super) fn new(workloads: &[&'w Object]) -> Self {
        let mut by_name: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
        let mut by_stem: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
        for workload in workloads {
            if let Some(stem) = workload.name().get(..LONGEST_STEM).filter(|_| !workload.is(Kind::STATEFUL_SET)) {
                let owner = by_stem.entry(stem).or_default().entry(workload.namespace());
                owner.and_modify(|shared| *shared = None).or_insert(Some(workload.reference()));
            }
            by_name.entry(workload.name()).or_default().insert(workload.namespace(), workload.reference());
        }
        Self { by_name, by_stem, only: workloads.first().filter(|_| workloads.len() == 1).map(|only| only.reference()) }
    }

    pub(super) fn matches<'a>(&self, request: &'a FindUsageRequest) -> BTreeMap<&'w Reference, Vec<SeriesMatch<'a>>> {
        let (mut matches, mut nameless) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for (position, series) in (0..).zip(&request.series) {
            let container = series.label("container").unwrap_or_default();
            let piece =
                |pod: Option<&str>| SeriesMatch { part: (pod.unwrap_or_default().into(), container), position, series };
            if request.sum {
                nameless.push(SeriesMatch { position, series, part: (series.title(), "") });
            } else if let Some(owner) = self.named_by_legend(series) {
                matches.entry(owner).or_default().push(piece(series.label("pod")));
            } else if let Some(owner) = self.owner(series) {
                matches.entry(owner).or_default().push(piece(series.pod()));
            } else if self.only.is_some_and(|only| is_nameless(series, only)) {
                nameless.push(piece(None));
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

    fn named_by_legend(&self, series: &SeriesIdentity) -> Option<&'w Reference> {
        match series.name.split_once('/') {
            Some((namespace, name)) => self.get(name, Some(namespace)),
            None => self.get(&series.name, series.label("namespace")),
        }
    }

    fn owner(&self, series: &SeriesIdentity) -> Option<&'w Reference> {
        let named = |name: &str| self.get(name, series.label("namespace"));
        if let Some(name) = OWNER_LABELS.iter().find_map(|key| series.label(key)) {
            return named(name);
        }
        if let Some(pod) = series.pod() {
            if let Some(owners) = cut_stem(pod).and_then(|stem| self.by_stem.get(stem)) {
                return in_namespace(owners, series.label("namespace")).flatten();
            }
            // `web-0` of a StatefulSet, or `web-7d9f8b6c5-x2x4q` of a Deployment.
            let (stem, last) = pod.rsplit_once('-')?;
            return named(stem).or_else(|| named(stem.rsplit_once('-').filter(|_| last.len() == 5)?.0));
        }
        HINT_LABELS.iter().filter_map(|key| series.label(key)).chain([series.source_name()]).find_map(named)
    }

    fn get(&self, name: &str, namespace: Option<&str>) -> Option<&'w Reference> {
        let namesakes = self.by_name.get(name).or_else(|| self.by_name.get(name.to_lowercase().as_str()))?;
        in_namespace(namesakes, namespace)
    }
}

/// Without a namespace on either side, the name is enough if only one workload has it.
fn in_namespace<T: Copy>(namesakes: &BTreeMap<&str, T>, namespace: Option<&str>) -> Option<T> {
    let found = match namespace {
        Some(namespace) => namesakes.get(namespace).or_else(|| namesakes.get("")),
        None => namesakes.values().next().filter(|_| namesakes.len() == 1),
    };
    found.copied()
}

/// Whether nothing on the series speaks of another workload than this.
fn is_nameless(series: &SeriesIdentity, workload: &Reference) -> bool {
    let elsewhere =
        series.label("namespace").is_some_and(|it| !workload.namespace.is_empty() && it != workload.namespace);
    !elsewhere && series.pod().is_none() && OWNER_LABELS.iter().all(|key| series.label(key).is_none())
}

/// Groups a workload's series into what may be added up, or says why that is unsafe.
pub(super) fn parts(mut matches: Vec<SeriesMatch<'_>>) -> Result<Vec<UsagePart>, String> {
    // Of a table's columns, the one about usage is meant, not those about requests or memory beside it.
    let clear: BTreeSet<_> =
        matches.iter().filter(|it| it.series.is_about_usage()).map(|it| (&it.series.source, it.part.clone())).collect();
    matches.retain(|it| it.series.is_about_usage() || !clear.contains(&(&it.series.source, it.part.clone())));

    let clash = |a: &SeriesMatch<'_>, b: &SeriesMatch<'_>| {
        let (first, second) = (a.series.title(), b.series.title());
        format!("{}: {second} may count the same CPU as {first}", b.series.source)
    };
    let mut groups: BTreeMap<_, Vec<&SeriesMatch<'_>>> = BTreeMap::new();
    let mut seen = BTreeMap::new();
    for matched in &matches {
        let twin = *seen.entry((&matched.part, &matched.series.source)).or_insert(matched);
        if twin.series != matched.series {
            return Err(clash(twin, matched));
        }
        groups.entry(&matched.part).or_default().push(matched);
    }
    // cAdvisor reports each pod's total beside its containers, and a panel may show a total beside the pods.
    let depth = |matched: &SeriesMatch<'_>| (matched.part.0.is_empty(), matched.part.1.is_empty());
    if let Some((first, other)) =
        matches.first().and_then(|first| Some((first, matches.iter().find(|it| depth(it) != depth(first))?)))
    {
        return Err(clash(first, other));
    }
    Ok(groups.values().map(|pieces| UsagePart { series: pieces.iter().map(|it| it.position).collect() }).collect())
}
