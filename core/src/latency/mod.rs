//! OpenShift's worker latency profiles.
//!
//! An administrator picks one profile for the cluster. Each control plane operator turns it into arguments of
//! its operand ([`observe`]), rolls them out as numbered revisions ([`match_revisions`]), refuses a jump from
//! one extreme to the other ([`check_rejection`]) and reports how far it is ([`reconcile`]).
//!
//! It follows `openshift/library-go` at `93ac9206ae34`: `pkg/operator/latencyprofilecontroller` and
//! `pkg/operator/configobserver/node`. The built-in tables are in `pkg/operator/configobservation/node` of
//! `openshift/cluster-kube-apiserver-operator` at `c813e820bb94` and
//! `openshift/cluster-kube-controller-manager-operator` at `4e72164b8bc5`.

mod arguments;
mod matching;
pub(crate) mod objects;
mod observer;
pub(crate) mod profiles;
mod reconciler;
mod registry;
mod rejection;
mod revisions;
mod settings;
mod why;

pub use matching::{MatchReason, RevisionMatch, match_revisions};
pub use observer::{Observation, ObserveRequest, Suppressor, observe};
pub use reconciler::reconcile;
pub(crate) use rejection::refusal;
pub use rejection::{ProfileRejection, check_rejection};
pub use revisions::RevisionsRequest;
pub use settings::{BuiltInOperator, LatencyConfig, RejectionScenario, Settings};
