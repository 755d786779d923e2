//! `diff` in front of a pull request: what it lets pass, what it takes as live, and what it posts.

use insta::assert_snapshot;

use crate::test_dir::TestDir;

const BIGGER: (&str, &str) = ("50Gi", "60Gi");
const NAME: &str = "  name: prod\n";

fn acknowledged(value: &str) -> String {
    format!("{NAME}  annotations: {{reckon/acknowledge-roll: \"{value}\"}}\n")
}

fn as_cluster(shoot: &str) -> String {
    let head = "apiVersion: extensions.gardener.cloud/v1alpha1\nkind: Cluster\nmetadata: {name: shoot--shop--prod}\nspec:\n  shoot:\n    ";
    format!("{head}{}", shoot.replace('\n', "\n    "))
}

fn fleet(dir: &TestDir, file: &str, size: usize, edits: &[(&str, &str)]) {
    dir.edit("shoot.yaml", file, edits);
    let shoot = dir.read(file);
    dir.write(
        file,
        (0..size).map(|number| shoot.replace("prod", &format!("prod-{number}"))).collect::<Vec<_>>().join("---\n"),
    );
}

#[test]
fn max_machines_lets_only_small_rolls_pass() {
    let dir = TestDir::with("worker");
    dir.edit("shoot.yaml", "shoot.yaml", &[("1.33.5", "1.34.3")]);
    dir.edit("shoot.yaml", "roll.yaml", &[BIGGER]);
    dir.edit("shoot.yaml", "renamed.yaml", &[("name: web", "name: www")]);
    dir.edit("shoot.yaml", "unknown.yaml", &[("minimum:", "providerConfig: {somethingNew: 1}\n        minimum:")]);
    let status = |(file, most)| dir.status(&format!("diff shoot.yaml {file}.yaml --max-machines {most}"));
    assert_eq!([("roll", 11), ("roll", 10), ("renamed", 99), ("unknown", 99)].map(status), [0, 1, 1, 1]);
}

#[test]
fn an_acknowledgement_holds_for_one_edit_in_diff_and_in_check() {
    let dir = TestDir::with("worker");
    dir.write("strict.yaml", "rules: {worker.pool-rolls: deny}");
    dir.edit("shoot.yaml", "first.yaml", &[BIGGER, (NAME, &acknowledged("CHG-1"))]);
    dir.edit("first.yaml", "stale.yaml", &[("60Gi", "70Gi")]);
    dir.edit("stale.yaml", "renewed.yaml", &[("CHG-1", "CHG-2")]);
    dir.edit("shoot.yaml", "empty.yaml", &[BIGGER, (NAME, &acknowledged(""))]);
    for (old, new, status) in
        [("shoot", "first", 0), ("first", "stale", 1), ("first", "renewed", 0), ("shoot", "empty", 1)]
    {
        assert_eq!(dir.status(&format!("diff {old}.yaml {new}.yaml --exit-code")), status, "{new}");
        assert_eq!(
            dir.status(&format!("check -f {new}.yaml --old {old}.yaml --settings strict.yaml")),
            status,
            "{new}"
        );
    }
    // It has been applied already.
    assert_eq!(dir.status("diff shoot.yaml stale.yaml -f first.yaml --exit-code"), 1);
    dir.edit("first.yaml", "renamed.yaml", &[("name: web", "name: www")]);
    assert_eq!(dir.status("diff shoot.yaml renamed.yaml --exit-code"), 1);
}

#[test]
fn what_is_live_is_the_truth_about_what_runs() {
    let dns = |is_on| format!("spec:\n  systemComponents: {{nodeLocalDNS: {{enabled: {is_on}}}}}\n");
    let (on, off, label) = (dns(true), dns(false), format!("{NAME}  labels: {{team: shop}}\n"));
    let extra = "      - {name: extra, machine: {type: large}, volume: {size: 9Gi}, minimum: 1, maximum: 1, zones: [a]}\nstatus:";
    for (live, edit, status) in [
        (("spec:\n", &*on), ("spec:\n", &*off), 1),
        (("spec:\n", &*on), (NAME, &*label), 0),
        (("1877.6.0", "1877.8.0"), (NAME, &*label), 1),
        (("1877.6.0", "1877.8.0"), ("1877.6.0", "1877.8.0"), 0),
        (("1877.6.0", "1877.8.0"), (NAME, NAME), 0),
        (("1.33.5", "1.33.8"), ("1.33.5", "1.33.6"), 1),
        (("status:", extra), (NAME, &*label), 1),
    ] {
        let dir = TestDir::with("worker");
        dir.edit("shoot.yaml", "live.yaml", &[live]);
        dir.write("carried.yaml", as_cluster(&dir.read("live.yaml")));
        dir.edit("shoot.yaml", "new.yaml", &[edit]);
        for truth in ["live", "carried"] {
            assert_eq!(
                dir.status(&format!("diff shoot.yaml new.yaml -f {truth}.yaml --exit-code")),
                status,
                "{truth} {live:?} {edit:?}"
            );
        }
    }
}

#[test]
fn a_manifest_without_a_namespace_finds_its_cluster_among_others() {
    let dir = TestDir::with("worker");
    dir.edit("shoot.yaml", "live.yaml", &[("1877.6.0", "1877.8.0")]);
    let own = as_cluster(&dir.read("live.yaml"));
    dir.write("two.yaml", format!("{own}\n---\n{}", own.replace("prod", "dev")));
    dir.write("twins.yaml", format!("{own}\n---\n{}", own.replace("shop", "lab")));
    dir.edit(
        "shoot.yaml",
        "old.yaml",
        &[("  namespace: garden-shop\n", ""), ("status:\n  technicalID: shoot--shop--prod\n", "")],
    );
    dir.edit("old.yaml", "new.yaml", &[("maximum: 11", "maximum: 12")]);
    assert_eq!(
        ["two", "twins"].map(|live| dir.status(&format!("diff old.yaml new.yaml -f {live}.yaml --exit-code"))),
        [1, 2]
    );
}

#[test]
fn reconcile_releases_what_was_held_back() {
    let dir = TestDir::with("worker");
    let maintenance =
        "spec:\n  maintenance: {confineSpecUpdateRollout: true, timeWindow: {begin: 220000+0000, end: 230000+0000}}\n";
    dir.edit("shoot.yaml", "applied.yaml", &[("spec:\n", maintenance)]);
    dir.write("carried.yaml", as_cluster(&dir.read("applied.yaml")));
    dir.edit("applied.yaml", "held.yaml", &[BIGGER]);
    dir.edit(
        "held.yaml",
        "released.yaml",
        &[(NAME, &format!("{NAME}  annotations: {{gardener.cloud/operation: reconcile}}\n"))],
    );
    dir.write("profile.yaml", TestDir::with("maintenance").read("cloudprofile.yaml"));
    let told = |arguments| {
        let output = dir.output(&format!("diff {arguments} --now 2027-01-05T12:00:00Z"));
        output
            .lines()
            .filter(|line| line.starts_with("  ") && !line.contains("eu-north") && !line.contains("ZONE"))
            .collect::<Vec<_>>()
            .join("\n")
    };
    let diffs =
        ["applied.yaml held.yaml", "held.yaml released.yaml -f carried.yaml", "held.yaml released.yaml"].map(told);
    let calendars = dir.transcript(&[
        "calendar -f held.yaml carried.yaml profile.yaml --from 2027-01-05 --until 2027-02-01",
        "calendar -f held.yaml profile.yaml --from 2027-01-05 --until 2027-02-01",
    ]);
    assert_snapshot!(diffs.join("\n\n") + "\n\n" + &calendars);
}

#[test]
fn one_file_is_compared_with_a_fleet_or_with_nothing() {
    let dir = TestDir::with("worker");
    fleet(&dir, "fleet.yaml", 3, &[]);
    fleet(&dir, "one.yaml", 1, &[BIGGER]);
    dir.write(
        "twins.yaml",
        dir.read("one.yaml") + "---\n" + &dir.read("one.yaml").replace("garden-shop", "garden-lab"),
    );
    dir.edit("one.yaml", "nowhere.yaml", &[("  namespace: garden-shop\n", "")]);
    dir.write("empty.yaml", "");
    let last_lines = |arguments| {
        let transcript = dir.transcript(&[&format!("diff {arguments} --exit-code")]);
        let is_told = |line: &&str| {
            !line.is_empty() && ![" ", "Shoot", "Where no", "Times assume"].iter().any(|start| line.starts_with(start))
        };
        transcript.lines().filter(is_told).collect::<Vec<_>>().join("\n")
    };
    let runs = [
        "fleet.yaml one.yaml",
        "fleet.yaml one.yaml --no-prune",
        "fleet.yaml shoot.yaml --no-prune",
        "twins.yaml nowhere.yaml --no-prune",
        "twins.yaml nowhere.yaml --no-prune -n garden-lab",
        "/dev/null one.yaml",
        "/dev/null one.yaml -f fleet.yaml",
        "one.yaml /dev/null",
        "empty.yaml one.yaml",
    ];
    assert_snapshot!(runs.map(last_lines).join("\n\n"));
}

#[test]
fn a_manual_update_in_place_reads_differently_and_times_can_be_set() {
    let dir = TestDir::with("worker");
    let budget = "maxSurge: 3\n        maxUnavailable: 0";
    let mut runs = Vec::new();
    for strategy in [
        "updateStrategy: ManualInPlaceUpdate",
        "updateStrategy: AutoInPlaceUpdate",
        "maxSurge: 0\n        maxUnavailable: 100%",
    ] {
        dir.edit(
            "shoot.yaml",
            "old.yaml",
            &[(budget, strategy), ("minimum: 4", "minimum: 2"), ("maximum: 11", "maximum: 2"), (", eu-north-1c", "")],
        );
        dir.edit("old.yaml", "new.yaml", &[("1877.6.0", "1877.8.0")]);
        runs.push(dir.transcript(&["diff old.yaml new.yaml --join-time 3m --drain-time 1h"]));
    }
    assert_snapshot!(runs.join("\n"));
}

#[test]
fn markdown_fits_a_comment_and_has_a_row_for_each_of_250_shoots() {
    let dir = TestDir::with("worker");
    for (size, has_every_row) in [(250, true), (1000, false)] {
        fleet(&dir, "old.yaml", size, &[]);
        fleet(&dir, "new.yaml", size, &[BIGGER]);
        let markdown = dir.output("diff old.yaml new.yaml -o markdown");
        assert!(markdown.len() < 65_536 && markdown.contains("_Left out for length"), "{} bytes", markdown.len());
        assert!(markdown.starts_with(&format!("**Disruptive: up to {} machines in {size} pools.**", 11 * size)));
        assert_eq!(markdown.matches("\n| `Shoot ").count() == size, has_every_row);
        assert_eq!(markdown.matches("<details>").count(), markdown.matches("</details>").count());
    }
}
