//! One file's text, whatever its encoding.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use reckon_core::kube::Json;
use reckon_core::limits::FILE_BYTES;

use super::documents::{self, Document};
use crate::error::{Error, Result};
use crate::repeats;
use crate::yaml::YamlReader;

/// One file's text.
#[non_exhaustive]
pub struct Source {
    /// For messages.
    pub name: String,
    /// Without a byte order mark.
    pub text: String,
}

impl Source {
    /// `-` is standard input.
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_or(path, None)
    }

    /// As [`Self::read`], but what is not Unicode is taken to be in the code page that Excel saves CSV in.
    pub fn read_export(path: &Path) -> Result<Self> {
        Self::read_or(path, Some(WINDOWS_1252))
    }

    pub(crate) fn name_of(path: &Path) -> String {
        if path == Path::new("-") { "standard input".into() } else { path.display().to_string() }
    }

    fn read_or(path: &Path, legacy: Option<&'static Encoding>) -> Result<Self> {
        let name = Self::name_of(path);
        let bytes = if path == Path::new("-") { read_all(io::stdin(), 0) } else { read_file(path) };
        let text = decode(bytes.map_err(|error| Error::at(&name, error))?, &name, legacy)?;
        Ok(Self { name, text: mended(text) })
    }

    /// Whether its name ends in `.yaml` or `.yml`.
    pub fn is_yaml(&self) -> bool {
        has_extension(Path::new(&self.name), &["yaml", "yml"])
    }

    /// The value of a file that holds one; null if it is empty. No API server reads such a file, so a repeated key is an error.
    pub fn sole_document(&self) -> Result<Json> {
        self.sole_document_by(YamlReader::default())
    }

    pub(crate) fn sole_document_by(&self, mut yaml: YamlReader) -> Result<Json> {
        let read = |text: &str| text.parse().map(|json: Json| (repeats::in_json(text, json.as_written()).pop(), json));
        let mut documents = documents::finish(documents::split(self, &yaml, read), self, &mut yaml, read).into_iter();
        let Some(Document { value, overridden, .. }) = documents.next() else {
            return Ok(Json::from_value(&())?);
        };
        match (value?, overridden.into_iter().next(), documents.next()) {
            (_, Some(overridden), _) => Err(overridden),
            (Ok((Some(repeat), _)), None, None) => Err(Error::at(&self.name, repeat.cause)),
            (json, None, None) => json.map(|(_, json)| json).map_err(|error| Error::at(&self.name, error)),
            (_, None, Some(_)) => Err(Error::at(&self.name, "must hold one document, but holds more")),
        }
    }
}

/// Old Macs end lines with a bare CR, and files that were joined with `cat` keep their byte order marks.
fn mended(mut text: String) -> String {
    if !text.contains('\n') && text.contains('\r') {
        text = text.replace('\r', "\n");
    }
    if text.contains("\n\u{feff}") { text.replace("\n\u{feff}", "\n") } else { text }
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    read_all(file, length.try_into().unwrap_or(usize::MAX))
}

pub(crate) fn has_extension(path: &Path, wanted: &[&str]) -> bool {
    path.extension().is_some_and(|extension| wanted.iter().any(|wanted| extension.eq_ignore_ascii_case(wanted)))
}

fn read_all(reader: impl Read, expected: usize) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("has more than the limit of {FILE_BYTES} bytes"));
    if expected > FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(expected);
    match reader.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes)? {
        0..=FILE_BYTES => Ok(bytes),
        _ => Err(too_large()),
    }
}

fn decode(mut bytes: Vec<u8>, name: &str, legacy: Option<&'static Encoding>) -> Result<String> {
    let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or(match bytes.as_slice() {
        [0x1f, 0x8b, ..] => return Err(Error::at(name, "is compressed with gzip; unpack it first")),
        [1..=0x7f, 0, ..] => (UTF_16LE, 0),
        [0, 1..=0x7f, ..] => (UTF_16BE, 0),
        _ => (UTF_8, 0),
    });
    bytes.drain(..mark);
    if encoding != UTF_8 {
        let text =
            encoding.decode_without_bom_handling_and_without_replacement(&bytes).filter(|text| !text.contains('\0'));
        return text.map(Into::into).ok_or_else(|| Error::at(name, "is not text in UTF-8 or UTF-16"));
    }
    String::from_utf8(bytes).or_else(|error| {
        if let Some(legacy) = legacy {
            return Ok(legacy.decode_without_bom_handling(error.as_bytes()).0.into());
        }
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.iter().filter(|&&byte| byte == b'\n').count() + 1;
        Err(Error::at(format_args!("{name}:{line}"), "is not UTF-8; save the file as UTF-8 or UTF-16"))
    })
}
