//! Files as people have them.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::plan::PLAN;
use crate::test_dir::TestDir;

const FILES: [&str; 3] = ["cluster.yaml", "worker.yaml", "machinedeployments.yaml"];

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn every_form_of_a_dump_gives_the_same_plan() {
    let dir = TestDir::with("worker");
    let expected = dir.output(&format!("{PLAN} -f ."));
    let yaml = FILES.map(|file| dir.read(file)).join("---\n");
    let values = FILES.map(|file| serde_saphyr::from_str::<Value>(&dir.read(file)).unwrap());
    let list = json!({"apiVersion": "v1", "kind": "List", "items": values});
    let mut served = values.clone();
    served[2] = json!({"apiVersion": "machine.sapcloud.io/v1alpha1", "kind": "MachineDeploymentList", "items": values[2]["items"]});
    for item in served[2]["items"].as_array_mut().unwrap() {
        item.as_object_mut().unwrap().retain(|field, _| field != "apiVersion" && field != "kind");
    }
    let windows = format!("\u{feff}{}", yaml.replace('\n', "\r\n"));
    let forms: [(&str, Vec<u8>); 16] = [
        ("bare CRs", yaml.replace('\n', "\r").into()),
        ("marks after the markers", yaml.replace("---\n", "---\n\u{feff}").into()),
        ("documents", yaml.clone().into()),
        ("markers and empty documents", format!("%YAML 1.1\n---\n# nothing\n--- # here\n{yaml}...\n---\n").into()),
        ("a mark and CRLF", windows.clone().into()),
        ("UTF-16 LE", utf16(&windows, u16::to_le_bytes)),
        ("UTF-16 BE without a mark", utf16(&yaml, u16::to_be_bytes)),
        ("files joined with their marks", FILES.map(|file| format!("\u{feff}---\n{}", dir.read(file))).concat().into()),
        ("anchors", yaml.replace("      minimum: 4\n", "      x: &bounds {minimum: 4}\n      <<: *bounds\n").into()),
        (
            "nulls for lists",
            yaml.replace("      minimum: 4\n", "      minimum: 4\n      taints:\n      dataVolumes: null\n").into(),
        ),
        ("no namespaces", yaml.replace("namespace: shoot--shop--prod", "uid:").into()),
        ("everything twice", format!("{yaml}---\n{yaml}").into()),
        ("other kinds", format!("{yaml}---\napiVersion: v1\nkind: Service\nmetadata: {{name: web}}\nspec: 7\n").into()),
        ("a JSON List", format!("{list:#}").into()),
        ("a JSON array", json!(values).to_string().into()),
        ("a stream of JSON with a list of one kind", served.map(|value| value.to_string()).join("\n").into()),
    ];
    for (form, bytes) in forms {
        assert_eq!(TestDir::empty().piping(bytes).output(&format!("{PLAN} -f -")), expected, "{form}");
    }
}

#[test]
fn a_folder_may_hold_other_things() {
    let dir = TestDir::with("worker");
    let expected = dir.output(&format!("{PLAN} -f ."));
    dir.write("chart/values.yaml", "replicas: 3\n");
    dir.write("chart/Chart.yaml", "apiVersion: v2\nname: shop\n");
    dir.write("kind.yaml", "apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster\n");
    dir.write("job.yaml", "apiVersion: batch/v1\nkind: Job\nmetadata: {generateName: migrate-}\n");
    dir.write("notes.txt", "{{ not YAML");
    dir.write(".github/broken.yaml", "{{ not YAML");
    assert_eq!(dir.output(&format!("{PLAN} -f .")), expected);
}

#[test]
fn one_bad_document_does_not_stop_the_others() {
    let dir = TestDir::with("worker");
    dir.write("worker.yaml", format!("kind: Secret\ndata: {{key: \"hunter2\n---\n{}", dir.read("worker.yaml")));
    let transcript = dir.transcript(&[&format!("{PLAN} -f .")]);
    assert!(
        transcript.contains("Plan: 1 to create, 2 to change") && transcript.contains("The plan is incomplete"),
        "{transcript}"
    );
    assert!(
        transcript.contains("error: ./worker.yaml:2: ")
            && transcript.ends_with("[2]\n")
            && !transcript.contains("hunter2"),
        "{transcript}"
    );
}

#[test]
fn errors_name_file_line_object_and_field() {
    let dir = TestDir::with("worker");
    dir.edit("worker.yaml", "number.yaml", &[("kubernetesVersion: 1.33.5", "kubernetesVersion: 1.30")]);
    dir.edit("machinedeployments.yaml", "list.yaml", &[("replicas: 3", "replicas: three")]);
    dir.write("list.json", format!("{:#}", serde_saphyr::from_str::<Value>(&dir.read("list.yaml")).unwrap()));
    dir.edit("cluster.yaml", "copy.yaml", &[("1.33.5", "1.34.0")]);
    dir.write("kindless.yaml", "# a comment\napiVersion: v1\nmetadata: {name: a}\n");
    dir.write("twice.yaml", "kind: A\nkind: B\n");
    dir.write("cut.json", "{\n  \"kind\": \"List\",\n  \"items\": [");
    dir.write("latin.yaml", b"kind: A\n# caf\xe9\n");
    dir.write("empty.yaml", "");
    dir.write("near.yaml", "apiVersion: v1\nkind: pod\n---\napiVersion: Apps/v1\nkind: Deployment\n");
    dir.edit("worker.yaml", "shouted.yaml", &[("kind: Worker", "kind: WORKER")]);
    dir.edit("shoot.yaml", "nameless.yaml", &[("  name: prod\n", "")]);
    dir.edit("worker.yaml", "norway.yaml", &[("region: eu-north-1", "region: no")]);
    dir.write("pasted.yaml", "kind:\u{a0}Pod\napiVersion: v1\n---\nkind: Pod\nspec:\n\u{a0}\u{a0}nodeName: a\n");
    dir.write("commented.json", "// a comment\n{\n  \"kind\": \"List\"\n}");
    dir.write("settings.yaml", "worker:\n  providerType: aws\n  deleteEmptySets: true\n");
    let levels =
        (1..12).map(|level| format!("l{level}: &l{level} [{}]\n", vec![format!("*l{}", level - 1); 9].join(",")));
    dir.write("bomb.yaml", format!("l0: &l0 x\n{}", levels.collect::<String>()));
    dir.write("deep.yaml", format!("a: {}{}", "[".repeat(5000), "]".repeat(5000)));
    let runs = [
        "-f cluster.yaml -f number.yaml",
        "-f cluster.yaml -f worker.yaml -f list.yaml",
        "-f cluster.yaml -f worker.yaml -f list.json",
        "-f cluster.yaml -f copy.yaml",
        "-f kindless.yaml -f twice.yaml -f cut.json -f bomb.yaml -f deep.yaml",
        "-f near.yaml",
        "-f shouted.yaml -f nameless.yaml -f pasted.yaml -f commented.json",
        "-f cluster.yaml -f norway.yaml --settings empty.yaml",
        "-f latin.yaml",
        "-f empty.yaml",
        "-f absent.yaml",
        "-f worker.yaml --settings settings.yaml",
    ];
    let runs = runs.map(|arguments| format!("{PLAN} {arguments}"));
    assert_snapshot!(dir.transcript(&runs.each_ref().map(String::as_str)));
}
