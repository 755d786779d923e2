//! From text to a syntax tree that is safe to recurse over.

use jaq_core::load::lex::{Lexer, StrPart, Token};
use jaq_core::load::parse::{self, BinaryOp, Parser, Pattern};
use jaq_core::path::Part;

use super::builtins::is_builtin;
use super::nesting::{check_brackets, check_tokens, too_deep};
use crate::kube::quoted;
use crate::{Error, Result, limits};

pub(super) type Term<'s> = parse::Term<&'s str>;

/// jaq reads a keyword that is out of place as the name of a function.
const KEYWORDS: [&str; 11] = ["and", "as", "catch", "elif", "else", "end", "import", "include", "module", "or", "then"];

/// A program that parses and is within the limits.
pub(crate) struct Syntax<'s> {
    /// `None` if there are only comments and white space.
    pub(super) term: Option<Term<'s>>,
    /// A function, as `name/arity`, that neither jq nor the program defines. Such a program selects nothing.
    pub(crate) unknown_function: Option<String>,
}

/// Whether the text is a jq program. It says nothing on whether the program keeps to the subset that we run.
pub(crate) fn check_syntax(text: &str) -> Result<Syntax<'_>> {
    if text.len() > limits::JQ_BYTES {
        return Err(Error::over_limit(limits::JQ_BYTES, "bytes"));
    }
    check_brackets(text)?;
    let tokens = Lexer::new(text).lex().map_err(|errors| {
        let first = errors.first();
        unexpected(text, first.map_or("", |(_, found)| found), first.map(|(wanted, _)| wanted.as_str()))
    })?;
    if tokens.is_empty() {
        return Ok(Syntax { term: None, unknown_function: None });
    }
    check_tokens(text, &tokens)?;
    let term = Parser::new(&tokens).parse(Parser::term).map_err(|errors| {
        let first = errors.first();
        let wanted = first.map(|(wanted, _)| wanted.as_str()).filter(|wanted| *wanted != "nothing");
        unexpected(text, Token::opt_as_str(first.and_then(|(_, found)| *found), text), wanted)
    })?;
    let unknown_function = survey(text, &term)?;
    Ok(Syntax { term: Some(term), unknown_function })
}

/// `found` is a slice of `text`.
pub(super) fn unexpected(text: &str, found: &str, wanted: Option<&str>) -> Error {
    let offset = found.as_ptr().addr().saturating_sub(text.as_ptr().addr());
    let place = match text.split_at_checked(offset).filter(|_| !found.is_empty()) {
        Some((before, _)) => format!("{} at character {}", quoted(found), before.chars().count() + 1),
        None => "end of the program".into(),
    };
    let wanted = wanted.map(|wanted| format!(" (expected {wanted})")).unwrap_or_default();
    Error::invalid(format!("is not valid jq: unexpected {place}{wanted}"))
}

/// Checks the depth of the tree and its keywords, without recursing, and finds an unknown function.
fn survey(text: &str, root: &Term<'_>) -> Result<Option<String>> {
    let (mut called, mut defined) = (Vec::new(), Vec::new());
    let mut pending = vec![(root, 0)];
    while let Some((term, level)) = pending.pop() {
        if level > limits::JQ_NESTING {
            return Err(too_deep());
        }
        match term {
            Term::Call(name, _) if KEYWORDS.contains(name) => return Err(unexpected(text, name, None)),
            Term::Call(name, arguments) => called.push((*name, arguments.len())),
            Term::Def(definitions, _) => {
                for definition in definitions {
                    defined.push((definition.name, definition.args.len()));
                    defined.extend(definition.args.iter().map(|parameter| (parameter.trim_start_matches('$'), 0)));
                }
            }
            _ => {}
        }
        pending.extend(children(term).into_iter().rev().map(|child| (child, level + 1)));
    }
    let unknown = called.into_iter().find(|call| !is_builtin(call.0, call.1) && !defined.contains(call));
    Ok(unknown.map(|(name, arity)| format!("{name}/{arity}")))
}

/// A run of operators as a list to fold from the left, so that its length costs no depth.
pub(super) fn chain<'t, 's>(mut term: &'t Term<'s>) -> (&'t Term<'s>, Vec<(&'t BinaryOp<&'s str>, &'t Term<'s>)>) {
    let mut links = Vec::new();
    while let Term::BinOp(left, operator, right) = term
        && !matches!(operator, BinaryOp::Pipe(Some(_)))
    {
        // Pipes group to the right, and mean the same either way.
        let (start, mut stage) = (links.len(), right.as_ref());
        while let (BinaryOp::Pipe(None), Term::BinOp(first, BinaryOp::Pipe(None), rest)) = (operator, stage) {
            links.push((operator, first.as_ref()));
            stage = rest;
        }
        links.push((operator, stage));
        links.get_mut(start..).unwrap_or_default().reverse();
        term = left;
    }
    links.reverse();
    (term, links)
}

fn children<'t, 's>(term: &'t Term<'s>) -> Vec<&'t Term<'s>> {
    match term {
        Term::Id | Term::Recurse | Term::Num(_) | Term::Var(_) | Term::Break(_) | Term::Arr(None) => Vec::new(),
        Term::Arr(Some(inner)) | Term::Neg(inner) | Term::Label(_, inner) => vec![inner],
        Term::Str(_, parts) => parts.iter().filter_map(interpolated).collect(),
        Term::Obj(entries) => entries.iter().flat_map(|(key, value)| [key].into_iter().chain(value)).collect(),
        Term::BinOp(source, BinaryOp::Pipe(Some(pattern)), body) => [vec![&**source, body], keys(pattern)].concat(),
        Term::BinOp(..) => {
            let (first, links) = chain(term);
            [first].into_iter().chain(links.into_iter().map(|(_, operand)| operand)).collect()
        }
        Term::Fold(_, source, pattern, arguments) => {
            [&**source].into_iter().chain(keys(pattern)).chain(arguments).collect()
        }
        Term::TryCatch(body, handler) => [&**body].into_iter().chain(handler.as_deref()).collect(),
        Term::IfThenElse(branches, otherwise) => {
            branches.iter().flat_map(|(condition, then)| [condition, then]).chain(otherwise.as_deref()).collect()
        }
        Term::Def(definitions, rest) => {
            definitions.iter().map(|definition| &definition.body).chain([&**rest]).collect()
        }
        Term::Call(_, arguments) => arguments.iter().collect(),
        Term::Path(head, path) => {
            let operands = path.0.iter().flat_map(|(part, _)| match part {
                Part::Index(key) => [Some(key), None],
                Part::Range(from, to) => [from.as_ref(), to.as_ref()],
            });
            [&**head].into_iter().chain(operands.flatten()).collect()
        }
    }
}

fn interpolated<'t, 's>(part: &'t StrPart<&'s str, Term<'s>>) -> Option<&'t Term<'s>> {
    if let StrPart::Term(term) = part { Some(term) } else { None }
}

/// The keys in a destructuring pattern, which are programs too.
fn keys<'t, 's>(pattern: &'t Pattern<&'s str>) -> Vec<&'t Term<'s>> {
    match pattern {
        Pattern::Var(_) => Vec::new(),
        Pattern::Arr(items) => items.iter().flat_map(keys).collect(),
        Pattern::Obj(entries) => entries.iter().flat_map(|(key, inner)| [vec![key], keys(inner)].concat()).collect(),
    }
}
