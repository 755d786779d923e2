//! A file's documents, each as JSON. A fault in one YAML document leaves the others readable.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use reckon_core::limits::{self, YAML_ALIASED_VALUES};
use serde_json::Value;
use serde_json::value::RawValue;
use serde_saphyr::{MessageFormatter, Options, UserMessageFormatter};

use super::source::{Source, has_extension};
use crate::error::{Error, Result};

pub(crate) struct Document<'a> {
    /// Borrowed from the source if that is JSON.
    pub(crate) json: Cow<'a, str>,
    pub(crate) span: Range<usize>,
}

pub(crate) fn split(source: &Source) -> Vec<Result<Document<'_>>> {
    // A slash starts a comment, which JSON does not have, but some editors allow in it.
    if !source.text.trim_start().starts_with(['{', '[', '/']) {
        return yaml_documents(source);
    }
    let values: Result<Vec<&RawValue>, _> = serde_json::Deserializer::from_str(&source.text).into_iter().collect();
    match values {
        Ok(values) => {
            let document = |json: &'_ RawValue| span_in(&source.text, json.get());
            values.into_iter().map(|json| Ok(Document { json: json.get().into(), span: document(json) })).collect()
        }
        Err(error) if has_extension(Path::new(&source.name), &["json"]) => {
            let cause = error.to_string();
            let cause = cause.rsplit_once(" at line ").map_or(cause.as_str(), |(cause, _)| cause);
            vec![Err(Error::at(format_args!("{}:{}", source.name, error.line()), format_args!("is not JSON: {cause}")))]
        }
        // YAML has brackets too.
        Err(_) => yaml_documents(source),
    }
}

/// Where `part`, a slice of `whole`, lies in it.
pub(crate) fn span_in(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

fn yaml_documents(source: &Source) -> Vec<Result<Document<'_>>> {
    let mut documents = Vec::new();
    for (lines_before, span) in yaml_spans(&source.text) {
        let text = &source.text[span.clone()];
        let values = serde_saphyr::from_str_multiple_with_options::<Value, Vec<_>>(text, yaml_options());
        if let Some(line) = misplaced_no_break_space(text, values.is_err()) {
            let cause = "has a no-break space, as text from a web page does; YAML needs a plain space there";
            documents.push(Err(Error::at(format_args!("{}:{}", source.name, lines_before + line + 1), cause)));
            continue;
        }
        match values {
            Ok(values) => {
                let values = values.into_iter().filter(|value| !value.is_null());
                documents
                    .extend(values.map(|value| Ok(Document { json: value.to_string().into(), span: span.clone() })));
            }
            Err(error) => {
                let line = lines_before as u64 + error.location().map_or(1, |location| location.line());
                // The parser's own rendering quotes the lines around, which may be a Secret's.
                let cause = if is_past_limit(error.without_snippet()) {
                    format!("it nests too deep, or its aliases stand for more than {YAML_ALIASED_VALUES} values").into()
                } else {
                    UserMessageFormatter.format_message(error.without_snippet())
                };
                documents.push(Err(Error::at(
                    format_args!("{}:{line}", source.name),
                    format_args!("cannot be read as YAML: {cause}"),
                )));
            }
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

fn is_past_limit(error: &serde_saphyr::Error) -> bool {
    match error {
        serde_saphyr::Error::AliasError { error, .. } => is_past_limit(error),
        serde_saphyr::Error::AliasReplayLimitExceeded { .. } => true,
        _ => error.budget_breach().is_some(),
    }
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

/// YAML as kubectl reads it. The file's size bounds everything but what aliases stand for.
pub(crate) fn yaml_options() -> Options {
    serde_saphyr::options! {
        legacy_octal_numbers: true,
        emit_comments: false,
        with_snippet: false,
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: YAML_ALIASED_VALUES },
        budget: serde_saphyr::budget! {
            max_depth: 2 * limits::NESTING,
            max_events: usize::MAX,
            max_nodes: usize::MAX,
            max_total_scalar_bytes: limits::REQUEST_BYTES,
            max_aliases: YAML_ALIASED_VALUES,
            max_anchors: YAML_ALIASED_VALUES,
            max_merge_keys: YAML_ALIASED_VALUES,
            enforce_alias_anchor_ratio: false,
        },
    }
}
