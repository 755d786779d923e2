//! The functions of the subset, by name and number of arguments.

use super::budget::{Abort, Budget, Run};
use super::collections::{self, Keyed};
use super::eval::Machine;
use super::filters::{self, Call};
use super::subset::Expr;
use super::value::{Members, Value};
use super::{operators, strings};

#[derive(Clone, Copy)]
pub(super) enum Function {
    /// One output from the input.
    Nullary(fn(&Value, &Budget) -> Run<Value>),
    /// One output for each output of the argument.
    Unary(fn(&Value, &Value, &Budget) -> Run<Value>),
    /// Passes the input on if it fits.
    Guard(fn(&Value) -> bool),
    /// Works on an array's items in the order of the argument's outputs, or of the items themselves.
    Ordering(fn(Vec<Keyed>, &Budget) -> Run<Value>),
    /// Runs its arguments itself.
    Filter(fn(&mut Call<'_>) -> Run),
    /// A filter whose first argument is a regular expression.
    Regex(fn(&mut Call<'_>) -> Run),
}

use Function::{Filter, Guard, Nullary, Ordering, Regex, Unary};

impl Function {
    pub(super) fn call(self, machine: &Machine<'_>, input: &Value, arguments: &[Expr], out: &mut Vec<Value>) -> Run {
        let (budget, mut call) = (machine.budget, Call { machine, input, arguments, out });
        match self {
            Nullary(apply) => call.emit(apply(input, budget)?),
            Unary(apply) => call.argument(0).each(|argument| call.emit(apply(input, argument, budget)?)),
            Guard(fits) if fits(input) => call.emit(input.clone()),
            Guard(_) => Ok(()),
            Ordering(apply) => filters::ordered(&mut call, apply),
            Filter(run) | Regex(run) => run(&mut call),
        }
    }
}

pub(super) fn function(name: &str, arity: usize) -> Option<Function> {
    [control, types, numbers, texts, containers].iter().find_map(|group| group(name, arity))
}

fn control(name: &str, arity: usize) -> Option<Function> {
    Some(match (name, arity) {
        ("null", 0) => Nullary(|_, _| Ok(Value::Null)),
        ("true", 0) => Nullary(|_, _| Ok(Value::Bool(true))),
        ("false", 0) => Nullary(|_, _| Ok(Value::Bool(false))),
        ("not", 0) => Nullary(|value, _| Ok(Value::Bool(!value.is_truthy()))),
        ("env", 0) => Nullary(|_, budget| Value::object(Members::new(), budget)),
        ("empty", 0) => Guard(|_| false),
        ("error", 0) => Nullary(|value, _| Err(Abort::Error(value.clone()))),
        ("error", 1) => Unary(|_, value, _| Err(Abort::Error(value.clone()))),
        ("halt" | "halt_error", 0) => Nullary(|_, _| Err(Abort::Halt)),
        ("halt_error", 1) => Unary(|_, status, _| status.as_number().and(Err(Abort::Halt))),
        ("select", 1) => Filter(filters::select),
        ("any", 0..=2) => Filter(|call| filters::quantify(call, true)),
        ("all", 0..=2) => Filter(|call| filters::quantify(call, false)),
        ("IN", 1 | 2) => Filter(filters::is_among),
        ("isempty", 1) => Filter(filters::is_empty),
        ("first", 1) => Filter(|call| filters::take(call, 0, 1.0)),
        ("last", 1) => Filter(filters::last),
        ("limit", 2) => Filter(filters::limit),
        ("range", 1 | 2) => Filter(filters::range),
        ("recurse", 0) => Filter(filters::descend),
        _ => return None,
    })
}

fn types(name: &str, arity: usize) -> Option<Function> {
    Some(match (name, arity) {
        ("type", 0) => Nullary(|value, budget| Value::string(value.type_name(), budget)),
        ("values", 0) => Guard(|value| !matches!(value, Value::Null)),
        ("nulls", 0) => Guard(|value| matches!(value, Value::Null)),
        ("booleans", 0) => Guard(|value| matches!(value, Value::Bool(_))),
        ("numbers", 0) => Guard(|value| matches!(value, Value::Number(_))),
        ("strings", 0) => Guard(|value| matches!(value, Value::String(_))),
        ("arrays", 0) => Guard(|value| matches!(value, Value::Array(_))),
        ("objects", 0) => Guard(|value| matches!(value, Value::Object(_))),
        ("iterables", 0) => Guard(|value| matches!(value, Value::Array(_) | Value::Object(_))),
        ("scalars", 0) => Guard(|value| !matches!(value, Value::Array(_) | Value::Object(_))),
        ("tostring" | "@text", 0) => Nullary(strings::to_string),
        ("tojson" | "@json", 0) => Nullary(strings::to_json),
        ("fromjson", 0) => Nullary(strings::from_json),
        ("tonumber", 0) => Nullary(strings::to_number),
        ("toboolean", 0) => Nullary(|value, _| strings::to_boolean(value)),
        _ => return None,
    })
}

fn numbers(name: &str, arity: usize) -> Option<Function> {
    fn map(value: &Value, apply: fn(f64) -> f64) -> Run<Value> {
        value.as_number().map(apply).map(Value::Number)
    }
    Some(match (name, arity) {
        ("floor", 0) => Nullary(|value, _| map(value, f64::floor)),
        ("ceil", 0) => Nullary(|value, _| map(value, f64::ceil)),
        ("round", 0) => Nullary(|value, _| map(value, f64::round)),
        ("abs" | "fabs", 0) => Nullary(|value, _| map(value, f64::abs)),
        ("now", 0) => Filter(|call| call.emit(Value::Number(call.machine.now.unix() as f64))),
        ("fromdate" | "fromdateiso8601", 0) => Nullary(strings::from_date),
        _ => return None,
    })
}

fn texts(name: &str, arity: usize) -> Option<Function> {
    fn test(text: &Value, part: &Value, budget: &Budget, holds: fn(&str, &str) -> bool) -> Run<Value> {
        Ok(Value::Bool(holds(text.as_text(budget)?, part.as_text(budget)?)))
    }
    fn strip(
        text: &Value,
        part: &Value,
        budget: &Budget,
        cut: for<'t> fn(&'t str, &str) -> Option<&'t str>,
    ) -> Run<Value> {
        cut(text.as_text(budget)?, part.as_text(budget)?).map_or(Ok(text.clone()), |rest| Value::string(rest, budget))
    }
    Some(match (name, arity) {
        ("startswith", 1) => Unary(|text, part, budget| test(text, part, budget, |text, part| text.starts_with(part))),
        ("endswith", 1) => Unary(|text, part, budget| test(text, part, budget, |text, part| text.ends_with(part))),
        ("ltrimstr", 1) => Unary(|text, part, budget| strip(text, part, budget, |text, part| text.strip_prefix(part))),
        ("rtrimstr", 1) => Unary(|text, part, budget| strip(text, part, budget, |text, part| text.strip_suffix(part))),
        ("trim", 0) => Nullary(|text, budget| Value::string(text.as_text(budget)?.trim(), budget)),
        ("ltrim", 0) => Nullary(|text, budget| Value::string(text.as_text(budget)?.trim_start(), budget)),
        ("rtrim", 0) => Nullary(|text, budget| Value::string(text.as_text(budget)?.trim_end(), budget)),
        ("ascii_downcase", 0) => {
            Nullary(|text, budget| Value::string(&text.as_text(budget)?.to_ascii_lowercase(), budget))
        }
        ("ascii_upcase", 0) => {
            Nullary(|text, budget| Value::string(&text.as_text(budget)?.to_ascii_uppercase(), budget))
        }
        ("utf8bytelength", 0) => Nullary(|text, budget| Ok(Value::count(text.as_text(budget)?.len()))),
        ("split", 1) => Unary(strings::split),
        ("join", 1) => Unary(strings::join),
        ("test", 1 | 2) => Regex(filters::test),
        ("capture", 1 | 2) => Regex(filters::capture),
        ("sub", 2 | 3) => Regex(|call| filters::substitute(call, false)),
        ("gsub", 2 | 3) => Regex(|call| filters::substitute(call, true)),
        _ => return None,
    })
}

fn containers(name: &str, arity: usize) -> Option<Function> {
    fn at(items: &Value, position: f64, budget: &Budget) -> Run<Value> {
        operators::index(items, &Value::Number(position), budget)
    }
    Some(match (name, arity) {
        ("length", 0) => Nullary(collections::length),
        ("keys", 0) => Nullary(collections::keys),
        ("has", 1) => Unary(collections::has),
        ("in", 1) => Unary(|key, value, budget| collections::has(value, key, budget)),
        ("contains", 1) => Unary(collections::contains),
        ("inside", 1) => Unary(|part, whole, budget| collections::contains(whole, part, budget)),
        ("indices", 1) => Unary(collections::indices),
        ("index", 1) => Unary(|whole, part, budget| at(&collections::indices(whole, part, budget)?, 0.0, budget)),
        ("rindex", 1) => Unary(|whole, part, budget| at(&collections::indices(whole, part, budget)?, -1.0, budget)),
        ("first", 0) => Nullary(|items, budget| at(items, 0.0, budget)),
        ("last", 0) => Nullary(|items, budget| at(items, -1.0, budget)),
        ("nth", 1) => Unary(operators::index),
        ("getpath", 1) => Unary(collections::get_path),
        ("map", 1) => Filter(|call| filters::map(call, call.input).and_then(|items| call.emit(items))),
        ("map_values", 1) => Filter(filters::map_values),
        ("to_entries", 0) => Nullary(collections::to_entries),
        ("from_entries", 0) => Nullary(collections::from_entries),
        ("with_entries", 1) => Filter(filters::with_entries),
        ("add", 0) => Nullary(collections::add),
        ("flatten", 0) => Nullary(|items, budget| collections::flatten(items, f64::INFINITY, budget)),
        ("flatten", 1) => Unary(|items, depth, budget| collections::flatten(items, depth.as_number()?, budget)),
        ("reverse", 0) => {
            Nullary(|items, budget| Value::array(items.as_items(budget)?.iter().rev().cloned().collect(), budget))
        }
        ("sort", 0) | ("sort_by", 1) => Ordering(collections::sort),
        ("unique", 0) | ("unique_by", 1) => Ordering(collections::unique),
        ("min", 0) | ("min_by", 1) => Ordering(collections::min),
        ("max", 0) | ("max_by", 1) => Ordering(collections::max),
        ("group_by", 1) => Ordering(collections::group),
        _ => return None,
    })
}
