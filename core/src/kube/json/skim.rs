//! A quick look that passes ordinary JSON. It builds nothing and explains nothing: what it does not pass, the full
//! check decides.

use super::word::Word;
use crate::limits;

/// With so many digits before the point, and no exponent, a number is within the range of a float.
const SAFE_DIGITS: usize = 308;

/// The keys so far of the objects that are open.
type Keys<'t> = Vec<&'t [u8]>;

/// Whether this UTF-8 text is sure to be one JSON value within the limits, in which no object repeats a key.
pub(super) fn passes(text: &[u8]) -> bool {
    value(space(text), limits::NESTING, &mut Keys::with_capacity(48)).is_some_and(|rest| space(rest).is_empty())
}

/// This function and the ones below give the text that follows what they have passed.
#[inline(always)]
fn value<'t>(text: &'t [u8], levels: usize, keys: &mut Keys<'t>) -> Option<&'t [u8]> {
    match text {
        [b'"', rest @ ..] => string(rest, false),
        [b'0'..=b'9', ..] => number(text),
        [b'{', rest @ ..] => object(space(rest), levels.checked_sub(1)?, keys),
        [b'[', rest @ ..] => list(space(rest), levels.checked_sub(1)?, keys),
        [b'-', rest @ ..] => number(rest),
        _ => [&b"null"[..], b"true", b"false"].iter().find_map(|word| text.strip_prefix(*word)),
    }
}

fn list<'t>(mut text: &'t [u8], levels: usize, keys: &mut Keys<'t>) -> Option<&'t [u8]> {
    if let [b']', rest @ ..] = text {
        return Some(rest);
    }
    loop {
        match space(value(text, levels, keys)?) {
            [b',', rest @ ..] => text = space(rest),
            other => return other.strip_prefix(b"]"),
        }
    }
}

fn object<'t>(mut text: &'t [u8], levels: usize, keys: &mut Keys<'t>) -> Option<&'t [u8]> {
    if let [b'}', rest @ ..] = text {
        return Some(rest);
    }
    // Each key sets a bit for its length and first letter. Keys are compared only if two set the same.
    let (outer, mut marks) = (keys.len(), 0u64);
    let end = loop {
        let key = text.strip_prefix(b"\"")?;
        let after_key = string(key, true)?;
        let key = key.get(..key.len() - after_key.len())?;
        marks |= 1 << (key.len().wrapping_mul(7).wrapping_add((*key.first()?).into()) % 64);
        keys.push(key);
        match space(value(space(space(after_key).strip_prefix(b":")?), levels, keys)?) {
            [b',', rest @ ..] => text = space(rest),
            other => break other.strip_prefix(b"}")?,
        }
    };
    let own = keys.get_mut(outer..)?;
    let are_distinct = marks.count_ones() as usize == own.len() || are_distinct(own);
    keys.truncate(outer);
    are_distinct.then_some(end)
}

fn are_distinct(keys: &mut [&[u8]]) -> bool {
    keys.sort_unstable_by_key(|key| (key.len(), *key));
    keys.is_sorted_by(|a, b| a != b)
}

#[inline]
fn string(mut text: &[u8], is_key: bool) -> Option<&[u8]> {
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
            // This may be another spelling of some other key.
            [b'\\', b'u' | b'/', ..] if is_key => return None,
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
