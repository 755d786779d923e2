//! Kubermatic's initial MachineDeployment.
//!
//! A new user cluster carries the wish for its first workers in an annotation. Once the cluster is healthy,
//! [`reconcile`] checks the wish ([`validate`]), fills it in from the cluster and its datacenter ([`complete`]),
//! creates it in the user cluster and takes the annotation away.
//!
//! It follows `kubermatic/kubermatic` at `2974df5bdca4`: `pkg/machine`, `pkg/validation/nodeupdate` and
//! `pkg/controller/seed-controller-manager/initial-machinedeployment-controller`, with the types of
//! `kubermatic/machine-controller` at `d28a9b4552f1`.

pub(crate) mod completion;
pub(crate) mod deployment;
pub(crate) mod objects;
mod provider_context;
mod providers;
mod reconciler;
mod registry;
mod rules;
mod settings;
mod shape;
pub(crate) mod validation;
mod value;
mod why;

pub use completion::{CompleteDeploymentRequest, CompletedDeployment, complete};
pub use reconciler::reconcile;
pub use settings::Settings;
pub use validation::{DeploymentFault, DeploymentValidity, ValidateDeploymentRequest, validate};
