//! One pod of a workload as admission leaves it: with the defaults of LimitRanges, and with injected containers.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::World;
use crate::engine::Object;
use crate::hpa::kubernetes::pods::Requests;
use crate::hpa::{DecisionSettings, UsageWarning};
use crate::kube::objects::{CPU, Container, ContainerDefaults, Pod, PodSpec, Workload};
use crate::kube::{Quantity, listed};
use crate::{Error, Result};

/// The annotation by which a pod tells kubectl which of its containers is the main one.
const DEFAULT_CONTAINER: &str = "kubectl.kubernetes.io/default-container";

pub(in crate::hpa) struct PodModel<'w> {
    /// The object that has the template.
    source: &'w Object,
    template: PodSpec,
    example: Option<(&'w Object, PodSpec)>,
    limit_ranges: Vec<&'w Object>,
    settings: &'w DecisionSettings,
}

/// What a pod has of one resource, in thousandths.
pub(in crate::hpa) struct Sizes {
    resource: String,
    /// The template's containers and sidecars, then the injected ones.
    pub(in crate::hpa) containers: Vec<Size>,
    /// What is set for the pod as a whole.
    own_request: Option<Result<i128, String>>,
    pub(in crate::hpa) own_limit: Option<i64>,
    pub(in crate::hpa) notes: Vec<String>,
    pub(in crate::hpa) warnings: Vec<UsageWarning>,
}

pub(in crate::hpa) struct Size {
    pub(in crate::hpa) name: String,
    pub(in crate::hpa) request: Option<i64>,
    pub(in crate::hpa) limit: Option<i64>,
}

impl<'w> PodModel<'w> {
    pub(in crate::hpa) fn of(world: &'w World, workload: &'w Object, settings: &'w DecisionSettings) -> Result<Self> {
        let source = world.template_of(workload)?;
        let template = source.decode::<Workload>()?.pod().map_err(|error| source.locate_error(error))?;
        let example = world.example_pod(workload).map(|pod| pod.decode().map(|Pod { spec, .. }| (pod, spec)));
        let (template, example) = (template.unwrap_or_default(), example.transpose()?);
        Ok(Self { source, template, example, limit_ranges: world.limit_ranges(workload), settings })
    }

    pub(in crate::hpa) fn refuse(&self, cause: impl Into<String>) -> Error {
        self.source.locate_error(Error::invalid(cause).at("spec.template.spec"))
    }

    pub(in crate::hpa) fn sizes(&self, resource: &str) -> Result<Sizes> {
        self.template.check(&[resource]).map_err(|error| self.source.locate_error(error.at("spec.template.spec")))?;
        let requests = Requests { pod: &self.template, is_template: true, resource };
        let mut sizes = Sizes {
            resource: resource.into(),
            containers: self.template.running(None).map(|container| Size::of(container, resource)).collect(),
            own_request: requests.is_at_pod_level(self.settings).then(|| requests.total(None, self.settings)),
            own_limit: self.template.resources().and_then(|own| own.limit(resource)).map(narrowed),
            notes: Vec::new(),
            warnings: Vec::new(),
        };
        if sizes.containers.is_empty() {
            return Err(self.refuse("has no containers"));
        }
        for limit_range in &self.limit_ranges {
            let defaults =
                ContainerDefaults::of(limit_range.json(), resource).map_err(|it| limit_range.locate_error(it))?;
            if sizes.containers.iter_mut().map(|size| size.fill(defaults)).filter(|filled| *filled).count() > 0 {
                let name = limit_range.name();
                sizes.notes.push(format!("LimitRange {name} gives the {resource} that the template does not set"));
            }
        }
        if let Some((pod, spec)) = &self.example {
            spec.check(&[resource]).map_err(|error| pod.locate_error(error.at("spec")))?;
            sizes.complete(spec.running(None).map(|container| Size::of(container, resource)));
        }
        Ok(sizes)
    }

    /// The container that does the pod's work: the one that says so, else the one that requests the most CPU.
    pub(in crate::hpa) fn main_container(&self, cpu: &Sizes) -> String {
        let path = ["spec", "template", "metadata", "annotations", DEFAULT_CONTAINER];
        let named = self.source.json().raw().path(&path).and_then(|name| cpu.container(&name.as_str()?));
        let own = cpu.containers.iter().take(self.template.containers.len().max(1));
        named.or_else(|| own.min_by_key(|size| Reverse(size.request))).map(|it| it.name.clone()).unwrap_or_default()
    }

    /// Of the containers that CPU targets are on, the one that counts: the whole pod, else the main one, else the first.
    pub(in crate::hpa) fn measured<'c>(
        &self,
        cpu: &Sizes,
        all: impl Iterator<Item = Option<&'c str>>,
    ) -> Option<&'c str> {
        let main = self.main_container(cpu);
        all.min_by_key(|container| container.map(|name| name != main)).flatten()
    }

    pub(in crate::hpa) fn has_example(&self) -> bool {
        self.example.is_some()
    }

    /// Whether it runs only before the others start.
    pub(in crate::hpa) fn is_init_container(&self, name: &str) -> bool {
        let pods = [&self.template].into_iter().chain(self.example.as_ref().map(|(_, spec)| spec));
        pods.flat_map(PodSpec::init_containers).any(|init| init.name() == name && !init.is_sidecar())
    }

    pub(in crate::hpa) fn request(&self, sizes: &Sizes, container: Option<&str>) -> Result<i64> {
        let own = |size: &Size| {
            let cause = || format!("container {} has no {} request", size.name, sizes.resource);
            size.request.map(i128::from).ok_or_else(cause)
        };
        let total = match (container, &sizes.own_request) {
            (Some(name), _) => {
                own(sizes.container(name).ok_or_else(|| self.refuse(format!("has no container {name}")))?)
            }
            (None, Some(own)) => own.clone(),
            (None, None) => sizes.containers.iter().map(own).sum(),
        };
        let resource = if sizes.resource == CPU { "CPU" } else { &sizes.resource };
        match total.map_err(|cause| self.refuse(format!("{cause}, so no utilization can be worked out")))? {
            ..=0 => Err(self.refuse(format!("requests no {resource}, so there is nothing to measure usage against"))),
            total => Ok(narrowed(total)),
        }
    }
}

impl Sizes {
    pub(in crate::hpa) fn container(&self, name: &str) -> Option<&Size> {
        self.containers.iter().find(|size| size.name == name)
    }

    pub(in crate::hpa) fn is_requested_as_a_whole(&self) -> bool {
        self.own_request.is_some()
    }

    /// What the scheduler sets aside for the pod.
    pub(in crate::hpa) fn reserved(&self) -> i64 {
        let of_containers = self.containers.iter().filter_map(|size| size.request).map(i128::from).sum();
        narrowed(self.own_request.clone().and_then(Result::ok).unwrap_or(of_containers))
    }

    /// The template has the last word on its own containers, since it may be newer than the pod.
    fn complete(&mut self, running: impl Iterator<Item = Size>) {
        let positions: BTreeMap<_, _> = self.containers.iter().map(|size| size.name.clone()).zip(0..).collect();
        let (mut injected, resource) = (BTreeSet::new(), &self.resource);
        for real in running {
            let Some(own) = positions.get(&real.name).and_then(|position| self.containers.get_mut(*position)) else {
                injected.insert(real.name.clone());
                self.containers.push(real);
                continue;
            };
            if own.fill(ContainerDefaults { request: real.request, limit: real.limit }) {
                self.notes.push(format!("the pods give the {resource} that the template does not set"));
            }
            if let Some([written, served]) = own.request.zip(real.request).filter(|(a, b)| a != b).map(<[_; 2]>::from) {
                let (name, [written, served]) = (&own.name, [written, served].map(Quantity::from_milli));
                let message = format!(
                    "container {name} requests {served} of {resource} in the newest pod and {written} in the template, \
                     which is what counts here"
                );
                self.warnings.push(UsageWarning::new("PodDiffers", message));
            }
        }
        if !injected.is_empty() {
            let injected = listed(injected);
            self.notes.push(format!("the pods also run {injected}, which the template lacks; that counts here"));
        }
    }
}

impl Size {
    /// An API server copies a limit to the request that a container lacks, before any LimitRange has a say.
    fn of(container: &Container, resource: &str) -> Self {
        let limit = container.resources.limit(resource).map(narrowed);
        let request = container.resources.request(resource).map(narrowed).or(limit);
        // A limit of 0 is none.
        Self { name: container.name().into(), request, limit: limit.filter(|limit| *limit > 0) }
    }

    /// Says whether that changed anything.
    fn fill(&mut self, defaults: ContainerDefaults) -> bool {
        let before = (self.request, self.limit);
        (self.request, self.limit) =
            (self.request.or(defaults.request), self.limit.or(defaults.limit.filter(|it| *it > 0)));
        before != (self.request, self.limit)
    }
}

fn narrowed(milli: i128) -> i64 {
    milli.clamp(0, i64::MAX.into()) as i64
}
