//! Arithmetic, comparison, indexing and slicing.

use std::ops::Range;

use jaq_core::ops::{Cmp, Math};

use super::budget::{Abort, Budget, Run};
use super::value::{Value, spend_on_keys};
use super::{collections, strings};

pub(super) fn compare(left: &Value, operator: Cmp, right: &Value, budget: &Budget) -> Run<Value> {
    Ok(Value::Bool(operator.run(&left.compare(right, budget)?, &std::cmp::Ordering::Equal)))
}

pub(super) fn calculate(left: &Value, operator: Math, right: &Value, budget: &Budget) -> Run<Value> {
    match (left, operator, right) {
        (Value::Number(left), _, Value::Number(right)) => arithmetic(*left, operator, *right).map(Value::Number),
        (Value::Null, Math::Add, other) | (other, Math::Add, Value::Null) => Ok(other.clone()),
        (Value::String(_), Math::Add, Value::String(_)) => {
            Value::string(&[&**left.as_text(budget)?, right.as_text(budget)?].concat(), budget)
        }
        (Value::Array(_), Math::Add, Value::Array(_)) => {
            Value::array([left.as_items(budget)?, right.as_items(budget)?].concat(), budget)
        }
        (Value::Array(_), Math::Sub, Value::Array(_)) => collections::without(left, right, budget),
        (Value::Object(_), Math::Add | Math::Mul, Value::Object(_)) => {
            merge(left, right, operator == Math::Mul, budget)
        }
        (Value::String(text), Math::Mul, Value::Number(times))
        | (Value::Number(times), Math::Mul, Value::String(text)) => strings::repeat(text, *times, budget),
        (Value::String(text), Math::Div, Value::String(_)) if text.is_empty() => Value::array(Vec::new(), budget),
        (Value::String(_), Math::Div, Value::String(_)) => strings::split(left, right, budget),
        _ => Err(Abort::wrong_type(right)),
    }
}

fn arithmetic(left: f64, operator: Math, right: f64) -> Run<f64> {
    match operator {
        Math::Rem if left.is_nan() || right.is_nan() => Ok(f64::NAN),
        Math::Rem if right as i64 != 0 => Ok((left as i64).checked_rem(right as i64).unwrap_or(0) as f64),
        Math::Div if right != 0.0 => Ok(left / right),
        Math::Rem | Math::Div => Err(Abort::error("cannot divide by zero")),
        _ => Ok(operator.run(left, right)),
    }
}

fn merge(left: &Value, right: &Value, is_deep: bool, budget: &Budget) -> Run<Value> {
    let (Value::Object(left), Value::Object(changes)) = (left, right) else {
        return Ok(right.clone());
    };
    budget.spend(left.len()).and(spend_on_keys(changes, budget))?;
    let mut members = (***left).clone();
    for (key, value) in changes.iter() {
        let merged = match members.get(key) {
            Some(old) if is_deep => merge(old, value, true, budget)?,
            _ => value.clone(),
        };
        members.insert(key.clone(), merged);
    }
    Value::object(members, budget)
}

pub(super) fn index(value: &Value, key: &Value, budget: &Budget) -> Run<Value> {
    let position = |at: f64, length: usize| {
        let at = at as i64;
        usize::try_from(if at < 0 { at + length as i64 } else { at }).ok()
    };
    let found = match (value, key) {
        (Value::Null, Value::String(_) | Value::Number(_) | Value::Array(_) | Value::Object(_)) => None,
        (Value::Object(members), Value::String(_)) => members.get(key.as_text(budget)?).cloned(),
        (Value::Array(items), Value::Number(at)) => position(*at, items.len()).and_then(|at| items.get(at)).cloned(),
        (Value::String(_), Value::Number(at)) => {
            let text = value.as_text(budget)?;
            let found = position(*at, text.chars().count()).and_then(|at| text.chars().nth(at));
            found.map(|c| Value::String(c.to_string().into()))
        }
        (Value::Array(_), Value::Array(_)) => Some(collections::indices(value, key, budget)?),
        (_, Value::Object(bounds)) => match (bounds.get("start"), bounds.get("end")) {
            (Some(from), Some(to)) => Some(slice(value, from, to, budget)?),
            _ => return Err(Abort::wrong_type(key)),
        },
        _ => return Err(Abort::error(format!("cannot index {} with {}", value.type_name(), key.type_name()))),
    };
    Ok(found.unwrap_or(Value::Null))
}

pub(super) fn slice(value: &Value, from: &Value, to: &Value, budget: &Budget) -> Run<Value> {
    match value {
        Value::Null => Ok(Value::Null),
        Value::Array(items) => Value::array(items.get(span(from, to, items.len())?).unwrap_or_default().into(), budget),
        _ => {
            let text = value.as_text(budget)?;
            let span = span(from, to, text.chars().count())?;
            Value::string(&text.chars().take(span.end).skip(span.start).collect::<String>(), budget)
        }
    }
}

/// Negative bounds count from the end, and null is the end on its side.
fn span(from: &Value, to: &Value, length: usize) -> Run<Range<usize>> {
    let clamp = |at: f64| (if at < 0.0 { at + length as f64 } else { at } as usize).min(length);
    let start = if matches!(from, Value::Null) { 0 } else { clamp(from.as_number()?.trunc()) };
    let end = if matches!(to, Value::Null) { length } else { clamp(to.as_number()?.ceil()) };
    Ok(start..end.max(start))
}
