//! Ranges of versions, as Go's `Masterminds/semver` reads them: `>= 1.30, < 1.34 || 1.35.x`.

use std::cmp::Ordering;
use std::marker::PhantomData;
use std::str::FromStr;

use serde::{Deserialize, Deserializer};

use super::{Parsed, Version, quoted};
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Constraint {
    pub(crate) text: String,
    /// All terms of one of these must hold.
    alternatives: Vec<Vec<Term>>,
}

#[derive(Clone, Debug, PartialEq)]
struct Term {
    operator: Operator,
    version: Version,
    /// How many numbers are given. With fewer than three, the version stands for a range.
    given: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Operator {
    Within,
    Outside,
    Above,
    Below,
    NotBelow,
    NotAbove,
    Tilde,
    Caret,
}

impl Constraint {
    pub(crate) fn admits(&self, version: &Version) -> bool {
        self.alternatives.iter().any(|terms| terms.iter().all(|term| term.admits(version)))
    }
}

impl Term {
    fn parse(operator: &str, text: &str) -> Option<Self> {
        let operator = match operator {
            "" | "=" => Operator::Within,
            "!=" => Operator::Outside,
            ">" => Operator::Above,
            "<" => Operator::Below,
            ">=" | "=>" => Operator::NotBelow,
            "<=" | "=<" => Operator::NotAbove,
            "~" | "~>" => Operator::Tilde,
            "^" => Operator::Caret,
            _ => return None,
        };
        let numbers = text.split(['-', '+']).next()?.trim_start_matches('v');
        let given = numbers.split('.').take_while(|number| !matches!(*number, "x" | "X" | "*")).count();
        let filled = numbers.replace(['x', 'X', '*'], "0");
        Some(Self { operator, version: if given == 3 { text } else { &filled }.parse().ok()?, given })
    }

    fn admits(&self, version: &Version) -> bool {
        let by_first = |count| version.numbers().iter().take(count).cmp(self.version.numbers().iter().take(count));
        let order = if self.given == 3 { version.precedence(&self.version) } else { by_first(self.given) };
        let shares = |count: usize| by_first(count.min(self.given)) == Ordering::Equal;
        // A pre-release is in a range only if the term speaks of one.
        (version.pre_release.is_empty() || !self.version.pre_release.is_empty())
            && match self.operator {
                Operator::Within => order.is_eq(),
                Operator::Outside => order.is_ne(),
                Operator::Above => order.is_gt(),
                Operator::Below => order.is_lt(),
                Operator::NotBelow => order.is_ge(),
                Operator::NotAbove => order.is_le(),
                Operator::Tilde => order.is_ge() && shares(2),
                Operator::Caret => order.is_ge() && shares(1),
            }
    }
}

fn terms(alternative: &str) -> Option<Vec<Term>> {
    let mut words = alternative.split([' ', '\t', ',']).filter(|word| !word.is_empty());
    let mut terms: Vec<Term> = Vec::new();
    while let Some(word) = words.next() {
        let version = word.trim_start_matches(['=', '!', '<', '>', '~', '^']);
        let term = if word == "-" {
            terms.last_mut().filter(|lower| lower.operator == Operator::Within)?.operator = Operator::NotBelow;
            Term::parse("<=", words.next()?)
        } else {
            Term::parse(word.strip_suffix(version)?, if version.is_empty() { words.next()? } else { version })
        };
        terms.push(term?);
    }
    (!terms.is_empty()).then_some(terms)
}

impl FromStr for Constraint {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let alternatives = text.split("||").map(terms).collect::<Option<_>>().ok_or_else(|| {
            Error::invalid(format!("must be a range of versions such as \">= 1.32\", got {}", quoted(text)))
        })?;
        Ok(Self { text: text.into(), alternatives })
    }
}

impl<'de> Deserialize<'de> for Constraint {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Parsed(PhantomData))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_partial_version_stands_for_its_range() {
        let versions = ["1.32.9", "1.33.0", "1.33.5", "1.34.0", "2.0.0"];
        for (text, admitted) in [
            ("1.33", "-++--"),
            ("!= 1.33.x", "+--++"),
            ("> 1.33", "---++"),
            (">1.33.0", "--+++"),
            ("<= 1.33", "+++--"),
            ("=> 1.33, < 2", "-+++-"),
            ("~1.33.1", "--+--"),
            ("~> 1", "++++-"),
            ("^1.33.1", "--++-"),
            ("1.32.9 - 1.33 || v2", "+++-+"),
            ("*", "+++++"),
        ] {
            let constraint: Constraint = text.parse().unwrap();
            let signs = versions.map(|version| if constraint.admits(&version.parse().unwrap()) { "+" } else { "-" });
            assert_eq!(signs.concat(), admitted, "{text}");
        }
    }

    #[test]
    fn refuses_what_is_no_range() {
        for text in ["", ">=", "1.33 ||", "- 1.33", ">> 1.33", "1.2.3.4", "newest"] {
            assert!(text.parse::<Constraint>().is_err(), "{text}");
        }
    }
}
