//! From a field's path to its line. This is worked out only when there is something to report.

use granit_parser::Event;

use crate::yaml::Events;

/// The shape of a YAML or JSON document: each field or element, and the line that it starts on.
#[derive(Default)]
pub(crate) struct Outline(Vec<Entry>);

struct Entry {
    /// As a path spells it: `name` or `[2]`.
    step: String,
    line: usize,
    inner: Outline,
}

impl Outline {
    pub(crate) fn of(document: &str) -> Self {
        let mut events = Events::of(document);
        let root = std::iter::from_fn(|| events.next().ok()).find(Event::is_node);
        root.and_then(|root| Self::read(&root, &mut events, 0)).unwrap_or_default()
    }

    /// An alias has no inner lines, so what it stands for is placed at the alias.
    fn read(start: &Event<'_>, events: &mut Events<'_>, depth: usize) -> Option<Self> {
        let mut outline = Self::default();
        if start.is_alias() || start.scalar().is_some() {
            return Some(outline);
        }
        while let Some(event) = events.next_inside(depth).ok()? {
            let line = events.line.saturating_sub(1);
            let mut inner = Self::read(&event, events, depth + 1)?;
            let step = if matches!(start, Event::MappingStart { .. }) {
                inner = Self::read(&events.next().ok()?, events, depth + 1)?;
                event.scalar().map(|(key, _)| key.into()).unwrap_or_default()
            } else {
                format!("[{}]", outline.0.len())
            };
            outline.0.push(Entry { step, line, inner });
        }
        Some(outline)
    }

    /// Counted from 0. A field that is missing has the line of the nearest parent that is there.
    pub(crate) fn line_of(&self, path: &str) -> usize {
        let (mut outline, mut rest, mut line) = (self, path, self.0.first().map_or(0, |entry| entry.line));
        while let Some((entry, after)) = outline.follow(rest) {
            (outline, rest, line) = (&entry.inner, after.trim_start_matches('.'), entry.line);
        }
        line
    }

    /// A key may have dots in it, as a label's has, so the longest one that fits is taken, and of repeated ones the last.
    fn follow<'p>(&self, path: &'p str) -> Option<(&Entry, &'p str)> {
        let index = path.strip_prefix('[').and_then(|rest| rest.split_once(']')?.0.parse::<usize>().ok());
        let entries = index.and_then(|index| self.0.get(index..=index)).unwrap_or(&self.0);
        let fitting = entries.iter().rev().filter_map(|entry| Some((entry, path.strip_prefix(&entry.step)?)));
        let whole = fitting.filter(|(_, after)| after.is_empty() || after.starts_with(['.', '[']));
        whole.filter(|(entry, _)| !entry.step.is_empty()).min_by_key(|(_, after)| after.len())
    }
}
