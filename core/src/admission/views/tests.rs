//! A misspelt name in a mask would hide its field from the rules without a sound.

use serde::de::DeserializeOwned;

use super::Masked;
use crate::admission::{latency, upgrade, worker};
use crate::bootstrap::objects::{Cluster, Seed};
use crate::hpa::controllers::autoscaler::ScaledObject;
use crate::hpa::controllers::policy::Policy;
use crate::hpa::controllers::recommendation::PolicyRecommendation;
use crate::kube::json::FieldMask::{self, Whole, Within};
use crate::kube::objects::{Hpa, Workload};
use crate::kube::{Json, Metadata};
use crate::latency::objects::Operator;
use crate::upgrade::objects::ClusterVersion;
use crate::worker::objects::{self, Blueprint, Shoot};

/// Whether a type has the last field of a path.
type Knows = fn(&[&str]) -> bool;

/// Each parent is tried as an object and as a list of them.
fn documents(path: &[&str], value: &str) -> Vec<Json> {
    let texts = path.iter().rev().fold(vec![value.to_owned()], |inner, key| {
        inner
            .iter()
            .flat_map(|inner| [format!(r#"{{"{key}":{inner}}}"#), format!(r#"[{{"{key}":{inner}}}]"#)])
            .collect()
    });
    texts.iter().map(|text| text.parse().unwrap()).collect()
}

/// A type has a field if it minds what the field holds, or if it minds another name in its place.
fn knows<T: DeserializeOwned>(path: &[&str]) -> bool {
    let blamed = |path: &[&str], value| {
        let errors = documents(path, value).into_iter().filter_map(|json| json.raw().decode_strictly::<T>().err());
        errors.filter(|error| error.field().replace("[0]", "") == path.join(".")).collect::<Vec<_>>()
    };
    let is_refused = |path: &[&str]| blamed(path, "{}").iter().any(|it| it.cause().starts_with("is not a known field"));
    let other = [&path[..path.len() - 1], &["noSuchField"]].concat();
    !is_refused(path) && (is_refused(&other) || !blamed(path, "1.5").is_empty())
}

fn unknown_names(fields: &[FieldMask], parent: &[&str], readers: &[Knows]) -> Vec<String> {
    let mut unknown = Vec::new();
    for field in fields {
        let (names, inner) = match field {
            Whole(names) => (names, &[][..]),
            Within(names, inner) => (names, *inner),
        };
        for name in names.split(' ') {
            let path = [parent, &[name]].concat();
            unknown.extend((!readers.iter().any(|knows| knows(&path))).then(|| path.join(".")));
            unknown.extend(unknown_names(inner, &path, readers));
        }
    }
    unknown
}

fn unknown_in<T: Masked>() -> Vec<String> {
    // Some types defer their metadata.
    unknown_names(T::FIELDS, &[], &[knows::<T>, |path| path[0] == "metadata" && knows::<Metadata>(path)])
}

#[test]
fn every_masked_field_is_one_that_its_type_has() {
    let unknown = [
        unknown_in::<Shoot>(),
        unknown_names(worker::Worker::FIELDS, &[], &[knows::<objects::Worker>, knows::<Blueprint>]),
        unknown_in::<Metadata>(),
        unknown_in::<Cluster>(),
        unknown_in::<Seed>(),
        unknown_in::<latency::Config>(),
        unknown_in::<Operator>(),
        unknown_in::<upgrade::Config>(),
        unknown_in::<upgrade::Job>(),
        unknown_in::<upgrade::Hook>(),
        unknown_in::<upgrade::Window>(),
        unknown_in::<upgrade::Drain>(),
        unknown_in::<upgrade::Version>(),
        unknown_in::<ClusterVersion>(),
        unknown_in::<Hpa>(),
        unknown_in::<ScaledObject>(),
        unknown_in::<Workload>(),
        unknown_in::<Policy>(),
        unknown_in::<PolicyRecommendation>(),
    ];
    assert_eq!(unknown.concat(), [""; 0]);
}

#[test]
fn a_misspelt_name_is_found() {
    let mask = [Within("status", &[Within("conditions", &[Whole("type staus")])]), Whole("sepc")];
    assert_eq!(unknown_names(&mask, &[], &[knows::<upgrade::Job>]), ["status.conditions.staus", "sepc"]);
}
