//! Rolls that come from maintenance: in the calendar, and in the diff of what brings them on.

use insta::assert_snapshot;

use crate::test_dir::TestDir;

const NOW: &str = "--now 2027-01-05T12:00:00Z";
const OLD_IMAGE: &str = "1877.4.0, classification: deprecated";
const EXPIRING: (&str, &str) =
    (OLD_IMAGE, "1877.4.0, classification: deprecated, expirationDate: 2027-01-31T23:59:59Z");
const EXPIRED: (&str, &str) = (OLD_IMAGE, "1877.4.0, expirationDate: 2027-01-01T00:00:00Z");
const CHECKOUT: &str = "name: checkout\n";

/// The verdict and the exit status of a gate.
fn verdict(dir: &TestDir, arguments: &str) -> String {
    let output = dir.run(&format!("diff {arguments} {NOW} --exit-code -o markdown"));
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    format!("{} [{}]", printed.lines().next().unwrap().trim_matches('*'), output.status.code().unwrap())
}

fn annotated(annotation: &str) -> String {
    format!("{CHECKOUT}  annotations: {{{annotation}}}\n")
}

#[test]
fn a_profile_counts_for_the_rolls_that_it_adds_or_brings_forward() {
    let edits = [
        EXPIRING,
        ("        - {version: 1877.4.0, classification: deprecated}\n", ""),
        ("1877.6.0, classification: supported}", "1877.6.0}\n        - {version: 1877.8.0}"),
        ("1877.6.0, classification: supported}", "1877.6.0}\n        - {version: 1877.8.0, classification: preview}"),
        ("1.34.3, classification: supported}", "1.34.3}\n      - {version: 1.34.4}"),
        ("2027-06-30", "2027-03-31"),
        ("2027-06-30", "2027-09-30"),
        ("1.34.3, classification: supported", "1.34.3, expirationDate: 2028-01-01T00:00:00Z"),
        ("1877.6.0, classification: supported", "1877.6"),
        ("1877.6.0, classification: supported", "1877.6.0, classification: supportd"),
    ];
    let line = |edit: (&str, &str)| {
        let dir = TestDir::with("maintenance");
        dir.edit("cloudprofile.yaml", "new.yaml", &[edit]);
        format!("{edit:?}\n  {}", verdict(&dir, "cloudprofile.yaml new.yaml -f shoots.yaml"))
    };
    assert_snapshot!(edits.map(line).join("\n"));
}

#[test]
fn an_edited_profile_needs_its_shoots_unless_it_is_acknowledged() {
    let dir = TestDir::with("maintenance");
    dir.edit("cloudprofile.yaml", "new.yaml", &[EXPIRING]);
    dir.edit("new.yaml", "meant.yaml", &[("name: aws", "name: aws\n  annotations: {reckon/acknowledge-roll: CHG-1}")]);
    dir.write("fleet.yaml", dir.read("cloudprofile.yaml") + &dir.read("shoots.yaml"));
    let runs = [
        "cloudprofile.yaml new.yaml",
        "fleet.yaml new.yaml --no-prune",
        "cloudprofile.yaml meant.yaml -f shoots.yaml",
        "cloudprofile.yaml cloudprofile.yaml",
    ];
    assert_snapshot!(runs.map(|run| format!("{run}\n  {}", verdict(&dir, run))).join("\n"));
}

#[test]
fn a_projects_profile_follows_its_parent_whatever_its_status_says() {
    let dir = TestDir::with("maintenance");
    let ours = |own: &str| {
        let spec = dir.read("cloudprofile.yaml").split_once("spec:\n").unwrap().1.replace('\n', "\n  ");
        format!(
            "apiVersion: core.gardener.cloud/v1beta1\nkind: NamespacedCloudProfile\nmetadata: {{name: ours, namespace: garden-shop}}\n\
             spec: {{parent: {{kind: CloudProfile, name: aws}}{own}}}\nstatus:\n  cloudProfileSpec:\n  {spec}\n"
        )
    };
    dir.write("ours.yaml", ours(""));
    dir.write("extended.yaml", ours(", machineImages: [{name: gardenlinux, versions: [{version: 1877.4.0}]}]"));
    dir.write("ended.yaml", ours(", machineImages: [{name: gardenlinux, versions: [{version: 1877.4.0, expirationDate: 2027-02-01T00:00:00Z}]}]"));
    dir.edit(
        "shoots.yaml",
        "shoots.yaml",
        &[("garden-data", "garden-shop"), ("{name: aws}", "{kind: NamespacedCloudProfile, name: ours}")],
    );
    dir.edit("cloudprofile.yaml", "new.yaml", &[EXPIRING]);
    let runs = [
        "cloudprofile.yaml new.yaml -f shoots.yaml ours.yaml",
        "cloudprofile.yaml new.yaml -f shoots.yaml extended.yaml",
        "cloudprofile.yaml new.yaml -f shoots.yaml",
        "ours.yaml ended.yaml -f shoots.yaml cloudprofile.yaml",
        "ours.yaml ended.yaml -f shoots.yaml",
    ];
    assert_snapshot!(runs.map(|run| format!("{run}\n  {}", verdict(&dir, run))).join("\n"));
}

#[test]
fn diff_and_check_see_the_same_rolls_of_a_shoots_own_making() {
    let (maintain, later) = (
        annotated("gardener.cloud/operation: maintain"),
        annotated("maintenance.gardener.cloud/operation: rollout-workers=web"),
    );
    let short_lived = (
        "1.34.3, classification: supported}",
        "1.34.3}\n      - {version: 1.34.4, expirationDate: 2027-02-01T00:00:00Z}\n      - {version: 1.35.0}",
    );
    for (edit, profile_edit, rolls) in [
        ((CHECKOUT, &*maintain), EXPIRED, true),
        ((CHECKOUT, &*maintain), EXPIRING, false),
        ((CHECKOUT, &*later), EXPIRING, true),
        (("machineImageVersion: false", "machineImageVersion: true"), EXPIRING, true),
        (("machineImageVersion: true", "machineImageVersion: false"), EXPIRING, false),
        (("version: 1.34.3", "version: 1.34.4"), short_lived, true),
    ] {
        let dir = TestDir::with("maintenance");
        dir.edit("shoots.yaml", "shoots.yaml", &[("kubernetesVersion: true", "kubernetesVersion: false")]);
        dir.edit("shoots.yaml", "new.yaml", &[edit]);
        dir.edit("cloudprofile.yaml", "cloudprofile.yaml", &[profile_edit]);
        assert_eq!(
            dir.status(&format!("diff shoots.yaml new.yaml -f cloudprofile.yaml {NOW} --exit-code")),
            i32::from(rolls),
            "{edit:?}"
        );
        let checked = dir.output(&format!("check -f new.yaml --old shoots.yaml cloudprofile.yaml {NOW}"));
        assert_eq!(checked.contains("worker.pool-rolls"), rolls, "{edit:?}");
    }
}

#[test]
fn maintain_is_unknown_without_the_profile_and_a_deferred_edit_has_its_time() {
    let dir = TestDir::with("maintenance");
    dir.edit("shoots.yaml", "now.yaml", &[(CHECKOUT, &annotated("gardener.cloud/operation: maintain"))]);
    dir.edit(
        "shoots.yaml",
        "later.yaml",
        &[(CHECKOUT, &annotated("maintenance.gardener.cloud/operation: rotate-ca-start"))],
    );
    assert_snapshot!(dir.transcript(&[
        &format!("diff shoots.yaml now.yaml {NOW} --exit-code"),
        &format!("diff shoots.yaml later.yaml {NOW}")
    ]));
}

#[test]
fn the_calendar_puts_first_what_is_refused_has_no_target_or_is_unknown() {
    let dir = TestDir::with("maintenance");
    dir.edit(
        "cloudprofile.yaml",
        "cloudprofile.yaml",
        &[
            ("1.34.3, classification: supported", "1.34.3, expirationDate: 2027-09-01T00:00:00Z"),
            (OLD_IMAGE, "1877.4.0, kubeletVersionConstraint: < 1.34"),
        ],
    );
    let first = dir.read("shoots.yaml").split("---").nth(1).unwrap().to_owned();
    dir.write("other.yaml", first.replace("checkout", "other").replace("{name: aws}", "{name: gcp}"));
    dir.write("typo/shoot.yaml", first.replace("220000+0100", "\"22:00\""));
    assert_snapshot!(dir.transcript(&[
        "calendar -f cloudprofile.yaml shoots.yaml other.yaml --from 2027-01-05",
        "calendar -f cloudprofile.yaml typo --from 2027-01-05",
    ]));
}

#[test]
fn the_calendar_counts_what_waits_for_the_window() {
    let dir = TestDir::with("maintenance");
    dir.edit(
        "shoots.yaml",
        "shoots.yaml",
        &[(CHECKOUT, &annotated("maintenance.gardener.cloud/operation: rotate-ca-start"))],
    );
    let run = |format| dir.output(&format!("calendar -f . --from 2027-01-05 --until 2027-02-01 -o {format}"));
    assert_snapshot!(
        ["text", "yaml", "ics"].map(run).join("\n").replace('\r', "").replace(env!("CARGO_PKG_VERSION"), "VERSION")
    );
}

#[test]
fn a_shoots_name_stays_text_in_a_calendar() {
    let dir = TestDir::with("maintenance");
    dir.edit("shoots.yaml", "shoots.yaml", &[("name: reports", "name: \"a\\r\\nEND:VEVENT\\e[2J\"")]);
    let ics = dir.output("calendar -f . --from 2027-01-05 -o ics");
    assert_eq!((ics.matches("\r\nEND:VEVENT").count(), ics.contains('\x1b')), (1, false), "{ics}");
    assert!(!dir.output("calendar -f . --from 2027-01-05").contains(['\x1b', '\r']));
}

#[test]
fn no_way_of_giving_the_objects_hides_a_profiles_roll() {
    let dir = TestDir::with("maintenance");
    dir.edit("cloudprofile.yaml", "new.yaml", &[EXPIRING]);
    dir.edit("new.yaml", "meant.yaml", &[("name: aws", "name: aws\n  annotations: {reckon/acknowledge-roll: CHG-1}")]);
    dir.edit("new.yaml", "typo.yaml", &[("2027-01-31T23:59:59Z", "31.01.2027")]);
    dir.edit(
        "cloudprofile.yaml",
        "ending.yaml",
        &[("1.34.3, classification: supported", "1.34.3, expirationDate: 2028-01-01T00:00:00Z")],
    );
    dir.write("both.yaml", dir.read("new.yaml") + &dir.read("shoots.yaml"));
    let shoot = dir.read("shoots.yaml").split("---\n").nth(1).unwrap().to_owned();
    dir.write("short.yaml", shoot.replace("1877.4.0", "\"1877.4\""));
    dir.write("workerless.yaml", shoot.split("    workers:").next().unwrap());
    let cluster = "apiVersion: extensions.gardener.cloud/v1alpha1\nkind: Cluster\nmetadata: {name: shoot--shop--checkout}\nspec:\n  shoot:\n    ";
    dir.write("cluster.yaml", cluster.to_owned() + &shoot.replace('\n', "\n    "));
    let ours = |metadata, date| {
        let images = format!("[{{name: gardenlinux, versions: [{{version: 1877.4.0, expirationDate: {date}}}]}}]");
        format!(
            "apiVersion: core.gardener.cloud/v1beta1\nkind: NamespacedCloudProfile\nmetadata: {{{metadata}}}\nspec: {{parent: {{name: aws}}, machineImages: {images}}}\n"
        )
    };
    dir.write("ours.yaml", ours("name: ours", "null"));
    dir.write("ended.yaml", ours("name: ours", "2027-02-01T00:00:00Z"));
    let tenant = shoot.replace("{name: aws}", "{kind: NamespacedCloudProfile, name: ours}");
    dir.write(
        "live.yaml",
        [ours("name: ours, namespace: garden-shop", "null"), tenant, dir.read("cloudprofile.yaml")].join("---\n"),
    );
    let runs = [
        "cloudprofile.yaml new.yaml -f short.yaml",
        "cloudprofile.yaml new.yaml -f cluster.yaml",
        "cloudprofile.yaml meant.yaml",
        "cloudprofile.yaml ending.yaml -f workerless.yaml",
        "shoots.yaml both.yaml",
        "ours.yaml ended.yaml -f live.yaml",
    ];
    let verdicts = runs.map(|run| format!("{run}\n  {}\n", verdict(&dir, run))).concat();
    assert_snapshot!(
        verdicts
            + "\n"
            + &dir.transcript(&[
                "diff cloudprofile.yaml typo.yaml -f shoots.yaml",
                "calendar -f new.yaml short.yaml --from 2027-01-05",
                "calendar -f new.yaml cluster.yaml --from 2027-01-05",
            ])
    );
}

#[test]
fn maintain_that_is_left_in_a_manifest_is_asked_for_again_by_the_next_edit() {
    let dir = TestDir::with("maintenance");
    dir.edit("cloudprofile.yaml", "cloudprofile.yaml", &[EXPIRED]);
    dir.edit("shoots.yaml", "old.yaml", &[(CHECKOUT, &annotated("gardener.cloud/operation: maintain"))]);
    dir.edit("old.yaml", "new.yaml", &[("10.250.0.0/16}", "10.250.0.0/16}\n  purpose: production")]);
    let status = |new| dir.status(&format!("diff old.yaml {new}.yaml -f cloudprofile.yaml {NOW} --exit-code"));
    assert_eq!(["new", "old"].map(status), [1, 0]);
}

#[test]
fn a_pools_own_patch_counts_if_it_expires_sooner() {
    let dir = TestDir::with("maintenance");
    let short_lived = "      - {version: 1.33.6, expirationDate: 2027-02-01T00:00:00Z}\n      - {version: 1.33.5";
    dir.edit("cloudprofile.yaml", "cloudprofile.yaml", &[("      - {version: 1.33.5", short_lived)]);
    let pinned = ("name: web\n", "name: web\n        kubernetes: {version: 1.33.5}\n");
    dir.edit("shoots.yaml", "old.yaml", &[pinned, ("kubernetesVersion: true", "kubernetesVersion: false")]);
    dir.edit("old.yaml", "new.yaml", &[("{version: 1.33.5}", "{version: 1.33.6}")]);
    assert_eq!(verdict(&dir, "old.yaml new.yaml -f cloudprofile.yaml"), "Disruptive: 12 machines in 2 pools. [1]");
}
