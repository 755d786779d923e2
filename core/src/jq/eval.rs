//! The evaluator.
//!
//! jq is lazy: each output travels down the pipe before the next is made, so its stack grows with the length of
//! a program. Here an expression gives all its outputs at once, together with the way in which it ended. Since
//! nothing has side effects the answers are the same, and the stack grows only with nesting.

use super::budget::{Abort, Budget, Run};
use super::operators::{calculate, compare, index, slice};
use super::regex::Regexes;
use super::subset::{Expr, Link};
use super::value::{Members, Value};
use crate::kube::Time;

/// The outputs of an expression, and what came after the last.
pub(super) struct Stream {
    pub(super) values: Vec<Value>,
    pub(super) end: Run,
}

impl Stream {
    /// An abort in `visit` comes before the stream's own, as it would in jq.
    pub(super) fn each(&self, mut visit: impl FnMut(&Value) -> Run) -> Run {
        for value in &self.values {
            visit(value)?;
        }
        self.end.clone()
    }

    pub(super) fn all(self) -> Run<Vec<Value>> {
        self.end.map(|()| self.values)
    }
}

/// The variables in scope, as a list on the stack from the innermost outwards.
struct Binding<'a> {
    value: &'a Value,
    outer: Option<&'a Self>,
}

#[derive(Clone, Copy)]
pub(super) struct Machine<'a> {
    pub(super) budget: &'a Budget,
    pub(super) regexes: &'a Regexes,
    pub(super) now: Time,
    variables: Option<&'a Binding<'a>>,
}

impl<'a> Machine<'a> {
    pub(super) fn new(budget: &'a Budget, regexes: &'a Regexes, now: Time) -> Self {
        Self { budget, regexes, now, variables: None }
    }

    pub(super) fn stream(&self, expr: &Expr, input: &Value) -> Stream {
        let mut values = Vec::new();
        let end = self.eval(expr, input, &mut values);
        Stream { values, end }
    }

    /// Appends the outputs to `out`. Those before an abort stay there.
    pub(super) fn eval(&self, expr: &Expr, input: &Value, out: &mut Vec<Value>) -> Run {
        self.budget.spend(1)?;
        match expr {
            Expr::Identity => self.emit(input.clone(), out),
            Expr::Literal(value) => self.emit(value.clone(), out),
            Expr::Variable(position) => self.emit(self.variable(*position), out),
            Expr::Array(items) => self.array(items, input, out),
            Expr::Object(members) => self.object(members, input, out),
            Expr::Chain(first, links) => self.chain(first, links, input, out),
            Expr::Bind { source, body } => self.stream(source, input).each(|value| self.with(value, body, input, out)),
            Expr::Reduce { source, start, update } => self.reduce(source, start, update, input, out),
            Expr::If { branches, otherwise } => self.conditional(branches, otherwise, input, out),
            Expr::Try { body, handler } => match (self.eval(body, input, out), handler) {
                (Err(Abort::Error(error)), Some(handler)) => self.eval(handler, &error, out),
                (Err(Abort::Error(_)), None) => Ok(()),
                (end, _) => end,
            },
            Expr::Call(function, arguments) => function.call(self, input, arguments, out),
        }
    }

    pub(super) fn emit(&self, value: Value, out: &mut Vec<Value>) -> Run {
        self.budget.spend(1).map(|()| out.push(value))
    }

    fn variable(&self, position: usize) -> Value {
        let binding = std::iter::successors(self.variables, |binding| binding.outer).nth(position);
        binding.map_or(Value::Null, |binding| binding.value.clone())
    }

    fn with(&self, value: &Value, body: &Expr, input: &Value, out: &mut Vec<Value>) -> Run {
        Machine { variables: Some(&Binding { value, outer: self.variables }), ..*self }.eval(body, input, out)
    }

    fn array(&self, items: &Expr, input: &Value, out: &mut Vec<Value>) -> Run {
        self.emit(Value::array(self.stream(items, input).all()?, self.budget)?, out)
    }

    /// One object for each choice of keys and values.
    fn object(&self, members: &[(Expr, Expr)], input: &Value, out: &mut Vec<Value>) -> Run {
        let mut streams = Vec::new();
        for (key, value) in members {
            streams.push(self.stream(key, input));
            streams.push(self.stream(value, input));
        }
        self.combinations(&streams, &mut |choice| {
            let mut members = Members::new();
            for [key, value] in choice.as_chunks().0 {
                members.insert(key.as_text(self.budget)?.clone(), value.clone());
            }
            self.emit(Value::object(members, self.budget)?, out)
        })
    }

    /// Nested loops over the streams, the first outermost, without recursion.
    pub(super) fn combinations(&self, streams: &[Stream], visit: &mut dyn FnMut(&[Value]) -> Run) -> Run {
        let (mut choice, mut positions, mut position) = (Vec::new(), Vec::new(), 0);
        loop {
            self.budget.spend(1)?;
            match streams.get(choice.len()).map(|stream| (stream.values.get(position), &stream.end)) {
                Some((Some(value), _)) => {
                    choice.push(value.clone());
                    positions.push(std::mem::take(&mut position));
                    continue;
                }
                Some((None, end)) => end.clone()?,
                None => visit(&choice)?,
            }
            let Some((_, last)) = choice.pop().zip(positions.pop()) else {
                return Ok(());
            };
            position = last + 1;
        }
    }

    fn reduce(&self, source: &Expr, start: &Expr, update: &Expr, input: &Value, out: &mut Vec<Value>) -> Run {
        let items = self.stream(source, input);
        self.stream(start, input).each(|start| {
            let mut state = start.clone();
            items.each(|item| {
                let mut states = Vec::new();
                self.with(item, update, &state, &mut states)?;
                state = states.pop().unwrap_or_else(|| state.clone());
                Ok(())
            })?;
            self.emit(state, out)
        })
    }

    /// A condition may have several outputs, so the branches that are under way form a stack.
    fn conditional(&self, branches: &[(Expr, Expr)], otherwise: &Expr, input: &Value, out: &mut Vec<Value>) -> Run {
        let (mut open, mut goes_on) = (Vec::new(), true);
        loop {
            match branches.get(open.len()) {
                Some((condition, then)) if goes_on => {
                    let Stream { values, end } = self.stream(condition, input);
                    open.push((values.into_iter(), end, then));
                }
                None if goes_on => self.eval(otherwise, input, out)?,
                _ => {}
            }
            let Some((outcomes, end, then)) = open.last_mut() else {
                return Ok(());
            };
            goes_on = false;
            match outcomes.next() {
                Some(outcome) if outcome.is_truthy() => self.eval(then, input, out)?,
                Some(_) => goes_on = true,
                None => {
                    end.clone()?;
                    open.pop();
                }
            }
        }
    }

    fn chain(&self, first: &Expr, links: &[Link], input: &Value, out: &mut Vec<Value>) -> Run {
        let mut stream = self.stream(first, input);
        for link in links {
            let mut values = Vec::new();
            // A link that has nothing to work on must still be paid for.
            let end = self.link(&mut stream, link, input, &mut values).and(self.budget.spend(1));
            stream = Stream { values, end };
        }
        out.append(&mut stream.values);
        stream.end
    }

    fn link(&self, left: &mut Stream, link: &Link, input: &Value, out: &mut Vec<Value>) -> Run {
        let budget = self.budget;
        match link {
            Link::Pipe(next) => left.each(|value| self.eval(next, value, out)),
            Link::Comma(next) => {
                std::mem::swap(out, &mut left.values);
                left.end.clone().and_then(|()| self.eval(next, input, out))
            }
            Link::Alternative(fallback) => self.alternative(left, fallback, input, out),
            Link::Logic(settles, right) => left.each(|value| self.logic(value, *settles, right, input, out)),
            Link::Compare(how, right) => self.pairs(left, right, input, out, &|l, r| compare(l, *how, r, budget)),
            Link::Math(how, right) => self.pairs(left, right, input, out, &|l, r| calculate(l, *how, r, budget)),
            Link::Index(key) => self.pairs(left, key, input, out, &|value, key| index(value, key, budget)),
            Link::Slice(from, to) => self
                .stream(from, input)
                .each(|from| self.pairs(left, to, input, out, &|value, to| slice(value, from, to, budget))),
            Link::Iterate => left.each(|value| value.elements(budget).map(|elements| out.extend(elements))),
        }
    }

    fn alternative(&self, left: &Stream, fallback: &Expr, input: &Value, out: &mut Vec<Value>) -> Run {
        left.each(|value| if value.is_truthy() { self.emit(value.clone(), out) } else { Ok(()) })?;
        if left.values.iter().any(Value::is_truthy) { Ok(()) } else { self.eval(fallback, input, out) }
    }

    fn logic(&self, left: &Value, settles: bool, right: &Expr, input: &Value, out: &mut Vec<Value>) -> Run {
        if left.is_truthy() == settles {
            return self.emit(Value::Bool(settles), out);
        }
        self.stream(right, input).each(|right| self.emit(Value::Bool(right.is_truthy()), out))
    }

    /// In jq the right operand is the outer loop.
    fn pairs(&self, left: &Stream, right: &Expr, input: &Value, out: &mut Vec<Value>, apply: Operator<'_>) -> Run {
        self.stream(right, input).each(|right| left.each(|left| self.emit(apply(left, right)?, out)))
    }
}

type Operator<'f> = &'f dyn Fn(&Value, &Value) -> Run<Value>;
