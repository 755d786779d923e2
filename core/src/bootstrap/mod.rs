//! Kubermatic's initial MachineDeployment.
//!
//! A new user cluster carries the wish for its first workers in an annotation. Once the cluster is healthy,
//! [`reconcile`] checks the wish ([`validate`]), fills it in from the cluster and its datacenter ([`complete`]),
//! creates it in the user cluster and takes the annotation away.

pub(crate) mod completion;
pub(crate) mod deployment;
pub(crate) mod objects;
mod providers;
mod reconciler;
mod rules;
mod settings;
mod shape;
mod site;
pub(crate) mod validation;
mod value;
mod wiring;

pub use completion::{CompleteDeploymentRequest, CompletedDeployment, complete};
pub use reconciler::reconcile;
pub use settings::Settings;
pub use validation::{DeploymentFault, DeploymentValidity, ValidateDeploymentRequest, validate};
