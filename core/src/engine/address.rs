//! Where an object stands in the store's order.

use std::ops::Range;

use super::Object;
use crate::kube::Kind;

/// A kind and its group, then perhaps a namespace, then perhaps a name. Addresses sort as these parts do, and all that
/// lies under one follows it directly.
///
/// The parts share one buffer, so that a look-up compares plain bytes. A zero ends each part, and every other byte is
/// raised by one, for which UTF-8 leaves room.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Address(Vec<u8>);

impl Address {
    pub(super) fn of(object: &Object) -> Self {
        let reference = object.reference();
        let qualified = object.cluster().map(|cluster| Self::in_cluster(cluster, &reference.namespace));
        Self::new(&[
            &reference.kind,
            reference.group(),
            qualified.as_ref().unwrap_or(&reference.namespace),
            &reference.name,
        ])
    }

    /// Each cluster has namespaces of its own. No namespace has a slash in its name.
    pub(super) fn in_cluster(cluster: &str, namespace: &str) -> String {
        format!("{cluster}/{namespace}")
    }

    /// With `None`, of the whole kind.
    pub(super) fn of_namespace(kind: Kind<'_>, namespace: Option<&str>) -> Self {
        match namespace {
            Some(namespace) => Self::new(&[kind.name, kind.group(), namespace]),
            None => Self::new(&[kind.name, kind.group()]),
        }
    }

    pub(super) fn new(parts: &[&str]) -> Self {
        let room = parts.iter().map(|part| part.len() + 1).sum();
        parts.iter().fold(Self(Vec::with_capacity(room)), |address, part| address.join(part))
    }

    pub(super) fn join(mut self, part: &str) -> Self {
        self.0.extend(part.bytes().map(|byte| byte.wrapping_add(1)));
        self.0.push(0);
        self
    }

    /// Without the last part.
    pub(super) fn parent(&self) -> Self {
        let last = self.0.iter().rev().skip(1).take_while(|byte| **byte != 0).count() + 1;
        Self(self.0.get(..self.0.len().saturating_sub(last)).unwrap_or_default().into())
    }

    /// The third part, if there is one.
    pub(super) fn namespace(&self) -> Option<String> {
        let part = self.0.split_inclusive(|byte| *byte == 0).nth(2)?.split_last()?.1;
        String::from_utf8(part.iter().map(|byte| byte.wrapping_sub(1)).collect()).ok()
    }

    /// The first address past all that lies under this one.
    pub(super) fn end(&self) -> Self {
        let mut end = self.clone();
        end.0.pop();
        end.0.push(1);
        end
    }

    /// This address and all under it.
    pub(super) fn span(self) -> Range<Self> {
        let end = self.end();
        self..end
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorts_and_nests_as_its_parts_do_whatever_they_hold() {
        let words = ["", "\0", "\0\0", "\u{1}", "a", "a\0", "a\0b", "a-b", "b", "\u{10ffff}"];
        let pairs: Vec<_> = words.iter().flat_map(|first| words.map(|second| [*first, second])).collect();
        for a in &pairs {
            assert_eq!(Address::new(a).parent(), Address::new(&a[..1]));
            assert_eq!(Address::new(a).namespace(), None);
            assert_eq!(Address::new(a).join(a[0]).join(a[1]).namespace().as_deref(), Some(a[0]));
            for b in &pairs {
                assert_eq!(Address::new(a).cmp(&Address::new(b)), a.cmp(b), "{a:?} {b:?}");
                assert_eq!(Address::new(&a[..1]).span().contains(&Address::new(b)), a[0] == b[0], "{a:?} {b:?}");
            }
        }
    }
}
