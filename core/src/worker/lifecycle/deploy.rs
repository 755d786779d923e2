//! Writes the MachineDeployments.

use super::Pass;
use crate::Result;
use crate::engine::{View, Why, why};
use crate::kube::{LabelSelector, Labels, Metadata, ObjectMeta};
use crate::worker::WantedDeployment;
use crate::worker::objects::{
    ClassReference, DeploymentSpec, MachineDeployment, NodeTemplate, POOL_LABEL, Template, TemplateSpec, WORKER_LABEL,
    kinds,
};

#[derive(Clone, Copy)]
pub(super) struct Scaling {
    pub(super) is_hibernating: bool,
    pub(super) has_autoscaler: bool,
}

impl Scaling {
    /// `scaled` is what the autoscaler has chosen, or what it starts from.
    fn replicas(self, entry: &WantedDeployment, scaled: i32) -> i32 {
        match self {
            Self { is_hibernating: true, .. } => 0,
            Self { has_autoscaler: false, .. } => entry.minimum,
            _ => scaled,
        }
    }
}

impl Pass<'_, '_> {
    /// Each entry comes with the replicas that a new deployment starts from. Gives the deployments as they are now,
    /// in the order of their names.
    pub(super) fn deploy<'e>(
        &mut self,
        entries: impl IntoIterator<Item = (&'e WantedDeployment, i32)>,
        scaling: Scaling,
    ) -> Result<Vec<View<MachineDeployment>>> {
        if scaling.is_hibernating {
            self.mark_machines("the shoot is hibernating")?;
        }
        let mut deployments = Vec::new();
        for (entry, initial) in entries {
            let is_respecified = match self.draft.get::<MachineDeployment>(self.namespace, &entry.name)? {
                None => {
                    let blank = MachineDeployment {
                        metadata: ObjectMeta::named(self.namespace, &entry.name),
                        ..Default::default()
                    };
                    let new = self.as_wanted(&blank, entry, scaling.replicas(entry, initial));
                    deployments.push(self.draft.create(&new, why_created(entry))?);
                    true
                }
                Some(mut old) => {
                    let present = old.spec.replicas.unwrap_or_default();
                    let new = self.as_wanted(
                        &old,
                        entry,
                        scaling.replicas(entry, present.min(entry.maximum).max(entry.minimum)),
                    );
                    let is_respecified = new.spec != old.spec;
                    if is_respecified || new.metadata != old.metadata {
                        let why = why_changed(&old, &new, entry, scaling);
                        self.draft.edit(&mut old, why, |deployment| *deployment = new)?;
                    }
                    deployments.extend(self.draft.refresh(&mut old)?.then_some(old));
                    is_respecified
                }
            };
            if is_respecified {
                self.respecified.insert(entry.name.clone());
            }
        }
        deployments.sort_by(|a, b| a.name().cmp(b.name()));
        Ok(deployments)
    }

    /// The machine controller does not drain a machine with this label before it deletes it.
    pub(super) fn mark_machines(&mut self, cause: &str) -> Result<()> {
        let why = why("ForceDeletion", format!("{cause}, so the machine goes without a drain"));
        for mut machine in self.draft.list_as::<Metadata>(kinds::MACHINE, Some(self.namespace))? {
            self.draft.edit(&mut machine, why.clone(), |machine| {
                machine.metadata.labels.insert("force-deletion".into(), "True".into());
            })?;
        }
        Ok(())
    }

    fn as_wanted(&self, old: &MachineDeployment, entry: &WantedDeployment, replicas: i32) -> MachineDeployment {
        let mut metadata = old.metadata.clone();
        metadata.labels.insert(POOL_LABEL.into(), entry.pool_name.clone());
        for (key, value) in &entry.cluster_autoscaler_annotations {
            match value.as_str() {
                "" => metadata.annotations.remove(key),
                _ => metadata.annotations.insert(key.clone(), value.clone()),
            };
        }
        let match_labels = Labels::from([("name".into(), entry.name.clone())]);
        let mut labels = match_labels.clone();
        labels.extend(entry.strategy.is_in_place().then(|| (WORKER_LABEL.into(), self.worker.name().into())));
        let annotations = old.spec.template.metadata.annotations.clone();
        let spec = DeploymentSpec {
            replicas: omit_zero(replicas, old.spec.replicas),
            revision_history_limit: Some(0),
            min_ready_seconds: Some(500),
            auto_preserve_failed_machine_max: omit_zero(
                entry.auto_preserve_failed_machine_max,
                old.spec.auto_preserve_failed_machine_max,
            ),
            strategy: entry.strategy.clone(),
            selector: LabelSelector { match_labels, ..LabelSelector::default() },
            template: Template {
                metadata: ObjectMeta { labels, annotations, ..ObjectMeta::default() },
                spec: TemplateSpec {
                    class: ClassReference {
                        api_group: None,
                        kind: kinds::CLASS.name.into(),
                        name: entry.class_name.clone(),
                    },
                    provider_id: None,
                    node_template: NodeTemplate::new(
                        entry.labels.clone(),
                        entry.annotations.clone(),
                        entry.taints.clone(),
                    ),
                    configuration: entry.machine_configuration.clone(),
                },
            },
        };
        MachineDeployment { metadata, spec, ..MachineDeployment::default() }
    }
}

/// Go omits a zero, but does not touch one that is written out already.
fn omit_zero(new: i32, old: Option<i32>) -> Option<i32> {
    (new != 0 || old == Some(0)).then_some(new)
}

fn why_created(entry: &WantedDeployment) -> Why {
    let zone = entry.zone.as_ref().map(|zone| format!(" in zone {zone}")).unwrap_or_default();
    why("DeploymentCreated", format!("pool {} has no deployment{zone} yet", entry.pool_name))
}

fn why_changed(old: &MachineDeployment, new: &MachineDeployment, entry: &WantedDeployment, scaling: Scaling) -> Why {
    let pool = &entry.pool_name;
    let is_rescaled = old.spec.replicas != new.spec.replicas;
    if is_rescaled && scaling.is_hibernating {
        why("Hibernated", "the shoot is hibernating, so its machines are removed")
    } else if old.class() != new.class() {
        let fate = if entry.strategy.is_in_place() { "updated in place" } else { "replaced" };
        why("ClassChanged", format!("pool {pool} has a new hash, so its machines are {fate}"))
    } else if is_rescaled {
        why("Scaled", format!("pool {pool} allows {} to {} machines here", entry.minimum, entry.maximum))
    } else {
        why("DeploymentUpdated", format!("pool {pool} has other settings; its machines stay"))
    }
}
