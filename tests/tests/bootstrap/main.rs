//! Kubermatic's initial MachineDeployment.

mod completion;
mod properties;
mod reconciler;
mod seed;
mod validation;
