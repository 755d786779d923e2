//! The manual's `console` blocks, run as they stand. `RECKON_UPDATE=1` rewrites their output.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::test_dir::EXAMPLES;

const OPENING: &str = "```console\n";

/// The README and every page under `docs`, with their text.
fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(EXAMPLES).parent().unwrap();
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.filter(|path| path.extension().is_some_and(|it| it == "md")).chain([root.join("README.md")]);
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// A command goes on while its lines end in a backslash or a pipe.
fn rerun(block: &str, folder: &Path) -> String {
    let programs = Path::new(env!("CARGO_BIN_EXE_reckon")).parent().unwrap();
    let (mut lines, mut transcript) = (block.lines(), String::new());
    while let Some(mut command) = lines.find_map(|line| line.strip_prefix("$ ")).map(String::from) {
        while command.ends_with(['\\', '|']) {
            command = format!("{command}\n{}", lines.next().unwrap());
        }
        let script = format!("exec 2>&1; PATH=\"$0:$PATH\"; {command}");
        let output =
            Command::new("sh").args(["-c", &script]).arg(programs).current_dir(folder).env("NO_COLOR", "1").output();
        transcript += &format!("$ {command}\n{}", String::from_utf8(output.unwrap().stdout).unwrap());
    }
    transcript
}

#[test]
fn every_command_prints_what_its_page_shows() {
    let mut pages = pages();
    pages.retain(|(_, written)| written.contains(OPENING));
    assert!(pages.iter().any(|(path, _)| path.ends_with("tutorial.md")));
    for (path, written) in pages {
        let folder = TempDir::new().unwrap();
        symlink(EXAMPLES, folder.path().join("examples")).unwrap();
        symlink(Path::new(EXAMPLES).join("../docs"), folder.path().join("docs")).unwrap();
        let part = |part: &str| match part.strip_prefix("console\n") {
            Some(block) => format!("console\n{}", rerun(block, folder.path())),
            None => part.into(),
        };
        let seen = written.split("```").map(part).collect::<Vec<_>>().join("```");
        if std::env::var_os("RECKON_UPDATE").is_some() {
            fs::write(&path, &seen).unwrap();
        } else {
            assert!(seen == written, "{} should read:\n{seen}", path.display());
        }
    }
}
