//! What programs mean, and what their authors are told.

use super::super::builtins::is_builtin;
use super::super::functions::function;
use super::super::syntax::check_syntax;
use super::*;

/// `outputs.txt` holds pairs of lines: a program, and what gojq 0.12.19 makes of `pod.json` with it.
#[test]
fn outputs_are_those_of_gojq() {
    let lines: Vec<_> = include_str!("outputs.txt").lines().collect();
    let (pairs, []) = lines.as_chunks() else { panic!("a program has no outputs") };
    for [program, wanted] in pairs {
        assert_eq!(outputs(program), wanted.trim(), "{program}");
    }
}

#[test]
fn only_true_selects_and_nothing_after_it_matters() {
    for program in ["true", "1, true", "true, error", "true, halt", "true, [range(1e9)]"] {
        assert_eq!(judge(program), Verdict::Selected, "{program}");
    }
    for program in ["1", r#""true""#, "[true]", "empty", "error, true", "halt, true"] {
        assert_eq!(judge(program), Verdict::NotSelected, "{program}");
    }
}

#[test]
fn now_is_the_time_of_the_pass() {
    assert_eq!(outputs("now - (.metadata.creationTimestamp | fromdate)"), "3600");
}

#[test]
fn what_jq_would_not_compile_selects_nothing() {
    for (program, cause) in [
        ("true, evictable(.)", "calls the unknown function `evictable/1`"),
        ("def f: 1; f, length(1)", "calls the unknown function `length/1`"),
        ("true, (1 as $x | $x), $x", "uses the unknown variable `$x`"),
        (" # all of them", "holds no program"),
    ] {
        assert_eq!(judge(program), Verdict::Undecided(cause.into()));
    }
}

#[test]
fn the_syntax_check_accepts_jq_outside_the_subset() {
    let syntax = check_syntax("def f(g; $x): g, x, f(.; 1); .a |= f(paths; 2)").unwrap();
    assert_eq!(syntax.unknown_function, None);
}

#[test]
fn every_function_that_the_manual_lists_is_one_of_jq_and_of_the_subset() {
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/force-drain.md")).unwrap();
    let (_, section) = manual.split_once("### Functions").unwrap();
    let rows = section.lines().skip_while(|line| !line.starts_with('|')).take_while(|line| line.starts_with('|'));
    let calls: Vec<_> = rows.flat_map(|row| row.split('`').skip(1).step_by(2)).collect();
    assert!(calls.len() > 90);
    for call in calls {
        let (name, arity) = call.split_once('(').map_or((call, 0), |(name, rest)| (name, rest.split(';').count()));
        assert!(is_builtin(name, arity) && function(name, arity).is_some(), "{call}");
    }
}

#[test]
fn refusals_name_the_place_or_the_construct() {
    let programs = [
        ".metadata |",
        "[.a",
        "(.a]",
        ".a && .b",
        ".a == 'b'",
        ".a .b c",
        "if . then 1",
        ". and or",
        "1 < 2 + 1 == true",
        r#""é\q""#,
        "{a: 1 as $v | $v}",
        "{if: 1, a: reduce 1 as $x (0; 1) | . as $v | $v}",
        "{a: def f: 1; f}",
        "def f: f; f",
        "label $out | 1",
        "foreach .[] as $x (0; 1)",
        ". as [$a] | $a",
        ".a |= 1",
        ".a += 1",
        "repeat(.)",
        r#"@base64 "\(.)""#,
        "2 * 3 % 4",
        r#"test("\\pL")"#,
        r#"test("(a{1000}){1000}")"#,
    ];
    let lines = programs.map(|program| format!("{program}\n    {}", compile(program).err().unwrap()));
    insta::assert_snapshot!(lines.join("\n"));
}
