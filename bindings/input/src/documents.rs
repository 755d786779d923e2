//! A file's documents, each as JSON. A fault in one YAML document leaves the others readable.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use serde_json::value::RawValue;

use super::source::{Source, has_extension};
use crate::error::Error;
use crate::yaml::{Converted, Remark, YamlReader};

pub(crate) struct Document<'a> {
    pub(crate) span: Range<usize>,
    /// Borrowed from the source if that is JSON.
    pub(crate) json: Result<Cow<'a, str>, Error>,
    /// Values that were written, and are lost to later ones.
    pub(crate) overridden: Vec<Error>,
}

impl<'a> Document<'a> {
    fn new(span: Range<usize>, json: Result<Cow<'a, str>, Error>) -> Self {
        Self { span, json, overridden: Vec::new() }
    }
}

pub(crate) fn split<'a>(source: &'a Source, yaml: &mut YamlReader) -> Vec<Document<'a>> {
    // A slash starts a comment, which JSON does not have, but some editors allow in it.
    if !source.text.trim_start().starts_with(['{', '[', '/']) {
        return yaml_documents(source, yaml);
    }
    let values: Result<Vec<&RawValue>, _> = serde_json::Deserializer::from_str(&source.text).into_iter().collect();
    match values {
        Ok(values) => {
            let document = |json: &'a str| Document::new(span_in(&source.text, json), Ok(json.into()));
            values.into_iter().map(RawValue::get).map(document).collect()
        }
        Err(error) if has_extension(Path::new(&source.name), &["json"]) => {
            let cause = error.to_string();
            let cause = cause.rsplit_once(" at line ").map_or(cause.as_str(), |(cause, _)| cause);
            let error =
                Error::at(format_args!("{}:{}", source.name, error.line()), format_args!("is not JSON: {cause}"));
            vec![Document::new(0..source.text.len(), Err(error))]
        }
        // YAML has brackets too.
        Err(_) => yaml_documents(source, yaml),
    }
}

/// Where `part`, a slice of `whole`, lies in it.
pub(crate) fn span_in(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

fn yaml_documents<'a>(source: &'a Source, yaml: &mut YamlReader) -> Vec<Document<'a>> {
    let mut documents = Vec::new();
    for (lines_before, span) in yaml_spans(&source.text) {
        let text = &source.text[span.clone()];
        let placed = |Remark { line, cause }| Error::at(format_args!("{}:{}", source.name, lines_before + line), cause);
        let read =
            yaml.read(text).map_err(|it| Remark { cause: format!("cannot be read as YAML: {}", it.cause), ..it });
        let cause = "has a no-break space, as text from a web page does; YAML needs a plain space there";
        match misplaced_no_break_space(text, read.is_err())
            .map_or(read, |line| Err(Remark { line: line + 1, cause: cause.into() }))
        {
            Ok(converted) => documents.extend(converted.into_iter().map(|Converted { json, overridden }| Document {
                span: span.clone(),
                json: Ok(json.into()),
                overridden: overridden.into_iter().map(placed).collect(),
            })),
            Err(remark) => documents.push(Document::new(span, Err(placed(remark)))),
        }
    }
    documents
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

/// The stretches between `---` lines that have content, each with the number of lines before it.
fn yaml_spans(text: &str) -> Vec<(usize, Range<usize>)> {
    let mut spans = Vec::new();
    let (mut start, mut has_content) = ((0, 0), false);
    for (number, line) in text.split_inclusive('\n').enumerate() {
        let offset = span_in(text, line).start;
        let marked = line.strip_prefix("---").filter(|rest| rest.is_empty() || rest.starts_with(char::is_whitespace));
        if marked.is_some() && has_content {
            spans.push((start.0, start.1..offset));
            (start, has_content) = ((number, offset), false);
        }
        has_content |= marked.unwrap_or(line).trim_start().starts_with(|c| c != '#' && c != '%');
    }
    spans.extend(has_content.then_some((start.0, start.1..text.len())));
    spans
}
