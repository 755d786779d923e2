//! What the openstack provider reads from a pool.

use serde::Deserialize;

use super::{CloudFacts, config};
use crate::Result;
use crate::kube::json::FieldMask::{self, Whole, Within};
use crate::worker::hash::{Inputs, Part};
use crate::worker::objects::Pool;

/// The keys of which it is known whether they are hashed.
pub(super) const KNOWN: &[FieldMask] = &[
    Whole("additionalSecurityGroups"),
    Within("serverGroup", &[Whole("policy")]),
    Within("machineLabels", &[Whole("name value triggerRollingOnUpdate")]),
];

pub(super) fn add_data(data: &mut Inputs, pool: &Pool, facts: &CloudFacts<'_>) -> Result<()> {
    let Config { server_group, machine_labels, mut additional_security_groups } = config::read(pool)?;
    if !server_group.policy.is_empty() {
        data.add(Part::GroupPolicy, server_group.policy);
        data.add_each(Part::ProviderStatus, facts.server_group);
    }
    let rolling = machine_labels.iter().filter(|label| label.trigger_rolling_on_update);
    let mut labels: Vec<_> = rolling.map(|label| format!("{}={}", label.name, label.value)).collect();
    labels.sort();
    additional_security_groups.sort();
    data.add_each(Part::ConfigField, labels.into_iter().chain(additional_security_groups));
    Ok(())
}

pub(super) fn wants_server_group(pool: &Pool) -> Result<bool> {
    Ok(!config::read::<Config>(pool)?.server_group.policy.is_empty())
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Config {
    server_group: ServerGroup,
    machine_labels: Vec<MachineLabel>,
    additional_security_groups: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ServerGroup {
    policy: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct MachineLabel {
    name: String,
    value: String,
    trigger_rolling_on_update: bool,
}
