//! Which of a profile's versions an update goes to.

use crate::kube::{Time, Version};
use crate::worker::profile::{Class, ImageStrategy, OfferedVersion};

#[derive(Clone, Copy)]
pub(super) enum Track {
    Kubernetes,
    Image(ImageStrategy),
}

/// The versions that count for one update, as they stand at its time.
pub(super) struct Targets<'a> {
    listed: Vec<Listed<'a>>,
    current: &'a Version,
}

#[derive(Clone, Copy)]
struct Listed<'a> {
    text: &'a str,
    version: &'a Version,
    class: Class,
}

impl<'a> Targets<'a> {
    pub(super) fn new(offered: impl Iterator<Item = &'a OfferedVersion>, current: &'a Version, at: Time) -> Self {
        let listed = |it: &'a OfferedVersion| Listed {
            text: &it.version.text,
            version: &it.version.parsed,
            class: it.class_at(at),
        };
        Self { listed: offered.map(listed).collect(), current }
    }

    pub(super) fn class_of(&self, text: &str) -> Option<Class> {
        self.listed.iter().find(|listed| listed.text == text).map(|listed| listed.class)
    }

    /// The current minor comes first, however far the strategy would allow.
    pub(super) fn ordinary(&self, track: Track) -> Option<&'a str> {
        self.best(&|version| version.release() == self.current.release()).or_else(|| match track {
            Track::Kubernetes | Track::Image(ImageStrategy::Patch) => None,
            Track::Image(ImageStrategy::Minor) => self.best(&|version| version.major == self.current.major),
            Track::Image(ImageStrategy::Major) => self.best(&|_| true),
        })
    }

    /// One step beyond what an ordinary update may do. It may end on an expired version, which the next one leaves.
    pub(super) fn forced(&self, track: Track) -> Option<&'a str> {
        let &Version { major, minor, .. } = self.current;
        match track {
            Track::Kubernetes => {
                let next = (major, minor.checked_add(1)?);
                self.newest(&|version| version.release() == next)
            }
            Track::Image(ImageStrategy::Patch) => {
                let of_major = self.released().map(|it| it.version).filter(|version| version.major == major);
                let next = of_major.map(|version| version.minor).filter(|other| *other > minor).min()?;
                // Gardener looks for a skipped minor among other majors too, up to the first usable version beyond the next.
                let is_usable_beyond =
                    |it: Listed<'_>| it.version.major == major && it.version.minor > next && it.class != Class::Expired;
                let last_major = if self.released().any(is_usable_beyond) { major } else { u64::MAX };
                let is_skipped =
                    |version: &Version| version.major <= last_major && (minor + 1..next).contains(&version.minor);
                self.step(&|version| version.release() == (major, next), &is_skipped)
            }
            Track::Image(ImageStrategy::Minor) => {
                let next = self.released().map(|it| it.version.major).filter(|other| *other > major).min()?;
                self.step(&|version| version.major == next, &|version| (major + 1..next).contains(&version.major))
            }
            Track::Image(ImageStrategy::Major) => None,
        }
    }

    /// A step over some version, even a preview, ends on the highest one whether or not that is expired.
    fn step(&self, is_within: &dyn Fn(&Version) -> bool, is_skipped: &dyn Fn(&Version) -> bool) -> Option<&'a str> {
        match self.listed.iter().any(|listed| is_skipped(listed.version)) {
            true => self.highest(&|listed| is_within(listed.version)),
            false => self.newest(is_within),
        }
    }

    /// Of those that are higher and not expired, the highest. A deprecated one is the last resort.
    fn best(&self, is_within: &dyn Fn(&Version) -> bool) -> Option<&'a str> {
        let is_usable = |it: &Listed<'_>| {
            it.class != Class::Expired && it.version.precedence(self.current).is_gt() && is_within(it.version)
        };
        self.highest(&|it| it.class != Class::Deprecated && is_usable(it)).or_else(|| self.highest(&is_usable))
    }

    /// The highest. An expired one is the last resort.
    fn newest(&self, is_within: &dyn Fn(&Version) -> bool) -> Option<&'a str> {
        self.highest(&|it| it.class != Class::Expired && is_within(it.version))
            .or_else(|| self.highest(&|it| is_within(it.version)))
    }

    fn highest(&self, counts: &dyn Fn(&Listed<'_>) -> bool) -> Option<&'a str> {
        self.released().filter(|it| counts(it)).max_by(|a, b| a.version.precedence(b.version)).map(|it| it.text)
    }

    /// A preview is never a target.
    fn released(&self) -> impl Iterator<Item = Listed<'a>> {
        self.listed.iter().copied().filter(|listed| listed.class != Class::Preview)
    }
}
