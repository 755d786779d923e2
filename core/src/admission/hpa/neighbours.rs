//! The autoscalers of one namespace, indexed so that reviewing each of them does not go through all the others.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Workload;
use super::scaler::{Scaler, is_scalable};
use super::workload::Pods;
use crate::admission::context::Context;
use crate::admission::gathered;
use crate::hpa::controllers::autoscaler::SCALED_OBJECT;
use crate::hpa::kubernetes::autoscaler::ObjectRef;
use crate::kube::{Kind, LabelIndex, SelectorIndex};

pub(super) struct Neighbours {
    scalers: Vec<Scaler>,
    /// Positions in `scalers`.
    by_target: BTreeMap<String, Vec<usize>>,
    /// Made late, since a host must load all workloads for it.
    targets: OnceCell<Targets>,
}

/// The workloads that are scaled. The indexes hold positions in `pods`.
struct Targets {
    pods: Vec<(String, Pods)>,
    by_selector: SelectorIndex<usize>,
    by_label: LabelIndex<usize>,
}

impl Neighbours {
    pub(super) fn of(context: &Context<'_>) -> Rc<Self> {
        let (surroundings, namespace) = (context.surroundings, context.namespace());
        surroundings.summary(namespace, || {
            let hpas = surroundings.list(Kind::HPA, Some(namespace), None);
            let scaled_objects = surroundings.list(SCALED_OBJECT, Some(namespace), None);
            Self::new(hpas.iter().map(Scaler::of_hpa).chain(scaled_objects.iter().map(Scaler::of_keda)).collect())
        })
    }

    fn new(scalers: Vec<Scaler>) -> Self {
        let mut by_target = BTreeMap::<_, Vec<_>>::new();
        for (position, scaler) in scalers.iter().enumerate() {
            by_target.entry(id(&scaler.target)).or_default().push(position);
        }
        Self { scalers, by_target, targets: OnceCell::new() }
    }

    /// The rivals with the same target.
    pub(super) fn on_target_of(&self, ours: &Scaler) -> impl Iterator<Item = &Scaler> {
        self.at(self.on(&id(&ours.target))).filter(|other| other.is_rival_of(ours))
    }

    /// The rivals with another target, which shares pods with ours.
    pub(super) fn on_pods_of(&self, ours: &Scaler, context: &Context<'_>) -> Vec<&Scaler> {
        let our_target = id(&ours.target);
        let elsewhere = self.by_target.keys().filter(|target| **target != our_target).flat_map(|it| self.on(it));
        let has_rival = self.at(elsewhere).any(|other| other.is_rival_of(ours));
        let Some(our_pods) = has_rival.then(|| pods(&ours.target, context)).flatten() else {
            return Vec::new();
        };
        let sharing = self.targets.get_or_init(|| self.targets(context)).sharing(&our_pods);
        let positions: BTreeSet<_> = gathered(sharing.filter(|it| **it != our_target).flat_map(|it| self.on(it)));
        self.at(positions.into_iter()).filter(|other| other.is_rival_of(ours)).collect()
    }

    fn targets(&self, context: &Context<'_>) -> Targets {
        let read = |id: &String| Some((id.clone(), pods(&self.at(self.on(id)).next()?.target, context)?));
        Targets::new(self.by_target.keys().filter_map(read).collect())
    }

    fn on<'s>(&'s self, target: &str) -> impl Iterator<Item = usize> + use<'s> {
        self.by_target.get(target).into_iter().flatten().copied()
    }

    fn at(&self, positions: impl Iterator<Item = usize>) -> impl Iterator<Item = &Scaler> {
        positions.filter_map(|position| self.scalers.get(position))
    }
}

impl Targets {
    fn new(pods: Vec<(String, Pods)>) -> Self {
        let each = || pods.iter().map(|(_, pods)| pods).zip(0..);
        let by_selector = SelectorIndex::new(each().filter_map(|(pods, at)| Some((pods.selector.as_ref()?, at))));
        let by_label = LabelIndex::new(each().map(|(pods, at)| (&pods.labels, at)));
        Self { pods, by_selector, by_label }
    }

    /// A target may come twice.
    fn sharing(&self, ours: &Pods) -> impl Iterator<Item = &String> {
        let selected = ours.selector.iter().flat_map(|selector| self.by_label.candidates(selector)).copied();
        let candidates = self.by_selector.candidates(&ours.labels).chain(selected).filter_map(|at| self.pods.get(at));
        candidates.filter(|(_, pods)| pods.overlap(ours)).map(|(id, _)| id)
    }
}

/// The same for two references to one workload, whatever their versions.
fn id(target: &ObjectRef) -> String {
    format!("{:?}", [target.kind().group(), &target.kind, &target.name])
}

fn pods(target: &ObjectRef, context: &Context<'_>) -> Option<Pods> {
    let read = || context.surroundings.read_among::<Workload>(target.kind(), context.namespace(), &target.name);
    is_scalable(target).then(read)?.map(|workload| workload.pods())
}
