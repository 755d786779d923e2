//! What goes into a hash, with each item labelled, so that a changed hash can be traced to its cause.

use std::collections::BTreeSet;
use std::fmt::Display;

use crate::kube::sha256_hex;

/// Where an item comes from. The label is not hashed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Part {
    Minor,
    MachineType,
    /// The image's name and version as one item.
    Image,
    ImageName,
    ImageVersion,
    VolumeSize,
    VolumeType,
    VolumeEncrypted,
    DataVolumes,
    /// The `providerConfig`, whole.
    RawConfig,
    /// What aws, gcp and azure take from the `providerConfig`.
    ConfigExtract,
    /// What openstack takes from it.
    ConfigField,
    /// The policy of openstack's server group. Only the group's id is hashed, but a new policy makes a new group.
    GroupPolicy,
    Runtime,
    AuthorityRotation,
    AccountKeyRotation,
    NodeLocalDns,
    KubeReserved,
    EvictionHard,
    CpuManagerPolicy,
    Key,
    InPlaceHash,
    Infrastructure,
    ProviderStatus,
    /// What the caller adds.
    Additional,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Inputs(Vec<(Part, String)>);

impl Inputs {
    pub(crate) fn of(part: Part, text: impl Into<String>) -> Self {
        Self(vec![(part, text.into())])
    }

    pub(crate) fn add(&mut self, part: Part, text: impl Display) {
        // Few hashes have more items than this.
        self.0.reserve(if self.0.is_empty() { 12 } else { 1 });
        self.0.push((part, text.to_string()));
    }

    /// Adds each of a list, or an optional value if it is present.
    pub(crate) fn add_each(&mut self, part: Part, texts: impl IntoIterator<Item = impl Display>) {
        for text in texts {
            self.add(part, text);
        }
    }

    pub(crate) fn append(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    pub(crate) fn has(&self, part: Part) -> bool {
        self.texts_of(part).next().is_some()
    }

    pub(crate) fn without(mut self, part: Part) -> Self {
        self.0.retain(|(own, _)| *own != part);
        self
    }

    /// The first `length` hex digits of the hash of the items' hashes.
    pub(crate) fn digest(&self, length: usize) -> String {
        let hashed = self.0.iter().filter(|(part, _)| *part != Part::GroupPolicy);
        let mut hashes = String::with_capacity(64 * self.0.len());
        hashes.extend(hashed.map(|(_, text)| sha256_hex(text)));
        let mut digest = sha256_hex(hashes);
        digest.truncate(length);
        digest
    }

    /// The parts whose items differ, or `None` if the hash stays: to that, only the texts count and not their labels.
    pub(crate) fn changes_to(&self, after: &Self) -> Option<BTreeSet<Part>> {
        if self.0.iter().map(|(_, text)| text).eq(after.0.iter().map(|(_, text)| text)) {
            return None;
        }
        let mut parts = BTreeSet::new();
        parts.extend(self.0.iter().chain(&after.0).map(|(part, _)| *part));
        parts.retain(|part| self.texts_of(*part).ne(after.texts_of(*part)));
        Some(parts)
    }

    fn texts_of(&self, part: Part) -> impl Iterator<Item = &String> {
        self.0.iter().filter(move |(own, _)| *own == part).map(|(_, text)| text)
    }
}
