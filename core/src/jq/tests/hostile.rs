//! Programs that are out to hang the host, overflow its stack or use up its memory.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::{ErrorCode, limits};

const TOO_MANY_STEPS: &str = "takes too many steps";

/// An overflow aborts the test binary.
fn on_small_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let thread = std::thread::Builder::new().stack_size(256 << 10);
    std::thread::scope(|scope| thread.spawn_scoped(scope, work).unwrap().join().unwrap())
}

fn nested(open: &str, core: &str, close: &str, levels: usize) -> String {
    [open.repeat(levels), core.into(), close.repeat(levels)].concat()
}

/// The ways to make the lexer, the parser or the evaluator recurse.
const WRAPPERS: [(&str, &str); 25] = [
    ("(", ")"),
    ("[", "]"),
    ("{a:", "}"),
    (".[", "]?"),
    (".[0:", "]?"),
    (r#""\("#, r#")""#),
    ("-", ""),
    ("try ", ""),
    ("try error catch ", ""),
    ("if . then ", " end"),
    ("if ", " then . end"),
    (". as $x|", ""),
    ("reduce . as $x (.;", ")"),
    ("select(", ")"),
    ("[.]|map(", ")"),
    ("map_values(", ")"),
    ("[.]|sort_by(", ")"),
    ("any(.;", ")"),
    ("limit(1;", ")"),
    (r#""a"|sub("a";"#, ")"),
    (r#"{a:.}|with_entries("#, ")"),
    (".|.,null//null or . and .==.+.*(", ")"),
    (".|", ""),
    ("", ",."),
    ("", "+null"),
];

#[test]
fn the_deepest_program_of_each_shape_runs_on_a_small_stack() {
    // At the bottom of the program, the deepest value is read, compared, searched, merged, printed and dropped.
    let document = nested(r#"{\"a\":"#, "1", "}", limits::JQ_VALUE_NESTING);
    let core = format!(r#"("{document}"|fromjson|.==.,contains(.),.*.,tojson,("["*200|fromjson?)|0)"#);
    let input = nested("[", "1", "]", limits::JQ_VALUE_NESTING).parse().unwrap();
    on_small_stack(|| {
        for (open, close) in WRAPPERS {
            let deepest = (1..).map_while(|levels| compile(&nested(open, &core, close, levels)).ok()).last();
            let end = deepest.unwrap().run(&input).unwrap().end;
            assert!(!matches!(end, Err(Abort::GaveUp(TOO_MANY_STEPS))), "{open}");
        }
    });
}

#[test]
fn the_longest_pipe_fits_at_the_deepest_level() {
    let core = nested(".|", "true", "", limits::JQ_PIPES) + &",.".repeat(limits::JQ_OPERATORS - limits::JQ_PIPES);
    for (open, close) in [("(", ")"), ("first(", ")"), ("{a:", "}.a"), (r#""\("#, r#")""#)] {
        let programs = (1..=limits::JQ_NESTING).map(|levels| nested(open, &format!("({core})"), close, levels));
        assert!(on_small_stack(|| programs.filter(|program| compile(program).is_ok()).count()) > 10, "{open}");
    }
}

#[test]
fn four_kilobytes_of_nesting_are_refused_on_a_small_stack() {
    let more = [("def f:", ";."), ("def f:.;", ""), ("label $x|", ""), ("reduce ", ""), (".=", ""), ("if end|", "")];
    on_small_stack(|| {
        for (open, close) in WRAPPERS.into_iter().chain(more) {
            let program = nested(open, ".", close, (limits::JQ_BYTES - 1) / (open.len() + close.len()));
            assert_eq!(compile(&program).err().map(|error| error.code()), Some(ErrorCode::LimitExceeded), "{open}");
        }
    });
}

#[test]
fn brackets_cannot_hide_behind_comments_or_errors() {
    for disguise in ["# \"\n", "# \\\n\"\n", r#""\(& ""#, r#""\([(])""#, r#""\\""#, r#""\u""#] {
        let program = disguise.to_owned() + &"(".repeat(4000);
        assert!(on_small_stack(|| compile(&program).is_err()), "{disguise}");
    }
}

#[test]
fn the_limits_are_exact() {
    let padded = |bytes: usize| "true".to_owned() + &" ".repeat(bytes - 4);
    let shapes: [(&dyn Fn(usize) -> String, usize); 5] = [
        (&padded, limits::JQ_BYTES),
        (&|levels| nested("(", "true", ")", levels), limits::JQ_NESTING),
        (&|levels| nested("select(", "true", ")", levels), limits::JQ_NESTING),
        (&|pipes| nested(".|", "true", "", pipes), limits::JQ_PIPES),
        (&|operators| nested(".,", "true", "", operators), limits::JQ_OPERATORS),
    ];
    for (program, limit) in shapes {
        assert!(compile(&program(limit)).is_ok());
        assert_eq!(compile(&program(limit + 1)).err().map(|error| error.code()), Some(ErrorCode::LimitExceeded));
    }
}

#[test]
fn runaway_programs_are_given_up() {
    let huge = format!("1{}", "|[.,.]".repeat(60));
    let programs = [
        "[range(1e18)]".into(),
        "[range(1e17; 1e18)]".into(),
        r#""a" * 1e18"#.into(),
        r#"try ("a" * 1e18) catch true"#.into(),
        format!(r#""a"{}"#, "|.+.".repeat(60)),
        format!("[1]{}", "|.+.".repeat(60)),
        format!("1{}|empty", "|(.,.)".repeat(60)),
        format!(r#""\""{}"#, "|tojson".repeat(60)),
        format!("{{{}}}", "a:(1,2),".repeat(60)),
        format!("if {} then 1 end", "(null,null) then 1 elif ".repeat(60) + "null"),
        format!("{{}}{}|.*.", "|{a:.,b:.}".repeat(60)),
        format!("{huge}|.==."),
        format!("{huge}|tostring"),
        format!("{huge}|flatten"),
        format!("{huge}|[..]"),
        format!("{huge}|contains(.)"),
        format!("{huge}|sort"),
        "[range(5000)]|.-.".into(),
        r#""a"*5000|indices("a"*2500)"#.into(),
        r#""a"*5000|. as $a|split("")|join($a)"#.into(),
        r#""a"*100000|test("(a?){500}b")"#.into(),
        r#""a"*100000|gsub("a.*b|a";"")"#.into(),
        r#"range(1000) as $n|"a"|test("a{900}\($n)")"#.into(),
    ];
    for program in programs {
        assert_eq!(on_small_stack(|| judge(&program)), Verdict::Undecided(TOO_MANY_STEPS.into()), "{program}");
    }
}

#[test]
fn values_and_patterns_that_grow_at_run_time_are_bounded() {
    for (program, cause) in [
        ("reduce range(1000) as $i (.; [.])", "meets a value that is nested too deeply"),
        (r#""["*65+"]"*65|fromjson"#, "meets a value that is nested too deeply"),
        (r#""a"|test("("*1000+")"*1000)"#, "has a regular expression that is too large"),
        (r#""a"|test("()"*1000)"#, "has a regular expression that is too large"),
    ] {
        assert_eq!(on_small_stack(|| judge(program)), Verdict::Undecided(cause.into()));
    }
}

#[test]
fn a_costly_program_is_not_costly_for_every_pod() {
    let mut program = compile(r#".metadata.name == "web-7d9f-x2" or ("a" * 2000000 | true)"#).unwrap();
    let costly = "{}".parse().unwrap();
    let selected = (0..1000).filter(|_| program.judge(&costly) == Verdict::Selected).count();
    assert!((40..120).contains(&selected), "{selected}");
    assert_eq!(program.judge(&pod()), Verdict::Selected);
}

fn programs() -> impl Strategy<Value = String> {
    let leaves = r#". .. .[] .spec .metadata.labels .[1:] 0 -1 1e308 "a" "(" [] {} null true empty error length keys
        add tojson fromjson to_entries flatten sort unique tonumber"#;
    let forms = "(A|B) (A,B) (A//B) (A+B) (A-B) (A*B) (A/B) (A%B) (A<B) [A] {(A):(B)} (A)[B] (A)[B:] (A)? map(A) \
        any(A;B) limit(A;B) range(A;B) gsub(A;B) contains(A) indices(A) join(A) group_by(A) getpath(A) \"\\(A)\"";
    let one_of = |words: &'static str| proptest::sample::select(words.split_whitespace().collect::<Vec<_>>());
    one_of(leaves).prop_map(String::from).prop_recursive(5, 40, 2, move |inner| {
        (one_of(forms), inner.clone(), inner).prop_map(|(form, a, b)| form.replace('A', &a).replace('B', &b))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_pipe_means_the_same_however_it_is_grouped(a in programs(), b in programs(), c in programs()) {
        let [left, right] = [format!("({a}|{b})|{c}"), format!("{a}|[.][]|({b}|{c})")].map(|text| {
            on_small_stack(|| compile(&text).is_ok().then(|| outputs(&format!("{text}|type"))))
        });
        let is_whole = |outputs: &Option<String>| outputs.as_ref().is_some_and(|text| !text.ends_with(TOO_MANY_STEPS));
        prop_assume!(is_whole(&left) && is_whole(&right));
        prop_assert_eq!(left, right);
    }

    #[test]
    fn any_text_is_run_or_refused_in_one_line(text in r#"([\[\](){}"\\#\n.|,:;?$@é1a -]|if |end |try |as |def |\\\(){0,24}"#) {
        match on_small_stack(|| compile(&text).map(|mut program| program.judge(&pod()))) {
            Ok(verdict) => prop_assert_ne!(verdict, Verdict::Undecided(TOO_MANY_STEPS.into())),
            Err(error) => prop_assert!(!error.cause().contains('\n')),
        }
    }
}
