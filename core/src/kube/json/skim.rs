//! A quick look that passes ordinary JSON. It builds nothing and explains nothing: what it does not pass, the full
//! check decides.

use super::word::Word;
use crate::limits;

/// With so many digits before the point, and no exponent, a number is within the range of a float.
const SAFE_DIGITS: usize = 308;

/// Whether this UTF-8 text is sure to be one JSON value within the limits.
pub(super) fn passes(text: &[u8]) -> bool {
    value(space(text), limits::NESTING).is_some_and(|rest| space(rest).is_empty())
}

/// This function and the ones below give the text that follows what they have passed.
#[inline(always)]
fn value(text: &[u8], levels: usize) -> Option<&[u8]> {
    match text {
        [b'"', rest @ ..] => string(rest),
        [b'0'..=b'9', ..] => number(text),
        [b'{', rest @ ..] => object(space(rest), levels.checked_sub(1)?),
        [b'[', rest @ ..] => list(space(rest), levels.checked_sub(1)?),
        [b'-', rest @ ..] => number(rest),
        _ => [&b"null"[..], b"true", b"false"].iter().find_map(|word| text.strip_prefix(*word)),
    }
}

fn list(mut text: &[u8], levels: usize) -> Option<&[u8]> {
    if let [b']', rest @ ..] = text {
        return Some(rest);
    }
    loop {
        match space(value(text, levels)?) {
            [b',', rest @ ..] => text = space(rest),
            other => return other.strip_prefix(b"]"),
        }
    }
}

fn object(mut text: &[u8], levels: usize) -> Option<&[u8]> {
    if let [b'}', rest @ ..] = text {
        return Some(rest);
    }
    loop {
        let member = space(string(text.strip_prefix(b"\"")?)?).strip_prefix(b":")?;
        match space(value(space(member), levels)?) {
            [b',', rest @ ..] => text = space(rest),
            other => return other.strip_prefix(b"}"),
        }
    }
}

fn string(mut text: &[u8]) -> Option<&[u8]> {
    loop {
        while let Some((word, rest)) = text.split_first_chunk() {
            let marks = Word::of(word).marks([b'"', b'\\']) | Word::of(word).marks_below(b' ');
            if marks != 0 {
                text = text.get(Word::first(marks)..)?;
                break;
            }
            text = rest;
        }
        text = match skip(text, |byte| !matches!(byte, b'"' | b'\\' | ..b' ')) {
            [b'"', rest @ ..] => return Some(rest),
            [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', rest @ ..] => rest,
            // This may be half of a surrogate pair.
            [b'\\', b'u', b'd' | b'D', ..] => return None,
            [b'\\', b'u', a, b, c, d, rest @ ..] if [a, b, c, d].into_iter().all(u8::is_ascii_hexdigit) => rest,
            _ => return None,
        };
    }
}

#[inline(always)]
fn number(text: &[u8]) -> Option<&[u8]> {
    let mut rest = text.strip_prefix(b"0").or_else(|| digits(text))?;
    if text.len() - rest.len() > SAFE_DIGITS {
        return None;
    }
    if let [b'.', fraction @ ..] = rest {
        rest = digits(fraction)?;
    }
    match rest {
        [b'e' | b'E', b'-', exponent @ ..] => digits(exponent),
        _ => Some(rest),
    }
}

#[inline(always)]
fn digits(text: &[u8]) -> Option<&[u8]> {
    Some(skip(text, |byte| byte.is_ascii_digit())).filter(|rest| rest.len() < text.len())
}

#[inline(always)]
fn space(text: &[u8]) -> &[u8] {
    skip(text, |byte| matches!(byte, b' ' | b'\n' | b'\r' | b'\t'))
}

#[inline(always)]
fn skip(mut text: &[u8], is_skipped: impl Fn(u8) -> bool) -> &[u8] {
    while let [first, rest @ ..] = text
        && is_skipped(*first)
    {
        text = rest;
    }
    text
}
