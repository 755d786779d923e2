//! Where in which file an object stands.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use super::Source;
use super::lines::Outline;

/// It does not keep the file, which may be large: an object that was JSON is its own text.
#[derive(Clone)]
pub(crate) struct Origin {
    pub(crate) file: Rc<str>,
    /// 0 for an object that is in no file.
    first_line: usize,
    /// The YAML that it was made from, and its path in that, such as `items[3]`.
    yaml: Option<Box<(Rc<Yaml>, String)>>,
    /// Of an object that was JSON, once a place in it is asked for.
    outline: OnceCell<Rc<Outline>>,
}

struct Yaml {
    text: String,
    outline: OnceCell<Outline>,
}

impl Origin {
    pub(crate) fn cluster(name: &str) -> Self {
        Self { file: name.into(), first_line: 0, yaml: None, outline: OnceCell::new() }
    }

    /// The file and line of one of the fields of the object whose text is `json`.
    pub(crate) fn place(&self, json: &str, field: &str) -> String {
        let line = match self.yaml.as_deref() {
            _ if self.first_line == 0 => return self.file.to_string(),
            None if field.is_empty() => 0,
            None => self.outline.get_or_init(|| Outline::of(json).into()).line_of(field),
            Some((yaml, path)) => {
                yaml.outline.get_or_init(|| Outline::of(&yaml.text)).line_of([path, field].join(".").trim_matches('.'))
            }
        };
        self.line(line)
    }

    /// The file, and a line that is counted from the object's first.
    pub(crate) fn line(&self, line: usize) -> String {
        format!("{}:{}", self.file, self.first_line + line)
    }
}

/// Gives the origins of one file's values, which it must meet in their order.
pub(crate) struct Locator<'a> {
    text: &'a str,
    file: Rc<str>,
    /// Where the last document starts.
    document: usize,
    offset: usize,
    line: usize,
}

impl<'a> Locator<'a> {
    pub(crate) fn new(source: &'a Source) -> Self {
        Self { text: &source.text, file: source.name.as_str().into(), document: 0, offset: 0, line: 1 }
    }

    pub(crate) fn document(&mut self, span: Range<usize>, is_yaml: bool) -> Origin {
        let yaml = || Yaml { text: self.text[span.clone()].into(), outline: OnceCell::new() };
        self.document = span.start;
        Origin { yaml: is_yaml.then(|| Box::new((Rc::new(yaml()), String::new()))), ..self.at(span.start) }
    }

    /// Of an element of the list at `field`. `offset` is its start in the JSON of the last document.
    pub(crate) fn element(&mut self, list: &Origin, field: &str, index: usize, offset: usize) -> Origin {
        match list.yaml.as_deref() {
            None => self.at(self.document + offset),
            Some((yaml, path)) => {
                Origin { yaml: Some(Box::new((yaml.clone(), format!("{path}{field}[{index}]")))), ..list.clone() }
            }
        }
    }

    fn at(&mut self, offset: usize) -> Origin {
        self.line += memchr::memchr_iter(b'\n', &self.text.as_bytes()[self.offset..offset]).count();
        self.offset = offset;
        Origin { file: self.file.clone(), first_line: self.line, yaml: None, outline: OnceCell::new() }
    }
}
