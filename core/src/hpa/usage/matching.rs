//! What a series says of itself, and which series of one workload may be added up.

use std::collections::{BTreeMap, BTreeSet};

use super::find::{SeriesIdentity, UsagePart};
use super::query::{CLUSTER_LABELS, LONGEST_STEM};
use crate::kube::{Reference, in_words, listed};

/// Words of a heading that is about a resource, but not about its use.
const NOT_USAGE: [&str; 4] = ["request", "limit", "quota", "throttl"];

impl SeriesIdentity {
    pub(super) fn label(&self, key: &str) -> Option<&str> {
        self.labels.get(key).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// Without folders and extension.
    pub(super) fn source_name(&self) -> &str {
        let file = self.source.rsplit(['/', '\\']).next().unwrap_or_default();
        file.rsplit_once('.').map_or(file, |(stem, _)| stem)
    }

    /// The pod that it measures. A legend must look like a pod's name to count as one.
    pub(super) fn pod(&self) -> Option<&str> {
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

    /// Whether its legend says that it is the usage of CPU, or of this other metric.
    fn is_about(&self, metric: Option<&str>) -> bool {
        let name = self.name.to_lowercase();
        let has_any = |words: &[&str]| words.iter().any(|word| name.contains(word));
        match metric {
            None => has_any(&["cpu", "usage", "cores", "value"]) && !has_any(&NOT_USAGE) && !has_any(&["mem"]),
            Some("memory") => has_any(&["mem"]) && !has_any(&NOT_USAGE),
            Some(other) => has_any(&[&other.to_lowercase()]),
        }
    }
}

/// The stem of what looks like a generated name of the greatest length, which may have been cut anywhere.
pub(super) fn cut_stem(name: &str) -> Option<&str> {
    let (stem, random) = name.split_at_checked(LONGEST_STEM)?;
    let is_drawn = |c: char| (c.is_ascii_lowercase() || c.is_ascii_digit()) && !"aeiouy013".contains(c);
    (random.len() == 5 && random.chars().all(is_drawn) && !stem.contains(' ')).then_some(stem)
}

/// One series of a workload.
pub(super) struct SeriesMatch<'a> {
    pub(super) position: u32,
    pub(super) series: &'a SeriesIdentity,
    /// The pod and the container that it measures; empty for all of them.
    pub(super) part: (String, &'a str),
    /// The workloads of one name that it may be of, if there are several.
    pub(super) namesakes: Vec<&'a Reference>,
}

/// Groups a workload's series into what may be added up, or says why that is unsafe.
pub(super) fn parts(mut matches: Vec<SeriesMatch<'_>>, metric: Option<&str>) -> Result<Vec<UsagePart>, String> {
    if let Some(SeriesMatch { series, namesakes, .. }) = matches.iter().find(|it| !it.namesakes.is_empty()) {
        let (source, title, either) = (&series.source, series.title(), in_words(namesakes, "or"));
        let telling = namesakes.last().map(|it| format!("{}/{}", it.kind.to_lowercase(), it.name)).unwrap_or_default();
        return Err(format!(
            "{source}: {title} may be the usage of {either}; a series name such as {telling} would say which"
        ));
    }
    let cluster =
        |matched: &SeriesMatch<'_>| CLUSTER_LABELS.iter().find_map(|key| matched.series.label(key)).map(String::from);
    let clusters: BTreeSet<_> = matches.iter().filter_map(cluster).collect();
    if let Some(first) = matches.first().filter(|_| clusters.len() > 1) {
        let (source, clusters) = (&first.series.source, listed(clusters));
        return Err(format!(
            "{source}: the series come from the clusters {clusters}, and each has an autoscaler of its own"
        ));
    }
    // Of a table's columns, the one about usage is meant, not those about requests or other metrics beside it.
    let clear: BTreeSet<_> =
        matches.iter().filter(|it| it.series.is_about(metric)).map(|it| (&it.series.source, it.part.clone())).collect();
    matches.retain(|it| it.series.is_about(metric) || !clear.contains(&(&it.series.source, it.part.clone())));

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
    let part = |pieces: &Vec<&SeriesMatch<'_>>| UsagePart {
        series: pieces.iter().map(|it| it.position).collect(),
        container: pieces.first().and_then(|it| it.series.label("container")).map(Into::into),
    };
    Ok(groups.values().map(part).collect())
}
