//! OpenShift's worker latency profiles.
//!
//! An administrator picks one profile for the cluster. Each control plane operator turns it into arguments of
//! its operand ([`observe`]), rolls them out as numbered revisions ([`match_revisions`]), refuses a jump from
//! one extreme to the other ([`check_rejection`]) and reports how far it is ([`reconcile`]).

mod arguments;
mod matching;
pub(crate) mod objects;
mod observer;
pub(crate) mod profiles;
mod reconciler;
mod rejection;
mod revisions;
mod settings;
mod wiring;

pub use matching::{MatchReason, RevisionMatch, match_revisions};
pub use observer::{Observation, ObserveRequest, Suppressor, observe};
pub use reconciler::reconcile;
pub use rejection::{ProfileRejection, check_rejection};
pub use revisions::RevisionsRequest;
pub use settings::{BuiltInOperator, LatencyConfig, RejectionScenario, Settings};
