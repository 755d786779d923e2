//! The part of jq that we run, and the way to it from jaq's tree.

use jaq_core::load::lex::StrPart;
use jaq_core::load::parse::{BinaryOp, Pattern};
use jaq_core::ops::{Cmp, Math};
use jaq_core::path::{Opt, Part};

use super::budget::Abort;
use super::functions::Function;
use super::pattern::respell;
use super::syntax::{Term, chain};
use super::value::Value;

pub(super) enum Expr {
    Identity,
    Literal(Value),
    /// Counted from the innermost binding.
    Variable(usize),
    Array(Box<Self>),
    Object(Vec<(Self, Self)>),
    /// Each link takes the outputs so far.
    Chain(Box<Self>, Vec<Link>),
    Bind {
        source: Box<Self>,
        body: Box<Self>,
    },
    Reduce {
        source: Box<Self>,
        start: Box<Self>,
        update: Box<Self>,
    },
    If {
        branches: Vec<(Self, Self)>,
        otherwise: Box<Self>,
    },
    Try {
        body: Box<Self>,
        handler: Option<Box<Self>>,
    },
    Call(Function, Vec<Self>),
}

pub(super) enum Link {
    Pipe(Expr),
    Comma(Expr),
    Alternative(Expr),
    /// `or` if true, `and` if false: the value that settles it early.
    Logic(bool, Expr),
    Compare(Cmp, Expr),
    Math(Math, Expr),
    Index(Expr),
    Slice(Expr, Expr),
    Iterate,
}

pub(super) enum Refusal {
    /// Valid jq that we do not run. The text follows "the program".
    Outside(String),
    /// jq would not run it either.
    UnknownVariable(String),
}

type Lowered<T = Expr> = Result<T, Refusal>;

/// Finds a function by its name and its number of arguments.
pub(super) type Functions = fn(&str, usize) -> Option<Function>;

pub(super) fn lower(term: &Term<'_>, functions: Functions) -> Lowered {
    Scope { variables: Vec::new(), functions }.term(term)
}

fn outside<T>(construct: &str) -> Lowered<T> {
    Err(Refusal::Outside(format!("uses {construct}")))
}

struct Scope<'s> {
    /// Those that are bound, the innermost last.
    variables: Vec<&'s str>,
    functions: Functions,
}

impl<'s> Scope<'s> {
    fn term(&mut self, term: &Term<'s>) -> Lowered {
        match term {
            Term::Id => Ok(Expr::Identity),
            Term::Recurse => self.call("recurse", &[]),
            Term::Num(digits) => Ok(Expr::Literal(Value::Number(digits.parse().unwrap_or_default()))),
            Term::Str(format, parts) => self.string(*format, parts),
            Term::Var(name) => self.variable(name),
            Term::Arr(items) => self.array(items.as_deref()),
            Term::Obj(entries) => self.object(entries),
            Term::Neg(operand) => self.negation(operand),
            Term::BinOp(source, BinaryOp::Pipe(Some(pattern)), body) => self.binding(source, pattern, body),
            Term::BinOp(..) => self.operators(term),
            Term::Path(head, path) => self.path(head, &path.0),
            Term::IfThenElse(branches, otherwise) => self.conditional(branches, otherwise.as_deref()),
            Term::TryCatch(body, handler) => self.attempt(body, handler.as_deref()),
            Term::Fold(keyword, source, pattern, arguments) => self.fold(keyword, source, pattern, arguments),
            Term::Call(name, arguments) => self.call(name, arguments),
            Term::Def(..) => outside("`def`"),
            Term::Label(..) | Term::Break(_) => outside("`label` or `break`"),
        }
    }

    fn boxed(&mut self, term: &Term<'s>) -> Lowered<Box<Expr>> {
        self.term(term).map(Box::new)
    }

    fn bound(&mut self, pattern: &Pattern<&'s str>, body: &Term<'s>) -> Lowered<Box<Expr>> {
        let Pattern::Var(name) = pattern else {
            return outside("a destructuring pattern after `as`");
        };
        self.variables.push(name);
        let body = self.boxed(body);
        self.variables.pop();
        body
    }

    fn binding(&mut self, source: &Term<'s>, pattern: &Pattern<&'s str>, body: &Term<'s>) -> Lowered {
        Ok(Expr::Bind { source: self.boxed(source)?, body: self.bound(pattern, body)? })
    }

    fn fold(
        &mut self,
        keyword: &str,
        source: &Term<'s>,
        pattern: &Pattern<&'s str>,
        arguments: &[Term<'s>],
    ) -> Lowered {
        let ("reduce", [start, update]) = (keyword, arguments) else {
            return outside(if keyword == "reduce" { "`reduce` without two arguments" } else { "`foreach`" });
        };
        Ok(Expr::Reduce {
            source: self.boxed(source)?,
            start: self.boxed(start)?,
            update: self.bound(pattern, update)?,
        })
    }

    fn variable(&mut self, name: &str) -> Lowered {
        match self.variables.iter().rev().position(|bound| *bound == name) {
            Some(position) => Ok(Expr::Variable(position)),
            None if name == "$ENV" => self.call("env", &[]),
            None => Err(Refusal::UnknownVariable(name.into())),
        }
    }

    fn array(&mut self, items: Option<&Term<'s>>) -> Lowered {
        let items = match items {
            Some(items) => self.term(items),
            None => self.call("empty", &[]),
        };
        Ok(Expr::Array(Box::new(items?)))
    }

    fn object(&mut self, entries: &[(Term<'s>, Option<Term<'s>>)]) -> Lowered {
        let mut members = Vec::new();
        for entry in entries {
            members.push(match entry {
                (key, Some(value)) => (self.term(key)?, self.term(value)?),
                (Term::Var(name), None) => (text(name.trim_start_matches('$')), self.variable(name)?),
                (key, None) => match self.term(key)? {
                    Expr::Literal(key) => (Expr::Literal(key.clone()), on_input(Link::Index(Expr::Literal(key)))),
                    _ => return outside("an interpolated key without a value"),
                },
            });
        }
        Ok(Expr::Object(members))
    }

    /// Interpolation is a sum of strings.
    fn string(&mut self, format: Option<&str>, parts: &[StrPart<&'s str, Term<'s>>]) -> Lowered {
        let (mut links, mut plain) = (Vec::new(), String::new());
        for part in parts {
            match part {
                StrPart::Str(run) => plain.push_str(run),
                StrPart::Char(c) => plain.push(*c),
                StrPart::Term(term) => {
                    let format = Link::Pipe(self.call(format.unwrap_or("tostring"), &[])?);
                    links.push(Link::Math(Math::Add, text(&std::mem::take(&mut plain))));
                    links.push(Link::Math(Math::Add, Expr::Chain(self.boxed(term)?, vec![format])));
                }
            }
        }
        if links.is_empty() {
            return Ok(text(&plain));
        }
        links.push(Link::Math(Math::Add, text(&plain)));
        Ok(Expr::Chain(Box::new(text("")), links))
    }

    fn negation(&mut self, operand: &Term<'s>) -> Lowered {
        Ok(Expr::Chain(Box::new(Expr::Literal(Value::Number(0.0))), vec![Link::Math(Math::Sub, self.term(operand)?)]))
    }

    fn operators(&mut self, term: &Term<'s>) -> Lowered {
        let (first, operands) = chain(term);
        let (first, mut links) = (self.boxed(first)?, Vec::new());
        for (operator, operand) in operands {
            // jaq binds `%` tighter than jq does, and its tree does not show parentheses.
            if let (BinaryOp::Math(Math::Mul | Math::Div), Term::BinOp(_, BinaryOp::Math(Math::Rem), _)) =
                (operator, operand)
            {
                return outside("`%` to the right of `*` or `/`");
            }
            links.push(link(operator, self.term(operand)?)?);
        }
        Ok(Expr::Chain(first, links))
    }

    fn path(&mut self, head: &Term<'s>, parts: &[(Part<Term<'s>>, Opt)]) -> Lowered {
        let (head, mut links) = (self.boxed(head)?, Vec::new());
        for (part, optional) in parts {
            let link = match part {
                Part::Index(key) => Link::Index(self.term(key)?),
                Part::Range(None, None) => Link::Iterate,
                Part::Range(from, to) => Link::Slice(self.or_null(from.as_ref())?, self.or_null(to.as_ref())?),
            };
            links.push(match optional {
                Opt::Essential => link,
                Opt::Optional => Link::Pipe(Expr::Try { body: Box::new(on_input(link)), handler: None }),
            });
        }
        Ok(Expr::Chain(head, links))
    }

    fn or_null(&mut self, term: Option<&Term<'s>>) -> Lowered {
        term.map_or(Ok(Expr::Literal(Value::Null)), |term| self.term(term))
    }

    fn conditional(&mut self, pairs: &[(Term<'s>, Term<'s>)], otherwise: Option<&Term<'s>>) -> Lowered {
        let mut branches = Vec::new();
        for (condition, then) in pairs {
            branches.push((self.term(condition)?, self.term(then)?));
        }
        Ok(Expr::If { branches, otherwise: self.boxed(otherwise.unwrap_or(&Term::Id))? })
    }

    fn attempt(&mut self, body: &Term<'s>, handler: Option<&Term<'s>>) -> Lowered {
        Ok(Expr::Try { body: self.boxed(body)?, handler: handler.map(|handler| self.boxed(handler)).transpose()? })
    }

    fn call(&mut self, name: &str, terms: &[Term<'s>]) -> Lowered {
        let Some(function) = (self.functions)(name, terms.len()) else {
            return outside(&format!("the function `{name}/{}`", terms.len()));
        };
        let mut arguments = Vec::new();
        for term in terms {
            arguments.push(self.term(term)?);
        }
        if let (Function::Regex(_), Some(Expr::Literal(Value::String(pattern)))) = (function, arguments.first())
            && let Err(Abort::GaveUp(cause)) = respell(pattern)
        {
            return Err(Refusal::Outside(cause.into()));
        }
        Ok(Expr::Call(function, arguments))
    }
}

fn link(operator: &BinaryOp<&str>, operand: Expr) -> Lowered<Link> {
    Ok(match operator {
        BinaryOp::Pipe(_) => Link::Pipe(operand),
        BinaryOp::Comma => Link::Comma(operand),
        BinaryOp::Alt => Link::Alternative(operand),
        BinaryOp::Or => Link::Logic(true, operand),
        BinaryOp::And => Link::Logic(false, operand),
        BinaryOp::Cmp(operator) => Link::Compare(*operator, operand),
        BinaryOp::Math(operator) => Link::Math(*operator, operand),
        BinaryOp::Assign => return outside("the assignment `=`"),
        BinaryOp::Update => return outside("the assignment `|=`"),
        BinaryOp::UpdateAlt => return outside("the assignment `//=`"),
        BinaryOp::UpdateMath(operator) => return outside(&format!("the assignment `{}=`", operator.as_str())),
    })
}

fn text(text: &str) -> Expr {
    Expr::Literal(Value::String(text.into()))
}

fn on_input(link: Link) -> Expr {
    Expr::Chain(Box::new(Expr::Identity), vec![link])
}
