//! The page of reasons. Its words are in `reasons.txt`, which must agree with the core's source.

use std::collections::BTreeMap;

use crate::Result;
use crate::reasons::Given;

const TABLE: &str = include_str!("../reasons.txt");

/// The section whose entries count for every folder.
const ANY: &str = "*";

const INTRODUCTION: &str = "# Reasons

A reason is one word, such as `LockHeld`, that says why work does not go on. Look it up under its system.

| kind | where you see it |
| --- | --- |
| failure | In a plan's `failure.reason`. A controller retries it with backoff. |
| waiting | In a plan's `waiting.reason`. Waiting is normal, so follow the advice only if it lasts. |
| finding | In brackets in the output of [`reckon why`](why.md), which also shows failures and waits. |

`reckon plan` prints messages; add `-o json` to see their reasons. Findings with the state `well` or `progressing` need no action,
and those with `unknown` name the objects that are missing, so most of these are not listed. For `reckon check`, see the
[admission rules](admission.md#rules).
";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Failure,
    Waiting,
    Finding,
}

struct Section<'t> {
    folder: &'t str,
    title: &'t str,
    entries: Vec<Entry<'t>>,
}

struct Entry<'t> {
    kind: Kind,
    reason: &'t str,
    meaning: &'t str,
    advice: &'t str,
}

impl Kind {
    const ALL: [Self; 3] = [Self::Failure, Self::Waiting, Self::Finding];

    fn name(self) -> &'static str {
        match self {
            Self::Failure => "failure",
            Self::Waiting => "waiting",
            Self::Finding => "finding",
        }
    }
}

pub(crate) fn page(given: &BTreeMap<String, Given>) -> Result<String> {
    let sections = parse(TABLE)?;
    let faults = [without_entry(&sections, given), without_reason(&sections, given)].concat();
    if !faults.is_empty() {
        return Err(format!("bindings/generator/reasons.txt {}", faults.join("; ")).into());
    }
    let mut page = String::from(INTRODUCTION);
    for Section { title, mut entries, .. } in sections {
        page += &format!("\n## {title}\n\n| reason | kind | meaning | what to do |\n| --- | --- | --- | --- |\n");
        entries.sort_by_key(|entry| (entry.kind, entry.reason));
        for Entry { kind, reason, meaning, advice } in entries {
            page += &format!("| `{reason}` | {} | {meaning} | {advice} |\n", kind.name());
        }
    }
    Ok(page)
}

fn parse(table: &str) -> Result<Vec<Section<'_>>> {
    let mut sections: Vec<Section<'_>> = Vec::new();
    for line in table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let malformed = || format!("bindings/generator/reasons.txt has a malformed or repeated line: {line}");
        match line.split(" | ").collect::<Vec<_>>()[..] {
            [folder, title] => sections.push(Section { folder, title, entries: Vec::new() }),
            [kind, reason, meaning, advice] if !meaning.is_empty() && !advice.is_empty() => {
                let kind = Kind::ALL.into_iter().find(|known| known.name() == kind).ok_or_else(malformed)?;
                let is_new = |section: &&mut Section<'_>| section.entries.iter().all(|entry| entry.reason != reason);
                let section = sections.last_mut().filter(is_new).ok_or_else(malformed)?;
                section.entries.push(Entry { kind, reason, meaning, advice });
            }
            _ => return Err(malformed().into()),
        }
    }
    Ok(sections)
}

impl Section<'_> {
    fn covers(&self, folder: &str) -> bool {
        self.folder == ANY || self.folder == folder
    }
}

fn without_entry(sections: &[Section<'_>], given: &BTreeMap<String, Given>) -> Vec<String> {
    let mut faults = Vec::new();
    for (folder, Given { failures, waits, findings, .. }) in given {
        let entries = || sections.iter().filter(|section| section.covers(folder)).flat_map(|section| &section.entries);
        for (kind, reasons) in [(Kind::Failure, failures), (Kind::Waiting, waits), (Kind::Finding, findings)] {
            // A finding may repeat a failure or a wait.
            let is_of_kind = |entry: &Entry<'_>| entry.kind == kind || kind == Kind::Finding;
            let lacking = reasons.iter().filter(|reason| !entries().any(|it| it.reason == *reason && is_of_kind(it)));
            faults.extend(lacking.map(|reason| format!("lacks the {} {reason} of {folder}", kind.name())));
        }
    }
    faults
}

fn without_reason(sections: &[Section<'_>], given: &BTreeMap<String, Given>) -> Vec<String> {
    let mut faults = Vec::new();
    for section in sections {
        for Entry { kind, reason, .. } in &section.entries {
            let gives = |given: &Given| match kind {
                Kind::Failure => given.failures.contains(*reason),
                Kind::Waiting => given.waits.contains(*reason),
                Kind::Finding => given.words.contains(*reason),
            };
            if !given.iter().any(|(folder, given)| section.covers(folder) && gives(given)) {
                faults.push(format!("has the {} {reason}, which {} does not give", kind.name(), section.folder));
            }
        }
    }
    faults
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_and_the_source_must_agree_on_folder_and_kind() {
        let table =
            "worker | Gardener\nfailure | Kept | a | b\nfailure | Slow | a | b\nhpa | HPA\nfinding | Gone | a | b";
        let sections = parse(table).unwrap();
        let gives = |failure: &str, wait: &str| Given {
            failures: [failure.into()].into(),
            waits: [wait.into()].into(),
            ..Given::default()
        };
        let given = [("worker".into(), gives("Kept", "Slow")), ("hpa".into(), gives("Kept", "New"))].into();
        assert_eq!(
            without_entry(&sections, &given),
            ["lacks the failure Kept of hpa", "lacks the waiting New of hpa", "lacks the waiting Slow of worker"]
        );
        assert_eq!(
            without_reason(&sections, &given),
            ["has the failure Slow, which worker does not give", "has the finding Gone, which hpa does not give"]
        );
    }

    #[test]
    fn a_malformed_or_repeated_entry_is_refused() {
        for entries in ["failure | A | no advice", "mishap | A | a | b", "failure | A | a | b\nwaiting | A | a | b"] {
            assert!(parse(&format!("worker | Gardener\n{entries}")).is_err(), "{entries}");
        }
    }
}
