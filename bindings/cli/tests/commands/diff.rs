use insta::assert_snapshot;

use crate::test_dir::TestDir;

fn edited(replacements: &[(&str, &str)]) -> TestDir {
    let dir = TestDir::with("worker");
    dir.edit("shoot.yaml", "new/shoot.yaml", replacements);
    dir
}

#[test]
fn a_roll_names_its_field_and_the_zones_without_surge() {
    assert_snapshot!(edited(&[("memory: 1Gi", "memory: 2Gi"), ("maxSurge: 3", "maxSurge: 1")]).transcript(&[
        "diff shoot.yaml new/shoot.yaml --exit-code",
        "diff shoot.yaml new/shoot.yaml -f machinedeployments.yaml -o markdown",
    ]));
}

#[test]
fn harmless_refused_and_bad_edits() {
    let run = |old, new| edited(&[(old, new)]).transcript(&["diff shoot.yaml new --exit-code"]);
    let edits = [
        ("1.33.5", "1.33.6"),
        ("maximum: 11", "maximum: 15"),
        ("1a, eu-north-1b", "1b, eu-north-1a"),
        ("maximum: 11", "maximum: 2"),
    ];
    assert_snapshot!(edits.map(|(old, new)| run(old, new)).join("\n"));
}

#[test]
fn two_folders_are_paired_by_name() {
    let dir = TestDir::with("worker");
    for (file, name, size) in
        [("old/a", "a", "50Gi"), ("old/b", "b", "50Gi"), ("new/1", "b", "60Gi"), ("new/2", "c", "50Gi")]
    {
        dir.edit("shoot.yaml", &format!("{file}.yaml"), &[("name: prod", &format!("name: {name}")), ("50Gi", size)]);
    }
    assert_snapshot!(dir.transcript(&["diff old new", "diff cluster.yaml shoot.yaml"]));
}

#[test]
fn a_shoot_and_its_worker_are_counted_once_whichever_is_edited() {
    let verdict = |size, key| {
        let dir = edited(&[("50Gi", size)]);
        dir.edit("worker.yaml", "new/worker.yaml", &[("web-1eab", key)]);
        ["shoot.yaml", "worker.yaml"].iter().for_each(|file| dir.write(&format!("old/{file}"), dir.read(file)));
        dir.output("diff old new -o markdown").lines().next().unwrap().to_owned()
    };
    assert_eq!(verdict("50Gi", "web-1eab"), "**No running machine is affected (1 pool compared).**");
    for (size, key) in [("60Gi", "web-1eab"), ("50Gi", "web-2eab"), ("60Gi", "web-2eab")] {
        assert_eq!(verdict(size, key), "**Disruptive: up to 11 machines in 1 pool.**");
    }
}

#[test]
fn a_change_of_scheme_is_named_by_its_flags() {
    let text = TestDir::with("worker").output("diff shoot.yaml shoot.yaml --scheme-before v1 --scheme v2");
    assert!(text.contains("because of the change of hash scheme, from --scheme-before to --scheme\n"), "{text}");
}

#[test]
fn only_a_zone_of_unknown_size_is_said_to_be_at_its_maximum() {
    let dir = edited(&[("memory: 1Gi", "memory: 2Gi")]);
    let diff = || dir.output("diff shoot.yaml new -f machinedeployments.yaml");
    let (hint, two_of_three) = ("Where no MachineDeployment or Node gives the size of a zone, its maximum", diff());
    assert!(two_of_three.contains("up to 12 machines") && two_of_three.contains(hint), "{two_of_three}");

    let given = dir.read("machinedeployments.yaml");
    let third = given[given.rfind("  - apiVersion").unwrap()..].replace("z2", "z3").replace("1b", "1c");
    dir.write("machinedeployments.yaml", given + &third);
    assert!(!diff().contains(hint));
}

#[test]
fn a_fault_in_a_new_object_has_its_line() {
    let dir = edited(&[("name: prod", "name: dev"), ("maximum: 11", "maximum: 2")]);
    let errors = String::from_utf8(dir.run("diff shoot.yaml new").stderr).unwrap();
    assert!(errors.starts_with("error: new/shoot.yaml:31: Shoot garden-shop/dev: after.spec."), "{errors}");
}

#[test]
fn a_file_that_cannot_be_read_is_not_taken_for_a_deletion() {
    let output = edited(&[("zones: [", "zones: [[")]).run("diff shoot.yaml new");
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
}

#[test]
fn names_stay_text_in_markdown() {
    let markdown =
        edited(&[("name: web", "name: \"a`|<img src=x>\\n# @all\"")]).output("diff shoot.yaml new -o markdown");
    assert!(
        markdown.contains("Pool <code>a&#96;&#124;&#60;img src&#61;x&#62;&#92;n&#35; &#64;all</code> is created"),
        "{markdown}"
    );
}

#[test]
fn a_pool_that_gets_its_own_kubelet_is_told_what_it_loses() {
    let dir = edited(&[("        minimum: 4", "        kubernetes: {kubelet: {maxPods: 50}}\n        minimum: 4")]);
    let printed = dir.output("diff shoot.yaml new/shoot.yaml");
    assert!(printed.contains("because of spec.provider.workers[web].kubernetes.kubelet.kubeReserved"), "{printed}");
    assert!(!printed.contains("maxPods"), "{printed}");
}

#[test]
fn a_misspelt_field_is_named() {
    let dir = edited(&[("kubeReserved", "kubeReserverd"), ("maxSurge", "maxsurge")]);
    assert_snapshot!(dir.transcript(&["diff shoot.yaml new/shoot.yaml"]));
}
