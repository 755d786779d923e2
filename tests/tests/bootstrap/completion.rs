//! What is filled in, what is kept and what is refused.

use insta::assert_snapshot;
use reckon_tests::world::{patched, text};
use serde_json::{Value, json};

use crate::seed::{OPERATING_SYSTEMS, PROVIDERS, complete, hetzner_wish, provider_spec, try_complete, wish};

#[test]
fn an_extra_template_label_survives_beside_the_generated_one() {
    let labelled = json!({"spec": {"template": {"metadata": {"labels": {"team": "shop"}}}}});
    let spec = &complete(&patched(hetzner_wish(), labelled))["spec"];
    let machine = text(&spec["selector"]["matchLabels"]["machine"]);
    assert!(machine.starts_with("md-alpha-"));
    assert_eq!(spec["template"]["metadata"]["labels"], json!({"machine": machine, "team": "shop"}));
}

fn list_filled(path: &str, value: &Value, lines: &mut Vec<String>) {
    match value {
        Value::Object(members) => {
            members.iter().for_each(|(key, value)| list_filled(&format!("{path}.{key}"), value, lines))
        }
        _ if *value == "" || *value == 0 => {}
        _ => lines.push(format!("{path} = {value}")),
    }
}

#[test]
fn what_each_provider_fills_in() {
    let mut lines = Vec::new();
    for (provider, _) in PROVIDERS {
        list_filled(provider, provider_spec(&complete(&wish(provider, "ubuntu", json!({})))), &mut lines);
    }
    assert_snapshot!(lines.join("\n"));
}

#[test]
fn the_operating_system_picks_the_image_and_the_profile_and_nothing_else() {
    for (provider, _) in PROVIDERS {
        let reference = complete(&wish(provider, "ubuntu", json!({}))).to_string();
        for os in OPERATING_SYSTEMS {
            let deployment = complete(&wish(provider, os, json!({})));
            assert_eq!(
                deployment["metadata"]["annotations"]["k8c.io/operating-system-profile"],
                format!("profile-{os}")
            );
            assert_eq!(deployment.to_string(), reference.replace("ubuntu", os));
        }
    }
}

#[test]
fn errors_name_the_field_and_never_a_credential() {
    let errors = [
        json!([]),
        json!({}),
        patched(hetzner_wish(), json!({"spec": {"replicas": 2.5}})),
        patched(hetzner_wish(), json!({"spec": {"template": {"spec": {"taints": ["gpu"]}}}})),
        wish("linode", "ubuntu", json!({})),
        wish("hetzner", "ubuntu", Value::Null),
        wish("hetzner", "ubuntu", json!({"servertyp": "cpx41"})),
        wish("hetzner", "ubuntu", json!({"token": ["hunter2"]})),
        wish("hetzner", "ubuntu", json!({"token": {"secretKeyRef": "hunter2"}})),
        wish("anexia", "ubuntu", json!({"diskSize": 60, "disks": [{"size": 60}]})),
        wish("openstack", "plan9", json!({})),
    ]
    .map(|wish| text(&try_complete(&wish)["error"]["message"]).to_owned())
    .join("\n");
    assert!(!errors.contains("hunter2"));
    assert_snapshot!(errors);
}
