//! Respells an RE2 pattern for `regex-lite`, and weighs it.
//!
//! The engine's own size limit counts bytes of memory, which differ between targets. The weight does not.

use std::iter::Peekable;
use std::str::Chars;

use super::budget::{Abort, Run};
use crate::limits;

/// The most that a pattern's states times its groups may come to: the size of the matcher's table.
const MAX_WEIGHT: usize = 32_768;

/// RE2's bound on `{n,m}`.
const MAX_REPEAT: usize = 1000;

const TOO_LARGE: Abort = Abort::GaveUp("has a regular expression that is too large");

pub(super) struct Pattern {
    pub(super) text: String,
    /// About how many states it compiles to, with each counted repetition written out.
    pub(super) states: usize,
    pub(super) weight: usize,
}

pub(super) fn respell(source: &str) -> Run<Pattern> {
    if source.len() > limits::JQ_BYTES {
        return Err(TOO_LARGE);
    }
    let mut speller = Speller { rest: source.chars().peekable(), out: String::new() };
    // The states so far in each open group, and those of the last thing that can be repeated.
    let (mut outer, mut states, mut last, mut groups) = (Vec::new(), 1_usize, None::<usize>, 1);
    while let Some(c) = speller.rest.next() {
        if let Some(times) = speller.repetition(c)? {
            let repeated = last.take().ok_or_else(|| Abort::error("invalid regular expression: nothing to repeat"))?;
            states += (repeated + 1) * times.max(1) - repeated;
        } else {
            last = match c {
                '(' => {
                    outer.push(std::mem::replace(&mut states, 2));
                    groups += usize::from(speller.group()?);
                    None
                }
                ')' => {
                    speller.out.push(c);
                    Some(std::mem::replace(&mut states, outer.pop().unwrap_or(0)))
                }
                _ => Some(speller.atom(c)?),
            };
            states += last.unwrap_or(0);
        }
        if states * groups > MAX_WEIGHT || outer.len() > limits::JQ_NESTING / 2 {
            return Err(TOO_LARGE);
        }
    }
    Ok(Pattern { text: speller.out, states, weight: states * groups })
}

struct Speller<'s> {
    rest: Peekable<Chars<'s>>,
    out: String,
}

impl Speller<'_> {
    /// If `c` begins a repetition, copies it and gives the number of copies that it compiles to.
    fn repetition(&mut self, c: char) -> Run<Option<usize>> {
        let times = match c {
            '*' | '+' | '?' => 1,
            '{' => match self.count() {
                Some(times) if times <= MAX_REPEAT => times,
                Some(_) => return Err(Abort::error("invalid regular expression: the repeat count is too large")),
                None => return Ok(None),
            },
            _ => return Ok(None),
        };
        self.out.push(c);
        if c == '{' {
            self.copy_through('}');
        }
        self.out.extend(self.rest.next_if_eq(&'?'));
        Ok(Some(times))
    }

    /// The larger number of `n}`, `n,}` or `n,m}`. After anything else, RE2 takes the brace as itself.
    fn count(&self) -> Option<usize> {
        let mut ahead = self.rest.clone();
        let bounds: String = std::iter::from_fn(|| ahead.next_if(|c| c.is_ascii_digit() || *c == ',')).collect();
        ahead.next_if_eq(&'}')?;
        let (least, most) = bounds.split_once(',').filter(|(_, most)| !most.is_empty()).unwrap_or((&bounds, "0"));
        let number = |digits: &str| digits.parse::<u16>().ok().map(usize::from);
        Some(number(least.strip_suffix(',').unwrap_or(least))?.max(number(most)?))
    }

    /// Copies the opening of a group, and says whether it captures.
    fn group(&mut self) -> Run<bool> {
        self.out.push('(');
        if self.rest.next_if_eq(&'?').is_none() {
            return Ok(true);
        }
        self.out.push('?');
        if matches!(self.rest.peek(), Some('P' | '<')) {
            self.copy_through('>');
            return Ok(true);
        }
        self.out.extend(std::iter::from_fn(|| self.rest.next_if(|flag| "imsU-".contains(*flag))));
        match self.rest.peek() {
            Some(':' | ')') => Ok(false),
            _ => Err(Abort::error("invalid regular expression: unknown group or flag")),
        }
    }

    /// Copies a character, an escape or a class, and gives its cost in states.
    fn atom(&mut self, c: char) -> Run<usize> {
        let start = self.out.len();
        match c {
            '[' => self.class()?,
            '\\' => self.escape(false)?,
            '{' => self.out.push_str(r"\{"),
            _ => self.out.push(c),
        }
        Ok(1 + (self.out.len() - start) / 8)
    }

    fn class(&mut self) -> Run {
        self.out.push('[');
        self.out.extend(self.rest.next_if_eq(&'^'));
        self.out.extend(self.rest.next_if_eq(&']').map(|_| r"\]"));
        while let Some(c) = self.rest.next() {
            match c {
                '\\' => self.escape(true)?,
                '[' if self.rest.peek() == Some(&':') => {
                    self.out.push(c);
                    self.copy_through(']');
                }
                // In Rust's dialect these nest classes or combine them.
                '[' | '&' | '~' => self.out.extend(['\\', c]),
                '-' if self.out.ends_with(['-', '[']) || self.rest.peek() == Some(&']') => self.out.push_str(r"\-"),
                _ => self.out.push(c),
            }
            if c == ']' {
                break;
            }
        }
        Ok(())
    }

    fn escape(&mut self, is_in_class: bool) -> Run {
        match self.rest.next() {
            Some('p' | 'P') => return Err(Abort::GaveUp(r"uses a Unicode class (\p) in a regular expression")),
            Some('Q') => return Err(Abort::GaveUp(r"uses \Q in a regular expression")),
            Some('0'..='7') if self.rest.peek().is_some_and(char::is_ascii_digit) => {
                return Err(Abort::GaveUp("uses an octal escape in a regular expression"));
            }
            Some('u' | 'U') | None => return Err(Abort::error("invalid regular expression: unknown escape")),
            Some(c @ ('<' | '>')) => self.out.push(c),
            // RE2's white space has no vertical tab.
            Some('s') => self.out.push_str(if is_in_class { r"\t\n\f\r\x20" } else { r"[\t\n\f\r ]" }),
            Some('S') if !is_in_class => self.out.push_str(r"[^\t\n\f\r ]"),
            Some('x') if self.rest.peek() == Some(&'{') => {
                self.out.push_str(r"\x");
                self.copy_through('}');
            }
            Some(c) => self.out.extend(['\\', c]),
        }
        Ok(())
    }

    /// Copies a name or a number and its closing mark. It stops at anything that could hide a repetition.
    fn copy_through(&mut self, end: char) {
        let is_plain = |c: &char| c.is_ascii_alphanumeric() || "_,:^<".contains(*c);
        self.out.extend(self.rest.next_if_eq(&'{'));
        self.out.extend(std::iter::from_fn(|| self.rest.next_if(is_plain)));
        self.out.extend(self.rest.next_if_eq(&end));
    }
}
