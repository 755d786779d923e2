//! How a command ends.

use std::fmt::Display;
use std::io;

use reckon_input::Manifests;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// The exit status. Of several, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    Done = 0,
    /// Denied, failed, or changes under `--exit-code`.
    No = 1,
    BadInput = 2,
}

impl Status {
    /// The least that a command on these objects can end with.
    pub(crate) fn of(manifests: &Manifests) -> Self {
        if manifests.faults.is_empty() { Self::Done } else { Self::BadInput }
    }

    pub(crate) fn no_if(condition: bool) -> Self {
        if condition { Self::No } else { Self::Done }
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Input(#[from] reckon_input::Error),
    #[error(transparent)]
    Core(#[from] reckon_core::Error),
    #[error(transparent)]
    Live(#[from] reckon_live::Error),
    #[error("{0}")]
    Usage(String),
    /// The input was read, and does not have `what` the command asks about.
    #[error("{message}")]
    NotFound { what: String, message: String },
    /// Reading names its file, through [`Error::at`].
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
}

impl Error {
    /// `place` is a file, perhaps with a line, or a flag.
    pub(crate) fn at(place: impl Display, cause: impl Display) -> Self {
        reckon_input::Error::at(place, cause).into()
    }
}

/// The core's message about a setting, with the flag in place of the request's field. Golden files hold the core's text.
pub(crate) fn about_settings(message: &str) -> Option<String> {
    let rest = message.strip_prefix("settings.").or_else(|| message.strip_prefix("settings: "))?;
    Some(format!("--settings: {rest}"))
}
