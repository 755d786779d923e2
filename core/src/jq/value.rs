//! jq's values. Clones share their content, so a small value can stand for a huge one: whatever walks a value
//! pays for each part that it visits.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::ops::Deref;
use std::rc::Rc;

use super::budget::{Abort, Budget, Run};
use crate::kube::json::{Raw, Shape};
use crate::limits;

const TOO_DEEP: Abort = Abort::GaveUp("meets a value that is nested too deeply");

/// The steps that stand for the memory of a map's first node.
const OBJECT_STEPS: usize = 8;

pub(super) type Members = BTreeMap<Rc<str>, Value>;

#[derive(Clone, Debug)]
pub(super) enum Value {
    Null,
    Bool(bool),
    Number(f64),
    String(Rc<str>),
    Array(Rc<Nested<Vec<Self>>>),
    Object(Rc<Nested<Members>>),
}

/// Knows its depth, because comparing, printing and dropping recurse.
#[derive(Debug)]
pub(super) struct Nested<T> {
    depth: usize,
    content: T,
}

impl<T> Deref for Nested<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.content
    }
}

impl Value {
    pub(super) fn string(text: &str, budget: &Budget) -> Run<Self> {
        budget.spend_on_bytes(text.len())?;
        Ok(Self::String(text.into()))
    }

    pub(super) fn array(items: Vec<Self>, budget: &Budget) -> Run<Self> {
        budget.spend(1 + items.len())?;
        Self::nest_items(items).within_depth()
    }

    pub(super) fn object(members: Members, budget: &Budget) -> Run<Self> {
        budget.spend(OBJECT_STEPS + members.len())?;
        Self::nest_members(members).within_depth()
    }

    pub(super) fn count(count: usize) -> Self {
        Self::Number(count as f64)
    }

    /// Costs no steps: a large pod is not the program's fault.
    pub(super) fn read(raw: Raw<'_>) -> Run<Self> {
        Self::read_within(raw, limits::JQ_VALUE_NESTING)
    }

    fn read_within(raw: Raw<'_>, levels: usize) -> Run<Self> {
        Ok(match raw.shape() {
            Shape::List | Shape::Object if levels == 0 => return Err(TOO_DEEP),
            Shape::Null => Self::Null,
            Shape::Bool => Self::Bool(raw.text() == "true"),
            Shape::Number => Self::Number(raw.as_f64().unwrap_or_default()),
            Shape::String => Self::String(raw.as_str().unwrap_or_default().into()),
            Shape::List => {
                let mut items = Vec::new();
                for item in raw.items() {
                    items.push(Self::read_within(item, levels - 1)?);
                }
                Self::nest_items(items)
            }
            Shape::Object => {
                let mut members = Members::new();
                for (key, value) in raw.entries() {
                    members.insert(key.into(), Self::read_within(value, levels - 1)?);
                }
                Self::nest_members(members)
            }
        })
    }

    fn nest_items(content: Vec<Self>) -> Self {
        Self::Array(Rc::new(Nested { depth: 1 + content.iter().map(Self::depth).max().unwrap_or(0), content }))
    }

    fn nest_members(content: Members) -> Self {
        Self::Object(Rc::new(Nested { depth: 1 + content.values().map(Self::depth).max().unwrap_or(0), content }))
    }

    fn depth(&self) -> usize {
        match self {
            Self::Array(items) => items.depth,
            Self::Object(members) => members.depth,
            _ => 0,
        }
    }

    fn within_depth(self) -> Run<Self> {
        if self.depth() > limits::JQ_VALUE_NESTING { Err(TOO_DEEP) } else { Ok(self) }
    }

    pub(super) fn is_truthy(&self) -> bool {
        !matches!(self, Self::Null | Self::Bool(false))
    }

    pub(super) fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "boolean",
            Self::Number(_) => "number",
            Self::String(_) => "string",
            Self::Array(_) => "array",
            Self::Object(_) => "object",
        }
    }

    pub(super) fn as_number(&self) -> Run<f64> {
        if let Self::Number(number) = self { Ok(*number) } else { Err(Abort::wrong_type(self)) }
    }

    /// The text, with one reading of it paid for.
    pub(super) fn as_text(&self, budget: &Budget) -> Run<&Rc<str>> {
        let Self::String(text) = self else {
            return Err(Abort::wrong_type(self));
        };
        budget.spend_on_bytes(text.len())?;
        Ok(text)
    }

    /// An array's items, with one reading of them paid for.
    pub(super) fn as_items(&self, budget: &Budget) -> Run<&[Self]> {
        let Self::Array(items) = self else {
            return Err(Abort::wrong_type(self));
        };
        budget.spend(items.len())?;
        Ok(items)
    }

    /// What `.[]` gives.
    pub(super) fn elements(&self, budget: &Budget) -> Run<Vec<Self>> {
        let Self::Object(members) = self else {
            return self.as_items(budget).map(Vec::from);
        };
        budget.spend(members.len())?;
        Ok(members.values().cloned().collect())
    }

    pub(super) fn equals(&self, other: &Self, budget: &Budget) -> Run<bool> {
        self.compare(other, budget).map(Ordering::is_eq)
    }

    /// jq's order: null, false, true, numbers, strings, arrays, objects. NaN is below every number, itself too.
    pub(super) fn compare(&self, other: &Self, budget: &Budget) -> Run<Ordering> {
        budget.spend(1)?;
        match (self, other) {
            (Self::Number(left), Self::Number(right)) => {
                Ok(left.partial_cmp(right).unwrap_or(if left.is_nan() { Ordering::Less } else { Ordering::Greater }))
            }
            (Self::String(left), Self::String(right)) => {
                budget.spend_on_bytes(left.len().min(right.len())).map(|()| left.cmp(right))
            }
            (Self::Array(left), Self::Array(right)) => compare_each(&mut left.iter(), &mut right.iter(), budget),
            (Self::Object(left), Self::Object(right)) => {
                spend_on_keys(left, budget).and(spend_on_keys(right, budget))?;
                match left.keys().cmp(right.keys()) {
                    Ordering::Equal => compare_each(&mut left.values(), &mut right.values(), budget),
                    unequal => Ok(unequal),
                }
            }
            _ => Ok(self.rank().cmp(&other.rank())),
        }
    }

    fn rank(&self) -> u8 {
        match self {
            Self::Null => 0,
            Self::Bool(truth) => 1 + u8::from(*truth),
            Self::Number(_) => 3,
            Self::String(_) => 4,
            Self::Array(_) => 5,
            Self::Object(_) => 6,
        }
    }
}

pub(super) fn spend_on_keys(members: &Members, budget: &Budget) -> Run {
    members.keys().try_for_each(|key| budget.spend_on_bytes(key.len()))
}

type Values<'i, 'v> = &'i mut dyn Iterator<Item = &'v Value>;

fn compare_each(left: Values<'_, '_>, right: Values<'_, '_>, budget: &Budget) -> Run<Ordering> {
    loop {
        let order = match (left.next(), right.next()) {
            (Some(left), Some(right)) => left.compare(right, budget)?,
            (left, right) => return Ok(left.is_some().cmp(&right.is_some())),
        };
        if order.is_ne() {
            return Ok(order);
        }
    }
}
