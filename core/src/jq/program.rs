//! A selector that is ready to judge pods.

use super::budget::{Abort, Budget};
use super::builtins::stand_in;
use super::eval::{Machine, Stream};
use super::functions::function;
use super::regex::Regexes;
use super::subset::{Expr, Functions, Refusal, lower};
use super::syntax::check_syntax;
use super::value::Value;
use crate::kube::{Json, Time};
use crate::{Error, Result, limits};

/// The steps that each input brings with it: ample for an ordinary selector.
const STEPS_PER_INPUT: usize = 2_000;

/// The steps that all inputs share beyond that, so that a costly program is not costly once for each of them.
const SHARED_STEPS: usize = 40 * limits::JQ_STEPS;

pub(crate) struct Program {
    /// For a program that jq itself would not run, the reason.
    body: Result<Expr, String>,
    regexes: Regexes,
    now: Time,
    steps_left: usize,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Selected,
    NotSelected,
    /// Not selected, for a reason that the author should hear. The text follows "the program".
    Undecided(String),
}

impl Program {
    /// Fails if the text does not parse, is past a limit, or leaves the subset.
    pub(crate) fn compile(text: &str, now: Time) -> Result<Self> {
        Ok(Self { body: body_of(text, function)?, regexes: Regexes::default(), now, steps_left: SHARED_STEPS })
    }

    /// Fails as [`Self::compile`] does, and otherwise says why jq itself would not run the program, in words that follow
    /// "the program". A module that only asks this carries no evaluator.
    pub(crate) fn defect(text: &str) -> Result<Option<String>> {
        body_of(text, stand_in).map(Result::err)
    }

    /// An input is selected if any output is `true`, whatever comes after it.
    pub(crate) fn judge(&mut self, input: &Json) -> Verdict {
        match self.run(input) {
            Ok(outputs) if outputs.values.iter().any(|value| matches!(value, Value::Bool(true))) => Verdict::Selected,
            Ok(Stream { end: Err(Abort::GaveUp(cause)), .. }) => Verdict::Undecided(cause.into()),
            Ok(_) => Verdict::NotSelected,
            Err(cause) => Verdict::Undecided(cause),
        }
    }

    pub(super) fn run(&mut self, input: &Json) -> Result<Stream, String> {
        let body = self.body.as_ref().map_err(Clone::clone)?;
        let available = self.steps_left + STEPS_PER_INPUT;
        let granted = available.min(limits::JQ_STEPS);
        let budget = Budget::new(granted);
        let outputs = match Value::read(input.raw()) {
            Ok(input) => Machine::new(&budget, &self.regexes, self.now).stream(body, &input),
            Err(abort) => Stream { values: Vec::new(), end: Err(abort) },
        };
        self.steps_left = (available - granted + budget.left()).min(SHARED_STEPS);
        Ok(outputs)
    }
}

fn body_of(text: &str, functions: Functions) -> Result<Result<Expr, String>> {
    let syntax = check_syntax(text)?;
    Ok(match (syntax.unknown_function, syntax.term) {
        (Some(function), _) => Err(format!("calls the unknown function `{function}`")),
        (None, None) => Err("holds no program".into()),
        (None, Some(term)) => match lower(&term, functions) {
            Ok(body) => Ok(body),
            Err(Refusal::UnknownVariable(name)) => Err(format!("uses the unknown variable `{name}`")),
            Err(Refusal::Outside(cause)) => {
                return Err(Error::invalid(format!("{cause}, which is outside the supported subset of jq")));
            }
        },
    })
}
