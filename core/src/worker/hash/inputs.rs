//! What goes into a hash, with each item labelled, so that a changed hash can be traced to its cause.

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
pub(crate) struct Inputs(Vec<Item>);

#[derive(Clone, Debug)]
struct Item {
    part: Part,
    text: String,
    /// What decides `text`, where that is known.
    made_of: Option<Inputs>,
}

impl Inputs {
    pub(crate) fn add(&mut self, part: Part, text: impl Display) {
        self.add_derived(part, text.to_string(), None);
    }

    /// Adds each of a list, or an optional value if it is present.
    pub(crate) fn add_each(&mut self, part: Part, texts: impl IntoIterator<Item = impl Display>) {
        for text in texts {
            self.add(part, text);
        }
    }

    pub(crate) fn add_derived(&mut self, part: Part, text: String, made_of: Option<Self>) {
        // Few hashes have more items than this.
        self.0.reserve(if self.0.is_empty() { 12 } else { 1 });
        self.0.push(Item { part, text, made_of });
    }

    pub(crate) fn append(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    pub(crate) fn without(mut self, part: Part) -> Self {
        self.0.retain(|item| item.part != part);
        self
    }

    /// The first `length` hex digits of the hash of the items' hashes.
    pub(crate) fn digest(&self, length: usize) -> String {
        let mut digest = sha256_hex(self.0.iter().map(|item| sha256_hex(&item.text)).collect::<Vec<_>>().concat());
        digest.truncate(length);
        digest
    }

    /// The items, each derived one replaced by what it is made of.
    pub(crate) fn leaves(&self) -> Vec<(Part, &str)> {
        let mut leaves = Vec::with_capacity(16);
        for item in &self.0 {
            match &item.made_of {
                Some(inputs) => leaves.extend(inputs.leaves()),
                None => leaves.push((item.part, item.text.as_str())),
            }
        }
        leaves
    }
}
