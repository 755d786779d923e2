//! Regular expressions: compiled once, and paid for by the most that a search could cost.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use regex_lite::RegexBuilder;

use super::budget::{Abort, Budget, Run};
use super::pattern::respell;
use super::value::Value;

/// The weight of the expressions that are kept, together.
const CACHE_WEIGHT: usize = 200_000;

/// The weight that stands for the memory of an expression beside its table.
const BASE_WEIGHT: usize = 100;

pub(super) struct Regex {
    engine: regex_lite::Regex,
    states: usize,
    weight: usize,
}

/// One match: where it is, and an object of its named groups.
pub(super) struct Found {
    pub(super) range: Range<usize>,
    pub(super) groups: Value,
}

/// The expressions that a program has used so far, on any input.
#[derive(Default)]
pub(super) struct Regexes {
    compiled: RefCell<BTreeMap<String, Rc<Regex>>>,
    weight: Cell<usize>,
}

impl Regexes {
    /// Also says whether the flags ask for every match.
    pub(super) fn get(&self, pattern: &Value, flags: &Value, budget: &Budget) -> Run<(Rc<Regex>, bool)> {
        let flags = if matches!(flags, Value::Null) { "" } else { flags.as_text(budget)? };
        if flags.contains(|flag| !matches!(flag, 'g' | 'i' | 'm')) {
            return Err(Abort::error("the flags of a regular expression are g, i and m"));
        }
        let inline = |flag, inline| if flags.contains(flag) { inline } else { "" };
        let source = [inline('i', "(?i)"), inline('m', "(?s)"), pattern.as_text(budget)?].concat();
        let known = self.compiled.borrow().get(&source).cloned();
        Ok((known.map_or_else(|| self.compile(source, budget), Ok)?, flags.contains('g')))
    }

    fn compile(&self, source: String, budget: &Budget) -> Run<Rc<Regex>> {
        budget.spend(source.len())?;
        let pattern = respell(&source)?;
        budget.spend(pattern.weight)?;
        let engine = RegexBuilder::new(&pattern.text).nest_limit(100).build();
        let engine = engine.map_err(|error| Abort::error(format!("invalid regular expression: {error}")))?;
        let regex = Rc::new(Regex { engine, states: pattern.states, weight: pattern.weight });
        let weight = self.weight.get() + BASE_WEIGHT + source.len() + regex.weight;
        if weight <= CACHE_WEIGHT {
            self.weight.set(weight);
            self.compiled.borrow_mut().insert(source, regex.clone());
        }
        Ok(regex)
    }
}

impl Regex {
    pub(super) fn is_match(&self, text: &str, budget: &Budget) -> Run<bool> {
        budget.spend_on_bytes(self.states.saturating_mul(text.len() + 1))?;
        Ok(self.engine.is_match(text))
    }

    /// The first match, or all that do not overlap.
    pub(super) fn find(&self, text: &str, is_global: bool, budget: &Budget) -> Run<Vec<Found>> {
        let (mut matches, mut found) = (self.engine.captures_iter(text), Vec::<Found>::new());
        while is_global || found.is_empty() {
            // Each search may read to the end, however near its match is.
            let unread = text.len() - found.last().map_or(0, |last| last.range.end);
            budget.spend_on_bytes(self.weight.saturating_mul(unread + 1))?;
            let Some(captures) = matches.next() else {
                break;
            };
            let group = |name: &str| {
                budget.spend_on_bytes(name.len())?;
                let text = captures.name(name).map(|group| Value::string(group.as_str(), budget));
                Ok((name.into(), text.unwrap_or(Ok(Value::Null))?))
            };
            let groups = Value::object(self.engine.capture_names().flatten().map(group).collect::<Run<_>>()?, budget)?;
            found.push(Found { range: captures.get(0).map_or(0..0, |whole| whole.range()), groups });
        }
        Ok(found)
    }
}
