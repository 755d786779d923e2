//! A refusal names the versions that would do.

use insta::assert_snapshot;
use reckon_tests::case::native;
use reckon_tests::world::text;
use serde_json::{Value, json};

pub fn validate(kubelet: &str, control_plane: &str) -> Value {
    let deployment = json!({"spec": {"template": {"spec": {"versions": {"kubelet": kubelet}}}}});
    let request = json!({"machineDeployment": deployment, "controlPlaneVersion": control_plane});
    native("bootstrap.validate", &request)["result"].take()
}

fn refusal(kubelet: &str, control_plane: &str) -> String {
    let verdict = validate(kubelet, control_plane);
    assert_eq!(verdict["valid"], false);
    format!("{}: {}", text(&verdict["reason"]), text(&verdict["message"]))
}

#[test]
fn two_minors_behind_is_valid() {
    assert_eq!(validate("1.31", "1.33")["valid"], true);
}

#[test]
fn three_minors_behind_is_refused() {
    assert_snapshot!(refusal("1.30", "1.33"), @"VersionSkew: kubelet 1.30.0 is 3 minor versions behind control plane 1.33.0, and Kubermatic allows 2; use 1.31, 1.32 or 1.33");
}

#[test]
fn a_newer_kubelet_is_refused() {
    assert_snapshot!(refusal("1.34", "1.33"), @"VersionSkew: kubelet 1.34.0 is newer than control plane 1.33.0; use 1.31, 1.32 or 1.33");
}

#[test]
fn a_new_major_has_no_minors_to_fall_back_on() {
    assert_snapshot!(refusal("1.40", "2.0"), @"VersionSkew: kubelet 1.40.0 is of an older major version than control plane 2.0.0; use 2.0");
}

#[test]
fn what_is_not_a_version_is_shown() {
    assert_snapshot!(refusal("latest", "1.33"), @r#"InvalidKubeletVersion: the kubelet version must be a version such as "1.33.2", got "latest""#);
    assert_snapshot!(refusal("1.33", ""), @r#"InvalidControlPlaneVersion: the control plane version must be a version such as "1.33.2", got """#);
}
