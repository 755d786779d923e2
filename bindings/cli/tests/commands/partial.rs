//! Input that is cut short, not rendered, or not manifests at all.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::plan::PLAN;
use crate::test_dir::TestDir;

/// Checks a folder that holds the example's Shoot and some more files, once for each set of them.
fn checked_beside_a_shoot(sets: &[&[(&str, &str)]]) -> String {
    let shoot = TestDir::with("worker").read("shoot.yaml");
    let check = |files: &&[(&str, &str)]| {
        let dir = TestDir::empty();
        dir.write("in/shoot.yaml", &shoot);
        files.iter().for_each(|(name, text)| dir.write(&format!("in/{name}"), text));
        let output = dir.run("check -f in");
        format!("{}[{}]\n", String::from_utf8_lossy(&output.stderr), output.status.code().unwrap())
    };
    sets.iter().map(check).collect()
}

#[test]
fn what_a_failed_command_leaves_is_an_error() {
    assert_snapshot!(checked_beside_a_shoot(&[
        &[("empty.yaml", "\n")],
        &[("comment.yaml", "# nothing yet\n")],
        &[(
            "refused.yaml",
            "The connection to the server localhost:8080 was refused - did you specify the right host?\n"
        )],
        &[(
            "some.yaml",
            "apiVersion: v1\nitems: []\nkind: List\nError from server (Forbidden): workers is forbidden\n"
        )],
        &[("proxy.yaml", "<html>Bad Gateway</html>\n")],
        &[(
            "status.json",
            r#"{"kind": "Status", "apiVersion": "v1", "reason": "Unauthorized", "message": "https://a:hunter2@b", "code": 401}"#
        )],
        &[("no-end.yaml", "apiVersion: v1\nitems:\n- apiVersion: v1\n  kind: Pod\n")],
        &[("no-items.yaml", "apiVersion: v1\nkind: List\n")],
        &[("one-line.yaml", "apiVersion: core.gardener.cloud/v1beta1\n")],
        &[("no-spec.yaml", "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n")],
        &[("joined.yaml", "kind: Pod\nmetadata: {name: a}\nkind: Pod\nmetadata: {name: b}\n")],
        &[("values.yaml", ""), ("de.yaml", "error: Fehler\nsave: Speichern\n"), ("version.json", "\"1.0\"")],
        &[("groupless.yaml", "apiVersion: v2\nkind: HorizontalPodAutoscaler\nmetadata: {name: web}\n")],
        &[("plural.yaml", "apiVersion: core.gardener.cloud/v1beta1\nkind: Shoots\nmetadata: {name: dev}\n")],
        &[("none.yaml", "apiVersion: v1\nitems: []\nkind: List\n")],
    ]));
}

#[test]
fn what_is_not_rendered_is_named_with_its_command() {
    let service = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\n";
    let patch = "apiVersion: core.gardener.cloud/v1beta1\nkind: Shoot\nmetadata: {name: dev}\nspec: {kubernetes: {version: 1.34.1}}\n";
    let templated = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: {{ .Release.Name }}\n";
    let patching = |kind| format!("resources: [shoot.yaml]\npatches: [{{path: op.yaml, target: {{kind: {kind}}}}}]\n");
    let operations = ("op.yaml", "- {op: remove, path: /spec/x}\n");
    assert_snapshot!(checked_beside_a_shoot(&[
        &[("kustomization.yaml", "resources: [shoot.yaml]\n")],
        &[("kustomization.yaml", "resources: [shoot.yaml, ../base]\n")],
        &[("kustomization.yaml", &patching("Shoot")), operations],
        &[("kustomization.yaml", &patching("Service")), operations],
        &[("kustomization.yaml", "resources: []\n")],
        &[(
            "kustomization.yaml",
            "resources: [shoot.yaml]\ncommonAnnotations: {gardener.cloud/operation: rotate-ca-start}\n"
        )],
        &[("app/kustomization.yaml", "resources: [https://example.com/app.yaml]\nnamePrefix: a-\n")],
        &[("patch.yaml", patch)],
        &[("chart/Chart.yaml", "apiVersion: v2\nname: shop\n"), ("chart/templates/web.yaml", templated)],
        &[("bare.yaml", templated)],
        &[("quoted.yaml", &templated.replace("{{ .Release.Name }}", "'{{ .Release.Name }}'"))],
        &[("service.yaml", &templated.replace("Deployment", "Service"))],
        &[
            ("a.yaml", service),
            ("b.yaml", &format!("{service}spec: {{}}\n")),
            ("c.yaml", &format!("{service}spec: [\n"))
        ],
        &[(
            "rule.yaml",
            "apiVersion: x.io/v1\nkind: PrometheusRule\nmetadata: {name: a}\nspec: {text: '{{ $value }}'}\n"
        )],
    ]));
}

#[test]
fn a_listing_needs_all_its_pages() {
    let page = |name, token, remaining| {
        let metadata = json!({"resourceVersion": "7", "continue": token, "remainingItemCount": remaining});
        json!({"apiVersion": "v1", "kind": "PodList", "metadata": metadata, "items": [{"metadata": {"name": name}}]})
            .to_string()
    };
    let dir = TestDir::empty();
    for (name, token, left) in [("1", "a", 2), ("2", "b", 1), ("3", "", 0)] {
        dir.write(name, page(name, token, left));
    }
    let statuses = ["1 2 3", "1", "1 2", "1 3"].map(|pages| dir.status(&format!("{PLAN} -f {pages}")));
    assert_eq!(statuses, [0, 2, 2, 2]);
}

#[test]
fn a_lost_value_is_warned_of_and_the_last_one_counts() {
    let dir = TestDir::with("worker");
    dir.edit("shoot.yaml", "twice.yaml", &[("maximum: 11", "maximum: 11\n        maximum: 12")]);
    dir.edit("shoot.yaml", "merged.yaml", &[("maximum: 11", "maximum: 11\n        <<: {maximum: 12}")]);
    for file in ["twice.yaml", "merged.yaml"] {
        let output = dir.run(&format!("diff shoot.yaml {file} -o json"));
        let diff: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(diff["edits"][0]["impact"]["pools"][0]["causes"], json!(["spec.provider.workers[web].maximum"]));
        assert!(String::from_utf8_lossy(&output.stderr).starts_with(&format!("warning: {file}:32: \"maximum\" is")));
    }
}

#[test]
fn aliases_are_limited_over_all_files() {
    let dir = TestDir::empty();
    let aliases = vec!["*a"; 400].join(",");
    let text =
        format!("apiVersion: v1\nkind: Pod\nmetadata: {{name: a}}\na: &a {}\nb: [{aliases}]\n", "x".repeat(100_000));
    dir.write("a.yaml", &text);
    dir.write("b.yaml", &text);
    let refused = String::from_utf8(dir.run("metrics -f a.yaml b.yaml").stderr).unwrap();
    assert!(refused.starts_with("error: b.yaml:5: cannot be read as YAML: the input's aliases"), "{refused}");
}

#[test]
fn a_time_in_a_flag_may_have_a_space() {
    let dir = TestDir::with("worker");
    let plan = |now| dir.run_with(&["plan", "-f", ".", "-v", "--now", now]).stdout;
    assert!(!plan("2027-01-05T21:00:00Z").is_empty());
    assert_eq!(plan("2027-01-05 22:00:00+01:00"), plan("2027-01-05T21:00:00Z"));
}

#[test]
fn a_diff_shows_what_it_cannot_vouch_for() {
    let dir = TestDir::with("worker");
    let with = |field| format!("maxSurge: 3\n        {field}");
    dir.edit("shoot.yaml", "new.yaml", &[("1.33.5", "1.35.0")]);
    dir.edit(
        "new.yaml",
        "unknown.yaml",
        &[("maxSurge: 3", &with("providerConfig: {cpuOptions: {amdSevSnp: enabled}}"))],
    );
    dir.edit("shoot.yaml", "tainted.yaml", &[("maxSurge: 3", &with("taints: [{key: gpu, effect: NoExecute}]"))]);
    dir.edit("shoot.yaml", "moved.yaml", &[("region: eu-north-1", "region: eu-west-1")]);
    assert_snapshot!(dir.transcript(&[
        "diff new.yaml unknown.yaml --exit-code",
        "check -f unknown.yaml --old new.yaml",
        "diff shoot.yaml tainted.yaml --exit-code",
        "check -f tainted.yaml --old shoot.yaml",
        "diff shoot.yaml moved.yaml --exit-code",
        "diff shoot.yaml moved.yaml -o markdown",
    ]));
}
