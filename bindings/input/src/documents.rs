//! A file's documents, each as JSON. A fault in one YAML document leaves the others readable.

use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;
use serde_json::value::RawValue;

use super::source::{Source, has_extension};
use crate::error::Error;
use crate::yaml::{Converted, Remark, YamlReader};

/// `T` is what has been made of its JSON.
pub(crate) struct Document<T> {
    pub(crate) span: Range<usize>,
    pub(crate) is_yaml: bool,
    pub(crate) value: Result<T, Error>,
    /// Values that were written, and are lost to later ones.
    pub(crate) overridden: Vec<Error>,
}

impl<T> Document<T> {
    pub(crate) fn json(span: Range<usize>, value: Result<T, Error>) -> Self {
        Self { span, is_yaml: false, value, overridden: Vec::new() }
    }
}

/// A part of a file, after all that can be done for it on any thread.
pub(crate) enum Part<T> {
    Read(Document<T>),
    /// YAML with a fault, or with anchors. All anchors of an input share one allowance, so their order matters.
    Left(Stretch),
}

/// What lies between two `---` lines.
pub(crate) struct Stretch {
    lines_before: usize,
    span: Range<usize>,
}

/// `read` takes the JSON of one document.
pub(crate) fn split<T: Send>(source: &Source, yaml: &YamlReader, read: impl Fn(&str) -> T + Sync) -> Vec<Part<T>> {
    // A slash starts a comment, which JSON does not have, but some editors allow in it.
    if source.text.trim_start().starts_with(['{', '[', '/']) {
        let values: Result<Vec<&RawValue>, _> = serde_json::Deserializer::from_str(&source.text).into_iter().collect();
        match values {
            Ok(values) => {
                let part = |json| Part::Read(Document::json(span_in(&source.text, json), Ok(read(json))));
                return values.into_par_iter().map(RawValue::get).map(part).collect();
            }
            Err(error) if has_extension(Path::new(&source.name), &["json"]) => {
                let cause = error.to_string();
                let cause = cause.rsplit_once(" at line ").map_or(cause.as_str(), |(cause, _)| cause);
                let error =
                    Error::at(format_args!("{}:{}", source.name, error.line()), format_args!("is not JSON: {cause}"));
                return vec![Part::Read(Document::json(0..source.text.len(), Err(error)))];
            }
            // YAML has brackets too.
            Err(_) => {}
        }
    }
    let parts = |stretch: Stretch| match yaml.read_alone(&source.text[stretch.span.clone()]) {
        Some(converted) => stretch.documents(source, Ok(converted), &read).into_iter().map(Part::Read).collect(),
        None => vec![Part::Left(stretch)],
    };
    stretches(&source.text).into_par_iter().flat_map_iter(parts).collect()
}

/// Reads what [`split`] has left.
pub(crate) fn finish<T>(
    parts: Vec<Part<T>>,
    source: &Source,
    yaml: &mut YamlReader,
    read: impl Fn(&str) -> T,
) -> Vec<Document<T>> {
    yaml.allow_for(&source.text);
    let mut documents = Vec::with_capacity(parts.len());
    for part in parts {
        match part {
            Part::Read(document) => documents.push(document),
            Part::Left(it) => documents.extend(it.documents(source, yaml.read(&source.text[it.span.clone()]), &read)),
        }
    }
    documents
}

/// Where `part`, a slice of `whole`, lies in it.
pub(crate) fn span_in(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

impl Stretch {
    fn documents<T>(
        &self,
        source: &Source,
        converted: Result<Vec<Converted>, Remark>,
        read: impl Fn(&str) -> T,
    ) -> Vec<Document<T>> {
        let placed =
            |Remark { line, cause }| Error::at(format_args!("{}:{}", source.name, self.lines_before + line), cause);
        let document = |value, overridden: Vec<_>| {
            let overridden = overridden.into_iter().map(placed).collect();
            Document { span: self.span.clone(), is_yaml: true, value, overridden }
        };
        let converted = converted.map_err(|it| Remark { cause: format!("cannot be read as YAML: {}", it.cause), ..it });
        let cause = "has a no-break space, as text from a web page does; YAML needs a plain space there";
        match misplaced_no_break_space(&source.text[self.span.clone()], converted.is_err())
            .map_or(converted, |line| Err(Remark { line: line + 1, cause: cause.into() }))
        {
            Ok(converted) => converted.into_iter().map(|it| document(Ok(read(&it.json)), it.overridden)).collect(),
            Err(remark) => vec![document(Err(placed(remark)), Vec::new())],
        }
    }
}

/// The line, counted from 0. As indentation it makes valid YAML of another shape; elsewhere the parser stumbles later.
fn misplaced_no_break_space(text: &str, is_unreadable: bool) -> Option<usize> {
    let is_misplaced = |line: &str| {
        let indents = line.starts_with('\u{a0}') && !line.trim().is_empty();
        indents
            || is_unreadable && (line.contains(":\u{a0}") || line.trim_start_matches([' ', '-']).starts_with('\u{a0}'))
    };
    text.contains('\u{a0}').then(|| text.lines().position(is_misplaced))?
}

/// Those that have content.
fn stretches(text: &str) -> Vec<Stretch> {
    let mut spans = Vec::new();
    let (mut start, mut has_content) = ((0, 0), false);
    for (number, line) in text.split_inclusive('\n').enumerate() {
        let offset = span_in(text, line).start;
        let marked = line.strip_prefix("---").filter(|rest| rest.is_empty() || rest.starts_with(char::is_whitespace));
        if marked.is_some() && has_content {
            spans.push(Stretch { lines_before: start.0, span: start.1..offset });
            (start, has_content) = ((number, offset), false);
        }
        has_content = has_content || marked.unwrap_or(line).trim_start().starts_with(|c| c != '#' && c != '%');
    }
    spans.extend(has_content.then_some(Stretch { lines_before: start.0, span: start.1..text.len() }));
    spans
}
