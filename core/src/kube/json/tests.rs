use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::Deserialize;
use serde_json::Value;

use super::*;
use crate::ErrorCode;

fn json(text: &str) -> Json {
    text.parse().unwrap()
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Sample {
    count: i32,
    children: Vec<Sample>,
    opaque: Option<Json>,
}

fn refusal(text: &str) -> String {
    json(text).decode::<Sample>().unwrap_err().to_string()
}

#[test]
fn a_null_field_is_absent_except_in_opaque_values() {
    let sample: Sample = json(r#"{"count": null, "children": null, "opaque": {"a": null}}"#).decode().unwrap();
    assert_eq!(sample, Sample { opaque: Some(json(r#"{"a":null}"#)), ..Sample::default() });
}

#[test]
fn errors_name_the_field_and_the_cause() {
    assert_eq!(refusal("[1]"), "must be an object, got a list");
    assert_eq!(
        refusal(r#"{"children": [{}, {"count": "3"}]}"#),
        "children[1].count: must be a whole number, got a string"
    );
    assert_eq!(refusal(r#"{"count": 1.5}"#), "count: must be a whole number from -2147483648 to 2147483647, got 1.5");
    assert_eq!(refusal(r#"{"cuont": 1}"#), "cuont: is not a known field (known here: count, children, opaque)");
}

#[test]
fn a_request_may_repeat_a_key_only_within_its_objects() {
    let read = |text: &str| check(text.as_bytes()).unwrap().decode_request::<Sample>();
    assert_eq!(read(r#"{"count": 1, "count": 2}"#).unwrap_err().to_string(), "count: is given twice");
    let opaque = read(r#"{"opaque": {"a": 1, "a": 2}}"#).unwrap().opaque.unwrap();
    assert_eq!(opaque.raw().get("a").map(Raw::text), Some("2"));
}

#[test]
fn a_slip_is_a_field_that_is_nearly_a_known_one() {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Open {
        count: i32,
        children: Vec<Open>,
        opaque: Option<Json>,
    }
    let text = r#"{"cuont": 1, "other": {"cont": 1}, "children": [{}, {"counter": 2, "Opa_que": [], "count": 3}], "childen": 4}"#;
    let found: Vec<_> = slips::<Open>(json(text).raw()).iter().filter_map(Error::path).collect();
    assert_eq!(found, ["cuont", "children[1].Opa_que", "childen"]);
}

#[test]
fn of_repeated_keys_the_last_counts_and_keeps_its_line() {
    let read = json("{\"a\": {\"é\": 1,\n\"é\": 2} ,\n\"b\": [{\"c/\": 1, \"\\u0063\\/\": null}], \"a\": 3}");
    assert_eq!(read.to_string(), r#"{"a":3,"b":[{"c/":null}]}"#);
    assert_eq!(read.raw().get("a").map(Raw::text), Some("3"));
    assert!(read.as_written().lines().nth(2).is_some_and(|line| line.starts_with("\"b\"")), "{}", read.as_written());
}

#[test]
fn text_is_checked_for_syntax_range_and_depth() {
    let code = |text: &[u8]| check(text).map(|_| ()).map_err(|error| error.code());
    for text in [&b"{"[..], b"", b"1 2", b"1e999", b"\"\xff\"", br#""\ud800""#] {
        assert_eq!(code(text), Err(ErrorCode::InvalidJson));
    }
    assert_eq!(code("9".repeat(308).as_bytes()), Ok(()));
    assert_eq!(code("9".repeat(309).as_bytes()), Err(ErrorCode::InvalidJson));
    let nested = |levels| "[".repeat(levels) + &"]".repeat(levels);
    assert_eq!(code(nested(100).as_bytes()), Ok(()));
    assert_eq!(code(nested(101).as_bytes()), Err(ErrorCode::LimitExceeded));
}

#[test]
fn numbers_and_strings_are_written_as_go_writes_them() {
    let written =
        json(r#"[1.0, 1e21, 1e-7, 0.000001, 9007199254740993, "é&\u2028\u0001\b", "<€\u2029>x"]"#).to_string();
    assert_eq!(written, r#"[1,1e+21,1e-7,0.000001,9007199254740993,"é\u0026\u2028\u0001\b","\u003c€\u2029\u003ex"]"#);
}

#[test]
fn unchanged_elements_of_a_changed_list_stay_as_stored() {
    let stored = json(r#"{"list": [{"a": 1, "x": 1}, {"a": 1, "x": 2}]}"#);
    let (before, after) = (json(r#"{"list":[{"a":1},{"a":1}]}"#), json(r#"{"list":[{"a":0},{"a":1},{"a":1}]}"#));
    let patch = patch::diff(before.raw(), after.raw(), stored.raw());
    assert_eq!(patch, Some(json(r#"{"list": [{"a": 0}, {"a": 1, "x": 1}, {"a": 1, "x": 2}]}"#)));
}

fn values() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        (-1000..1000).prop_map(|n| Value::from(f64::from(n) + 0.5)),
        r#"[a"\\{}\[\],:<é|_\n ]{0,12}"#.prop_map(Value::from),
    ];
    scalar.prop_recursive(4, 32, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::btree_map(r#"[ab"]{0,2}"#, inner, 0..4).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn reads_what_serde_json_reads(value in values()) {
        let pretty = json(&format!("{value:#}"));
        prop_assert_eq!(&pretty.decode::<Value>().unwrap(), &value);
        prop_assert_eq!(serde_json::from_str::<Value>(&pretty.to_string()).unwrap(), value);
    }

    #[test]
    fn a_value_is_passed_whole_wherever_it_starts(value in values(), shift in 0..8usize) {
        let text = format!("[{}{value}]", " ".repeat(shift));
        let list = json(&format!("[{text},{text}]"));
        prop_assert_eq!(list.raw().items().map(Raw::text).collect::<Vec<_>>(), [&text, &text]);
    }

    #[test]
    fn numbers_are_read_as_the_nearest_float(number in r"-?(0|[1-9][0-9]{0,18})(\.[0-9]{1,18})?(e-?[0-9]{1,2})?") {
        let read: Vec<f64> = json(&format!("[{number} ,{number}]")).decode().unwrap();
        prop_assert_eq!(read, [number.parse::<f64>().unwrap(); 2]);
    }

    #[test]
    fn skimming_passes_ordinary_text_and_nothing_that_the_full_check_refuses(value in values()) {
        let text = format!("{value:#}");
        prop_assert!(skim::passes(text.as_bytes()));
        let splinters = ["", "0", "-", ".", "e", "e-1", "e999", ",", ":", "\"", "\\", "\\u00e9", "\\ud800", "]", "}", "\u{c}"];
        for (at, old) in text.char_indices().take(120) {
            for (splinter, end) in splinters.iter().flat_map(|splinter| [(splinter, at), (splinter, at + old.len_utf8())]) {
                let mut damaged = text.clone();
                damaged.replace_range(at..end, splinter);
                prop_assert!(!skim::passes(damaged.as_bytes()) || check::check_in_full(&damaged).is_ok(), "{}", damaged);
            }
        }
    }

    #[test]
    fn no_repeated_key_is_missed(keys in prop::collection::vec("[ab]{0,3}|c[a-z]{9}", 0..40), inner in values()) {
        let members: Vec<_> = keys.iter().enumerate().map(|(at, key)| format!(r#""{key}": [{at}, {inner}]"#)).collect();
        let text = format!("[{{{}}}]", members.join(", "));
        let (read, expected) = (json(&text), serde_json::from_str::<Value>(&text).unwrap());
        let object = read.raw().items().next().unwrap();
        prop_assert_eq!(object.entries().count(), expected[0].as_object().unwrap().len());
        prop_assert_eq!(serde_json::from_str::<Value>(read.as_written()).unwrap(), expected);
    }

    #[test]
    fn a_diff_patches_one_side_into_the_other(before in values(), after in values()) {
        let (before, after) = (json(&format!("{before:#}")), json(&after.to_string()));
        let patch = patch::diff(before.raw(), after.raw(), before.raw());
        prop_assert_eq!(patch.map_or(before.clone(), |patch| before.patched(&patch)), after);
    }
}
