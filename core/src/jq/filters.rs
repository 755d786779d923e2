//! Functions whose arguments are programs to run, not values.

use super::budget::{Abort, Budget, Run};
use super::collections::{self, Keyed};
use super::eval::{Machine, Stream};
use super::regex::Regex;
use super::subset::Expr;
use super::value::{Members, Value, spend_on_keys};

/// One call of a function on one input.
pub(super) struct Call<'a> {
    pub(super) machine: &'a Machine<'a>,
    pub(super) input: &'a Value,
    pub(super) arguments: &'a [Expr],
    pub(super) out: &'a mut Vec<Value>,
}

impl<'a> Call<'a> {
    pub(super) fn emit(&mut self, value: Value) -> Run {
        self.machine.emit(value, self.out)
    }

    pub(super) fn argument(&self, position: usize) -> Stream {
        self.apply(position, self.input)
    }

    /// An argument that is not given is `.`.
    fn apply(&self, position: usize, input: &Value) -> Stream {
        self.machine.stream(self.arguments.get(position).unwrap_or(&Expr::Identity), input)
    }

    fn budget(&self) -> &'a Budget {
        self.machine.budget
    }
}

pub(super) fn select(call: &mut Call<'_>) -> Run {
    call.argument(0).each(|outcome| if outcome.is_truthy() { call.emit(call.input.clone()) } else { Ok(()) })
}

/// `any` if `settles` is true, `all` if it is false. What comes after the settling output does not count.
pub(super) fn quantify(call: &mut Call<'_>, settles: bool) -> Run {
    let (items, condition) = match call.arguments.len() {
        2 => (call.argument(0), 1),
        _ => (Stream { values: call.input.elements(call.budget())?, end: Ok(()) }, 0),
    };
    for item in &items.values {
        let outcomes = call.apply(condition, item);
        if outcomes.values.iter().any(|outcome| outcome.is_truthy() == settles) {
            return call.emit(Value::Bool(settles));
        }
        outcomes.end?;
    }
    items.end.and_then(|()| call.emit(Value::Bool(!settles)))
}

/// `IN(set)` and `IN(values; set)`.
pub(super) fn is_among(call: &mut Call<'_>) -> Run {
    let (left, right) = (call.argument(0), call.argument(1));
    for wanted in &right.values {
        for value in &left.values {
            if value.equals(wanted, call.budget())? {
                return call.emit(Value::Bool(true));
            }
        }
        left.end.clone()?;
    }
    right.end.and_then(|()| call.emit(Value::Bool(false)))
}

pub(super) fn is_empty(call: &mut Call<'_>) -> Run {
    let Stream { values, end } = call.argument(0);
    if values.is_empty() { end.and_then(|()| call.emit(Value::Bool(true))) } else { call.emit(Value::Bool(false)) }
}

pub(super) fn take(call: &mut Call<'_>, position: usize, count: f64) -> Run {
    let (Stream { values, end }, count) = (call.argument(position), count.ceil() as usize);
    let end = if values.len() < count { end } else { Ok(()) };
    call.out.extend(values.into_iter().take(count));
    end
}

pub(super) fn limit(call: &mut Call<'_>) -> Run {
    call.argument(0).each(|count| match count {
        Value::Number(count @ 0.0..) => take(call, 1, *count),
        // These sort above zero, so jq fails only when it counts the first output.
        Value::String(_) | Value::Array(_) | Value::Object(_) => {
            call.argument(1).each(|_| Err(Abort::wrong_type(count)))
        }
        _ => Err(Abort::error("the count must not be negative")),
    })
}

pub(super) fn last(call: &mut Call<'_>) -> Run {
    call.argument(0).all()?.pop().map_or(Ok(()), |last| call.emit(last))
}

pub(super) fn range(call: &mut Call<'_>) -> Run {
    let bounds: Vec<_> = (0..call.arguments.len()).map(|position| call.argument(position)).collect();
    call.machine.combinations(&bounds, &mut |bounds| {
        let (mut next, end) = match bounds {
            [start, end] => (start.as_number()?, end.as_number()?),
            _ => (0.0, bounds.first().map_or(Ok(0.0), Value::as_number)?),
        };
        while next < end {
            call.emit(Value::Number(next))?;
            next += 1.0;
        }
        Ok(())
    })
}

/// `..`: the input and everything in it, parents first.
pub(super) fn descend(call: &mut Call<'_>) -> Run {
    let mut pending = vec![call.input.clone()];
    while let Some(value) = pending.pop() {
        if let Value::Array(_) | Value::Object(_) = value {
            pending.extend(value.elements(call.budget())?.into_iter().rev());
        }
        call.emit(value)?;
    }
    Ok(())
}

pub(super) fn map(call: &Call<'_>, items: &Value) -> Run<Value> {
    let mut mapped = Vec::new();
    for item in items.elements(call.budget())? {
        mapped.extend(call.apply(0, &item).all()?);
    }
    Value::array(mapped, call.budget())
}

/// Each element becomes its first output, or is dropped if it has none.
pub(super) fn map_values(call: &mut Call<'_>) -> Run {
    let mut mapped = Vec::new();
    for element in call.input.elements(call.budget())? {
        let Stream { values, end } = call.apply(0, &element);
        mapped.push(if values.is_empty() { end.map(|()| None)? } else { values.into_iter().next() });
    }
    let mapped = match call.input {
        Value::Object(members) => {
            spend_on_keys(members, call.budget())?;
            let kept = members.keys().zip(mapped).filter_map(|(key, value)| Some((key.clone(), value?)));
            Value::object(kept.collect::<Members>(), call.budget())
        }
        _ => Value::array(mapped.into_iter().flatten().collect(), call.budget()),
    };
    call.emit(mapped?)
}

pub(super) fn with_entries(call: &mut Call<'_>) -> Run {
    let entries = map(call, &collections::to_entries(call.input, call.budget())?)?;
    call.emit(collections::from_entries(&entries, call.budget())?)
}

pub(super) fn ordered(call: &mut Call<'_>, apply: fn(Vec<Keyed>, &Budget) -> Run<Value>) -> Run {
    let mut keyed = Vec::new();
    for item in call.input.as_items(call.budget())? {
        keyed.push((Value::array(call.apply(0, item).all()?, call.budget())?, item.clone()));
    }
    call.emit(apply(keyed, call.budget())?)
}

pub(super) fn test(call: &mut Call<'_>) -> Run {
    each_regex(call, 1, &|call, text, regex, _| call.emit(Value::Bool(regex.is_match(text, call.budget())?)))
}

pub(super) fn capture(call: &mut Call<'_>) -> Run {
    each_regex(call, 1, &|call, text, regex, is_global| {
        regex.find(text, is_global, call.budget())?.into_iter().try_for_each(|found| call.emit(found.groups))
    })
}

/// The second argument makes each replacement from the match's named groups.
pub(super) fn substitute(call: &mut Call<'_>, always_global: bool) -> Run {
    each_regex(call, 2, &|call, text, regex, is_global| {
        let (mut result, mut copied) = (String::new(), 0);
        for found in regex.find(text, is_global || always_global, call.budget())? {
            result += text.get(copied..found.range.start).unwrap_or_default();
            copied = found.range.end;
            match call.apply(1, &found.groups).all()?.as_slice() {
                [Value::Null] => {}
                [replacement] => result += replacement.as_text(call.budget())?,
                _ => return Err(Abort::GaveUp("has a replacement that does not give exactly one output")),
            }
        }
        result += text.get(copied..).unwrap_or_default();
        call.emit(Value::string(&result, call.budget())?)
    })
}

/// Takes the input's text, the expression, and whether the flags ask for every match.
type Search<'f> = &'f dyn Fn(&mut Call<'_>, &str, &Regex, bool) -> Run;

fn each_regex(call: &mut Call<'_>, flags_position: usize, search: Search<'_>) -> Run {
    let flags = match call.arguments.get(flags_position) {
        Some(_) => call.argument(flags_position),
        None => Stream { values: vec![Value::Null], end: Ok(()) },
    };
    call.argument(0).each(|pattern| {
        flags.each(|flags| {
            let (regex, is_global) = call.machine.regexes.get(pattern, flags, call.budget())?;
            search(call, call.input.as_text(call.budget())?, &regex, is_global)
        })
    })
}
