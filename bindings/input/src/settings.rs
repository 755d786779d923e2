//! A file of settings.

use reckon_core::kube::Json;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Source;
use super::lines::Outline;
use crate::error::{Error, Result};
use crate::yaml::YamlReader;

impl Source {
    /// The settings that the file holds, or the defaults if it is empty.
    pub fn settings<S: DeserializeOwned + Default>(&self) -> Result<S> {
        let with_words = self.sole_document_by(YamlReader::keeping_words())?.decode()?;
        let settings = decode::<Option<S>>(&self.sole_document()?, &with_words).map_err(|error| {
            let line = Outline::of(&self.text).line_of(&error.path().unwrap_or_default());
            Error::at(format_args!("{}:{}", self.name, line + 1), error)
        });
        Ok(settings?.unwrap_or_default())
    }
}

/// No API server reads this file, so a bare `off` or `no` may be what its setting needs: false, or the word.
fn decode<S: DeserializeOwned>(document: &Json, with_words: &Value) -> reckon_core::Result<S> {
    let (mut value, mut decoded) = (document.decode()?, document.decode());
    while decoded.as_ref().is_err_and(|error| restore_word(&mut value, with_words, &error.path().unwrap_or_default())) {
        decoded = Json::from_value(&value)?.decode();
    }
    decoded
}

/// Whether there was a word at `path` that had been read as true or false. A key may have dots in it.
fn restore_word(value: &mut Value, with_words: &Value, path: &str) -> bool {
    let follow = |step: &str, value: &mut Value, with_words: &Value| {
        path.strip_prefix(step).is_some_and(|rest| restore_word(value, with_words, rest.trim_start_matches('.')))
    };
    match value {
        Value::Object(members) => members.iter_mut().any(|(key, member)| follow(key, member, &with_words[key])),
        Value::Array(items) => {
            items.iter_mut().enumerate().any(|(index, item)| follow(&format!("[{index}]"), item, &with_words[index]))
        }
        Value::Bool(_) if path.is_empty() && with_words.is_string() => {
            value.clone_from(with_words);
            true
        }
        _ => false,
    }
}
