//! The Kubewarden policy's metadata, from the table of kinds.

use reckon_core::api::{KindInfo, KindsRequest, kinds};
use serde_json::{Value, json};

use crate::Result;

pub(crate) fn metadata() -> Result<String> {
    let kinds = kinds(&KindsRequest::default())?.kinds;
    // The audit scanner skips a rule for all versions. An API server converts the other versions to this one.
    let rule = |kind: &KindInfo| {
        let KindInfo { group, version, plural, reviewed, .. } = kind;
        json!({"apiGroups": [group], "apiVersions": [version], "resources": [plural], "operations": reviewed})
    };
    let resource = |kind: &KindInfo| json!({"apiVersion": format!("{}/{}", kind.group, kind.version).trim_start_matches('/'), "kind": kind.kind});
    let rules = one_a_line(kinds.iter().filter(|kind| !kind.reviewed.is_empty()).map(rule));
    let resources = one_a_line(kinds.iter().filter(|kind| kind.looked_up).map(resource));
    Ok(format!(
        r#"{{
  "protocolVersion": "v1",
  "executionMode": "kubewarden-wapc",
  "mutating": false,
  "backgroundAudit": true,
  "annotations": {{
    "io.kubewarden.policy.title": "reckon",
    "io.kubewarden.policy.description": "Stops dangerous edits of worker pools, upgrades, latency profiles and autoscalers",
    "io.kubewarden.policy.license": "Apache-2.0"
  }},
  "rules": [
    {rules}
  ],
  "contextAwareResources": [
    {resources}
  ],
  "hostCapabilities": ["kubernetes/get_resource", "kubernetes/list_resources_all", "kubernetes/list_resources_by_namespace"]
}}
"#
    ))
}

fn one_a_line(items: impl Iterator<Item = Value>) -> String {
    items.map(|item| item.to_string()).collect::<Vec<_>>().join(",\n    ")
}
