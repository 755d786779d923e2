//! The autoscalers of one namespace, indexed so that reviewing each of them does not go through all the others.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::scaler::{Scaler, is_scalable};
use super::workload::Pods;
use crate::admission::context::Context;
use crate::admission::gathered;
use crate::hpa::controllers::autoscaler::SCALED_OBJECT;
use crate::kube::objects::{ObjectRef, Workload};
use crate::kube::{Kind, LabelIndex, SelectorIndex};

/// The same for two references to one workload, whatever their versions.
type TargetKey = String;

pub(super) struct Neighbours {
    scalers: Vec<Scaler>,
    /// Positions in `scalers`.
    by_target: BTreeMap<TargetKey, Vec<usize>>,
    /// Made late, since a host must load all workloads for it.
    targets: OnceCell<Targets>,
}

/// The workloads that are scaled. The indexes hold positions in `pods`.
struct Targets {
    pods: Vec<(TargetKey, Pods)>,
    by_selector: SelectorIndex<usize>,
    by_label: LabelIndex<usize>,
}

impl Neighbours {
    pub(super) fn of(context: &Context<'_>) -> Rc<Self> {
        let (other_objects, namespace) = (context.other_objects, context.namespace());
        other_objects.summary(namespace, || {
            let hpas = other_objects.list(Kind::HPA, Some(namespace));
            let scaled_objects = other_objects.list(SCALED_OBJECT, Some(namespace));
            Self::new(hpas.iter().map(Scaler::of_hpa).chain(scaled_objects.iter().map(Scaler::of_keda)).collect())
        })
    }

    fn new(scalers: Vec<Scaler>) -> Self {
        let mut by_target = BTreeMap::<_, Vec<_>>::new();
        for (position, scaler) in scalers.iter().enumerate() {
            by_target.entry(target_key(&scaler.target)).or_default().push(position);
        }
        Self { scalers, by_target, targets: OnceCell::new() }
    }

    /// The rivals with the same target.
    pub(super) fn on_target_of(&self, ours: &Scaler) -> impl Iterator<Item = &Scaler> {
        self.scalers_of(&target_key(&ours.target)).filter(|other| other.is_rival_of(ours))
    }

    pub(super) fn is_scaled(&self, workload: &ObjectRef) -> bool {
        self.scalers_of(&target_key(workload)).any(|scaler| !scaler.is_deleting)
    }

    /// The rivals with another target, which shares pods with ours.
    pub(super) fn on_pods_of(&self, ours: &Scaler, context: &Context<'_>) -> Vec<&Scaler> {
        let our_target = target_key(&ours.target);
        let is_other = |target: &&TargetKey| **target != our_target;
        let mut elsewhere = self.by_target.keys().filter(is_other).flat_map(|target| self.scalers_of(target));
        let Some(our_pods) = elsewhere.any(|it| it.is_rival_of(ours)).then(|| pods(ours, context)).flatten() else {
            return Vec::new();
        };
        let sharing = self.targets.get_or_init(|| self.targets(context)).sharing(&our_pods).filter(is_other);
        let positions: BTreeSet<&usize> = gathered(sharing.filter_map(|target| self.by_target.get(target)).flatten());
        positions.into_iter().filter_map(|at| self.scalers.get(*at)).filter(|it| it.is_rival_of(ours)).collect()
    }

    fn targets(&self, context: &Context<'_>) -> Targets {
        // A host may not serve the version that one scaler names, so it is asked for that of each.
        let pods_of = |target| self.scalers_of(target).filter_map(|scaler| pods(scaler, context)).last();
        Targets::new(self.by_target.keys().filter_map(|target| Some((target.clone(), pods_of(target)?))).collect())
    }

    fn scalers_of<'s>(&'s self, target: &TargetKey) -> impl Iterator<Item = &'s Scaler> + use<'s> {
        self.by_target.get(target).into_iter().flatten().filter_map(|at| self.scalers.get(*at))
    }
}

impl Targets {
    fn new(pods: Vec<(TargetKey, Pods)>) -> Self {
        let each = || pods.iter().map(|(_, pods)| pods).zip(0..);
        let by_selector = SelectorIndex::new(each().filter_map(|(pods, at)| Some((pods.selector.as_ref()?, at))));
        let by_label = LabelIndex::new(each().map(|(pods, at)| (&pods.labels, at)));
        Self { pods, by_selector, by_label }
    }

    /// A target may come twice.
    fn sharing(&self, ours: &Pods) -> impl Iterator<Item = &TargetKey> {
        let selected = ours.selector.iter().flat_map(|selector| self.by_label.candidates(selector));
        let candidates = self.by_selector.candidates(&ours.labels).chain(selected).filter_map(|at| self.pods.get(at));
        candidates.filter(|(_, pods)| pods.overlap(ours)).map(|(target, _)| target)
    }
}

fn target_key(target: &ObjectRef) -> TargetKey {
    format!("{:?}", [target.kind().group(), &target.kind, &target.name])
}

fn pods(Scaler { target, .. }: &Scaler, context: &Context<'_>) -> Option<Pods> {
    let read = || context.other_objects.read_among::<Workload>(target.kind(), context.namespace(), &target.name);
    is_scalable(target).then(read)?.map(|workload| Pods::of(&workload, context))
}
