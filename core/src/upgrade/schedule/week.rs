//! The filter on ISO 8601 week numbers.

use std::num::IntErrorKind::{NegOverflow, PosOverflow};
use std::str::FromStr;

use crate::kube::quoted;
use crate::{Error, Result};

/// The weeks in which a schedule runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Weeks {
    All,
    Odd,
    Even,
    Only(i8),
    /// A number that no week has.
    Never,
}

impl Weeks {
    pub(crate) fn has(self, week: i8) -> bool {
        match self {
            Self::All => true,
            Self::Odd => week % 2 == 1,
            Self::Even => week % 2 == 0,
            Self::Only(only) => week == only,
            Self::Never => false,
        }
    }
}

impl FromStr for Weeks {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_integer = || text.strip_prefix(['+', '-']).unwrap_or(text).bytes().all(|byte| byte.is_ascii_digit());
        match (text, text.parse::<i8>()) {
            ("", _) => Ok(Self::All),
            ("@odd", _) => Ok(Self::Odd),
            ("@even", _) => Ok(Self::Even),
            (_, Ok(week @ 1..=53)) => Ok(Self::Only(week)),
            (_, Ok(_)) => Ok(Self::Never),
            (_, Err(error)) if matches!(error.kind(), PosOverflow | NegOverflow) && is_integer() => Ok(Self::Never),
            _ => Err(Error::invalid(format!("must be \"@odd\", \"@even\" or a week number, got {}", quoted(text)))),
        }
    }
}
