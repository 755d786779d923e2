//! Every narrow query that a purpose has, judging by the objects so far.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{InventoryPurpose, InventoryRequest};
use crate::Result;
use crate::admission::{self, CheckRequest};
use crate::api::{explain, kinds};
use crate::engine::{AnyController, Object, Resource, Simulation, Store};
use crate::hpa;
use crate::kube::json::Raw;
use crate::kube::{Kind, Reference, group_of};
use crate::plan::{Inventory, Places, Query, Unplanned};
use crate::upgrade::objects::{ClusterVersion, SuspensionWindow, UpgradeConfig, UpgradeJob};
use crate::worker::impact::shoot_id;
use crate::worker::objects::kinds::{CLUSTER, DEPLOYMENT, NAMESPACED_PROFILE, PROFILE, SHOOT, WORKER};

/// The kinds whose edits `worker.diff` judges.
pub(super) const EDITED: [Kind<'static>; 4] = [SHOOT, WORKER, PROFILE, NAMESPACED_PROFILE];

pub(super) struct Wanted<'a> {
    request: &'a InventoryRequest,
    inventory: &'a Inventory,
    manifests: &'a [Object],
    world: Store,
    queries: BTreeSet<Query>,
    /// The targets of the plan that lack something, and what.
    blind: BTreeMap<Arc<Reference>, String>,
    /// Those that are outside the scope.
    bystanders: BTreeSet<Arc<Reference>>,
}

impl<'a> Wanted<'a> {
    pub(super) fn of(
        request: &'a InventoryRequest,
        inventory: &'a Inventory,
        manifests: &'a [Object],
        objects: &[Object],
    ) -> Result<Self> {
        let world = Store::lenient(objects.iter().cloned());
        let (queries, blind, bystanders) = Default::default();
        let mut wanted = Self { request, inventory, manifests, world, queries, blind, bystanders };
        wanted.add(manifests.iter().filter_map(namesake).collect());
        for purpose in &request.purposes {
            let queries = match purpose {
                InventoryPurpose::Plan => wanted.for_plan(),
                InventoryPurpose::Explain => wanted.for_explain()?,
                InventoryPurpose::Audit => wanted.for_audit(),
                InventoryPurpose::Calendar => wanted.for_calendar(),
                InventoryPurpose::Advice => wanted.in_scope(hpa::advised_kinds()),
                InventoryPurpose::Check => wanted.for_check(objects)?,
                InventoryPurpose::Diff => wanted.for_diff(),
            };
            wanted.add(queries);
        }
        Ok(wanted)
    }

    pub(super) fn queries(&self) -> &BTreeSet<Query> {
        &self.queries
    }

    /// Tries the plan, which reads more than its controllers say beforehand: it also runs on the objects that it creates.
    pub(super) fn look_ahead(&mut self) {
        if !self.request.purposes.contains(&InventoryPurpose::Plan) {
            return;
        }
        let (left_out, controllers) = (self.unplanned(), self.controllers());
        let simulation = Simulation::new(std::mem::take(&mut self.world), controllers).leaving_out(left_out);
        let (places, mut more) = (Places::of(&self.queries), Vec::new());
        simulation.reads_at(self.request.now, |target, query| {
            let query = query.on_behalf_of(target);
            if self.has_failed(&query) {
                more.push((Some(target.clone()), query));
            } else if !places.cover(&query) {
                more.push((None, query));
            }
        });
        for (blind, query) in &more {
            self.blind.extend(blind.clone().map(|target| (target.into(), query.in_words())));
        }
        self.add(more.into_iter().map(|(_, query)| query).collect());
    }

    pub(super) fn unplanned(&self) -> Vec<Unplanned> {
        let bystanders = self.bystanders.iter().map(|object| (object, None));
        let blind = self.blind.iter().filter(|(object, _)| !self.bystanders.contains(*object));
        let all = bystanders.chain(blind.map(|(object, lacks)| (object, Some(lacks.clone()))));
        all.map(|(object, lacks)| Unplanned { object: Reference::clone(object), lacks }).collect()
    }

    fn add(&mut self, queries: Vec<Query>) {
        let is_gardens = |query: &Query| self.request.has_garden && group_of(&query.api_version) == SHOOT.group();
        let routed = queries.into_iter().filter(Query::can_be_asked).map(|query| match is_gardens(&query) {
            true => Query { cluster: Some("garden".into()), ..query },
            false => query,
        });
        self.queries.extend(routed);
    }

    fn in_scope<'k>(&self, kinds: impl IntoIterator<Item = Kind<'k>>) -> Vec<Query> {
        let lists = |kind: Kind<'k>| match (kind.namespaced, &self.inventory.namespaces) {
            (true, Some(names)) => names.iter().map(|name| Query::list(kind, Some(name))).collect(),
            (false, _) if !self.inventory.cluster_scoped => Vec::new(),
            _ => vec![Query::list(kind, None)],
        };
        kinds.into_iter().flat_map(lists).collect()
    }

    fn is_in_scope(&self, target: &Reference) -> bool {
        match (target.namespace.as_str(), &self.inventory.namespaces) {
            ("", _) => self.inventory.cluster_scoped || self.manifests.iter().any(|it| it.reference() == target),
            (_, names) => names.as_ref().is_none_or(|names| names.contains(&target.namespace)),
        }
    }

    fn controllers(&self) -> Vec<Box<dyn AnyController + 'a>> {
        let present = self.request.settings.areas().into_iter().filter(|area| area.is_present(&self.world));
        present.flat_map(|area| area.controllers()).collect()
    }

    fn for_plan(&mut self) -> Vec<Query> {
        let signs = self.request.settings.areas().into_iter().flat_map(|area| area.signs_of_presence());
        let (within, beyond): (Vec<_>, Vec<_>) = signs.copied().partition(|kind| kind.namespaced);
        let mut queries = [self.in_scope(within), Query::all_of(beyond)].concat();
        for controller in self.controllers() {
            queries.extend(self.in_scope(controller.kinds()));
            for target in controller.targets(&self.world) {
                if !self.is_in_scope(&target) {
                    self.bystanders.insert(target);
                    continue;
                }
                // Where a controller cannot say, `look_ahead` finds out.
                let reads = controller.reads(&self.world, &target.as_ref().into()).unwrap_or_default();
                let reads: Vec<_> = reads.into_iter().map(|query| query.on_behalf_of(&target)).collect();
                if let Some(lacking) = reads.iter().find(|query| self.has_failed(query)) {
                    self.blind.insert(target, lacking.in_words());
                }
                queries.extend(reads);
            }
        }
        queries
    }

    fn has_failed(&self, query: &Query) -> bool {
        self.inventory.failed.iter().any(|failed| failed.query.covers(query)) && !self.inventory.has_read(query)
    }

    fn for_explain(&mut self) -> Result<Vec<Query>> {
        let InventoryRequest { subject, settings, .. } = self.request;
        let subject = subject.as_deref().map(explain::Subject::parse).transpose()?;
        let mut queries = explain::reads(&mut self.world, subject.as_ref(), settings, self.inventory);
        for kind in explain::kinds_for(subject.as_ref(), settings) {
            let is_named = !kind.namespaced && subject.as_ref().is_some_and(|subject| subject.is_of(kind));
            queries.extend(if is_named { Query::all_of([kind]) } else { self.in_scope([kind]) });
        }
        Ok(queries)
    }

    fn for_audit(&self) -> Vec<Query> {
        let mut queries = self.in_scope([WORKER, DEPLOYMENT]);
        queries.extend(match &self.inventory.namespaces {
            Some(names) => names.iter().map(|name| Query::get(CLUSTER, "", name)).collect(),
            None => Query::all_of([CLUSTER]),
        });
        let shoot_of = |cluster: &Object| {
            let field = |field| cluster.json().raw().path(&["spec", "shoot", "metadata", field]).and_then(Raw::as_str);
            Some(Query::get(SHOOT, &field("namespace")?, &field("name")?))
        };
        queries.extend(self.world.objects(CLUSTER, None).filter(|_| self.request.has_garden).filter_map(shoot_of));
        queries
    }

    fn for_calendar(&self) -> Vec<Query> {
        let mut queries = self.in_scope([UpgradeConfig::KIND, UpgradeJob::KIND, SuspensionWindow::KIND, SHOOT]);
        let has_upgrades = self.world.has_any(UpgradeConfig::KIND) || self.world.has_any(UpgradeJob::KIND);
        queries.extend(has_upgrades.then(|| Query::list(ClusterVersion::KIND, None)));
        queries.extend(self.world.objects(SHOOT, None).flat_map(around_shoot));
        queries
    }

    fn for_check(&self, objects: &[Object]) -> Result<Vec<Query>> {
        let jsons = |objects: &[Object]| objects.iter().map(|object| object.json().clone()).collect();
        let mut request = CheckRequest::new(jsons(self.manifests));
        (request.old, request.now) = (jsons(objects), Some(self.request.now));
        request.settings.clone_from(&self.request.admission);
        admission::check_reads(&request)
    }

    fn for_diff(&self) -> Vec<Query> {
        let around = |object: &Object| match kinds::of(object) {
            Some(SHOOT) => around_shoot(object),
            Some(WORKER) => in_seed(object.namespace()).into(),
            Some(kind @ (PROFILE | NAMESPACED_PROFILE)) => {
                vec![Query::list(SHOOT, kind.namespaced.then(|| object.namespace()))]
            }
            _ => Vec::new(),
        };
        self.manifests.iter().chain(self.world.objects(SHOOT, None)).flat_map(around).collect()
    }
}

/// In the cluster that it would be applied to.
fn namesake(manifest: &Object) -> Option<Query> {
    let kind = Kind { cluster: None, ..kinds::of(manifest)? };
    Some(Query::get(kind, manifest.namespace(), manifest.name()))
}

fn around_shoot(shoot: &Object) -> Vec<Query> {
    let profiles = [Query::list(PROFILE, None), Query::list(NAMESPACED_PROFILE, Some(shoot.namespace()))];
    let id = Some(shoot_id(shoot)).filter(|id| !id.is_empty());
    profiles.into_iter().chain(id.iter().flat_map(|id| in_seed(id))).collect()
}

/// What tells how many machines a shoot runs.
fn in_seed(namespace: &str) -> [Query; 2] {
    [Query::get(CLUSTER, "", namespace), Query::list(DEPLOYMENT, Some(namespace))]
}
