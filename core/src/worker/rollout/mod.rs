//! How a machine deployment replaces its machines under `RollingUpdate`: one pass of the machine controller
//! ([`rollout_step`]), and a whole roll made of such passes ([`rollout`]).
//!
//! It follows `gardener/machine-controller-manager` at `54caf546e0f4`: `pkg/controller/deployment{,_rolling,_sync,_util}.go`
//! and `pkg/controller/machineset{,_util}.go`.

mod pass;
mod step;
mod whole;

pub use step::{CreatedSet, RolloutSet, RolloutStep, RolloutStepRequest, SetSize, rollout_step};
pub use whole::{MachineRollout, RolloutRequest, rollout};

pub(super) use pass::Goal;
pub(super) use whole::{Pace, Roll};
