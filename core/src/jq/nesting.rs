//! Guards that run before jaq's lexer and parser, which recurse as deep as the text tells them to.

use jaq_core::load::lex::{StrPart, Tok, Token};

use super::syntax::unexpected;
use crate::{Error, Result, limits};

pub(super) fn too_deep() -> Error {
    Error::over_limit(limits::JQ_NESTING, "levels of nesting")
}

/// Bounds the lexer, which recurses into brackets and interpolations.
///
/// It also refuses what the lexer would recover from, since the two could then disagree on where a string ends.
pub(super) fn check_brackets(text: &str) -> Result<()> {
    let mut closers = Vec::new();
    let mut rest = text.chars();
    loop {
        let here = rest.as_str();
        let Some(c) = rest.next() else {
            return Ok(());
        };
        let is_in_string = closers.last() == Some(&'"');
        match c {
            _ if closers.last() == Some(&c) => drop(closers.pop()),
            '\\' if is_in_string => closers.extend(rest.next().filter(|escaped| *escaped == '(').map(|_| ')')),
            _ if is_in_string => {}
            '"' => closers.push('"'),
            '(' => closers.push(')'),
            '[' => closers.push(']'),
            '{' => closers.push('}'),
            '#' => rest = after_comment(here).chars(),
            // To jq this is one token, which jaq does not have.
            '?' if here.starts_with("?//") => return Err(unexpected(text, here, None)),
            _ if c.is_ascii_alphanumeric() || c.is_whitespace() || "_$@|=!<>+-*/%.:;,?".contains(c) => {}
            _ => return Err(unexpected(text, here, None)),
        }
        if closers.iter().filter(|closer| **closer != '"').count() > limits::JQ_NESTING {
            return Err(too_deep());
        }
    }
}

/// A comment goes on past a line that ends in an odd number of backslashes.
fn after_comment(mut text: &str) -> &str {
    while let Some((line, rest)) = text.split_once('\n') {
        let line = line.strip_suffix('\r').unwrap_or(line);
        if line.bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 0 {
            return rest;
        }
        text = rest;
    }
    ""
}

/// Bounds the parser, which also recurses for prefixes, keywords and operators.
pub(super) fn check_tokens(text: &str, tokens: &[Token<&str>]) -> Result<()> {
    let (mut operators, mut pipes) = (0, 0);
    let mut blocks = vec![(tokens, 0)];
    while let Some((block, level)) = blocks.pop() {
        if block.last().is_some_and(|closer| closer.0 == "}") {
            check_members(text, block)?;
        }
        let mut place = Place { level, floor: level, ..Place::default() };
        for token in block {
            operators += usize::from(place.advance(text, token)?);
            pipes += usize::from(matches!(token.0, "|" | "=" | "|=" | "+=" | "-=" | "*=" | "/=" | "%=" | "//="));
            if place.level > limits::JQ_NESTING {
                return Err(too_deep());
            }
            blocks.extend(inner_blocks(token).into_iter().map(|inner| (inner, place.level + 1)));
        }
    }
    if pipes > limits::JQ_PIPES {
        return Err(Error::over_limit(limits::JQ_PIPES, "pipes and assignments"));
    }
    if operators > limits::JQ_OPERATORS { Err(Error::over_limit(limits::JQ_OPERATORS, "operators")) } else { Ok(()) }
}

/// As a member's value, jq takes a binding, a definition or a label only in parentheses. jaq takes them bare.
fn check_members(text: &str, object: &[Token<&str>]) -> Result<()> {
    let (mut is_value, mut conditionals, mut folds) = (false, 0, 0);
    for Token(word, _) in object {
        match *word {
            _ if !is_value => is_value = *word == ":",
            "if" => conditionals += 1,
            "end" => conditionals -= 1,
            _ if conditionals > 0 => {}
            "," => is_value = false,
            "reduce" | "foreach" => folds += 1,
            "as" if folds > 0 => folds -= 1,
            "as" | "def" | "label" => return Err(unexpected(text, word, None)),
            _ => {}
        }
    }
    Ok(())
}

fn inner_blocks<'t, 's>(token: &'t Token<&'s str>) -> Vec<&'t [Token<&'s str>]> {
    let interpolation = |part: &'t StrPart<_, _>| match part {
        StrPart::Term(Token(_, Tok::Block(tokens))) => Some(tokens.as_slice()),
        _ => None,
    };
    match &token.1 {
        Tok::Block(tokens) => vec![tokens],
        Tok::Str(parts) => parts.iter().filter_map(interpolation).collect(),
        _ => Vec::new(),
    }
}

/// How deep the parser is, at most, at one token of a block.
#[derive(Default)]
struct Place {
    level: usize,
    /// The level that an operator falls back to: it ends a `try` or a `-`, but not an `if` or a binding.
    floor: usize,
    /// The level and floor outside each open `if`.
    conditionals: Vec<(usize, usize)>,
    follows_operand: bool,
    is_comparing: bool,
}

impl Place {
    /// Says whether the token is a binary operator.
    fn advance(&mut self, text: &str, Token(word, kind): &Token<&str>) -> Result<bool> {
        let follows_operand = std::mem::replace(&mut self.follows_operand, false);
        let was_comparing = std::mem::replace(&mut self.is_comparing, false);
        match (*word, kind) {
            ("if", _) => {
                self.conditionals.push((self.level, self.floor));
                self.level += 1;
                self.floor = self.level;
            }
            ("end", _) if follows_operand => {
                (self.level, self.floor) = self.conditionals.pop().unwrap_or((self.level, self.floor));
                self.follows_operand = true;
            }
            ("as" | "def" | "label", _) => {
                self.level += 1;
                self.floor = self.level;
            }
            ("try" | "reduce" | "foreach", _) => self.level += 1,
            ("-", _) if !follows_operand => (self.level, self.is_comparing) = (self.level + 1, was_comparing),
            ("then" | "elif" | "else" | "catch" | ":" | ";", _) => {}
            // jaq would chain them, and jq does not.
            ("==" | "!=" | "<" | "<=" | ">" | ">=", _) if was_comparing => return Err(unexpected(text, word, None)),
            ("==" | "!=" | "<" | "<=" | ">" | ">=", _) => return Ok(self.operator(true)),
            ("+" | "-" | "*" | "/" | "%", _) => return Ok(self.operator(was_comparing)),
            ("and" | "or", _) => return Ok(self.operator(false)),
            (_, Tok::Sym) if !word.starts_with(['.', '?', ')', ']', '}']) => return Ok(self.operator(false)),
            _ => (self.follows_operand, self.is_comparing) = (true, was_comparing),
        }
        Ok(false)
    }

    fn operator(&mut self, is_comparing: bool) -> bool {
        (self.level, self.is_comparing) = (self.floor, is_comparing);
        true
    }
}
