//! YAML as JSON, with the meaning that kubectl's `sigs.k8s.io/yaml` gives it.
//!
//! A library parses the text. Here its events become values, since what a scalar, a repeated key or a merge means is
//! where YAML's readers differ.

mod list;
mod scalar;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use granit_parser::{Event, Parser, ScalarStyle, StrInput};
use reckon_core::limits::{NESTING, YAML_ALIASED_BYTES, YAML_ALIASED_VALUES};
use serde_json::value::RawValue;

use scalar::Scalar;

/// Something to say about a line, which is counted from 1.
pub(crate) struct Remark {
    pub(crate) line: usize,
    pub(crate) cause: String,
}

type Result<T> = std::result::Result<T, Remark>;

/// One YAML document.
pub(crate) struct Converted {
    pub(crate) json: String,
    /// Values that were written, and are lost to later ones.
    pub(crate) overridden: Vec<Remark>,
}

/// Reads all the YAML of one input, so that many small files cannot do what one may not.
pub(crate) struct YamlReader {
    aliased_bytes_left: usize,
    /// Leaves `yes`, `off` and their like as text.
    keeps_words: bool,
}

impl Default for YamlReader {
    fn default() -> Self {
        Self { aliased_bytes_left: YAML_ALIASED_BYTES, keeps_words: false }
    }
}

impl YamlReader {
    pub(crate) fn keeping_words() -> Self {
        Self { keeps_words: true, ..Self::default() }
    }

    /// Aliases may stand for as much again as is written.
    pub(crate) fn allow_for(&mut self, text: &str) {
        self.aliased_bytes_left += text.len();
    }

    /// As [`Self::read`], if the text has no fault and no anchor.
    pub(crate) fn read_alone(&self, text: &str) -> Option<Vec<Converted>> {
        let read = |text: &str| Self { aliased_bytes_left: 0, ..*self }.read(text).ok();
        match list::Pieces::of(text) {
            Some(pieces) => pieces.read(read).map(|list| vec![list]),
            None => read(text),
        }
    }

    /// The documents that are not empty.
    pub(crate) fn read(&mut self, text: &str) -> Result<Vec<Converted>> {
        let (mut events, mut documents) = (Events::of(text), Vec::new());
        loop {
            match events.next()? {
                Event::StreamEnd { .. } => return Ok(documents),
                event if event.is_node() => {
                    let mut builder = Builder {
                        reader: self,
                        events: &mut events,
                        anchors: HashMap::new(),
                        values: 0,
                        aliased_values: 0,
                        overridden: Vec::new(),
                    };
                    let json = builder.node(event, 0)?;
                    documents.extend((json != "null").then_some(Converted { json, overridden: builder.overridden }));
                }
                _ => {}
            }
        }
    }
}

/// The parser's events, and the line of the last.
pub(crate) struct Events<'t> {
    parser: Parser<'t, StrInput<'t>>,
    pub(crate) line: usize,
}

impl<'t> Events<'t> {
    pub(crate) fn of(text: &'t str) -> Self {
        Self {
            parser: Parser::new_from_str_with_options(text, granit_parser::options! { emit_comments: false }),
            line: 1,
        }
    }

    pub(crate) fn next(&mut self) -> Result<Event<'t>> {
        let next = self.parser.next_event().ok_or_else(|| self.remark("it ends early"))?;
        let (event, span) = next.map_err(|error| Remark { line: error.marker().line(), cause: error.info() })?;
        self.line = span.start.line();
        Ok(event)
    }

    /// The start of the next element or key, or `None` at the end of the list or mapping.
    pub(crate) fn next_inside(&mut self, depth: usize) -> Result<Option<Event<'t>>> {
        if depth > 2 * NESTING {
            return Err(self.remark("it nests too deep"));
        }
        Ok(Some(self.next()?).filter(Event::is_node))
    }

    fn remark(&self, cause: impl Into<String>) -> Remark {
        Remark { line: self.line, cause: cause.into() }
    }
}

struct Anchored {
    json: String,
    values: usize,
}

/// Builds one document.
struct Builder<'a, 't> {
    reader: &'a mut YamlReader,
    events: &'a mut Events<'t>,
    anchors: HashMap<usize, Anchored>,
    /// How many there have been so far, and how many of those came from aliases.
    values: usize,
    aliased_values: usize,
    overridden: Vec<Remark>,
}

impl<'t> Builder<'_, 't> {
    fn node(&mut self, event: Event<'t>, depth: usize) -> Result<String> {
        let (anchor, values_before) = (event.anchor_id(), self.values);
        self.values += 1;
        let json = match &event {
            Event::Alias { anchor_id, .. } => self.alias(*anchor_id)?,
            Event::SequenceStart { .. } => self.list(depth + 1)?,
            Event::MappingStart { .. } => self.mapping(depth + 1)?,
            _ => self.scalar(&event)?.into_json().map_err(|cause| self.events.remark(cause))?,
        };
        if let Some(anchor) = anchor {
            self.pay(json.len())?;
            self.anchors.insert(anchor, Anchored { json: json.clone(), values: self.values - values_before });
        }
        Ok(json)
    }

    fn scalar<'e>(&self, event: &'e Event<'t>) -> Result<Scalar<'e>> {
        let (text, style) = event.scalar().ok_or_else(|| self.events.remark("a value is missing"))?;
        let scalar = match event.tag() {
            Some(tag) => Scalar::tagged(tag.suffix_in_namespace(CORE_TAGS).as_deref().unwrap_or_default(), text),
            None if matches!(style, ScalarStyle::Plain { .. }) => Ok(Scalar::plain(text, self.reader.keeps_words)),
            None => Ok(Scalar::Text(text.into())),
        };
        scalar.map_err(|cause| self.events.remark(cause))
    }

    fn alias(&mut self, anchor: usize) -> Result<String> {
        let unfinished = || self.events.remark("an alias stands inside its own anchor");
        let Anchored { json, values } = self.anchors.get(&anchor).ok_or_else(unfinished)?;
        let json = json.clone();
        self.values += values;
        self.aliased_values += values;
        if self.aliased_values > YAML_ALIASED_VALUES {
            return Err(self.events.remark(format!("its aliases stand for more than {YAML_ALIASED_VALUES} values")));
        }
        self.pay(json.len())?;
        Ok(json)
    }

    fn pay(&mut self, bytes: usize) -> Result<()> {
        let spent =
            || self.events.remark(format!("the input's aliases stand for more than {YAML_ALIASED_BYTES} bytes"));
        self.reader.aliased_bytes_left = self.reader.aliased_bytes_left.checked_sub(bytes).ok_or_else(spent)?;
        Ok(())
    }

    fn list(&mut self, depth: usize) -> Result<String> {
        let mut json = String::from("[");
        while let Some(event) = self.events.next_inside(depth)? {
            json.extend([if json.len() > 1 { "," } else { "" }, &self.node(event, depth)?]);
        }
        Ok(json + "]")
    }

    /// What comes later counts, even if that is a merge.
    fn mapping(&mut self, depth: usize) -> Result<String> {
        let (mut members, mut repeated) = (BTreeMap::<String, Member>::new(), BTreeSet::new());
        while let Some(event) = self.events.next_inside(depth)? {
            let (line, is_written) = (self.events.line, !is_merge_key(&event));
            let entries = if is_written { vec![self.entry(event, depth)?] } else { self.merged(depth)? };
            for (key, json) in entries {
                if let Some(earlier) = members.get(&key).filter(|earlier| earlier.is_written) {
                    let cause = if is_written { "is given twice" } else { "is overridden by the << after it" };
                    let remark = || Remark { line, cause: format!("{key:?} {cause}, so its earlier value is lost") };
                    self.overridden.extend((earlier.json != json).then(remark));
                    repeated.insert(key.clone());
                }
                members.insert(key, Member { json, is_written });
            }
            // kubectl would keep the last object, but whoever joins files with cat means them all.
            if depth == 1 && repeated.contains("kind") && (repeated.contains("metadata") || repeated.contains("items"))
            {
                return Err(Remark { line, cause: "it holds two objects without a line of --- between them".into() });
            }
        }
        let mut json = String::from("{");
        for (key, member) in members {
            json.extend([if json.len() > 1 { "," } else { "" }, &scalar::in_quotes(&key), ":", &member.json]);
        }
        Ok(json + "}")
    }

    fn entry(&mut self, event: Event<'t>, depth: usize) -> Result<(String, String)> {
        let key = if event.scalar().is_some() && event.anchor_id().is_none() {
            self.scalar(&event)?.into_key()
        } else {
            let json = self.node(event, depth)?;
            let is_scalar = !json.starts_with(['{', '[', 'n']);
            is_scalar.then(|| serde_json::from_str(&json).unwrap_or(json))
        };
        let key = key.ok_or_else(|| self.events.remark("a key must be text or a number"))?;
        let value = self.events.next()?;
        Ok((key, self.node(value, depth)?))
    }

    /// The entries that a `<<` brings. Of a list of mappings the first counts, so it comes last.
    fn merged(&mut self, depth: usize) -> Result<Vec<(String, String)>> {
        let event = self.events.next()?;
        let is_list = matches!(event, Event::SequenceStart { .. });
        let json = self.node(event, depth)?;
        let sources: Vec<BTreeMap<String, &RawValue>> =
            if is_list { serde_json::from_str(&json) } else { serde_json::from_str(&json).map(|one| vec![one]) }
                .map_err(|_| self.events.remark("<< takes a mapping, or a list of mappings"))?;
        Ok(sources.into_iter().rev().flatten().map(|(key, value)| (key, value.get().into())).collect())
    }
}

struct Member {
    json: String,
    /// False for one that a merge brought, which is there to be overridden.
    is_written: bool,
}

const CORE_TAGS: &str = "tag:yaml.org,2002:";

fn is_merge_key(event: &Event<'_>) -> bool {
    event.scalar().is_some_and(|(text, style)| {
        let is_tagged_so =
            |tag: &granit_parser::Tag| tag.suffix_in_namespace(CORE_TAGS).is_some_and(|it| it == "merge");
        text == "<<" && event.tag().map_or(matches!(style, ScalarStyle::Plain { .. }), is_tagged_so)
    })
}
