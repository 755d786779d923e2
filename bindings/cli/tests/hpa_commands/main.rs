//! `reckon recommend` and `reckon replay`, run as people run them.

mod chart;
mod files;
mod recommend;
mod replay;

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use tempfile::TempDir;

/// A folder that starts as a copy of `examples/usage`.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/usage")).unwrap() {
            let entry = entry.unwrap();
            fs::copy(entry.path(), desk.0.path().join(entry.file_name())).unwrap();
        }
        desk
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn run(&self, arguments: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_reckon"));
        command.args(arguments.split(' ')).current_dir(self.0.path()).env("NO_COLOR", "1").output().unwrap()
    }

    /// The output of a run that succeeds.
    fn output(&self, arguments: &str) -> String {
        let Output { status, stdout, stderr } = self.run(arguments);
        assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    /// Each command with what it prints and its exit status.
    fn transcript(&self, runs: &[&str]) -> String {
        let one = |arguments: &&str| {
            let Output { status, stdout, stderr } = self.run(arguments);
            let printed = String::from_utf8([stdout, stderr].concat()).unwrap();
            format!("$ reckon {arguments}\n{printed}[{}]\n", status.code().unwrap())
        };
        runs.iter().map(one).collect::<Vec<_>>().join("\n")
    }
}

/// Prometheus' answer with these series: labels as JSON, and samples 30 seconds apart from the step `first` on.
fn answer(series: &[(&str, usize, &[f64])]) -> String {
    let one = |(labels, first, cores): &(&str, usize, &[f64])| {
        let values =
            (*first..).zip(*cores).map(|(step, cores)| format!(r#"[{},"{cores}"]"#, 1_799_107_200 + 30 * step));
        format!(r#"{{"metric":{labels},"values":[{}]}}"#, values.collect::<Vec<_>>().join(","))
    };
    let result = series.iter().map(one).collect::<Vec<_>>().join(",");
    format!(r#"{{"status":"success","data":{{"resultType":"matrix","result":[{result}]}}}}"#)
}
