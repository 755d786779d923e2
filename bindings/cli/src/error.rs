//! How a command ends.

use std::fmt::Display;
use std::io;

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
    pub(crate) fn no_if(condition: bool) -> Self {
        if condition { Self::No } else { Self::Done }
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("{0}")]
    Input(String),
    #[error(transparent)]
    Core(#[from] reckon_core::Error),
    /// The reader has seen enough, as `head` does.
    #[error("the output was closed")]
    OutputClosed,
    #[error("cannot write the output: {0}")]
    Output(io::Error),
}

impl Error {
    /// `place` is a file, perhaps with a line, or a flag.
    pub(crate) fn at(place: impl Display, cause: impl Display) -> Self {
        let cause = cause.to_string();
        Self::Input(format!("{place}: {cause}{}", quoting_advice(&cause)))
    }
}

/// The core sees only JSON, so it cannot know that its true, false or number was written as text.
pub(crate) fn quoting_advice(cause: &str) -> &'static str {
    match cause.rsplit_once("must be a string, got ") {
        Some((_, "true or false")) => "; put it in quotes, also if it is yes, no, on or off",
        Some((_, "a number")) => "; put it in quotes",
        _ => "",
    }
}

/// For writing. Reading names its file, through [`Error::at`].
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe { Self::OutputClosed } else { Self::Output(error) }
    }
}
