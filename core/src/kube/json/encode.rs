//! Writes JSON in the bytes that Go's `encoding/json` gives.

use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::ser::Formatter;

use super::{Raw, Shape};

/// Compact JSON for one of our own types. Fields keep their order; the keys of a `Json` are sorted.
pub(crate) fn encode(value: &(impl Serialize + ?Sized)) -> String {
    let mut bytes = Vec::with_capacity(1024);
    let written = value.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, GoForm));
    // Only a map whose keys are not strings could fail, and none of our types has one.
    written.ok().and_then(|()| String::from_utf8(bytes).ok()).unwrap_or_else(|| "null".into())
}

struct GoForm;

impl Formatter for GoForm {
    fn write_f64<W: ?Sized + Write>(&mut self, writer: &mut W, value: f64) -> io::Result<()> {
        writer.write_all(ryu_js::Buffer::new().format_finite(value).as_bytes())
    }

    /// Go escapes the characters that mean something in HTML or end a line in JavaScript.
    fn write_string_fragment<W: ?Sized + Write>(&mut self, writer: &mut W, fragment: &str) -> io::Result<()> {
        // Without an early exit, the loop is vectorised.
        if !fragment.bytes().fold(false, |found, byte| found | (byte >= 0x80) | (byte | 2 == b'>') | (byte == b'&')) {
            return writer.write_all(fragment.as_bytes());
        }
        fragment.chars().try_for_each(|c| match c {
            '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => write!(writer, "\\u{:04x}", u32::from(c)),
            _ => writer.write_all(c.encode_utf8(&mut [0; 4]).as_bytes()),
        })
    }
}

impl Serialize for Raw<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.shape() {
            Shape::Null => serializer.serialize_unit(),
            Shape::Bool => serializer.serialize_bool(self.text() == "true"),
            Shape::String => serializer.serialize_str(&self.as_str().unwrap_or_default()),
            Shape::List => serializer.collect_seq(self.items()),
            Shape::Object => serializer.collect_map(self.sorted_entries()),
            Shape::Number => match self.as_i64() {
                Some(number) => serializer.serialize_i64(number),
                None => serializer.serialize_f64(self.as_f64().unwrap_or_default()),
            },
        }
    }
}
