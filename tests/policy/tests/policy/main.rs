//! `dist/reckon-policy.wasm`, in the crates that Kubewarden's own host is built on.

mod example;
mod lookups;

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};
use std::time::SystemTime;

use reckon_policy_tests::{Cluster, POLICY, Policy, cases, module};
use serde_json::{Value, json};

static BYTES: LazyLock<Vec<u8>> = LazyLock::new(|| module(POLICY));
static COMPILED: LazyLock<Policy> = LazyLock::new(|| Policy::compile(&BYTES));
static CASES: LazyLock<Vec<Value>> = LazyLock::new(cases);

/// The policy reads the real clock, so what these rules say of a case depends on the day.
const CALENDAR_RULES: [&str; 2] = ["upgrade.clock-change", "upgrade.week-53"];

fn call(function: &str, payload: &[u8], cluster: &Cluster) -> Value {
    serde_json::from_slice(&COMPILED.call(function, payload, cluster)).expect("an answer in JSON")
}

fn validate(request: &Value, settings: &Value, cluster: &Cluster) -> Value {
    call("validate", json!({"request": request, "settings": settings}).to_string().as_bytes(), cluster)
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn case(name: &str) -> &'static Value {
    &CASES.iter().find(|case| case["name"] == name).expect(name)["request"]
}

/// The content of the custom section that Kubewarden reads.
fn metadata() -> Value {
    fn sized<'a>(bytes: &mut &'a [u8]) -> &'a [u8] {
        let digits = bytes.split_off(..=bytes.iter().position(|byte| *byte < 0x80).unwrap()).unwrap();
        let length = digits.iter().rev().fold(0, |length, digit| length << 7 | usize::from(digit & 0x7f));
        bytes.split_off(..length).unwrap()
    }
    let mut rest = &BYTES[8..];
    loop {
        let id = *rest.split_off_first().expect("a section with the metadata");
        let mut section = sized(&mut rest);
        if id == 0 && sized(&mut section) == b"io.kubewarden.metadata" {
            return serde_json::from_slice(section).expect("metadata in JSON");
        }
    }
}

fn granting(objects: &Value) -> Cluster {
    let granted = items(&metadata()["contextAwareResources"]).to_vec();
    Cluster { objects: Arc::new(items(objects).to_vec()), granted: Arc::new(granted), ..Cluster::default() }
}

fn resource_of(kind: &Value) -> Value {
    let singular = kind.as_str().unwrap().to_lowercase();
    json!(singular.strip_suffix('y').map_or(format!("{singular}s"), |stem| format!("{stem}ies")))
}

/// Whether a webhook's rule matches an AdmissionRequest, of whatever version.
fn covers(rule: &Value, request: &Value) -> bool {
    items(&rule["apiGroups"]).contains(&request["kind"]["group"])
        && items(&rule["resources"]).contains(&resource_of(&request["kind"]["kind"]))
        && items(&rule["operations"]).contains(&request["operation"])
}

fn check(case: &Value, cluster: &Cluster) {
    let (request, want) = (&case["request"], &case["expect"]["result"]);
    let verdict = validate(&request["request"], &request["settings"], cluster);
    let name = &case["name"];
    if want.is_null() {
        assert_eq!((&verdict["accepted"], &verdict["code"]), (&json!(false), &json!(400)), "{name}: {verdict}");
        return;
    }
    let is_window = request["request"]["kind"]["kind"] == "UpgradeSuspensionWindow";
    let is_timeless = |id: &&str| !CALENDAR_RULES.contains(id) && !(is_window && *id == "upgrade.no-effect");
    let wanted = |field| items(&want[field]).iter().filter_map(Value::as_str).filter(is_timeless).collect();
    let ids = |lines: Vec<&str>| -> BTreeSet<String> {
        let id = |line| Some(str::strip_prefix(line, '[')?.split_once(']')?.0);
        lines.into_iter().filter_map(id).filter(is_timeless).map(String::from).collect()
    };
    let (denied, warned): (BTreeSet<_>, BTreeSet<_>) = (wanted("denied"), wanted("warned"));
    let denials = ids(verdict["message"].as_str().unwrap_or_default().lines().collect());
    let warnings = ids(items(&verdict["warnings"]).iter().filter_map(Value::as_str).collect());
    assert_eq!(verdict["accepted"], want["allowed"], "{name}: {verdict}");
    assert!(denials.iter().eq(denied) && warnings.iter().eq(warned), "{name}: want {want}, got {verdict}");
}

#[test]
fn every_case_without_context_passes_with_nothing_granted() {
    let plain: Vec<_> = CASES.iter().filter(|case| items(&case["request"]["objects"]).is_empty()).collect();
    assert!(plain.len() > 400);
    plain.iter().for_each(|case| check(case, &Cluster::default()));
}

#[test]
fn every_case_with_context_passes_with_what_the_metadata_asks_for() {
    let rest: Vec<_> = CASES.iter().filter(|case| !items(&case["request"]["objects"]).is_empty()).collect();
    assert!(rest.len() > 50);
    rest.iter().for_each(|case| check(case, &granting(&case["request"]["objects"])));
}

#[test]
fn the_time_is_the_hosts() {
    let year = 1970 + SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() / 31_556_952;
    let warnings = |year| {
        let object = json!({"spec": {"end": format!("{year}-07-01T00:00:00Z"), "jobSelector": {}}});
        let kind = json!({"group": "managedupgrade.appuio.io", "kind": "UpgradeSuspensionWindow"});
        let request = json!({"operation": "CREATE", "kind": kind, "object": object});
        items(&validate(&request, &json!({}), &Cluster::default())["warnings"]).len()
    };
    assert_eq!((warnings(year - 1), warnings(year + 1)), (1, 0));
}

#[test]
fn settings_are_checked() {
    let check = |settings: &str| call("validate_settings", settings.as_bytes(), &Cluster::default());
    for valid in ["null", "{}", r#"{"warnOnly": true, "rules": {"worker.pool-rolls": "deny"}}"#] {
        assert_eq!(check(valid)["valid"], true, "{valid}");
    }
    let invalid = [
        (r#"{"rules": {"worker.rolls": "off"}}"#, "worker.pool-rolls"),
        (r#"{"rules": {"worker.pool-rolls": "block"}}"#, "deny, warn, off"),
        (r#"{"warnonly": true}"#, "warnOnly"),
        ("", "not JSON"),
    ];
    for (settings, hint) in invalid {
        let verdict = check(settings);
        assert!(verdict["valid"] == false && verdict["message"].as_str().unwrap().contains(hint), "{verdict}");
    }
}

#[test]
fn bad_requests_are_answered() {
    let create = |group: &str, kind: &str, object: String| {
        let kind = json!({"group": group, "kind": kind});
        format!(r#"{{"request": {{"operation": "CREATE", "kind": {kind}, "object": {object}}}}}"#).into_bytes()
    };
    let many = |item: &str, count| vec![item; count].join(",");
    let metrics = |count| {
        create(
            "autoscaling",
            "HorizontalPodAutoscaler",
            format!(r#"{{"spec": {{"metrics": [{}]}}}}"#, many("{}", count)),
        )
    };
    let shoot = |version: String, pools| {
        let spec =
            format!(r#""kubernetes": {{"version": "{version}"}}, "provider": {{"workers": [{}]}}"#, many("{}", pools));
        create("core.gardener.cloud", "Shoot", format!(r#"{{"spec": {{{spec}}}}}"#))
    };
    let drain = |program: String| {
        create("managedupgrade.appuio.io", "NodeForceDrain", json!({"spec": {"podJQSelector": program}}).to_string())
    };
    let payloads = [
        ("empty", Vec::new(), json!(400)),
        ("not UTF-8", vec![0xff, 0xfe], json!(400)),
        ("cut short", br#"{"request": {"#.into(), json!(400)),
        ("no request", b"{}".into(), json!(400)),
        ("deep", create("apps", "Deployment", "[".repeat(500_000) + &"]".repeat(500_000)), json!(400)),
        ("huge", vec![b' '; 100 << 20], json!(400)),
        ("too many values", metrics(3_000_000), json!(400)),
        ("as many values as may be", metrics(250_000), json!(403)),
        ("too many pools", shoot("1.33.3".into(), 100_000), json!(400)),
        ("much for each pool", shoot("1".repeat(8 << 20), 1000), json!(400)),
        ("deep jq", drain("(".repeat(2000) + "." + &")".repeat(2000)), json!(403)),
        ("long jq", drain(".|".repeat(127) + "."), Value::Null),
    ];
    for (name, payload, code) in payloads {
        let verdict = call("validate", &payload, &Cluster::default());
        assert_eq!(verdict["code"], code, "{name}: {verdict}");
        assert!(verdict.to_string().len() < 10_000, "{name}");
    }
}

#[test]
fn warn_only_admits_what_cannot_be_reviewed() {
    let verdict = validate(&json!({"operation": "PATCH"}), &json!({"warnOnly": true}), &Cluster::default());
    assert_eq!((&verdict["accepted"], items(&verdict["warnings"]).len()), (&json!(true), 1));
}

#[test]
fn the_module_is_small_and_holds_only_admission() {
    assert!(BYTES.len() <= 2_000_000, "{} bytes", BYTES.len());
    // From the table, the schemas, a reconciler, and the catalogue's descriptions.
    for stranger in ["upgrade.reconcileJob", "json-schema.org", "LockTaken", "lists a zone twice"] {
        assert!(!BYTES.windows(stranger.len()).any(|bytes| bytes == stranger.as_bytes()), "it holds {stranger:?}");
    }
}

#[test]
fn the_protocol_is_v1() {
    assert_eq!(call("protocol_version", b"", &Cluster::default()), "v1");
    assert_eq!(metadata()["protocolVersion"], "v1");
}

#[test]
fn the_metadata_asks_for_every_request_that_can_be_denied() {
    let metadata = metadata();
    for case in CASES.iter().filter(|case| case["expect"]["result"]["allowed"] == false) {
        let request = &case["request"]["request"];
        assert!(items(&metadata["rules"]).iter().any(|rule| covers(rule, request)), "{}", case["name"]);
    }
}
