//! The reasons of failures, waits and findings. No schema lists them, so they are read from the core's source.
//!
//! A reason that is given in a way that this cannot follow is an error, never a missing constant.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::Result;

pub(crate) type Reasons = BTreeSet<String>;

/// Functions that take a reason, and which of their arguments it is.
type Makers = &'static [(&'static str, usize)];

const FAILURE_MAKERS: Makers =
    &[("Stop::fail", 0), ("Stop::at_fault", 0), ("Failure::new", 0), ("Failure::caused_by", 0), ("or_fail", 1)];
const WAIT_MAKERS: Makers = &[("Stop::wait", 0), ("Stop::wait_until", 0), ("self.wait", 0), ("next.offer", 1)];

/// What stands before the reason of a finding that calls for action, or of a condition that `why` passes on.
const BEFORE_FINDINGS: [&str; 5] = ["Failed,", "Stuck,", "Impaired,", "Held,", "self.fail("];

/// What one folder of the core gives.
#[derive(Default)]
pub(crate) struct Given {
    pub failures: Reasons,
    pub waits: Reasons,
    /// Not all of them: `why` also picks reasons at run time, and passes on those of a status.
    pub findings: Reasons,
    /// Every literal that could be a reason.
    pub words: Reasons,
}

struct Source {
    path: PathBuf,
    /// Without comments and tests.
    code: String,
}

/// By the name of the folder or file in `root`.
pub(crate) fn of_core(root: &Path) -> Result<BTreeMap<String, Given>> {
    let (sources, mut folders) = (sources(root)?, BTreeMap::<String, Given>::new());
    for source in &sources {
        let folder = source.path.strip_prefix(root)?.iter().next().unwrap_or_default();
        folders.entry(folder.to_string_lossy().into()).or_default().add(source, &sources)?;
    }
    Ok(folders)
}

fn sources(path: &Path) -> Result<Vec<Source>> {
    if path.file_stem().is_some_and(|stem| stem == "tests") {
        Ok(Vec::new())
    } else if path.is_dir() {
        let nested: Result<Vec<_>> = fs::read_dir(path)?.map(|entry| sources(&entry?.path())).collect();
        Ok(nested?.into_iter().flatten().collect())
    } else if path.extension().is_some_and(|extension| extension == "rs") {
        let text = fs::read_to_string(path)?;
        let lines = text.lines().take_while(|line| *line != "mod tests {");
        let lines: Vec<_> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
        Ok(vec![Source { path: path.into(), code: lines.join("\n") }])
    } else {
        Ok(Vec::new())
    }
}

impl Given {
    fn add(&mut self, source: &Source, all: &[Source]) -> Result<()> {
        let code = &source.code;
        self.failures.extend(code.match_indices(" for Failure {").flat_map(|(at, _)| words(item_at(code, at))));
        self.failures.extend(passed_to(FAILURE_MAKERS, source, all)?);
        self.waits.extend(passed_to(WAIT_MAKERS, source, all)?);
        let rests = BEFORE_FINDINGS.iter().flat_map(|before| code.split(before).skip(1));
        let literals = rests.filter_map(|rest| rest.trim_start().strip_prefix('"')?.split('"').next());
        self.findings.extend(literals.flat_map(words));
        self.words.extend(words(code));
        Ok(())
    }
}

fn passed_to(makers: Makers, source: &Source, all: &[Source]) -> Result<Reasons> {
    let (Source { path, code }, mut reasons) = (source, Reasons::new());
    for (maker, position) in makers {
        for (at, call) in code.match_indices(&format!("{maker}(")) {
            let argument = code[at + call.len()..].split(',').nth(*position).unwrap_or_default().trim();
            let function = code[..at].rfind("fn ").map_or("", |start| item_at(code, start));
            if argument == "reason" && is_among(makers, function) {
                continue;
            }
            let values = values(argument, function, source, all);
            if values.is_empty() {
                let place = format!("{}: {maker}({argument}, …)", path.display());
                return Err(format!("{place}: write the reason there, or teach {} to find it", file!()).into());
            }
            reasons.extend(values);
        }
    }
    Ok(reasons)
}

fn is_among(makers: Makers, function: &str) -> bool {
    let name = function.split([' ', '(', '<']).nth(1);
    makers.iter().any(|(maker, _)| maker.rsplit([':', '.']).next() == name)
}

/// What an argument can be: a literal, a variable of the function, a method `reason` in the folder, or a constant.
fn values(argument: &str, function: &str, source: &Source, all: &[Source]) -> Vec<String> {
    let defined = |heading: &str, is_near: &dyn Fn(&Path) -> bool| -> Vec<String> {
        let near = all.iter().filter(|other| is_near(&other.path));
        near.filter_map(|other| Some(item_at(&other.code, other.code.find(heading)?))).flat_map(words).collect()
    };
    if argument.starts_with('"') {
        words(argument)
    } else if argument == "reason" {
        if function.contains("reason: &str") { Vec::new() } else { words(function) }
    } else if argument.ends_with(".reason()") {
        defined("fn reason(", &|path| path.parent() == source.path.parent())
    } else {
        let heading = format!("const {}: &str", argument.rsplit("::").next().unwrap_or(argument));
        defined(&heading, &|path| path == source.path || !source.code.contains(&heading))
    }
}

/// The rest of the item whose first line holds `at`. As rustfmt lays it out, a block closes at that line's indentation.
fn item_at(code: &str, at: usize) -> &str {
    let (line, rest) = (code[..at].rsplit('\n').next().unwrap_or_default(), &code[at..]);
    let indentation = &line[..line.len() - line.trim_start().len()];
    let end = if rest.starts_with("const ") { ";".into() } else { format!("\n{indentation}}}") };
    rest.split(&end).next().unwrap_or(rest)
}

/// The string literals that are one CamelCase word.
fn words(code: &str) -> Vec<String> {
    let is_word = |text: &&str| text.starts_with(char::is_uppercase) && text.chars().all(|c| c.is_ascii_alphanumeric());
    code.split('"').filter(is_word).map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(code: &str) -> Result<Given> {
        let (all, mut given) = ([Source { path: "area/file.rs".into(), code: code.into() }], Given::default());
        given.add(&all[0], &all).map(|()| given)
    }

    #[test]
    fn each_way_to_give_a_reason_is_followed() {
        let code = r#"
const HELD: &str = "Constant";
fn literal() {
    wait("NoFailure");
    Stop::fail(
        "Literal", "Message");
    Stop::fail(HELD, message);
    Stop::fail(fault.reason(), message);
    or_fail(drain, "Second", checked);
}
fn chosen() {
    let reason = if it { "Either" } else { "Or" };
    Failure::new(reason, "some words")
}
fn reason(self) -> &str {
    "Method"
}
fn or_fail<T>(drain: &View, reason: &str) {
    Stop::at_fault(reason, error)
}
impl From<Obstacle> for Failure {
    Self::new("Converted", cause)
}"#;
        let want = ["Constant", "Converted", "Either", "Literal", "Method", "Or", "Second"];
        assert_eq!(Vec::from_iter(found(code).unwrap().failures), want);
    }

    #[test]
    fn waits_and_findings_are_told_from_failures() {
        let code = r#"
fn step(&self) {
    Stop::wait("Plain", "Message");
    self.wait("Timed", awaited);
    next.offer(deadline, "Offered", awaited);
    Diagnosis::new(
        Stuck,
        "Blocked", "Cause");
    Diagnosis::new(Well, "Fine", cause);
}
fn wait(&self, reason: &str) {
    Stop::fail("TimedOut", message);
    Stop::wait_until(reason, awaited, deadline)
}"#;
        let given = found(code).unwrap();
        assert_eq!(Vec::from_iter(given.waits), ["Offered", "Plain", "Timed"]);
        assert_eq!(Vec::from_iter(given.failures), ["TimedOut"]);
        assert_eq!(Vec::from_iter(given.findings), ["Blocked"]);
    }

    #[test]
    fn a_reason_that_cannot_be_followed_is_an_error() {
        for code in ["fn a() {\n    Stop::fail(pick(), m)\n}", "fn b(reason: &str) {\n    Stop::fail(reason, \"M\")\n}"]
        {
            assert!(found(code).is_err_and(|error| error.to_string().starts_with("area/file.rs: Stop::fail(")));
        }
    }
}
