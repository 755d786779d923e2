//! Past each limit, every surface gives the same refusal within a cap on memory and processor time, and goes on.
//!
//! The programs come from `make drivers`.

mod cases;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::Stdio;
use std::{env, thread};

use reckon_core::limits;
use reckon_tests::program::{Cap, Program, line};
use reckon_tests::world::{items, text};
use serde_json::Value;

use crate::cases::{CASES, Case, NOW, Outcome, largest_seed, list};

const CAP: Cap = Cap { mebibytes: 2048, cpu_seconds: 120 };

/// These take minutes or gigabytes on some surfaces, and have tests of their own.
const HEAVY: [&str; 2] = ["REQUEST_BYTES", "SIMULATION_STEPS"];

#[test]
fn every_limit_has_a_case() {
    let constants = include_str!("../../../core/src/limits.rs").lines();
    let constants = constants.filter_map(|line| Some(line.strip_prefix("pub const ")?.split_once(':')?.0));
    // Only the command reads files and YAML. Its own tests have the limit on aliased bytes.
    let covered =
        CASES.iter().map(|case| case.limit).chain(["FILE_BYTES", "YAML_ALIASED_VALUES", "YAML_ALIASED_BYTES"]);
    assert_eq!(constants.collect::<BTreeSet<_>>(), covered.collect());
}

#[test]
fn every_surface_refuses_and_goes_on() {
    assert_refused(&Program::ALL, CAP, |case| !HEAVY.contains(&case.limit));
}

#[test]
fn a_simulation_ends() {
    let programs = quick_or_all(&[Program::COMMAND, Program::JAVASCRIPT]);
    assert_refused(programs, CAP, |case| case.limit == "SIMULATION_STEPS");
}

#[test]
fn a_huge_request_is_refused() {
    assert_refused(&Program::ALL, CAP, |case| case.limit == "REQUEST_BYTES");
}

#[test]
fn the_largest_request_is_answered() {
    let (request, workers) = largest_seed();
    for program in quick_or_all(&[Program::C]) {
        let mut running = program.start(Cap { mebibytes: 4096, cpu_seconds: 300 });
        let response = running.ask("the largest seed", &line("plan", &request));
        let end = &response[response.len().saturating_sub(200)..];
        assert!(end.contains(&format!(r#""created":{workers},"#)), "{}: {end}", program.path);
        running.finish();
    }
}

#[test]
fn the_command_works_where_it_can_start_no_threads() {
    let program = Program { arguments: &["plan", "-f", "../examples/worker", "--now", NOW], ..Program::COMMAND };
    let output = program.command(Cap { mebibytes: 512, ..CAP }).env("RAYON_NUM_THREADS", "1000").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(output.stdout, program.command(CAP).output().unwrap().stdout);
}

#[test]
fn the_command_refuses_a_huge_file() {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("huge.json");
    File::create(&path).unwrap().set_len(limits::FILE_BYTES as u64 + 1).unwrap();
    let mut command = Program { arguments: &["plan", "-f"], ..Program::COMMAND }.command(Cap { mebibytes: 512, ..CAP });
    let output = command.arg(&path).output().unwrap();
    fs::remove_file(path).unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(complaint.contains(&format!("limit of {} bytes", limits::FILE_BYTES)), "{complaint}");
    assert_eq!(output.status.code(), Some(2));
}

#[test]
fn the_command_refuses_aliases() {
    let limit = limits::YAML_ALIASED_VALUES;
    let yaml = format!("one: &one {}\nmany: {}\n", list("0", 1000), list("*one ", limit / 1000 + 1));
    let mut command = Program { arguments: &["plan", "--now", NOW, "-f", "-"], ..Program::COMMAND }.command(CAP);
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(yaml.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(complaint.contains(&format!("more than {limit} values")), "{complaint}");
    assert_eq!(output.status.code(), Some(2));
}

/// `make test-limits` asks for all.
fn quick_or_all(quick: &[Program]) -> &[Program] {
    if env::var_os("RECKON_EVERY_SURFACE").is_some() { &Program::ALL } else { quick }
}

/// One process of each program takes all the cases, each followed by an ordinary request.
fn assert_refused(programs: &[Program], cap: Cap, wanted: impl Fn(&Case) -> bool) {
    let cases = CASES.iter().filter(|case| wanted(case));
    let lines: Vec<_> = cases.map(|case| (case, line(case.op, &(case.request)(case.value + 1)))).collect();
    assert!(!lines.is_empty());
    let ordinary = line("worker.distribute", r#"{"value": 5, "zoneCount": 3}"#);
    let responses_of = |program: &Program| {
        let (mut running, mut responses) = (program.start(cap), Vec::new());
        for (case, line) in &lines {
            responses.push(running.ask(case.limit, line));
            let after = running.ask(case.limit, &ordinary);
            assert_eq!(after, r#"{"result":{"zones":[2,2,1]}}"#, "{} after {}", program.path, case.limit);
        }
        running.finish();
        responses
    };
    let responses: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> = programs.iter().map(|program| scope.spawn(|| responses_of(program))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    let mut faults = Vec::new();
    for (position, (case, _)) in lines.iter().enumerate() {
        let first = &responses[0][position];
        if !is_refusal(case, &serde_json::from_str(first).unwrap()) {
            faults.push(format!("{} is not met: {first:.500}", case.limit));
        }
        for (program, own) in programs.iter().zip(&responses).filter(|(_, own)| own[position] != *first) {
            faults.push(format!("{} differs on {}: {:.500}", case.limit, program.path, own[position]));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn is_refusal(case: &Case, response: &Value) -> bool {
    let is = |refusal: &Value, field: &str, reason: &str| {
        refusal[field] == reason && text(&refusal["message"]).contains(&format!(" {} ", case.value))
    };
    let result = &response["result"];
    match case.outcome {
        Outcome::Error => is(&response["error"], "code", "LimitExceeded"),
        Outcome::StepFailure => {
            items(&result["steps"]).last().is_some_and(|it| is(&it["failure"], "reason", "LimitExceeded"))
        }
        Outcome::InvalidJq => is(&result["failure"], "reason", "InvalidJqSelector"),
        Outcome::Spared(cause) => items(&result["events"])
            .iter()
            .any(|event| event["reason"] == "PodSelectorUndecided" && text(&event["message"]).contains(cause)),
    }
}
