//! Walks checked JSON text in place.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::iter;

use serde::Deserialize;

use super::decode::{Decoder, OnUnknown};
use super::word::{ALL_MARKED, Word};
use crate::Result;

/// The text of one value that has passed [`super::check`], without white space around it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Raw<'a>(&'a str);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Null,
    Bool,
    Number,
    String,
    List,
    Object,
}

impl Shape {
    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool => "true or false",
            Self::Number => "a number",
            Self::String => "a string",
            Self::List => "a list",
            Self::Object => "an object",
        }
    }
}

impl<'a> Raw<'a> {
    pub(crate) const NULL: Self = Self("null");
    pub(crate) const EMPTY_OBJECT: Self = Self("{}");

    pub(super) fn checked(text: &'a str) -> Self {
        Self(text)
    }

    pub(crate) fn text(self) -> &'a str {
        self.0
    }

    pub(crate) fn shape(self) -> Shape {
        Cursor::new(self).shape()
    }

    pub(crate) fn is_null(self) -> bool {
        self.shape() == Shape::Null
    }

    pub(crate) fn decode<T: Deserialize<'a>>(self) -> Result<T> {
        T::deserialize(&mut Decoder { cursor: Cursor::new(self), on_unknown: OnUnknown::Ignore })
    }

    /// For a request's own part, in which an unknown field is a misspelt one.
    pub(crate) fn decode_strictly<T: Deserialize<'a>>(self) -> Result<T> {
        T::deserialize(&mut Decoder { cursor: Cursor::new(self), on_unknown: OnUnknown::Refuse })
    }

    pub(crate) fn as_str(self) -> Option<Cow<'a, str>> {
        (self.shape() == Shape::String).then(|| Cursor::new(self).string())
    }

    /// An integer literal that fits 64 bits. Go reads any other number as a float.
    pub(crate) fn as_i64(self) -> Option<i64> {
        self.0.parse().ok()
    }

    pub(crate) fn as_f64(self) -> Option<f64> {
        self.0.parse().ok()
    }

    /// An object's members as written; none for any other value.
    pub(crate) fn entries(self) -> impl Iterator<Item = (Cow<'a, str>, Self)> {
        let mut cursor = Cursor::inside(self, Shape::Object);
        iter::from_fn(move || cursor.advance().then(|| (cursor.key(), cursor.value()))).fuse()
    }

    /// An object's members by key.
    pub(crate) fn members(self) -> BTreeMap<Cow<'a, str>, Self> {
        self.sorted_entries().into_iter().collect()
    }

    /// As [`Self::members`], where they are only gone through.
    pub(super) fn sorted_entries(self) -> Vec<(Cow<'a, str>, Self)> {
        let mut entries = Vec::with_capacity(8);
        entries.extend(self.entries());
        if !entries.is_sorted_by(|(a, _), (b, _)| a < b) {
            entries.reverse();
            entries.sort_by(|(a, _), (b, _)| a.cmp(b));
            entries.dedup_by(|(a, _), (b, _)| a == b);
        }
        entries
    }

    /// The member with this key, unless it is null.
    pub(crate) fn get(self, key: &str) -> Option<Self> {
        self.path(&[key])
    }

    /// As [`Self::get`], several levels down. Only the last value is passed to its end.
    pub(crate) fn path(self, keys: &[&str]) -> Option<Self> {
        let mut cursor = Cursor::new(self);
        keys.iter().all(|key| cursor.seek(key)).then(|| cursor.value())
    }

    /// A list's elements; none for any other value.
    pub(crate) fn items(self) -> impl Iterator<Item = Self> {
        let mut cursor = Cursor::inside(self, Shape::List);
        iter::from_fn(move || cursor.advance().then(|| cursor.value())).fuse()
    }
}

/// Equal in meaning: the order of keys and the spelling of strings and numbers play no part.
impl PartialEq for Raw<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
            || match (self.shape(), other.shape()) {
                (Shape::Object, Shape::Object) => self.sorted_entries() == other.sorted_entries(),
                (Shape::List, Shape::List) => self.items().eq(other.items()),
                (Shape::String, Shape::String) => self.as_str() == other.as_str(),
                (Shape::Number, Shape::Number) => match (self.as_i64(), other.as_i64()) {
                    (Some(a), Some(b)) => a == b,
                    _ => self.as_f64() == other.as_f64(),
                },
                _ => false,
            }
    }
}

/// A position in checked text, always at the start of a value, a key, a comma or a closing bracket.
pub(super) struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(raw: Raw<'a>) -> Self {
        Self { text: raw.0, at: 0 }
    }

    fn inside(raw: Raw<'a>, shape: Shape) -> Self {
        let mut cursor = Self::new(if raw.shape() == shape { raw } else { Raw("[]") });
        cursor.step();
        cursor
    }

    pub(super) fn position(&self) -> usize {
        self.at
    }

    #[inline]
    fn byte(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    #[inline]
    pub(super) fn shape(&self) -> Shape {
        match self.byte() {
            Some(b'{') => Shape::Object,
            Some(b'[') => Shape::List,
            Some(b'"') => Shape::String,
            Some(b't' | b'f') => Shape::Bool,
            Some(b'n') | None => Shape::Null,
            Some(_) => Shape::Number,
        }
    }

    /// Passes one bracket, comma or colon.
    #[inline]
    pub(super) fn step(&mut self) {
        self.at += 1;
        self.pass_space();
    }

    #[inline]
    fn pass_space(&mut self) {
        while self.byte().is_some_and(|byte| byte <= b' ') {
            self.at += 1;
        }
    }

    /// Moves to the next element or member. If there is none, passes the closing bracket.
    #[inline]
    pub(super) fn advance(&mut self) -> bool {
        let byte = self.byte();
        if matches!(byte, Some(b',' | b']' | b'}')) {
            self.step();
        }
        !matches!(byte, Some(b']' | b'}') | None)
    }

    /// Moves from the start of an object to the value that [`Raw::get`] gives, if there is one.
    fn seek(&mut self, key: &str) -> bool {
        if self.shape() != Shape::Object {
            return false;
        }
        self.step();
        while self.advance() {
            if self.key() == key && self.shape() != Shape::Null {
                return true;
            }
            self.value();
        }
        false
    }

    /// Passes a member's key and colon.
    #[inline]
    pub(super) fn key(&mut self) -> Cow<'a, str> {
        let key = self.string();
        self.step();
        key
    }

    /// Passes a string.
    #[inline]
    pub(super) fn string(&mut self) -> Cow<'a, str> {
        let (bytes, start) = (self.text.as_bytes(), self.at + 1);
        let end = next_quote_or_escape(bytes, start);
        if bytes.get(end) != Some(&b'"') {
            return self.escaped_string().into();
        }
        self.at = end;
        self.step();
        self.text.get(start..end).unwrap_or_default().into()
    }

    #[cold]
    fn escaped_string(&mut self) -> String {
        serde_json::from_str(self.value().0).unwrap_or_default()
    }

    /// Passes a number without sign or exponent and of at most 15 digits, as most samples of a series are. Its digits
    /// and its power of ten are both exact in a float, so their quotient is the nearest one.
    #[inline]
    pub(super) fn short_decimal(&mut self) -> Option<f64> {
        const POWERS: [f64; 15] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
        let (bytes, mut digits) = (self.text.as_bytes(), 0i64);
        let mut pass_digits = |mut at: usize| {
            while let Some(digit @ b'0'..=b'9') = bytes.get(at) {
                digits = digits.wrapping_mul(10).wrapping_add((digit - b'0').into());
                at += 1;
            }
            at
        };
        let point = pass_digits(self.at);
        let end = if bytes.get(point) == Some(&b'.') { pass_digits(point + 1) } else { point };
        let places = end.saturating_sub(point + 1);
        if !(1..=15).contains(&(point - self.at + places)) || matches!(bytes.get(end), Some(b'e' | b'E')) {
            return None;
        }
        let number = digits as f64 / POWERS.get(places)?;
        self.at = end;
        self.pass_space();
        Some(number)
    }

    /// Passes one whole value.
    #[inline]
    pub(super) fn value(&mut self) -> Raw<'a> {
        let (bytes, start) = (self.text.as_bytes(), self.at);
        self.at = match self.shape() {
            Shape::String => end_of_string(bytes, start),
            Shape::List | Shape::Object => end_of_container(bytes, start),
            _ => end_of_scalar(bytes, start),
        };
        let raw = self.text.get(start..self.at).map_or(Raw::NULL, Raw);
        self.pass_space();
        raw
    }
}

fn end_of_scalar(bytes: &[u8], mut at: usize) -> usize {
    while bytes.get(at).is_some_and(|byte| !matches!(byte, b',' | b']' | b'}' | ..=b' ')) {
        at += 1;
    }
    at
}

#[inline]
fn end_of_string(bytes: &[u8], quote: usize) -> usize {
    let mut at = next_quote_or_escape(bytes, quote + 1);
    while bytes.get(at) == Some(&b'\\') {
        at = next_quote_or_escape(bytes, at + 2);
    }
    at + 1
}

/// Most strings end within two or three words, so a word at a time beats a call to a vector search.
#[inline]
fn next_quote_or_escape(bytes: &[u8], mut at: usize) -> usize {
    while let Some(word) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        match Word::of(word).marks([b'"', b'\\']) {
            0 => at += word.len(),
            marks => return at + Word::first(marks),
        }
    }
    while bytes.get(at).is_some_and(|byte| !matches!(byte, b'"' | b'\\')) {
        at += 1;
    }
    at
}

/// Whole words are passed without a branch for each string.
fn end_of_container(bytes: &[u8], mut at: usize) -> usize {
    let (mut depth, mut is_quoted) = (0usize, false);
    while let Some(rest @ [_, ..]) = bytes.get(at..) {
        let word = Word::padded(rest);
        if !word.may_have_bracket_or_backslash() {
            (at, is_quoted) = (at + 8, is_quoted ^ (word.marks_quoted() >> 63 == 1));
            continue;
        }
        let (word, width) = word.without_escaped();
        let quoted = word.marks_quoted() ^ (ALL_MARKED * u64::from(is_quoted));
        let [opening, closing] = word.marks_brackets().map(|marks| marks & !quoted);
        if depth <= Word::count(closing)
            && let Some(last) = last_closing(opening, closing, depth)
        {
            return at + last + 1;
        }
        depth = (depth + Word::count(opening)).saturating_sub(Word::count(closing));
        (at, is_quoted) = (at + width, quoted >> 63 == 1);
    }
    at
}

/// The position in a word at which no bracket is left open, if `depth` were open before it.
#[inline]
fn last_closing(opening: u64, mut closing: u64, depth: usize) -> Option<usize> {
    let mut closed = 0;
    while closing != 0 {
        closed += 1;
        if closed == depth + Word::count(opening & (closing ^ (closing - 1))) {
            return Some(Word::first(closing));
        }
        closing &= closing - 1;
    }
    None
}
