//! What rules report, before the settings have had their say.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use super::catalogue::Rule;
use super::{Severity, gathered};
use crate::kube::Json;
use crate::kube::json::{Raw, Shape};

pub(super) struct Fault {
    pub(super) rule: Rule,
    pub(super) default: Severity,
    pub(super) origin: FaultOrigin,
    pub(super) path: String,
    pool: Option<String>,
    pub(super) message: String,
    pub(super) fix: String,
}

#[derive(Clone, Copy)]
pub(super) enum FaultOrigin {
    New,
    /// The object had it before the update.
    Old,
    /// The object has it and is being deleted.
    Leaving,
}

impl Fault {
    /// For the rules that deny only in some objects.
    pub(super) fn warn_unless(&mut self, denies: bool) {
        if !denies {
            self.default = Severity::Warn;
        }
    }

    /// What stays the same while a fault is left alone, even if its list is reordered.
    fn identity<'a>(&'a self, values: &mut Values<'a>) -> (Rule, Vec<&'a str>, Option<&'a str>, String) {
        let is_position = |step: &str| step.bytes().all(|byte| byte.is_ascii_digit());
        let fields = steps(&self.path).filter(|step| !is_position(step)).collect();
        (self.rule, fields, self.pool.as_deref(), values.scalar_at(&self.path))
    }
}

#[derive(Default)]
pub(super) struct Faults {
    list: Vec<Fault>,
}

impl Faults {
    pub(super) fn add(
        &mut self,
        rule: Rule,
        path: impl Into<String>,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> &mut Fault {
        self.push(rule, path.into(), message.into(), fix.into())
    }

    fn push(&mut self, rule: Rule, path: String, message: String, fix: String) -> &mut Fault {
        let default = rule.default_severity();
        self.list.push_mut(Fault { rule, default, origin: FaultOrigin::New, path, pool: None, message, fix })
    }

    /// Runs rules whose paths count from `parent`.
    pub(super) fn within(&mut self, parent: impl Display, check: impl FnOnce(&mut Self)) {
        let earlier = self.list.len();
        check(self);
        for fault in self.list.iter_mut().skip(earlier) {
            fault.path = format!("{parent}.{}", fault.path);
        }
    }

    /// As [`Self::within`], for a worker pool, which is known by its name wherever it stands.
    pub(super) fn within_pool(&mut self, parent: impl Display, name: &str, check: impl FnOnce(&mut Self)) {
        /// Far more than a valid name has. Each of a pool's faults holds a copy.
        const NAME_BYTES: usize = 256;
        let earlier = self.list.len();
        self.within(parent, check);
        for fault in self.list.iter_mut().skip(earlier) {
            fault.pool = name.get(..name.floor_char_boundary(NAME_BYTES)).map(Into::into);
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub(super) fn mark_all(&mut self, origin: FaultOrigin) {
        self.list.iter_mut().for_each(|fault| fault.origin = origin);
    }

    /// Marks those of `object`'s faults that are also among `before`, the faults of `old_object`.
    pub(super) fn mark_old(&mut self, object: &Json, before: &Self, old_object: &Json) {
        let (mut values, mut old_values) = (Values::of(object), Values::of(old_object));
        let known: BTreeSet<_> = gathered(before.list.iter().map(|fault| fault.identity(&mut old_values)));
        let are_old: Vec<_> = self.list.iter().map(|fault| known.contains(&fault.identity(&mut values))).collect();
        for (fault, _) in self.list.iter_mut().zip(are_old).filter(|(_, is_old)| *is_old) {
            fault.origin = FaultOrigin::Old;
        }
    }

    pub(super) fn append(&mut self, more: Self) {
        self.list.extend(more.list);
    }

    pub(super) fn into_list(self) -> Vec<Fault> {
        self.list
    }
}

/// The path of an annotation. Its key is in brackets, since it may hold dots.
pub(super) fn annotation(key: &str) -> String {
    format!("metadata.annotations[{key}]")
}

/// The keys and positions that a path is made of.
fn steps(path: &str) -> impl Iterator<Item = &str> {
    path.split_inclusive(']').flat_map(|part| {
        let (fields, bracketed) = part.split_once('[').unwrap_or((part, ""));
        fields.split('.').chain([bracketed.trim_end_matches(']')]).filter(|step| !step.is_empty())
    })
}

/// Finds values by path. Each list or object is walked once, however many paths lead through it.
struct Values<'a> {
    root: Raw<'a>,
    /// By the address of the parent's text.
    children: BTreeMap<*const u8, BTreeMap<Cow<'a, str>, Raw<'a>>>,
}

impl<'a> Values<'a> {
    fn of(object: &'a Json) -> Self {
        Self { root: object.raw(), children: BTreeMap::new() }
    }

    /// Empty for a list or an object, and for what is absent or, like `""` and 0, stands for that.
    fn scalar_at(&mut self, path: &str) -> String {
        let value = steps(path).try_fold(self.root, |parent, step| {
            let children = self.children.entry(parent.text().as_ptr()).or_insert_with(|| {
                let items = parent.items().enumerate().map(|(position, item)| (position.to_string().into(), item));
                gathered(parent.entries().chain(items))
            });
            children.get(step).copied()
        });
        match value.map(|value| (value.shape(), value)) {
            Some((Shape::String, text)) => text.as_str().unwrap_or_default().into(),
            Some((Shape::Number, number)) if number.as_f64() != Some(0.0) => Json::from(number).to_string(),
            Some((Shape::Bool, flag)) => flag.text().into(),
            _ => String::new(),
        }
    }
}
