//! The settings of all areas, and their controllers with those settings bound.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::{AnyController, Area, FieldDefault, GivenNamespace, Inquiry, Object, Store};
use crate::kube::error::At;
use crate::kube::{Json, Kind, quoted};
use crate::plan::Diagnosis;
use crate::{Error, Result, bootstrap, hpa, latency, upgrade, worker};

/// Settings keyed by area.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// Gardener's workers.
    pub worker: worker::Settings,
    /// Kubermatic's initial MachineDeployment.
    pub bootstrap: bootstrap::Settings,
    /// OpenShift's latency profiles.
    pub latency: latency::Settings,
    /// APPUiO's upgrades.
    pub upgrade: upgrade::Settings,
    /// Ottoscalr's autoscaler tuning.
    pub hpa: hpa::Settings,
}

pub(super) const AREA_KINDS: [&[Kind<'static>]; 5] = [
    worker::Settings::KINDS,
    bootstrap::Settings::KINDS,
    latency::Settings::KINDS,
    upgrade::Settings::KINDS,
    hpa::Settings::KINDS,
];

impl Settings {
    pub(super) fn areas(&self) -> [&dyn AnyArea; 5] {
        [&self.worker, &self.bootstrap, &self.latency, &self.upgrade, &self.hpa]
    }

    fn areas_mut(&mut self) -> [&mut dyn AnyArea; 5] {
        [&mut self.worker, &mut self.bootstrap, &mut self.latency, &mut self.upgrade, &mut self.hpa]
    }

    pub(super) fn controllers(&self) -> impl Iterator<Item = Box<dyn AnyController + '_>> {
        self.areas().into_iter().flat_map(AnyArea::controllers)
    }

    /// Reads a request's `settings`, which are those of one area where it names a reconciler.
    pub(super) fn for_op(op: Option<&str>, given: Option<&Json>) -> Result<Self> {
        let Some(given) = given else {
            return Ok(Self::default());
        };
        let Some(op) = op else {
            return given.decode().at("settings");
        };
        let mut settings = Self::default();
        for area in settings.areas_mut() {
            if area.controllers().iter().any(|controller| controller.op() == op) {
                area.read_settings(given).at("settings")?;
            }
        }
        Ok(settings)
    }

    pub(super) fn controller(&self, op: &str) -> Result<Box<dyn AnyController + '_>> {
        self.controllers().find(|controller| controller.op() == op).ok_or_else(|| {
            let known: Vec<_> = self.controllers().map(|controller| controller.op()).collect();
            Error::invalid(format!("must be a reconciler ({}), got {}", known.join(", "), quoted(op))).at("op")
        })
    }
}

/// An [`Area`] without its type.
pub(super) trait AnyArea: Sync {
    fn read_settings(&mut self, given: &Json) -> Result<()>;
    fn controllers(&self) -> Vec<Box<dyn AnyController + '_>>;
    fn defaults(&self) -> &'static [FieldDefault];
    /// Each kind that is explained, with the number of its explainer.
    fn explained(&self) -> Vec<(usize, Kind<'_>)>;
    fn explain(&self, explainer: usize, inquiry: &mut Inquiry<'_>, object: &Object) -> Result<Option<Diagnosis>>;
    fn explained_with(&self, world: &Store, part: &Object) -> Vec<Object>;
    fn signs_of_presence(&self) -> &'static [Kind<'static>];
    fn is_present(&self, world: &Store) -> bool;
    fn with_namespaces(&self, objects: Vec<Object>, given: GivenNamespace<'_>) -> Vec<Object>;
}

impl<A: Area> AnyArea for A {
    fn read_settings(&mut self, given: &Json) -> Result<()> {
        *self = given.decode()?;
        Ok(())
    }

    fn controllers(&self) -> Vec<Box<dyn AnyController + '_>> {
        Area::controllers(self)
    }

    fn defaults(&self) -> &'static [FieldDefault] {
        A::DEFAULTS
    }

    fn explained(&self) -> Vec<(usize, Kind<'_>)> {
        let numbered = A::EXPLAINERS.iter().enumerate();
        numbered.flat_map(|(number, it)| (it.kinds)(self).into_iter().map(move |kind| (number, kind))).collect()
    }

    fn explain(&self, explainer: usize, inquiry: &mut Inquiry<'_>, object: &Object) -> Result<Option<Diagnosis>> {
        A::EXPLAINERS.get(explainer).map_or(Ok(None), |explainer| (explainer.explain)(inquiry, object, self))
    }

    fn explained_with(&self, world: &Store, part: &Object) -> Vec<Object> {
        A::explained_with(world, part)
    }

    fn signs_of_presence(&self) -> &'static [Kind<'static>] {
        A::SIGNS_OF_PRESENCE
    }

    fn is_present(&self, world: &Store) -> bool {
        Area::is_present(self, world)
    }

    fn with_namespaces(&self, objects: Vec<Object>, given: GivenNamespace<'_>) -> Vec<Object> {
        Area::with_namespaces(self, objects, given)
    }
}
