//! Where in which file an object stands.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use super::Source;
use super::documents::span_in;
use super::lines::Outline;

#[derive(Clone)]
pub(super) struct Origin {
    excerpt: Rc<Excerpt>,
    /// The object's path in the excerpt, such as `items[3]`.
    path: String,
}

/// A YAML document or a JSON value.
struct Excerpt {
    source: Rc<IndexedSource>,
    span: Range<usize>,
    outline: OnceCell<Outline>,
}

pub(super) struct IndexedSource {
    pub(super) file: Source,
    /// A file that was only found in a folder may well hold other things than objects.
    is_named: bool,
    line_starts: OnceCell<Vec<usize>>,
}

impl IndexedSource {
    pub(super) fn new(file: Source, is_named: bool) -> Rc<Self> {
        Rc::new(Self { file, is_named, line_starts: OnceCell::new() })
    }
}

impl Origin {
    pub(super) fn new(source: &Rc<IndexedSource>, span: Range<usize>) -> Self {
        Self {
            excerpt: Rc::new(Excerpt { source: source.clone(), span, outline: OnceCell::new() }),
            path: String::new(),
        }
    }

    /// Of an element of the list at `field`. JSON is read in place, so there the element is an excerpt of its own.
    pub(super) fn of_element(&self, field: &str, index: usize, element: &str) -> Self {
        let source = &self.excerpt.source;
        if source.file.text.as_bytes().as_ptr_range().contains(&element.as_ptr()) {
            return Self::new(source, span_in(&source.file.text, element));
        }
        Self { excerpt: self.excerpt.clone(), path: format!("{}{field}[{index}]", self.path) }
    }

    pub(super) fn is_in_named_file(&self) -> bool {
        self.excerpt.source.is_named
    }

    /// The file and line of one of the object's fields.
    pub(super) fn place(&self, field: &str) -> String {
        let Excerpt { source, span, outline } = &*self.excerpt;
        let text = &source.file.text;
        let starts = source
            .line_starts
            .get_or_init(|| text.split_inclusive('\n').map(|line| span_in(text, line).start).collect());
        let first_line = starts.partition_point(|start| *start <= span.start);
        let path = [&self.path, field].join(".");
        let line = outline.get_or_init(|| Outline::of(&text[span.clone()])).line_of(path.trim_matches('.'));
        format!("{}:{}", source.file.name, first_line + line)
    }
}
