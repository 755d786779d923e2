//! The Kubernetes vocabulary that every area shares, in the forms that Go reads and writes.

mod amount;
mod condition;
mod constraint;
pub(crate) mod cron;
mod digest;
mod duration;
pub(crate) mod error;
mod int_or_percent;
pub(crate) mod json;
mod kind;
mod label_index;
mod meta;
pub(crate) mod objects;
mod quantity;
mod selector;
mod text;
mod time;
mod version;
mod zero;

pub use duration::Duration;
pub use int_or_percent::IntOrPercent;
pub use json::Json;
pub use kind::Reference;
pub use text::steers_text;
pub use time::Time;

pub(crate) use amount::Amount;
pub(crate) use condition::{Condition, Conditions, Report, Reporting};
pub(crate) use constraint::Constraint;
pub(crate) use digest::{sha256, sha256_hex};
pub(crate) use kind::{Kind, check_spelling, group_of};
pub(crate) use label_index::{LabelIndex, SelectorIndex, rarest, terms_of};
pub(crate) use meta::{Labels, Metadata, ObjectMeta, OwnerReference, is_true, parse_bool};
pub(crate) use quantity::Quantity;
pub(crate) use selector::{LabelSelector, Selector, is_dns_label, is_label_key};
pub(crate) use text::{Parsed, in_words, listed, listed_of, quoted, text_form};
pub(crate) use time::{LONGEST_SPAN, PreciseTime, calendar_span};
pub(crate) use version::Version;
pub(crate) use zero::{is_zero, or_zero_time};

/// The annotation in which `kubectl apply` keeps the manifest.
pub(crate) const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
