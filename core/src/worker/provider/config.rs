//! The part of the hash that aws, gcp and azure take from a pool's `providerConfig`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::Result;
use crate::kube::error::At;
use crate::kube::json::FieldMask::{self, Whole, Within};
use crate::kube::json::Raw;
use crate::kube::{Json, Quantity, Version};
use crate::worker::hash::{Inputs, Part};
use crate::worker::objects::Pool;

/// A provider's reading of the config.
pub(super) trait HashedConfig: DeserializeOwned + Default {
    /// The Kubernetes release from which chosen fields are hashed in place of the whole text.
    const BY_FIELD_FROM: (u64, u64);

    /// The keys of which it is known whether they are hashed.
    const KNOWN: &'static [FieldMask];

    fn add_fields(&self, items: &mut Items<'_>);
}

/// Takes the config's items.
pub(super) struct Items<'a>(&'a mut Inputs);

impl Items<'_> {
    /// An item even if the field is empty.
    pub(super) fn always(&mut self, value: impl std::fmt::Display) -> &mut Self {
        self.0.add(Part::ConfigExtract, value);
        self
    }

    /// An item if an optional field is present, or one for each element of a list.
    pub(super) fn each(&mut self, values: impl IntoIterator<Item = impl std::fmt::Display>) -> &mut Self {
        self.0.add_each(Part::ConfigExtract, values);
        self
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Shared {
    node_template: NodeTemplate,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NodeTemplate {
    capacity: BTreeMap<String, Quantity>,
    virtual_capacity: Option<BTreeMap<String, Quantity>>,
}

const SHARED_KEYS: &[FieldMask] =
    &[Whole("apiVersion kind"), Within("nodeTemplate", &[Whole("capacity virtualCapacity")])];

/// The values of a config that reckon does not know, by path.
pub(crate) type UnknownConfig<'a> = BTreeMap<String, Raw<'a>>;

pub(super) fn keys_beyond<'a>(known: &[FieldMask], pool: &'a Pool) -> UnknownConfig<'a> {
    pool.provider_config.as_ref().map(|config| config.raw().outside(&[SHARED_KEYS, known])).unwrap_or_default()
}

/// While the whole text is hashed, no key needs to be known.
pub(super) fn unknown_keys<C: HashedConfig>(pool: &Pool) -> UnknownConfig<'_> {
    let is_by_field = || pool.version().is_some_and(|version| version.release() >= C::BY_FIELD_FROM);
    if pool.provider_config.is_some() && is_by_field() { keys_beyond(C::KNOWN, pool) } else { UnknownConfig::new() }
}

pub(super) fn read<C: DeserializeOwned + Default>(pool: &Pool) -> Result<C> {
    pool.provider_config.as_ref().map_or_else(|| Ok(C::default()), Json::decode).at("providerConfig")
}

pub(super) fn own_version(pool: &Pool) -> Result<Option<Version>> {
    pool.kubernetes_version.as_deref().map(str::parse).transpose().at("kubernetesVersion")
}

pub(super) fn add_config_part<C: HashedConfig>(data: &mut Inputs, pool: &Pool) -> Result<()> {
    let (config, Shared { node_template }) = (read::<C>(pool)?, read(pool)?);
    let mut items = Items(data);
    if own_version(pool)?.is_some_and(|version| version.release() >= C::BY_FIELD_FROM) {
        items.each(node_template.capacity.iter().map(|(resource, amount)| format!("{resource}={}", amount.value())));
        config.add_fields(&mut items);
    } else if let Some(text) = pool.provider_config.as_ref().map(Json::to_string) {
        items.always(if node_template.virtual_capacity.is_some() { without_virtual_capacity(&text) } else { text });
    }
    Ok(())
}

/// Virtual capacity must not roll a pool. The providers cut it out of the text, strings included, and so do we.
fn without_virtual_capacity(text: &str) -> String {
    let text = replace_all(text, r#""nodeTemplate":{"virtualCapacity":"#, "", |rest| {
        let rest = after_flat_object(rest)?.strip_prefix('}')?;
        Some(rest.strip_prefix(',').unwrap_or(rest))
    });
    let text = replace_all(&text, r#","virtualCapacity":"#, "", after_flat_object);
    replace_all(&text, ",", "}", |rest| rest.trim_start_matches(' ').strip_prefix('}'))
}

/// Replaces each `start` together with what `skip` passes over after it, where it does.
fn replace_all(mut text: &str, start: &str, with: &str, skip: impl Fn(&str) -> Option<&str>) -> String {
    let mut replaced = String::new();
    while let Some((before, after)) = text.split_once(start) {
        let skipped = skip(after);
        replaced.extend([before, if skipped.is_some() { with } else { start }]);
        text = skipped.unwrap_or(after);
    }
    replaced + text
}

/// What follows an object that has no other inside it.
fn after_flat_object(text: &str) -> Option<&str> {
    text.strip_prefix('{')?.trim_start_matches(|c| c != '{' && c != '}').strip_prefix('}')
}
