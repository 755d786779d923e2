//! What is wrong with the input, for people.

use std::borrow::Cow;
use std::fmt::Display;

use reckon_core::kube::steers_text;

/// The result of reading.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A place and a cause. It may hold users' text, so show it through [`plain`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    /// `place` is a file, perhaps with a line, or a flag.
    pub fn at(place: impl Display, cause: impl Display) -> Self {
        let cause = cause.to_string();
        Self(format!("{place}: {cause}{}", quoting_advice(&cause)))
    }
}

impl From<reckon_core::Error> for Error {
    fn from(error: reckon_core::Error) -> Self {
        Self(error.to_string())
    }
}

/// The core sees only JSON, so it cannot know that its true, false or number was written as text.
pub fn quoting_advice(cause: &str) -> &'static str {
    match cause.rsplit_once("must be a string, got ") {
        Some((_, "true or false")) => "; put it in quotes, also if it is yes, no, on or off",
        Some((_, "a number")) => "; put it in quotes",
        _ => "",
    }
}

/// Text that may come from a user's file, with everything spelled out that could steer a terminal.
pub fn plain(text: &str) -> Cow<'_, str> {
    if !text.contains(steers_text) {
        return text.into();
    }
    text.chars().map(|c| if steers_text(c) { c.escape_default().to_string() } else { c.into() }).collect()
}
