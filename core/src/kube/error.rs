//! The one error type: a code, a place and a cause.

use std::fmt::{self, Display};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Reference;

/// The result of an operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The class of an [`Error`], for programs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum ErrorCode {
    /// The request is not JSON.
    InvalidJson,
    /// The request is JSON, but not what the operation takes.
    InvalidRequest,
    /// No operation has this name.
    UnknownOperation,
    /// The request is past one of the limits.
    LimitExceeded,
    /// A fault in reckon itself.
    Internal,
}

/// Why a request could not be answered. A check that says no is a result, not an error.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    code: ErrorCode,
    cause: String,
    /// Counted from the root of `object` if there is one, else from the root of the request.
    field: String,
    object: Option<Reference>,
    /// Where `object` stands in the request's `objects`.
    position: Option<usize>,
}

impl Error {
    /// An error that names no place yet.
    pub fn new(code: ErrorCode, cause: impl Into<String>) -> Self {
        Self(Box::new(Details { code, cause: cause.into(), field: String::new(), object: None, position: None }))
    }

    /// The class of the error.
    pub fn code(&self) -> ErrorCode {
        self.0.code
    }

    /// What is wrong, without the place. `Display` gives both.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }

    /// The place in the request, such as `objects[2].spec.pools[0].minimum`.
    pub fn path(&self) -> Option<String> {
        let path = match self.0.position {
            Some(position) => join(&format!("objects[{position}]"), &self.0.field),
            None => self.0.field.clone(),
        };
        (!path.is_empty()).then_some(path)
    }

    /// The Kubernetes object that the error is in, if it is in one of the request's `objects`.
    pub fn object(&self) -> Option<&Reference> {
        self.0.object.as_ref()
    }

    pub(crate) fn invalid(cause: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidRequest, cause)
    }

    pub(crate) fn required(field: impl Display) -> Self {
        Self::invalid("is required").at(field)
    }

    /// A field that every whole object of its kind has is missing.
    pub(crate) fn partial(field: impl fmt::Display) -> Self {
        Self::invalid(
            "is missing, so the object is cut short or is only a patch; render patches first, with kubectl kustomize",
        )
        .at(field)
    }

    /// `what` is a plural noun: "zones", "bytes".
    pub(crate) fn over_limit(limit: usize, what: &str) -> Self {
        Self::new(ErrorCode::LimitExceeded, format!("has more than the limit of {limit} {what}"))
    }

    /// The place within [`Self::object`], or within the request if there is none.
    pub(crate) fn field(&self) -> &str {
        &self.0.field
    }

    /// Puts `parent` (a field, a dotted path or `[index]`) in front of the place.
    pub(crate) fn at(mut self, parent: impl Display) -> Self {
        if self.0.object.is_none() {
            self.0.field = join(&parent.to_string(), &self.0.field);
        }
        self
    }

    /// Anchors the place in one object. Later calls of [`Self::at`] leave it alone.
    pub(crate) fn in_object(mut self, object: Reference, position: Option<usize>) -> Self {
        if self.0.object.is_none() {
            self.0.object = Some(object);
            self.0.position = position;
        }
        self
    }
}

fn join(parent: &str, child: &str) -> String {
    if parent.is_empty() || child.is_empty() || child.starts_with('[') {
        format!("{parent}{child}")
    } else {
        format!("{parent}.{child}")
    }
}

impl Display for Details {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(object) = &self.object {
            write!(f, "{object}: ")?;
        }
        if !self.field.is_empty() {
            write!(f, "{}: ", self.field)?;
        }
        f.write_str(&self.cause)
    }
}

/// Adds the place to the error of a result.
pub(crate) trait At {
    /// See [`Error::at`]. With `format_args!`, nothing is formatted unless there is an error.
    fn at(self, parent: impl Display) -> Self;
}

impl<T> At for Result<T> {
    fn at(self, parent: impl Display) -> Self {
        self.map_err(|error| error.at(parent))
    }
}
