//! Versions, read as leniently as Go's `Masterminds/semver` reads them.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use super::quoted;
use crate::{Error, Result};

/// `v?N(.N)?(.N)?(-pre)?(+build)?`. A missing number is 0, and leading zeros are dropped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Version {
    pub(crate) major: u64,
    pub(crate) minor: u64,
    pub(crate) patch: u64,
    pub(crate) pre_release: String,
    pub(crate) build: String,
}

impl Version {
    /// As `parse`, but a numeric pre-release word may start with a zero, as older releases of the library allowed.
    pub(crate) fn parse_loosely(text: &str) -> Result<Self> {
        Self::split(text).ok_or_else(|| not_a_version(text))
    }

    fn split(text: &str) -> Option<Self> {
        let (rest, build) = split_words(text.strip_prefix('v').unwrap_or(text), '+')?;
        let (rest, pre_release) = split_words(rest, '-')?;
        let mut numbers = rest.splitn(3, '.').map(|digits| is_numeric(digits).then(|| digits.parse().ok()).flatten());
        let mut next = || numbers.next().unwrap_or(Some(0));
        Some(Self {
            major: next()?,
            minor: next()?,
            patch: next()?,
            pre_release: pre_release.into(),
            build: build.into(),
        })
    }

    /// Major and minor, which order as a pair: `version.release() < (1, 34)`.
    pub(crate) fn release(&self) -> (u64, u64) {
        (self.major, self.minor)
    }

    /// The three numbers, which order as Gardener's validation orders versions.
    pub(crate) fn numbers(&self) -> [u64; 3] {
        [self.major, self.minor, self.patch]
    }

    /// Semantic precedence: a pre-release comes before its release, and the build plays no part.
    pub(crate) fn precedence(&self, other: &Self) -> Ordering {
        let rank = |version: &Self| (version.numbers(), version.pre_release.is_empty());
        rank(self).cmp(&rank(other)).then_with(|| words(&self.pre_release).cmp(words(&other.pre_release)))
    }
}

/// Numbers order by value, and before other words.
fn words(pre_release: &str) -> impl Iterator<Item = Result<u64, &str>> {
    pre_release.split('.').map(|word| word.parse().map_err(|_| word))
}

/// Cuts off the dot-separated words that follow `mark`.
fn split_words(text: &str, mark: char) -> Option<(&str, &str)> {
    let Some((head, words)) = text.split_once(mark) else {
        return Some((text, ""));
    };
    let is_word =
        |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    words.split('.').all(is_word).then_some((head, words))
}

fn is_numeric(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

fn not_a_version(text: &str) -> Error {
    Error::invalid(format!("must be a version such as \"1.33.2\", got {}", quoted(text)))
}

impl FromStr for Version {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let version = Self::parse_loosely(text)?;
        let is_padded = |word: &str| is_numeric(word) && word.len() > 1 && word.starts_with('0');
        if version.pre_release.split('.').any(is_padded) {
            return Err(not_a_version(text));
        }
        Ok(version)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)?;
        for (mark, words) in [('-', &self.pre_release), ('+', &self.build)] {
            if !words.is_empty() {
                write!(f, "{mark}{words}")?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_ordered_by_precedence() {
        let rising = ["1.9.0", "1.10.0-2", "1.10.0-10", "1.10.0-rc", "1.10.0-rc.1", "v1.10+b", "1.10.1"];
        let versions = rising.map(|text| text.parse::<Version>().unwrap());
        assert!(versions.windows(2).all(|pair| pair[0].precedence(&pair[1]).is_lt()));
    }

    #[test]
    fn fills_in_and_normalises() {
        assert_eq!("v1.033-rc.1+b-7".parse::<Version>().unwrap().to_string(), "1.33.0-rc.1+b-7");
        for text in ["", "1.", "1.2.3.4", "1.x", "1-", "1+", "1-rc..1", "1-01", " 1"] {
            assert!(text.parse::<Version>().is_err(), "{text}");
        }
    }
}
