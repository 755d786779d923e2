//! The objects that bear on a workload without naming it: by its namespace, or by the labels of its pods.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::World;
use crate::Result;
use crate::engine::Object;
use crate::kube::objects::{DisruptionBudget, Pod, PodSpec, Workload};
use crate::kube::{Kind, LabelIndex, LabelSelector, Labels, SelectorIndex};

/// Of the workloads that overlap with one, so many are enough to say so.
const OVERLAPS_NAMED: usize = 5;

/// One namespace, indexed so that many workloads do not each go through all of it.
pub(super) struct Surroundings {
    limit_ranges: Vec<Object>,
    /// The newest first.
    pods: Labelled,
    budgets: Labelled,
    /// With whatever else an autoscaler scales.
    workloads: Labelled,
}

/// The pods that an object selects, and the labels of those that it is or makes.
#[derive(Default)]
struct Labelling {
    selector: Option<LabelSelector>,
    labels: Labels,
}

type Entry = (Object, Labelling);

struct Labelled {
    all: Vec<Entry>,
    by_selector: SelectorIndex<usize>,
    by_label: LabelIndex<usize>,
}

impl Labelled {
    fn new(all: Vec<Entry>) -> Self {
        let each = || all.iter().map(|(_, labelling)| labelling).zip(0..);
        let by_selector = SelectorIndex::new(each().filter_map(|(it, at)| Some((it.selector.as_ref()?, at))));
        let by_label = LabelIndex::new(each().map(|(it, at)| (&it.labels, at)));
        Self { all, by_selector, by_label }
    }

    fn selecting(&self, pods: &Labelling) -> Vec<&Object> {
        self.among(self.by_selector.candidates(&pods.labels), |other| other.selects(pods))
    }

    fn selected_by(&self, owner: &Labelling) -> Vec<&Object> {
        self.among(owner.selector.iter().flat_map(|it| self.by_label.candidates(it)), |other| owner.selects(other))
    }

    /// Each once, in their order.
    fn among(&self, positions: impl Iterator<Item = usize>, passes: impl Fn(&Labelling) -> bool) -> Vec<&Object> {
        let entries = positions.collect::<BTreeSet<_>>().into_iter().filter_map(|position| self.all.get(position));
        entries.filter(|(_, labelling)| passes(labelling)).map(|(object, _)| object).collect()
    }
}

impl Labelling {
    fn selects(&self, pods: &Self) -> bool {
        self.selector.as_ref().is_some_and(|selector| selector.matches(&pods.labels))
    }
}

/// The other workloads whose pods are mixed up with one's own.
pub(in crate::hpa) struct Overlaps<'w> {
    /// They have an autoscaler, and one of the two selects the other's pods.
    pub(in crate::hpa) scaled: Vec<&'w Object>,
    /// They have none, and their pods are selected.
    pub(in crate::hpa) foreign: Vec<&'w Object>,
}

impl World {
    /// By namespace.
    pub(super) fn find_surroundings(&self) -> Result<BTreeMap<String, Surroundings>> {
        let mut pods: Vec<_> =
            self.store.objects(Kind::POD, None).filter_map(|it| Some((it, it.metadata().ok()?))).collect();
        pods.retain(|(_, metadata)| !metadata.is_deleting());
        pods.sort_by_key(|(_, metadata)| Reverse(metadata.creation_timestamp));
        let budgets = self.store.list_as::<DisruptionBudget>(Kind::DISRUPTION_BUDGET, None)?;
        let scaled = self.autoscalers.keys().flatten().filter_map(|reference| self.store.referenced(reference));
        let workloads: BTreeMap<_, _> = self.workloads.iter().chain(scaled).map(|it| (it.reference(), it)).collect();

        let mut found = BTreeMap::<_, (Vec<Object>, [Vec<Entry>; 3])>::new();
        for limit_range in self.store.objects(Kind::LIMIT_RANGE, None) {
            found.entry(limit_range.namespace()).or_default().0.push(limit_range.clone());
        }
        for (pod, metadata) in pods {
            let (_, [pods, ..]) = found.entry(pod.namespace()).or_default();
            pods.push((pod.clone(), Labelling { selector: None, labels: metadata.labels }));
        }
        for budget in &budgets {
            let (_, [_, budgets, _]) = found.entry(budget.namespace()).or_default();
            budgets.push((
                budget.object().clone(),
                Labelling { selector: budget.selector().cloned(), labels: Labels::new() },
            ));
        }
        for workload in workloads.into_values() {
            let (_, [.., workloads]) = found.entry(workload.namespace()).or_default();
            workloads.push((workload.clone(), self.labelling(workload)));
        }
        let indexed = |(namespace, (limit_ranges, lists)): (&str, (_, [_; 3]))| {
            let [pods, budgets, workloads] = lists.map(Labelled::new);
            (namespace.into(), Surroundings { limit_ranges, pods, budgets, workloads })
        };
        Ok(found.into_iter().map(indexed).collect())
    }

    /// Its namespace, and the objects that name none. If it names none itself, the only one that there is.
    fn around(&self, workload: &Object) -> impl Iterator<Item = &Surroundings> {
        let mut named = self.surroundings.iter().filter(|(namespace, _)| !namespace.is_empty());
        let own = match workload.namespace() {
            "" => named.next().filter(|_| named.next().is_none()).map(|(_, only)| only),
            namespace => self.surroundings.get(namespace),
        };
        own.into_iter().chain(self.surroundings.get(""))
    }

    /// All else that a replay or advice for this workload reads, apart from its own autoscalers.
    pub(in crate::hpa) fn related<'w>(&'w self, workload: &'w Object) -> Vec<&'w Object> {
        let Overlaps { scaled, foreign } = self.overlaps(workload);
        let rivals = scaled.iter().flat_map(|rival| self.autoscalers_of(rival)).collect();
        let workloads =
            [scaled, foreign, self.namesakes(workload.namespace(), workload.name()).iter().collect()].concat();
        let lenders = workloads.iter().filter_map(|it| self.lender_of(it).ok()?).collect();
        let pod = self.example_pod(workload).into_iter().collect();
        let (budgets, limit_ranges) = (self.disruption_budgets(workload), self.limit_ranges(workload));
        let astray = self.astray_from(workload).iter().collect();
        let all = [astray, workloads, rivals, lenders, pod, budgets, limit_ranges, self.free_name(workload).1];
        let mut distinct: BTreeMap<_, _> = all.into_iter().flatten().map(|it| (it.reference(), it)).collect();
        distinct.remove(workload.reference());
        distinct.into_values().collect()
    }

    /// The object that has the workload's pod template.
    pub(super) fn template_of<'w>(&'w self, workload: &'w Object) -> Result<&'w Object> {
        Ok(self.lender_of(workload)?.unwrap_or(workload))
    }

    pub(super) fn limit_ranges(&self, workload: &Object) -> Vec<&Object> {
        self.around(workload).flat_map(|it| &it.limit_ranges).collect()
    }

    pub(in crate::hpa) fn disruption_budgets(&self, workload: &Object) -> Vec<&Object> {
        let ours = self.labelling(workload);
        self.around(workload).flat_map(|it| it.budgets.selecting(&ours)).collect()
    }

    /// The newest of the workload's pods that runs all containers of its template.
    pub(super) fn example_pod(&self, workload: &Object) -> Option<&Object> {
        let source = self.template_of(workload).ok()?;
        let template = source.decode::<Workload>().ok()?.pod().ok()??;
        let names = |pod: &PodSpec| pod.running(None).map(|it| it.name().to_owned()).collect::<BTreeSet<_>>();
        let is_example = |pod: Pod| {
            !pod.is_in_phase("Failed")
                && !pod.is_in_phase("Succeeded")
                && names(&pod.spec).is_superset(&names(&template))
        };
        let ours = self.labelling(workload);
        let selected = self.around(workload).flat_map(|it| it.pods.selected_by(&ours));
        let mut own = selected.filter(|pod| may_have_made(workload, pod) || may_have_made(source, pod));
        own.find(|pod| pod.decode().is_ok_and(is_example))
    }

    pub(in crate::hpa) fn overlaps(&self, workload: &Object) -> Overlaps<'_> {
        let ours = self.labelling(workload);
        let selected: Vec<_> = self.around(workload).flat_map(|it| it.workloads.selected_by(&ours)).collect();
        let selecting = self.around(workload).flat_map(|it| it.workloads.selecting(&ours));
        let is_scaled = |other: &&Object| !self.autoscalers_of(other).is_empty();
        let mut seen = BTreeSet::from([workload.reference()]);
        let scaled =
            selected.iter().copied().chain(selecting).filter(is_scaled).filter(|it| seen.insert(it.reference()));
        let scaled = scaled.take(OVERLAPS_NAMED).collect();
        let foreign =
            selected.into_iter().filter(|other| !is_scaled(other) && other.reference() != workload.reference());
        Overlaps { scaled, foreign: foreign.take(OVERLAPS_NAMED).collect() }
    }

    /// A name for a new HPA that replaces no other when it is applied, and the HPAs that were in the way.
    pub(in crate::hpa) fn free_name(&self, workload: &Object) -> (String, Vec<&Object>) {
        let (namespace, plain) = (workload.namespace(), workload.name());
        let with_kind = format!("{plain}-{}", workload.reference().kind.to_lowercase());
        let mut name = if self.namesakes(namespace, plain).len() > 1 { with_kind.clone() } else { plain.into() };
        let mut taken = Vec::new();
        while let Some(other) = self.find(Kind::HPA, namespace, &name) {
            taken.push(other);
            name = if name == plain { with_kind.clone() } else { format!("{with_kind}-{}", taken.len() + 1) };
        }
        (name, taken)
    }

    /// Empty for a workload that cannot be read, which fails where its pods are modelled.
    fn labelling(&self, workload: &Object) -> Labelling {
        let read = || -> Result<_> {
            let (own, template) = (workload.decode::<Workload>()?, self.template_of(workload)?.decode::<Workload>()?);
            Ok(Labelling { selector: own.selector().or(template.selector()).cloned(), labels: template.pod_labels()? })
        };
        read().unwrap_or_default()
    }
}

/// A Job or a canary often shares a workload's labels, but not what is injected into its pods.
fn may_have_made(workload: &Object, pod: &Object) -> bool {
    let Some(owner) = pod.metadata().ok().and_then(|metadata| metadata.controller().cloned()) else {
        return true;
    };
    match (workload.reference().kind.as_str(), owner.kind.as_str()) {
        // These are named after the workload, with a hash or a revision.
        ("Deployment" | "Rollout", "ReplicaSet") | ("DeploymentConfig", "ReplicationController") => {
            owner.name.rsplit_once('-').is_some_and(|(stem, _)| stem == workload.name())
        }
        ("Deployment" | "Rollout" | "DeploymentConfig" | "StatefulSet", kind) => {
            kind == workload.reference().kind && owner.name == workload.name()
        }
        // How another kind owns its pods is not known.
        _ => true,
    }
}
