use serde_json::json;

use super::{appuio, dir, output, transcript};

#[test]
fn the_example() {
    insta::assert_snapshot!(transcript("metrics -f .", &[]));
}

#[test]
fn label_values_stay_inside_their_quotes() {
    let window = appuio("UpgradeSuspensionWindow", "w", json!({"reason": "say \"no\"} 0\nC:\\née\u{1b}[2J"}));
    let printed = output("metrics -f -", &[window]);
    let wanted = r#"_info{reason="say \"no\"} 0\nC:\\née\\u{1b}[2J",upgradesuspensionwindow="w"} 1"#;
    assert!(printed.lines().any(|line| line.ends_with(wanted)), "{printed}");
}

#[test]
fn settings_choose_the_machines() {
    let metadata = json!({"namespace": "machines", "name": "m"});
    let machine = [json!({"apiVersion": "machine.openshift.io/v1beta1", "kind": "Machine", "metadata": metadata})];
    assert_eq!(
        transcript("metrics -f -", &machine),
        "$ reckon metrics -f -\nwarning: none of the objects has metrics\n[0]\n"
    );

    let dir = dir(&machine);
    dir.write("flags.yaml", "upgrade: {machineNamespace: machines}");
    let printed = dir.output("metrics -f - --settings flags.yaml");
    assert!(printed.contains(r#"machine_info{machine="m","#), "{printed}");
}

#[test]
fn a_machine_without_a_namespace_is_where_the_controller_looks() {
    let machine = [json!({"apiVersion": "machine.openshift.io/v1beta1", "kind": "Machine", "metadata": {"name": "m"}})];
    assert!(output("metrics -f -", &machine).contains("machine_info"));
    assert_eq!(output("metrics -f - -n elsewhere", &machine), "");
}
