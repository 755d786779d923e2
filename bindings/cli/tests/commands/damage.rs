//! Damage to an input never turns a "no" into a silent all-clear.

use std::process::Output;

use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};

use crate::plan::PLAN;
use crate::test_dir::TestDir;

/// A command that answers no.
struct Scenario {
    command: String,
    /// By folder, the documents of its one file.
    folders: Vec<(&'static str, Vec<String>)>,
    /// A folder, and text without which it no longer asks for the harm: what is left is then truly harmless.
    harm: Vec<(&'static str, &'static str)>,
}

const TAINT: &str = "        taints:\n          - key: gpu\n            effect: NoExecute\n";
const ZONES: &str = "        zones: [eu-north-1a, eu-north-1b, eu-north-1c]\n";

fn autoscaler(name: &str) -> String {
    format!(
        "apiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\nmetadata:\n  name: {name}\n  namespace: shop\nspec:\n  \
         maxReplicas: 9\n  scaleTargetRef:\n    apiVersion: apps/v1\n    kind: Deployment\n    name: web\n"
    )
}

fn scenarios() -> Vec<Scenario> {
    let examples = TestDir::with("worker");
    let [shoot, worker, cluster, sizes] =
        ["shoot", "worker", "cluster", "machinedeployments"].map(|name| examples.read(&format!("{name}.yaml")));
    let sizes: Value = serde_saphyr::from_str(&sizes).unwrap();
    let sizes: Vec<_> = sizes["items"].as_array().unwrap().iter().map(yaml).collect();
    let other = shoot.replace("prod", "dev");
    let edited = |text: &str, old, new: &str| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    };
    let diff = |old: &String, new: String, harm| Scenario {
        command: "diff old new -f context --exit-code".into(),
        folders: vec![
            ("old", vec![other.clone(), old.clone()]),
            ("new", vec![other.clone(), new]),
            ("context", sizes.clone()),
        ],
        harm: vec![("new", harm)],
    };
    let reordered = edited(&shoot, "eu-north-1a, eu-north-1b", "eu-north-1b, eu-north-1a");
    vec![
        diff(&shoot, edited(&shoot, "m7i.xlarge", "m7i.2xlarge"), "m7i.2xlarge"),
        diff(&shoot, edited(&shoot, ZONES, &format!("{ZONES}{TAINT}")), "NoExecute"),
        diff(&worker, edited(&worker, "nodeAgentSecretName: ", "nodeAgentSecretName: rekeyed-"), "rekeyed-"),
        Scenario {
            command: "check -f new --old old".into(),
            folders: vec![("old", vec![other.clone(), shoot.clone()]), ("new", vec![other.clone(), reordered])],
            // Without the old Shoot the new one is a creation, and check says how many updates it saw.
            harm: vec![("new", "name: prod"), ("old", "name: prod")],
        },
        Scenario {
            command: "check -f new".into(),
            folders: vec![("new", vec![autoscaler("first"), other.clone(), autoscaler("second")])],
            harm: vec![("new", "first"), ("new", "second")],
        },
        Scenario {
            command: format!("{PLAN} -f dump --exit-code"),
            folders: vec![("dump", [vec![cluster], sizes.clone(), vec![worker.clone()]].concat())],
            harm: vec![("dump", "kind: Worker")],
        },
    ]
}

fn yaml(value: &Value) -> String {
    serde_saphyr::to_string(value).unwrap()
}

#[derive(Clone, Copy, Debug)]
enum Form {
    AsTyped,
    /// With sorted keys, so that the kind comes last.
    KubectlYaml,
    KubectlJson,
}

impl Form {
    fn of(self, documents: &[String]) -> String {
        let items = documents.iter().map(|document| serde_saphyr::from_str::<Value>(document).unwrap());
        let list = json!({"apiVersion": "v1", "items": items.collect::<Vec<_>>(), "kind": "List"});
        match self {
            Self::AsTyped => documents.join("---\n"),
            Self::KubectlYaml => yaml(&list),
            Self::KubectlJson => format!("{list:#}\n"),
        }
    }
}

#[derive(Clone, Copy, Debug)]
enum Damage {
    DropDocument,
    CutAtLine,
    StripKind,
}

impl Damage {
    fn to(self, mut documents: Vec<String>, form: Form, place: Index) -> String {
        let chosen = place.index(documents.len());
        match self {
            Self::DropDocument => drop(documents.remove(chosen)),
            Self::StripKind => {
                documents[chosen] =
                    documents[chosen].split_inclusive('\n').filter(|it| !it.starts_with("kind:")).collect();
            }
            Self::CutAtLine => {
                let text = form.of(&documents);
                return text.split_inclusive('\n').take(place.index(text.lines().count())).collect();
            }
        }
        form.of(&documents)
    }
}

/// It neither says no, nor warns, nor says that it had nothing to compare something with.
fn is_silent_all_clear(Output { status, stdout, stderr }: &Output) -> bool {
    let stdout = String::from_utf8_lossy(stdout);
    status.success()
        && stderr.is_empty()
        && !["warning:", "warning [", "Treated as new"].iter().any(|it| stdout.contains(it))
}

fn lay_out(scenario: &Scenario, form: Form) -> TestDir {
    let dir = TestDir::empty();
    scenario
        .folders
        .iter()
        .for_each(|(folder, documents)| dir.write(&format!("{folder}/all.yaml"), form.of(documents)));
    dir
}

const FORMS: [Form; 3] = [Form::AsTyped, Form::KubectlYaml, Form::KubectlJson];

#[test]
fn undamaged_each_scenario_is_a_no() {
    for (number, scenario) in scenarios().iter().enumerate() {
        for form in FORMS {
            let dir = lay_out(scenario, form);
            assert_eq!(dir.status(&scenario.command), 1, "{number} {form:?}: {}", dir.transcript(&[&scenario.command]));
        }
    }
}

#[test]
fn damage_is_never_a_silent_all_clear() {
    let scenarios = scenarios();
    let forms = prop_oneof![3 => Just(Form::AsTyped), 1 => prop::sample::select(&FORMS[1..])];
    let damages =
        prop_oneof![6 => Just(Damage::CutAtLine), 1 => Just(Damage::DropDocument), 1 => Just(Damage::StripKind)];
    proptest!(reckon_tests::seeded(400), |(scenario: Index, folder: Index, place: Index, form in forms, damage in damages)| {
        let scenario = scenario.get(&scenarios);
        let (dir, (folder, documents)) = (lay_out(scenario, form), folder.get(&scenario.folders));
        let damaged = damage.to(documents.clone(), form, place);
        dir.write(&format!("{folder}/all.yaml"), &damaged);
        let unquoted = damaged.replace('"', "");
        let is_harmless = scenario.harm.iter().any(|(asking, harm)| asking == folder && !unquoted.contains(harm));
        prop_assert!(
            !is_silent_all_clear(&dir.run(&scenario.command)) || is_harmless,
            "{folder}:\n{damaged}\n{}", dir.transcript(&[&scenario.command])
        );
    });
}
