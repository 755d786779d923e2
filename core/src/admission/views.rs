//! The fields that the rules read of each kind. Only a fault in one of these makes an object undecodable.
//!
//! The types are often the controllers' own, which know more fields. To a rule those are always absent.

use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer};

use super::{hpa, latency, upgrade};
use crate::bootstrap::objects::{Cluster, Seed};
use crate::hpa::controllers::policy::Policy;
use crate::hpa::controllers::recommendation::PolicyRecommendation;
use crate::kube::json::FieldMask::{self, Whole, Within};
use crate::kube::json::Shape;
use crate::kube::{Json, Metadata, Quantity};
use crate::latency::objects::Operator;
use crate::upgrade::objects::ClusterVersion;
use crate::worker::objects::Shoot;
use crate::{Result, limits};

pub(super) trait Masked: DeserializeOwned {
    const FIELDS: &'static [FieldMask];
}

pub(super) fn view<T: Masked>(json: &Json) -> Result<T> {
    json.masked(T::FIELDS).decode()
}

/// A WASM module that runs out of memory traps, so what would be too large once decoded is not decoded.
pub(super) fn is_oversized(object: &Json) -> bool {
    let text = object.raw().text().as_bytes();
    text.len() > limits::REVIEWED_VALUES && memchr::memchr_iter(b',', text).count() > limits::REVIEWED_VALUES
}

/// A string or a number, where a quantity belongs. It is `None` if it does not parse.
pub(super) struct Amount(pub(super) Option<Quantity>);

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let written = Json::deserialize(deserializer)?;
        match written.raw().shape() {
            Shape::String | Shape::Number => Ok(Self(written.decode().ok())),
            other => Err(de::Error::custom(format_args!("must be a quantity, got {}", other.describe()))),
        }
    }
}

macro_rules! views {
    ($($type:ty => $fields:expr,)*) => {
        $(impl Masked for $type {
            const FIELDS: &'static [FieldMask] = &$fields;
        })*
    };
}

const NAME: FieldMask = Within("metadata", &[Whole("name")]);
const ANNOTATIONS: FieldMask = Within("metadata", &[Whole("annotations")]);
const CONDITIONS: FieldMask = Within("status", &[Within("conditions", &[Whole("type status")])]);
/// For a type that has only what the rules read of it.
const SPEC: FieldMask = Whole("spec");

const AUTOSCALER: FieldMask = Whole("name namespace annotations deletionTimestamp");
const ROTATION: FieldMask =
    Within("certificateAuthorities serviceAccountKey", &[Whole("lastInitiationTime pendingWorkersRollouts")]);
const VERSION_SPEC: FieldMask = Within("spec", &[Whole("clusterID"), Within("desiredUpdate", &[])]);

views! {
    Shoot => [
        Within("metadata", &[Whole("annotations deletionTimestamp")]),
        Within("spec", &[Whole("region kubernetes provider systemComponents")]),
        Within("status", &[Whole("inPlaceUpdates"), Within("credentials", &[Within("rotation", &[ROTATION])])]),
    ],
    Metadata => [ANNOTATIONS],
    Cluster => [
        Within("metadata", &[Whole("name labels annotations")]),
        Within("spec", &[Whole("version cloud machineNetworks")]),
        Within("status", &[Whole("namespaceName")]),
    ],
    Seed => [SPEC],
    latency::Config => [NAME, SPEC],
    Operator => [CONDITIONS],
    upgrade::Config => [NAME, SPEC],
    upgrade::Job => [Within("metadata", &[Whole("name namespace")]), SPEC, CONDITIONS],
    upgrade::Hook => [NAME, SPEC],
    upgrade::Window => [Within("spec", &[Whole("start end configSelector jobSelector")])],
    upgrade::Drain => [SPEC],
    upgrade::Version => [Within("spec", &[
        Within("template", &[VERSION_SPEC]),
        Within("overlays", &[Whole("from"), Within("overlay", &[VERSION_SPEC])]),
    ])],
    ClusterVersion => [ANNOTATIONS, Within("spec", &[Whole("clusterID")])],
    hpa::Hpa => [Within("metadata", &[AUTOSCALER, Within("ownerReferences", &[Whole("kind name")])]), SPEC],
    hpa::ScaledObject => [Within("metadata", &[AUTOSCALER]), SPEC],
    hpa::Workload => [ANNOTATIONS, SPEC],
    Policy => [Within("metadata", &[Whole("name deletionTimestamp")]), SPEC],
    PolicyRecommendation => [NAME, Within("spec", &[Whole("targetHPAConfig currentHPAConfig"), Within("workload", &[Whole("kind name")])])],
}

/// A Worker is read as several types.
pub(super) const WORKER: &[FieldMask] = &[
    Within("metadata", &[Whole("namespace annotations deletionTimestamp")]),
    Within(
        "spec",
        &[
            Whole("type region infrastructureProviderStatus"),
            Within("secretRef", &[Whole("name")]),
            Within("pools", POOL),
        ],
    ),
    Within("status", &[Whole("providerStatus"), Within("lastOperation", &[Whole("type state")])]),
];

const POOL: &[FieldMask] = &[
    Whole("name machineType machineImage architecture kubernetesVersion kubeletConfig nodeAgentSecretName"),
    Whole("volume dataVolumes providerConfig zones minimum maximum maxSurge maxUnavailable updateStrategy"),
];
