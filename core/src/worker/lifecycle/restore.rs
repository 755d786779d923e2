//! The steps of Restore, which adopts the machines that another seed left running.

use serde::Deserialize;

use super::Pass;
use super::deploy::Scaling;
use crate::engine::{Flow, Resource, Stop, why};
use crate::kube::error::At;
use crate::kube::{Json, Kind, Metadata, ObjectMeta};
use crate::plan::Failure;
use crate::worker::WantedDeployment;
use crate::worker::objects::{Shoot, kinds};
use crate::worker::state::{self, States};
use crate::{Error, ErrorCode};

const MACHINE_STATE: &str = "machine-state";

#[derive(Default, Deserialize)]
#[serde(default)]
struct ShootState {
    spec: ShootStateSpec,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ShootStateSpec {
    gardener: Vec<StateEntry>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StateEntry {
    name: String,
    r#type: String,
    data: Option<Json>,
}

impl Resource for ShootState {
    const KIND: Kind<'static> = kinds::SHOOT_STATE;
}

impl Pass<'_, '_> {
    pub(super) fn restore(&mut self, wanted: &[WantedDeployment], shoot: &Shoot) -> Flow {
        let states = self.stored_state(shoot)?;
        let saved = wanted.iter().filter_map(|entry| Some((entry, states.get(&entry.name)?)));
        let saved: Vec<_> = saved.filter(|(_, state)| !state.machine_sets.is_empty()).collect();
        for (entry, state) in &saved {
            // Once the deployment is there, the machine controller may have removed machines for good.
            let is_done = self.attempt_started.is_some()
                && self.draft.object(kinds::DEPLOYMENT, self.namespace, &entry.name).is_some();
            if !is_done {
                self.recreate(kinds::SET, &state.machine_sets)?;
                self.recreate(kinds::MACHINE, &state.machines)?;
            }
        }
        let scaling = Scaling { is_hibernating: shoot.is_hibernating(), has_autoscaler: true };
        self.deploy(saved.iter().map(|(entry, state)| (*entry, state.replicas)), scaling)?;
        if !(shoot.is_hibernating() && shoot.status.hibernated) {
            self.scale_manager(1, "the machines are restored, so their controller can start")?;
        }
        Ok(())
    }

    fn stored_state(&self, shoot: &Shoot) -> Flow<States> {
        if let Some(stored) = &self.worker.status.state {
            return state::unpack(stored)
                .at("status.state")
                .map_err(|error| unreadable(self.worker.object().locate_error(error)));
        }
        let ObjectMeta { namespace, name, .. } = &shoot.metadata;
        let Some(holder) = self.draft.get::<ShootState>(namespace, name)? else {
            let message = format!("the Worker has no status.state, and there is no ShootState {namespace}/{name}");
            return Err(Stop::fail("StateMissing", message));
        };
        match holder.spec.gardener.iter().enumerate().find(|(_, entry)| entry.name == MACHINE_STATE) {
            Some((index, StateEntry { r#type, data: Some(stored), .. })) if r#type == MACHINE_STATE => {
                let states = state::unpack(stored).at(format_args!("spec.gardener[{index}].data"));
                states.map_err(|error| unreadable(holder.object().locate_error(error)))
            }
            _ => Ok(States::new()),
        }
    }

    fn recreate(&mut self, kind: Kind<'_>, saved: &[Json]) -> Flow {
        let here = Json::of(&Metadata { metadata: ObjectMeta::named(self.namespace, "") });
        for object in saved {
            let name = object.decode::<Metadata>().and_then(|object| match object.metadata.name {
                name if name.is_empty() => Err(Error::required("metadata.name")),
                name => Ok(name),
            });
            let name = name.at(format_args!("saved {}", kind.name)).map_err(unreadable)?;
            if self.draft.object(kind, self.namespace, &name).is_none() {
                self.draft.create_as(
                    kind,
                    &object.patched(&here),
                    why("Restored", "it is in the saved machine state"),
                )?;
            }
        }
        Ok(())
    }
}

fn unreadable(error: Error) -> Stop {
    match error.code() {
        ErrorCode::LimitExceeded => error.into(),
        _ => Failure::caused_by("StateUnreadable", &error).into(),
    }
}
