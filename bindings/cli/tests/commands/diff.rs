use insta::assert_snapshot;

use crate::desk::Desk;

fn edited(replacements: &[(&str, &str)]) -> Desk {
    let desk = Desk::with("worker");
    desk.edit("shoot.yaml", "new/shoot.yaml", replacements);
    desk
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
    let desk = Desk::with("worker");
    for (file, name, size) in
        [("old/a", "a", "50Gi"), ("old/b", "b", "50Gi"), ("new/1", "b", "60Gi"), ("new/2", "c", "50Gi")]
    {
        desk.edit("shoot.yaml", &format!("{file}.yaml"), &[("name: prod", &format!("name: {name}")), ("50Gi", size)]);
    }
    assert_snapshot!(desk.transcript(&["diff old new", "diff cluster.yaml shoot.yaml"]));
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
