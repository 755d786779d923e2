//! A List as kubectl prints it is one document, but its items can be read side by side.

use rayon::prelude::*;

use super::Converted;

const ITEMS: &str = "\nitems:\n";
const ITEM: &str = "\n- ";
const KIND: &str = "\nkind: ";

pub(super) struct Pieces<'t> {
    /// The List without its items.
    envelope: String,
    items: &'t str,
}

impl<'t> Pieces<'t> {
    /// `None` for any other shape.
    pub(super) fn of(text: &'t str) -> Option<Self> {
        let (head, rest) = text.split_at(text.find('\n')?);
        let is_plain = |version: &str| version.chars().all(|c| c.is_ascii_alphanumeric() || "./-".contains(c));
        let rest = rest.strip_prefix(ITEMS).filter(|_| head.strip_prefix("apiVersion: ").is_some_and(is_plain))?;
        let (items, tail) = rest.split_at(rest.rfind(KIND).filter(|_| rest.starts_with("- "))? + 1);
        Some(Self { envelope: format!("{head}\n{tail}"), items })
    }

    /// `None` if there is anything to remark on. A line that only looks like the start of an item is inside quotes or
    /// brackets, so the piece before it has a fault.
    pub(super) fn read(&self, read: impl Fn(&str) -> Option<Vec<Converted>> + Sync) -> Option<Converted> {
        let Self { envelope, items } = self;
        let sole = |text: &str| read(text).filter(|all| all.len() == 1)?.pop().filter(|one| one.overridden.is_empty());
        let envelope = sole(envelope).filter(|it| !it.json.contains("\"items\""))?;
        let starts = memchr::memmem::find_iter(items.as_bytes(), ITEM).map(|line_break| line_break + 1);
        let bounds: Vec<_> = [0].into_iter().chain(starts).chain([items.len()]).collect();
        // An end of the document would hide what follows it, and so might a line that ends otherwise.
        let is_plain = |piece: &&str| !piece.contains("\n...") && !piece.contains('\r');
        let piece = |bounds: &[usize]| sole(Some(&items[bounds[0]..bounds[1]]).filter(is_plain)?);
        let pieces: Vec<_> = bounds.par_windows(2).map(piece).collect::<Option<_>>()?;

        let mut json = String::with_capacity(items.len());
        for piece in pieces {
            let elements = piece.json.strip_prefix('[')?.strip_suffix(']')?;
            json.extend([if json.is_empty() { "{\"items\":[" } else { "," }, elements]);
        }
        json.extend(["],", envelope.json.strip_prefix('{')?]);
        Some(Converted { json, overridden: Vec::new() })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::Value;

    use super::super::YamlReader;
    use super::*;

    fn pieces(text: &str) -> Option<Value> {
        let read = |text: &str| YamlReader { aliased_bytes_left: 0, keeps_words: false }.read(text).ok();
        Pieces::of(text)?.read(read).map(|list| serde_json::from_str(&list.json).unwrap())
    }

    #[test]
    fn kubectls_list_is_read_in_pieces() {
        let text =
            "apiVersion: v1\nitems:\n- a: |+\n    x\n\n- b:\n  - 1\nkind: List\nmetadata:\n  resourceVersion: \"\"\n";
        let items = serde_json::json!([{"a": "x\n\n"}, {"b": [1]}]);
        assert_eq!(pieces(text).unwrap()["items"], items);
    }

    const LINES: [&str; 27] = [
        "- a",
        "- b: 1",
        "  c: 2",
        "  c: 3",
        "- |+",
        "- >",
        "  text",
        "",
        "# note",
        "- \"open",
        "close\"",
        "- [",
        "]",
        "-",
        "- - 1",
        "- &a 1",
        "- *a",
        "...",
        "kind: List",
        "items: []",
        "other: 1",
        "<<: {items: 1}",
        "- 'x",
        "y'",
        "\t",
        "- a\r",
        "- a\r---\r- b",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn pieces_give_what_the_whole_does(
            items in prop::collection::vec(prop::sample::select(&LINES), 0..5),
            tail in prop::collection::vec(prop::sample::select(&LINES), 0..2),
        ) {
            let text = format!("apiVersion: v1\nitems:\n- z: 0\n{}\nkind: List\n{}", items.join("\n"), tail.join("\n"));
            if let Some(list) = pieces(&text) {
                let whole = YamlReader::default().read(&text).unwrap_or_default();
                let whole: Vec<_> = whole.iter().map(|it| (serde_json::from_str(&it.json).unwrap(), it.overridden.len())).collect();
                prop_assert_eq!(whole, [(list, 0)], "{}", text);
            }
        }
    }
}
