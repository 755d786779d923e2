//! Which of the available updates a new job is pinned to.

use crate::upgrade::objects::Release;

/// The highest version, and the first listed among equals.
pub(super) fn highest(updates: &[Release]) -> Option<&Release> {
    updates.iter().rev().max_by_key(|update| Precedence::of(update.version()))
}

/// A version's place in the order of Go's `x/mod/semver`, which is stricter than `kube::Version`
/// and takes numbers of any size. An invalid version has none, and so is below all others.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Precedence<'a> {
    numbers: [Word<'a>; 3],
    is_release: bool,
    pre_release: Vec<Word<'a>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Word<'a> {
    Number { length: usize, digits: &'a str },
    Text(&'a str),
}

impl<'a> Precedence<'a> {
    fn of(version: &'a str) -> Option<Self> {
        let (rest, build) = version.split_once('+').map_or((version, None), |(rest, build)| (rest, Some(build)));
        let (core, pre_release) = rest.split_once('-').map_or((rest, None), |(core, words)| (core, Some(words)));
        let mut parts = core.splitn(3, '.');
        // Only a version without a suffix may leave numbers out.
        let filler = (core == version).then_some("0");
        let mut number = || Word::of(parts.next().or(filler)?).filter(|word| matches!(word, Word::Number { .. }));
        let numbers = [number()?, number()?, number()?];
        let words = pre_release.into_iter().flat_map(|words| words.split('.')).map(Word::of).collect::<Option<_>>()?;
        let precedence = Self { numbers, is_release: pre_release.is_none(), pre_release: words };
        build.is_none_or(|build| build.split('.').all(is_identifier)).then_some(precedence)
    }
}

impl<'a> Word<'a> {
    fn of(text: &'a str) -> Option<Self> {
        match text.bytes().all(|byte| byte.is_ascii_digit()) {
            _ if !is_identifier(text) => None,
            true if text.len() > 1 && text.starts_with('0') => None,
            true => Some(Self::Number { length: text.len(), digits: text }),
            false => Some(Self::Text(text)),
        }
    }
}

fn is_identifier(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn orders_as_semantic_versioning_does() {
        let rising =
            ["4", "4.9.1", "4.10.0-2", "4.10.0-10", "4.10.0-rc", "4.10.0-rc.1", "4.10", "4.99999999999999999999.0"];
        assert!(rising.map(Precedence::of).is_sorted_by(|a, b| a.is_some() && a < b));
        assert!(Precedence::of("4.16") == Precedence::of("4.16.0+007"));
    }

    #[test]
    fn an_invalid_version_has_no_place() {
        for version in ["", "v4.16.1", "4.016.1", "4.16.1.2", "4.16-rc.1", "4.16+b", "4.16.1-01", "4.16.1-", "4.16.1+"]
        {
            assert!(Precedence::of(version).is_none(), "{version}");
        }
    }
}
