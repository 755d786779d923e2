//! A bounded subset of jq, with the meaning that gojq gives it.
//!
//! jaq parses the text. Its evaluator cannot be stopped, so ours runs the tree: each step, value and byte is
//! paid for from a [`budget`], and recursion goes no deeper than the program and its values are nested.

mod budget;
mod builtins;
mod collections;
mod eval;
mod filters;
mod functions;
mod nesting;
mod operators;
mod pattern;
mod program;
mod regex;
mod strings;
mod subset;
mod syntax;
mod value;

pub(crate) use program::{Program, Verdict};

#[cfg(test)]
mod tests;
