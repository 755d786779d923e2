//! The corpus' requests with one value swapped for something nasty. The same ones on every run.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::case::{Case, all_cases};

/// `rounds` requests for each case.
pub fn requests(rounds: usize) -> impl Iterator<Item = (&'static Case, Value)> {
    let mut runner = TestRunner::deterministic();
    all_cases().flat_map(move |case| (0..rounds).map(move |_| case)).map(move |case| {
        let (place, substitute) = any::<(Index, Index)>().new_tree(&mut runner).expect("two indexes").current();
        let mut request = case.request.clone();
        let mut pointers = Vec::new();
        collect_pointers(&request, String::new(), &mut pointers);
        let value = request.pointer_mut(place.get::<String>(&pointers)).expect("a pointer into the request");
        *value = substitute.get(&substitutes(value)).clone();
        (case, request)
    })
}

/// Of a long list, such as a series, only the ends: it would crowd out all else.
fn collect_pointers(value: &Value, pointer: String, pointers: &mut Vec<String>) {
    for (key, member) in value.as_object().into_iter().flatten() {
        collect_pointers(member, format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1")), pointers);
    }
    let items = crate::world::items(value);
    for (index, item) in items.iter().enumerate().filter(|(index, _)| *index < 4 || index + 1 == items.len()) {
        collect_pointers(item, format!("{pointer}/{index}"), pointers);
    }
    pointers.push(pointer);
}

/// Mostly of the value's own type, since those get past the decoder.
fn substitutes(value: &Value) -> Vec<Value> {
    let own = match value {
        Value::Number(_) => json!([
            0,
            -1,
            1,
            i32::MAX,
            i32::MIN,
            u32::MAX,
            1_i64 << 32,
            i64::MAX,
            i64::MIN,
            u64::MAX,
            0.5,
            -0.0,
            1e308,
            -1e308,
            5e-324,
        ]),
        Value::String(text) if text.ends_with('Z') => {
            json!([
                "0001-01-01T00:00:00Z",
                "9999-12-31T23:59:59.999999999-23:59",
                "0000-01-01T00:00:00+23:59",
                "2027-02-30T00:00:00Z"
            ])
        }
        Value::String(text) => json!([
            " ",
            "0",
            "-1",
            "\u{0}",
            "é😀\u{202e}\u{2028}<&>\"\\",
            "/",
            "*",
            "{",
            "{}",
            "a".repeat(3000),
            format!("{text}é"),
            "2147483647%",
            "9223372036854775807",
            "1e999",
            "9Ei",
            "1n",
            "NaN",
            "18446744073709551615.18446744073709551615.0",
            "1ns",
            "-1ns",
            "2562047h47m16.854775807s",
            "-2562047h47m16.854775808s",
            "@every 1ns",
            "* * * * *",
        ]),
        Value::Array(items) => {
            json!([[null], [[]], ([items.as_slice(), items].concat()), items.iter().rev().collect::<Vec<_>>()])
        }
        Value::Bool(truth) => json!([!truth]),
        Value::Object(_) | Value::Null => json!([{"": null}]),
    };
    [crate::world::items(&own), &[Value::Null, json!(""), json!([]), json!({}), json!(7)]].concat()
}
