//! Reads JSON Schema as schemars writes it. A shape that the model lacks is an error, never a guess.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::Result;
use crate::model::{Api, Body, Definition, Field, Side, Type, Variant};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Schema {
    title: String,
    description: String,
    #[serde(rename = "$defs")]
    definitions: BTreeMap<String, Schema>,
    #[serde(rename = "$ref")]
    reference: Option<String>,
    #[serde(rename = "type")]
    types: Option<Types>,
    format: String,
    default: Value,
    items: Option<Box<Schema>>,
    properties: BTreeMap<String, Schema>,
    required: Vec<String>,
    additional_properties: Option<Additional>,
    any_of: Vec<Schema>,
    one_of: Vec<Schema>,
    #[serde(rename = "enum")]
    values: Vec<String>,
    #[serde(rename = "const")]
    value: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Types {
    One(String),
    Many(Vec<String>),
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Additional {
    Allowed(bool),
    Of(Box<Schema>),
}

impl Schema {
    /// Defines all types of this schema document, and gives the one at its root.
    pub(crate) fn add_to(&self, api: &mut Api, side: Side) -> Result<Type> {
        let all = self.definitions.iter().map(|(name, schema)| (name.as_str(), schema));
        for (name, schema) in all.chain([(self.title.as_str(), self)]) {
            let (name, body) = match self.named(name)? {
                Type::Enum(name) => (name, Body::Enum(schema.variants())),
                Type::Struct(name) => (name, schema.structure(self, side, None)?),
                Type::Instance(name, argument) => (name, schema.structure(self, side, Some(&argument))?),
                _ => continue,
            };
            let (in_requests, in_results) = (side == Side::Request, side == Side::Result);
            api.define(&name, Definition { description: schema.description.clone(), body, in_requests, in_results })?;
        }
        self.named(&self.title)
    }

    /// The type that has this name in this document.
    fn named(&self, name: &str) -> Result<Type> {
        let schema = self.definitions.get(name).unwrap_or(self);
        let generic = name.split_once("With").filter(|(_, argument)| self.definitions.contains_key(*argument));
        Ok(match (name, schema.kinds().as_slice(), generic) {
            ("Json", ..) => Type::Json,
            ("IntOrPercent", ..) => Type::IntOrPercent,
            _ if !schema.variants().is_empty() => Type::Enum(name.into()),
            (_, ["object"], Some((base, argument))) => Type::Instance(base.into(), self.named(argument)?.into()),
            (_, ["object"], None) if schema.map_values().is_none() => Type::Struct(name.into()),
            _ => schema.type_in(self).map_err(|error| format!("{name}: {error}"))?,
        })
    }

    fn kinds(&self) -> Vec<&str> {
        match &self.types {
            None => Vec::new(),
            Some(Types::One(kind)) => vec![kind],
            Some(Types::Many(kinds)) => kinds.iter().map(String::as_str).collect(),
        }
    }

    fn map_values(&self) -> Option<&Self> {
        if let Some(Additional::Of(values)) = &self.additional_properties { Some(values) } else { None }
    }

    fn type_in(&self, document: &Self) -> Result<Type> {
        if let Some(reference) = &self.reference {
            return document.named(reference.strip_prefix("#/$defs/").unwrap_or(&document.title));
        }
        match (self.any_of.as_slice(), self.kinds().as_slice()) {
            ([some, none], []) if none.kinds() == ["null"] => Ok(Type::Nullable(some.type_in(document)?.into())),
            ([], [kind, "null"]) => Ok(Type::Nullable(self.of_kind(kind, document)?.into())),
            ([], [kind]) => self.of_kind(kind, document),
            _ => Err("must be a plain struct, a unit enum, a list, a map or a scalar".into()),
        }
    }

    fn of_kind(&self, kind: &str, document: &Self) -> Result<Type> {
        Ok(match (kind, self.format.as_str(), self.items.as_deref().or(self.map_values())) {
            ("boolean", ..) => Type::Bool,
            ("integer", width @ ("int32" | "int64" | "uint8" | "uint16" | "uint32" | "uint64"), _) => {
                Type::Integer(width.into())
            }
            ("number", ..) => Type::Float,
            ("string", "date-time", _) => Type::Time,
            ("string", "go-duration", _) => Type::Duration,
            ("string", ..) => Type::Text,
            ("array", _, Some(items)) => Type::List(items.type_in(document)?.into()),
            ("object", _, Some(values)) => Type::Map(values.type_in(document)?.into()),
            (_, format, _) => return Err(format!("no language has a type for this {kind} {format}").into()),
        })
    }

    /// Empty unless this is a unit enum.
    fn variants(&self) -> Vec<Variant> {
        let groups = if self.one_of.is_empty() { std::slice::from_ref(self) } else { &self.one_of };
        if groups.iter().any(|group| group.kinds() != ["string"]) {
            return Vec::new();
        }
        let variants = groups.iter().flat_map(|group| {
            let documented = group.value.iter().map(|value| (value, group.description.as_str()));
            documented.chain(group.values.iter().map(|value| (value, "")))
        });
        variants.map(|(value, description)| Variant { value: value.clone(), description: description.into() }).collect()
    }

    fn structure(&self, document: &Self, side: Side, argument: Option<&Type>) -> Result<Body> {
        // Only the list of required fields keeps the order of the Rust source.
        let rank = |name: &str| self.required.iter().position(|required| required == name);
        let mut fields = Vec::new();
        for (name, schema) in &self.properties {
            let of = schema.type_in(document).map_err(|error| format!("{name}: {error}"))?;
            let is_struct = matches!(of, Type::Struct(_) | Type::Instance(..));
            fields.push(Field {
                name: name.clone(),
                description: schema.description.clone(),
                default: Some(schema.default.clone()).filter(|default| !is_struct && !is_zero(default, &of)),
                of: if argument == Some(&of) { Type::Parameter } else { of },
                is_required: side == Side::Request && rank(name).is_some(),
                is_always_given: side == Side::Result && rank(name).is_some(),
            });
        }
        fields.sort_by_key(|field| rank(&field.name).unwrap_or(usize::MAX));
        Ok(Body::Struct { fields, is_closed: matches!(self.additional_properties, Some(Additional::Allowed(false))) })
    }
}

fn is_zero(value: &Value, of: &Type) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(flag) => !flag,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.is_empty() || *of == Type::Duration && text == "0s",
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn add(api: &mut Api, field: Value) -> std::result::Result<Type, String> {
        let document = json!({"title": "Thing", "type": "object", "properties": {"size": field}});
        Schema::deserialize(document).unwrap().add_to(api, Side::Request).map_err(|error| error.to_string())
    }

    #[test]
    fn a_shape_that_the_model_lacks_is_refused_by_name() {
        let tuple = json!({"type": "array", "prefixItems": [{"type": "string"}]});
        let usize = json!({"type": "integer", "format": "uint"});
        let untagged = json!({"anyOf": [{"type": "string"}, {"type": "boolean"}]});
        for field in [tuple, usize, untagged] {
            assert!(add(&mut Api::default(), field).unwrap_err().starts_with("size: "));
        }
    }

    #[test]
    fn one_name_stands_for_one_type() {
        let mut api = Api::default();
        assert_eq!(add(&mut api, json!({"type": "string"})), Ok(Type::Struct("Thing".into())));
        assert_eq!(add(&mut api, json!({"type": "string"})), Ok(Type::Struct("Thing".into())));
        assert_eq!(add(&mut api, json!({"type": "boolean"})), Err("two different types are called Thing".into()));
    }
}
