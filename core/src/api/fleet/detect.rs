//! `fleet.detect`: whether files that are read as one cluster seem to be of several.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::bootstrap::deployment::in_user_cluster;
use crate::engine::{Object, Resource};
use crate::kube::{Json, SelectorIndex};
use crate::plan::InputWarning;
use crate::upgrade::objects::{ClusterVersion, SuspensionWindow, UpgradeConfig};

/// Objects by the file that holds them.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct DetectFleetRequest {
    /// In any order.
    pub files: Vec<InputFile>,
}

impl DetectFleetRequest {
    /// Asks about these files.
    pub fn new(files: Vec<InputFile>) -> Self {
        Self { files }
    }
}

/// One file.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct InputFile {
    /// Its path, with its folders.
    pub path: String,
    /// All that it holds, also copies of objects that other files hold.
    pub objects: Vec<Json>,
}

impl InputFile {
    /// The file at `path`.
    pub fn new(path: impl Into<String>, objects: Vec<Json>) -> Self {
        Self { path: path.into(), objects }
    }
}

/// Signs that the objects are of more than one cluster.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FleetSigns {
    /// The strongest sign, or none. Clusters whose objects have nothing to do with each other give none.
    pub warnings: Vec<InputWarning>,
}

/// Says whether files seem to hold more than one cluster. Read as one, a freeze of one cluster would stop another, and
/// objects of the same name would collide.
pub fn detect_fleet(request: &DetectFleetRequest) -> Result<FleetSigns> {
    let mut filed = Vec::new();
    for (index, file) in request.files.iter().enumerate() {
        let objects = Object::listed(&file.objects, &format!("files[{index}].objects"))?;
        filed.extend(objects.into_iter().map(|object| Filed { path: &file.path, object: in_user_cluster(object) }));
    }
    filed.sort_by_key(|filed| filed.path);
    let configs: Vec<_> = filed.iter().filter(|filed| filed.object.is(UpgradeConfig::KIND)).collect();
    let sign = namesakes(&filed).or_else(|| scattered(&configs)).or_else(|| leaking_freeze(&filed, &configs));
    let warning = sign.map(|(filed, sign)| InputWarning {
        object: Some(filed.object.reference().clone()),
        ..InputWarning::new(
            "SeveralClusters",
            format!("the input is read as one cluster, but looks like several: {sign}"),
        )
    });
    Ok(FleetSigns { warnings: warning.into_iter().collect() })
}

struct Filed<'a> {
    path: &'a str,
    object: Object,
}

impl Filed<'_> {
    fn folder(&self) -> &str {
        self.path.rsplit_once(['/', '\\']).map_or("", |(folder, _)| folder).trim_start_matches("./").trim_matches('.')
    }

    /// What tells apart two objects of one name that were served by two clusters.
    fn marks(&self) -> [Option<&str>; 2] {
        let raw = self.object.json().raw();
        [&["metadata", "uid"], &["spec", "clusterID"]].map(|path| raw.path(path).map(|mark| mark.text()))
    }
}

type Sign<'a> = Option<(&'a Filed<'a>, String)>;

fn namesakes<'a>(all: &'a [Filed<'a>]) -> Sign<'a> {
    let mut seen = BTreeMap::new();
    for filed in all.iter().filter(|filed| !filed.object.name().is_empty()) {
        let (object, reference) = (&filed.object, filed.object.reference());
        let first =
            match seen.entry((object.name(), object.namespace(), &reference.kind, reference.group(), object.cluster()))
            {
                Entry::Vacant(unseen) => {
                    unseen.insert(filed);
                    continue;
                }
                Entry::Occupied(first) => *first.get(),
            };
        let is_another =
            first.marks().into_iter().zip(filed.marks()).any(|(a, b)| a.zip(b).is_some_and(|(a, b)| a != b));
        let is_one_a_cluster = object.is(ClusterVersion::KIND) || object.is(UpgradeConfig::KIND);
        let differs = first.object.json() != object.json();
        if first.path == filed.path && is_another {
            return Some((filed, format!("{} has two objects that are both {reference}", filed.path)));
        } else if is_another
            || (differs && first.path != filed.path && (is_one_a_cluster || first.folder() != filed.folder()))
        {
            return Some((filed, format!("{} and {} each have their own {reference}", first.path, filed.path)));
        }
    }
    None
}

/// A cluster may have several schedules, but they are kept together.
fn scattered<'a>(configs: &[&'a Filed<'a>]) -> Sign<'a> {
    let (first, others) = configs.split_first()?;
    let other = others.iter().find(|other| other.folder() != first.folder())?;
    Some((other, format!("{} and {} are in different folders, and each has an UpgradeConfig", first.path, other.path)))
}

/// A freeze that comes with a schedule of its own, and also stops that of another file.
fn leaking_freeze<'a>(all: &'a [Filed<'a>], configs: &[&'a Filed<'a>]) -> Sign<'a> {
    let has_config = |filed: &Filed<'_>| configs.binary_search_by_key(&filed.path, |config| config.path).is_ok();
    let freezes = all.iter().filter(|filed| filed.object.is(SuspensionWindow::KIND) && has_config(filed));
    let freezes: Vec<_> =
        freezes.filter_map(|filed| Some((filed, filed.object.decode::<SuspensionWindow>().ok()?))).collect();
    let leak = |config: &Filed<'_>, of_jobs: bool, index: &SelectorIndex<usize>| {
        let UpgradeConfig { metadata, spec, .. } = config.object.decode().ok()?;
        let labels = if of_jobs { spec.job_template.metadata.labels } else { metadata.labels };
        let (freeze, _) = index.candidates(&labels).filter_map(|at| freezes.get(at)).find(|(freeze, window)| {
            let selector = if of_jobs { &window.spec.job_selector } else { &window.spec.config_selector };
            freeze.path != config.path
                && freeze.object.namespace() == config.object.namespace()
                && selector.as_ref().is_some_and(|selector| selector.matches(&labels))
        })?;
        let (stopping, stopped) = (freeze.object.reference(), config.object.reference());
        Some((*freeze, format!("{stopping} in {} also stops {stopped} in {}", freeze.path, config.path)))
    };
    [false, true].into_iter().find_map(|of_jobs| {
        let selectors =
            freezes.iter().map(|(_, it)| if of_jobs { &it.spec.job_selector } else { &it.spec.config_selector });
        let index = SelectorIndex::new(selectors.zip(0..).filter_map(|(selector, at)| Some((selector.as_ref()?, at))));
        configs.iter().find_map(|config| leak(config, of_jobs, &index))
    })
}
