//! Functions that read or make text.

use super::budget::{Abort, Budget, Run};
use super::value::Value;
use crate::kube::Time;
use crate::kube::json::{self, encode};

pub(super) fn split(text: &Value, separator: &Value, budget: &Budget) -> Run<Value> {
    let (text, separator) = (text.as_text(budget)?, &**separator.as_text(budget)?);
    // An empty separator gives the characters, without an empty piece at each end.
    let pieces = text.split(separator).filter(|piece| !(separator.is_empty() && piece.is_empty()));
    Value::array(pieces.map(|piece| Value::string(piece, budget)).collect::<Run<_>>()?, budget)
}

pub(super) fn join(items: &Value, separator: &Value, budget: &Budget) -> Run<Value> {
    let mut joined = String::new();
    for (position, item) in items.elements(budget)?.iter().enumerate() {
        if position > 0 && !matches!(separator, Value::Null) {
            joined += separator.as_text(budget)?;
        }
        match item {
            Value::Null => {}
            Value::Bool(_) | Value::Number(_) => write_json(item, &mut joined, budget)?,
            _ => joined += item.as_text(budget)?,
        }
    }
    Value::string(&joined, budget)
}

pub(super) fn repeat(text: &str, times: f64, budget: &Budget) -> Run<Value> {
    if times < 0.0 || times.is_nan() {
        return Ok(Value::Null);
    }
    let times = if text.is_empty() { 0 } else { times as usize };
    budget.spend_on_bytes(text.len().saturating_mul(times))?;
    Value::string(&text.repeat(times), budget)
}

pub(super) fn to_string(value: &Value, budget: &Budget) -> Run<Value> {
    if let Value::String(_) = value { Ok(value.clone()) } else { to_json(value, budget) }
}

pub(super) fn to_json(value: &Value, budget: &Budget) -> Run<Value> {
    let mut text = String::new();
    write_json(value, &mut text, budget)?;
    Value::string(&text, budget)
}

fn write_json(value: &Value, out: &mut String, budget: &Budget) -> Run {
    budget.spend(1)?;
    match value {
        Value::Null => out.push_str("null"),
        Value::Bool(truth) => out.push_str(if *truth { "true" } else { "false" }),
        Value::Number(number) => out.push_str(&encode(&number.clamp(f64::MIN, f64::MAX))),
        Value::String(text) => write_quoted(text, out, budget)?,
        Value::Array(items) => {
            out.push('[');
            for (position, item) in items.iter().enumerate() {
                out.push_str(if position > 0 { "," } else { "" });
                write_json(item, out, budget)?;
            }
            out.push(']');
        }
        Value::Object(members) => {
            out.push('{');
            for (position, (key, member)) in members.iter().enumerate() {
                out.push_str(if position > 0 { "," } else { "" });
                write_quoted(key, out, budget)?;
                out.push(':');
                write_json(member, out, budget)?;
            }
            out.push('}');
        }
    }
    Ok(())
}

/// Unlike Go's own encoder, jq leaves `<`, `>` and `&` alone and escapes DEL.
fn write_quoted(text: &str, out: &mut String, budget: &Budget) -> Run {
    budget.spend_on_bytes(text.len())?;
    let quoted = serde_json::to_string(text).unwrap_or_default().replace('\x7f', "\\u007f");
    budget.spend_on_bytes(quoted.len() - text.len())?;
    out.push_str(&quoted);
    Ok(())
}

pub(super) fn from_json(text: &Value, budget: &Budget) -> Run<Value> {
    let text = text.as_text(budget)?;
    // As few as two bytes make a value.
    budget.spend(text.len() / 2)?;
    Value::read(json::check(text.as_bytes()).map_err(|error| Abort::error(error.cause()))?.raw())
}

pub(super) fn to_number(value: &Value, budget: &Budget) -> Run<Value> {
    if let Value::Number(_) = value {
        return Ok(value.clone());
    }
    let text = value.as_text(budget)?;
    // Rust also reads `inf` and `nan`.
    let number = text.parse().ok().filter(|_| text.contains(|c: char| c.is_ascii_digit()));
    number.map(Value::Number).ok_or_else(|| Abort::error("the text is not a number"))
}

pub(super) fn to_boolean(value: &Value) -> Run<Value> {
    match value {
        Value::Bool(_) => Ok(value.clone()),
        Value::String(text) => text.parse().map(Value::Bool).map_err(|_| Abort::error("the text is not a boolean")),
        _ => Err(Abort::wrong_type(value)),
    }
}

pub(super) fn from_date(text: &Value, budget: &Budget) -> Run<Value> {
    let text = text.as_text(budget)?;
    let time = text.parse::<Time>().ok().filter(|_| !text.contains('.'));
    time.map(|time| Value::Number(time.unix() as f64)).ok_or_else(|| Abort::error("the text is not a time"))
}
