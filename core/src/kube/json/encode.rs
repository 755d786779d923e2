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
    written.ok().and_then(|()| String::from_utf8(bytes).ok()).map_or_else(|| "null".into(), escape_markup)
}

/// Go escapes the characters that mean something in HTML or end a line in JavaScript. They stand only in strings.
fn escape_markup(mut json: String) -> String {
    // The first byte of both line ends.
    if memchr::memchr(0xe2, json.as_bytes()).is_some() {
        json = json.replace('\u{2028}', r"\u2028").replace('\u{2029}', r"\u2029");
    }
    let (mut escaped, mut start) = (String::new(), 0);
    for at in memchr::memchr3_iter(b'<', b'>', b'&', json.as_bytes()) {
        let escape = match json.as_bytes().get(at) {
            Some(b'<') => r"\u003c",
            Some(b'>') => r"\u003e",
            _ => r"\u0026",
        };
        escaped.extend([json.get(start..at).unwrap_or_default(), escape]);
        start = at + 1;
    }
    if start == 0 { json } else { escaped + json.get(start..).unwrap_or_default() }
}

struct GoForm;

impl Formatter for GoForm {
    fn write_f64<W: ?Sized + Write>(&mut self, writer: &mut W, value: f64) -> io::Result<()> {
        writer.write_all(ryu_js::Buffer::new().format_finite(value).as_bytes())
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
