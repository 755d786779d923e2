//! What each profile stands for in one operator: the built-in tables, and the caller's own once it is checked.

use std::collections::{BTreeMap, BTreeSet};

use super::arguments::{Arguments, Paths, Values, values_in};
use super::objects::operator_kind;
use super::{BuiltInOperator, LatencyConfig, Settings};
use crate::kube::error::At;
use crate::kube::{Kind, quoted};
use crate::{Error, Result};

const NO_PROFILE: &str = "";
const DEFAULT: &str = "Default";
const MEDIUM: &str = "MediumUpdateAverageReaction";
const LOW: &str = "LowUpdateSlowReaction";

/// OpenShift's profiles, from the quickest reaction to the slowest.
pub(crate) const PROFILES: [&str; 3] = [DEFAULT, MEDIUM, LOW];

/// The changes, from and to, that OpenShift refuses on a running cluster.
pub(crate) const EXTREME_TRANSITIONS: &[(&str, &str)] =
    &[(NO_PROFILE, LOW), (LOW, NO_PROFILE), (DEFAULT, LOW), (LOW, DEFAULT)];

pub(crate) struct BuiltIn {
    pub(crate) kind: Kind<'static>,
    pub(super) namespace: &'static str,
    /// Each argument's path, and its values in the order of [`PROFILES`].
    arguments: &'static [([&'static str; 2], [&'static str; 3])],
    refused: &'static [(&'static str, &'static str)],
}

impl BuiltInOperator {
    pub(crate) const ALL: [Self; 2] = [Self::KubeApiserver, Self::KubeControllerManager];

    pub(crate) const fn table(self) -> BuiltIn {
        match self {
            Self::KubeApiserver => BuiltIn {
                kind: operator_kind("KubeAPIServer"),
                namespace: "openshift-kube-apiserver",
                arguments: &[
                    (["apiServerArguments", "default-not-ready-toleration-seconds"], ["300", "60", "60"]),
                    (["apiServerArguments", "default-unreachable-toleration-seconds"], ["300", "60", "60"]),
                ],
                refused: &[],
            },
            Self::KubeControllerManager => BuiltIn {
                kind: operator_kind("KubeControllerManager"),
                namespace: "openshift-kube-controller-manager",
                arguments: &[(["extendedArguments", "node-monitor-grace-period"], ["40s", "2m0s", "5m0s"])],
                refused: EXTREME_TRANSITIONS,
            },
        }
    }
}

/// One operator's table.
#[derive(Debug, Default)]
pub(super) struct Profiles<'a> {
    pub(super) paths: Paths<'a>,
    /// Where the revisions are.
    pub(super) namespace: &'a str,
    kind: Option<Kind<'a>>,
    entries: usize,
    /// Of every profile that some entry lists.
    values: BTreeMap<&'a str, Values<'a>>,
    refused: BTreeSet<(&'a str, &'a str)>,
}

impl<'a> Profiles<'a> {
    pub(super) fn of(settings: &'a Settings) -> Result<Self> {
        Self::checked(settings).at("settings")
    }

    fn checked(settings: &'a Settings) -> Result<Self> {
        let mut profiles = match (settings.operator, &settings.latency_configs) {
            (Some(_), Some(_)) => Err(Error::invalid("must have either operator or latencyConfigs, not both")),
            (None, None) => Err(Error::invalid(
                "must have either operator (kube-apiserver or kube-controller-manager) or latencyConfigs",
            )),
            (Some(_), None) if !settings.rejection_scenarios.is_empty() => {
                Err(Error::invalid("goes with latencyConfigs; a built-in operator has its own")
                    .at("rejectionScenarios"))
            }
            (Some(operator), None) => Self::built_in(&operator.table()),
            (None, Some(configs)) => Self::given(configs).at("latencyConfigs"),
        }?;
        let scenarios = settings.rejection_scenarios.iter();
        profiles.refused.extend(scenarios.map(|scenario| (&*scenario.from_profile, &*scenario.to_profile)));
        profiles.kind = non_empty(&settings.operator_kind).map(operator_kind).or(profiles.kind);
        profiles.namespace = non_empty(&settings.target_namespace).unwrap_or(profiles.namespace);
        if profiles.namespace.is_empty() {
            return Err(Error::invalid("is required with latencyConfigs").at("targetNamespace"));
        }
        Ok(profiles)
    }

    fn built_in(table: &BuiltIn) -> Result<Self> {
        let refused = table.refused.iter().copied().collect();
        let mut profiles = Self { namespace: table.namespace, kind: Some(table.kind), refused, ..Self::default() };
        for (path, values) in table.arguments {
            profiles.add(path.iter().copied(), PROFILES.into_iter().zip(*values))?;
        }
        Ok(profiles)
    }

    fn given(configs: &'a [LatencyConfig]) -> Result<Self> {
        if configs.is_empty() {
            return Err(Error::invalid("must have at least one entry"));
        }
        let mut profiles = Self::default();
        for (index, config) in configs.iter().enumerate() {
            let values = config.profile_config_values.iter().map(|(profile, value)| (&**profile, &**value));
            profiles
                .add(config.config_path.iter().map(String::as_str), values)
                .at(format_args!("[{index}].configPath"))?;
        }
        Ok(profiles)
    }

    fn add(
        &mut self,
        path: impl ExactSizeIterator<Item = &'a str>,
        values: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Result<()> {
        self.paths.add(self.entries, path)?;
        for (profile, value) in values {
            self.values.entry(profile).or_default().insert(self.entries, value.into());
        }
        self.entries += 1;
        Ok(())
    }

    pub(super) fn operator_kind(&self) -> Result<Kind<'a>> {
        self.kind.ok_or_else(|| Error::invalid("is required with latencyConfigs").at("settings.operatorKind"))
    }

    /// The profiles that every entry lists, in byte order.
    pub(super) fn known(&self) -> impl Iterator<Item = &'a str> {
        self.values.keys().copied().filter(|profile| self.values_of(profile).is_some())
    }

    /// `None` unless the profile is known.
    pub(super) fn values_of(&self, profile: &str) -> Option<&Values<'a>> {
        self.values.get(profile).filter(|values| values.len() == self.entries)
    }

    /// The profiles that may be in force, in byte order. Values that were set by hand count as no profile.
    pub(super) fn having(&self, arguments: &Arguments) -> Vec<&'a str> {
        let values = values_in(arguments);
        let found = self.values.iter().filter(|(_, own)| Some(*own) == values.as_ref());
        let found: Vec<_> = found.map(|(profile, _)| *profile).collect();
        if found.is_empty() { vec![NO_PROFILE] } else { found }
    }

    pub(super) fn refuses_anything(&self) -> bool {
        !self.refused.is_empty()
    }

    pub(super) fn refuses(&self, from: &str, to: &str) -> bool {
        self.refused.contains(&(from, to))
    }
}

pub(super) fn non_empty(setting: &Option<String>) -> Option<&str> {
    setting.as_deref().filter(|text| !text.is_empty())
}

/// A profile's name for a message.
pub(super) fn named(profile: &str) -> String {
    if profile.is_empty() { "no profile".into() } else { quoted(profile) }
}
