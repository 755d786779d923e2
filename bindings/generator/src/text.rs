//! Names and comments.

const LINE_WIDTH: usize = 116;

/// The words of a name in any style: `hpa.findUsage`, `HPAScaleToZero`, `kube-apiserver`.
pub(crate) fn words(name: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for part in name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|part| !part.is_empty()) {
        let (bytes, mut start) = (part.as_bytes(), 0);
        for at in 1..bytes.len() {
            let ends_capitals = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            if bytes[at].is_ascii_uppercase() && (!bytes[at - 1].is_ascii_uppercase() || ends_capitals) {
                words.push(&part[start..at]);
                start = at;
            }
        }
        words.push(&part[start..]);
    }
    words
}

pub(crate) fn capitalized(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A sentence as the rest of another. A name such as `MachineSet` or `HPA` keeps its capital.
pub(crate) fn continued(sentence: &str) -> String {
    let (first, rest) = sentence.split_at(sentence.find(' ').unwrap_or(sentence.len()));
    let is_name = first.contains('\'') || first.chars().skip(1).any(char::is_uppercase);
    if is_name { sentence.into() } else { first.to_lowercase() + rest }
}

/// Rust documentation without its examples and links. `code` rewrites what stood in backticks.
pub(crate) fn prose(description: &str, code: impl Fn(&str) -> String) -> String {
    let text = description.split("```").next().unwrap_or_default().replace("[`", "`").replace("`]", "`");
    let parts = text.trim().split('`').enumerate();
    parts.map(|(index, part)| if index % 2 == 1 { code(part) } else { part.into() }).collect()
}

/// The paragraphs of `text`, filled into lines that start with `prefix`.
pub(crate) fn filled(prefix: &str, text: &str) -> String {
    let paragraphs = text.split("\n\n").filter(|paragraph| !paragraph.trim().is_empty()).map(|paragraph| {
        let (mut lines, mut line) = (String::new(), String::from(prefix));
        for word in paragraph.split_whitespace() {
            if line != prefix && line.chars().count() + word.chars().count() >= LINE_WIDTH {
                lines += &(std::mem::replace(&mut line, prefix.into()) + "\n");
            }
            line += &format!(" {word}");
        }
        lines + &line + "\n"
    });
    paragraphs.collect::<Vec<_>>().join(&format!("{prefix}\n"))
}
