//! Functions over arrays and objects.

use std::cmp::Ordering;

use jaq_core::ops::Math;

use super::budget::{Abort, Budget, Run};
use super::operators::{calculate, index};
use super::value::{Members, Value, spend_on_keys};

/// A value, after the key that it is ordered by.
pub(super) type Keyed = (Value, Value);

pub(super) fn length(value: &Value, budget: &Budget) -> Run<Value> {
    Ok(match value {
        Value::Null => Value::count(0),
        Value::Number(number) => Value::Number(number.abs()),
        Value::Array(items) => Value::count(items.len()),
        Value::Object(members) => Value::count(members.len()),
        _ => Value::count(value.as_text(budget)?.chars().count()),
    })
}

pub(super) fn keys(value: &Value, budget: &Budget) -> Run<Value> {
    let keys = match value {
        Value::Object(members) => members.keys().cloned().map(Value::String).collect(),
        _ => (0..value.as_items(budget)?.len()).map(Value::count).collect(),
    };
    Value::array(keys, budget)
}

pub(super) fn has(value: &Value, key: &Value, budget: &Budget) -> Run<Value> {
    Ok(Value::Bool(match value {
        Value::Null => false,
        Value::Array(items) => (0..items.len() as i64).contains(&(key.as_number()? as i64)),
        Value::Object(members) => members.contains_key(key.as_text(budget)?),
        _ => return Err(Abort::wrong_type(value)),
    }))
}

pub(super) fn contains(whole: &Value, part: &Value, budget: &Budget) -> Run<Value> {
    let holds = holds(whole, part, budget)?;
    let is_comparable = holds || (whole.type_name() == part.type_name() && !matches!(whole, Value::Bool(_)));
    if is_comparable { Ok(Value::Bool(holds)) } else { Err(Abort::wrong_type(part)) }
}

fn holds(whole: &Value, part: &Value, budget: &Budget) -> Run<bool> {
    budget.spend(1)?;
    match (whole, part) {
        (Value::String(_), Value::String(_)) => Ok(whole.as_text(budget)?.contains(&**part.as_text(budget)?)),
        (Value::Array(whole), Value::Array(parts)) => {
            'parts: for part in parts.iter() {
                for item in whole.iter() {
                    if holds(item, part, budget)? {
                        continue 'parts;
                    }
                }
                return Ok(false);
            }
            Ok(true)
        }
        (Value::Object(whole), Value::Object(parts)) => {
            spend_on_keys(parts, budget)?;
            for (key, part) in parts.iter() {
                match whole.get(key) {
                    Some(member) if holds(member, part, budget)? => {}
                    _ => return Ok(false),
                }
            }
            Ok(true)
        }
        _ => whole.equals(part, budget),
    }
}

/// Where a run of items or a text begins. Overlaps count.
pub(super) fn indices(whole: &Value, part: &Value, budget: &Budget) -> Run<Value> {
    let characters = |text: &Value| {
        let text = text.as_text(budget)?;
        budget.spend(text.len())?;
        Ok(text.chars().map(|c| Value::Number(u32::from(c).into())).collect())
    };
    let (whole, part): (Vec<_>, Vec<_>) = match (whole, part) {
        (Value::Null, _) => return Ok(Value::Null),
        (Value::Array(_), Value::Array(_)) => (whole.elements(budget)?, part.elements(budget)?),
        (Value::Array(_), _) => (whole.elements(budget)?, vec![part.clone()]),
        _ => (characters(whole)?, characters(part)?),
    };
    let mut found = Vec::new();
    'starts: for (start, window) in whole.windows(part.len().max(1)).enumerate().filter(|_| !part.is_empty()) {
        for (item, wanted) in window.iter().zip(&part) {
            if !item.equals(wanted, budget)? {
                continue 'starts;
            }
        }
        found.push(Value::count(start));
    }
    Value::array(found, budget)
}

pub(super) fn without(items: &Value, unwanted: &Value, budget: &Budget) -> Run<Value> {
    let (unwanted, mut kept) = (unwanted.as_items(budget)?, Vec::new());
    'items: for item in items.as_items(budget)? {
        for other in unwanted {
            if item.equals(other, budget)? {
                continue 'items;
            }
        }
        kept.push(item.clone());
    }
    Value::array(kept, budget)
}

pub(super) fn add(value: &Value, budget: &Budget) -> Run<Value> {
    value.elements(budget)?.iter().try_fold(Value::Null, |sum, item| calculate(&sum, Math::Add, item, budget))
}

pub(super) fn flatten(value: &Value, depth: f64, budget: &Budget) -> Run<Value> {
    if depth < 0.0 {
        return Err(Abort::error("the depth must not be negative"));
    }
    let mut pending: Vec<_> = value.elements(budget)?.into_iter().rev().map(|item| (item, depth)).collect();
    let mut flat = Vec::new();
    while let Some((item, depth)) = pending.pop() {
        match item {
            Value::Array(_) if depth != 0.0 => {
                pending.extend(item.as_items(budget)?.iter().rev().map(|inner| (inner.clone(), depth - 1.0)));
            }
            _ => flat.push(item),
        }
    }
    Value::array(flat, budget)
}

pub(super) fn get_path(value: &Value, path: &Value, budget: &Budget) -> Run<Value> {
    path.as_items(budget)?.iter().try_fold(value.clone(), |value, key| match value {
        Value::String(_) => Err(Abort::wrong_type(&value)),
        _ => index(&value, key, budget),
    })
}

pub(super) fn to_entries(value: &Value, budget: &Budget) -> Run<Value> {
    let entry = |(key, value): (&Value, Value)| {
        Value::object([("key".into(), key.clone()), ("value".into(), value)].into(), budget)
    };
    let keys = keys(value, budget)?;
    Value::array(keys.as_items(budget)?.iter().zip(value.elements(budget)?).map(entry).collect::<Run<_>>()?, budget)
}

pub(super) fn from_entries(entries: &Value, budget: &Budget) -> Run<Value> {
    let mut members = Members::new();
    for entry in entries.elements(budget)? {
        let Value::Object(entry) = entry else {
            return Err(Abort::wrong_type(&entry));
        };
        let key =
            ["key", "Key", "name", "Name"].iter().find_map(|field| entry.get(*field).filter(|key| key.is_truthy()));
        let value = entry.get("value").or_else(|| entry.get("Value")).cloned().unwrap_or(Value::Null);
        members.insert(key.unwrap_or(&Value::Null).as_text(budget)?.clone(), value);
    }
    Value::object(members, budget)
}

/// A stable merge sort. The standard one can neither stop when the budget is gone nor bear NaN's order.
fn sorted(mut items: Vec<Keyed>, budget: &Budget) -> Run<Vec<Keyed>> {
    if items.len() < 2 {
        return Ok(items);
    }
    let mut merged = Vec::with_capacity(items.len());
    let mut back = sorted(items.split_off(items.len() / 2), budget)?.into_iter().peekable();
    for item in sorted(items, budget)? {
        while let Some(other) = back.peek()
            && other.0.compare(&item.0, budget)?.is_lt()
        {
            merged.extend(back.next());
        }
        merged.push(item);
    }
    merged.extend(back);
    Ok(merged)
}

pub(super) fn sort(items: Vec<Keyed>, budget: &Budget) -> Run<Value> {
    Value::array(sorted(items, budget)?.into_iter().map(|(_, item)| item).collect(), budget)
}

fn groups(items: Vec<Keyed>, budget: &Budget) -> Run<impl Iterator<Item = Vec<Value>>> {
    let mut groups = Vec::<(Value, Vec<Value>)>::new();
    for (key, item) in sorted(items, budget)? {
        match groups.last_mut() {
            Some((last, group)) if last.equals(&key, budget)? => group.push(item),
            _ => groups.push((key, vec![item])),
        }
    }
    Ok(groups.into_iter().map(|(_, group)| group))
}

pub(super) fn group(items: Vec<Keyed>, budget: &Budget) -> Run<Value> {
    Value::array(groups(items, budget)?.map(|group| Value::array(group, budget)).collect::<Run<_>>()?, budget)
}

pub(super) fn unique(items: Vec<Keyed>, budget: &Budget) -> Run<Value> {
    Value::array(groups(items, budget)?.filter_map(|group| group.into_iter().next()).collect(), budget)
}

/// Of equals, the first.
pub(super) fn min(items: Vec<Keyed>, budget: &Budget) -> Run<Value> {
    extreme(items, Ordering::is_gt, budget)
}

/// Of equals, the last.
pub(super) fn max(items: Vec<Keyed>, budget: &Budget) -> Run<Value> {
    extreme(items, Ordering::is_le, budget)
}

fn extreme(items: Vec<Keyed>, gives_way: fn(Ordering) -> bool, budget: &Budget) -> Run<Value> {
    let mut best = None::<Keyed>;
    for item in items {
        if best.as_ref().map_or(Ok(true), |best| best.0.compare(&item.0, budget).map(gives_way))? {
            best = Some(item);
        }
    }
    Ok(best.map_or(Value::Null, |(_, item)| item))
}
