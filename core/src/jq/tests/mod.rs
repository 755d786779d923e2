mod hostile;
mod meaning;

use super::budget::{Abort, Budget};
use super::{Program, Verdict, strings};
use crate::Result;
use crate::kube::Json;

fn pod() -> Json {
    include_str!("pod.json").parse().unwrap()
}

fn compile(text: &str) -> Result<Program> {
    Program::compile(text, "2027-01-05T21:00:00Z".parse().unwrap())
}

fn judge(text: &str) -> Verdict {
    compile(text).unwrap().judge(&pod())
}

/// The outputs for the pod as JSON, and then how the run ended if it ended early.
fn outputs(text: &str) -> String {
    let stream = compile(text).unwrap().run(&pod()).unwrap();
    let budget = Budget::new(usize::MAX);
    let print = |value| strings::to_json(value, &budget).unwrap().as_text(&budget).unwrap().to_string();
    let ending = stream.end.err().map(|abort| match abort {
        Abort::Error(_) => "error",
        Abort::Halt => "halt",
        Abort::GaveUp(cause) => cause,
    });
    let words: Vec<_> = stream.values.iter().map(print).chain(ending.map(Into::into)).collect();
    if words.is_empty() { "empty".into() } else { words.join(" ") }
}
