//! The operations and their types, in the few shapes that every language can express.

use std::collections::BTreeMap;

use reckon_core::api;
use serde_json::Value;

use crate::Result;
use crate::schema::Schema;

#[derive(Default)]
pub(crate) struct Api {
    pub(crate) operations: Vec<Operation>,
    pub(crate) definitions: BTreeMap<String, Definition>,
}

pub(crate) struct Operation {
    pub(crate) name: &'static str,
    pub(crate) summary: &'static str,
    pub(crate) request: Type,
    pub(crate) result: Type,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Request,
    Result,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Type {
    Bool,
    /// With its width as JSON Schema names it, such as `int32`.
    Integer(String),
    Float,
    Text,
    Time,
    Duration,
    IntOrPercent,
    Json,
    List(Box<Type>),
    Map(Box<Type>),
    Nullable(Box<Type>),
    Enum(String),
    Struct(String),
    /// A generic struct and its argument.
    Instance(String, Box<Type>),
    /// Within a generic struct, what stands for its argument.
    Parameter,
}

pub(crate) struct Definition {
    pub(crate) description: String,
    pub(crate) body: Body,
    pub(crate) in_requests: bool,
    pub(crate) in_results: bool,
}

pub(crate) enum Body {
    Struct { fields: Vec<Field>, is_closed: bool },
    Enum(Vec<Variant>),
}

pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) of: Type,
    /// Only if it is neither empty, nor zero, nor a struct, whose fields tell their own.
    pub(crate) default: Option<Value>,
    /// A request must have it.
    pub(crate) is_required: bool,
    /// A result always has it.
    pub(crate) is_always_given: bool,
}

#[derive(PartialEq)]
pub(crate) struct Variant {
    pub(crate) value: String,
    pub(crate) description: String,
}

impl Api {
    pub(crate) fn of_core() -> Result<Self> {
        let mut all = Self::default();
        for &api::Operation { name, summary, .. } in api::operations() {
            let schemas = api::schemas(name)?;
            let mut add = |schema: &reckon_core::kube::Json, side| -> Result<Type> {
                let schema: Schema = serde_json::from_str(&serde_json::to_string(schema)?)?;
                schema.add_to(&mut all, side).map_err(|error| format!("{name}: {error}").into())
            };
            let (request, result) = (add(&schemas.request, Side::Request)?, add(&schemas.result, Side::Result)?);
            all.operations.push(Operation { name, summary, request, result });
        }
        Ok(all)
    }

    /// A type that several operations use, or both sides of one, is defined once.
    pub(crate) fn define(&mut self, name: &str, new: Definition) -> Result<()> {
        let Some(old) = self.definitions.get_mut(name) else {
            self.definitions.insert(name.into(), new);
            return Ok(());
        };
        old.in_requests |= new.in_requests;
        old.in_results |= new.in_results;
        if old.body.absorb(new.body) { Ok(()) } else { Err(format!("two different types are called {name}").into()) }
    }
}

impl Body {
    /// False if `other` is another type.
    fn absorb(&mut self, other: Self) -> bool {
        match (self, other) {
            (Self::Enum(ours), Self::Enum(theirs)) => *ours == theirs,
            (Self::Struct { fields: ours, .. }, Self::Struct { fields: theirs, .. }) => {
                ours.len() == theirs.len()
                    && theirs.into_iter().all(|theirs| {
                        let same = ours.iter_mut().find(|ours| ours.name == theirs.name && ours.of == theirs.of);
                        same.map(|ours| {
                            ours.is_required |= theirs.is_required;
                            ours.is_always_given |= theirs.is_always_given;
                        })
                        .is_some()
                    })
            }
            _ => false,
        }
    }
}

impl Definition {
    pub(crate) fn fields(&self) -> &[Field] {
        match &self.body {
            Body::Struct { fields, .. } => fields,
            Body::Enum(_) => &[],
        }
    }

    pub(crate) fn is_generic(&self) -> bool {
        self.fields().iter().any(|field| field.of == Type::Parameter)
    }
}

impl Type {
    pub(crate) fn without_null(&self) -> &Self {
        if let Self::Nullable(inner) = self { inner } else { self }
    }
}
