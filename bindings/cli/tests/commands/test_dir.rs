//! A scratch folder to run the command in.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use reckon_core::api::WholePlan;
use reckon_core::kube::Json;
use tempfile::TempDir;

pub const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");

pub struct TestDir {
    folder: TempDir,
    input: Vec<u8>,
}

impl TestDir {
    pub fn empty() -> Self {
        Self { folder: TempDir::new().unwrap(), input: Vec::new() }
    }

    /// Starts as a copy of one folder of the examples.
    pub fn with(example: &str) -> Self {
        let dir = Self::empty();
        for entry in fs::read_dir(Path::new(EXAMPLES).join(example)).unwrap().map(Result::unwrap) {
            fs::copy(entry.path(), dir.folder.path().join(entry.file_name())).unwrap();
        }
        dir
    }

    /// Every run gets this on standard input.
    pub fn piping(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: input.into(), ..self }
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap()
    }

    /// Writes `to` as `from` with some text replaced.
    pub fn edit(&self, from: &str, to: &str, replacements: &[(&str, &str)]) {
        let replace = |text: String, (old, new): &(&str, &str)| {
            assert!(text.contains(old), "{from} has no {old:?}");
            text.replace(old, new)
        };
        self.write(to, replacements.iter().fold(self.read(from), replace));
    }

    pub fn run(&self, arguments: &str) -> Output {
        self.run_with(&arguments.split(' ').collect::<Vec<_>>())
    }

    /// The host's time zone is an odd one, since it must play no part.
    pub fn run_with(&self, arguments: &[&str]) -> Output {
        let mut child = Command::new(env!("CARGO_BIN_EXE_reckon"))
            .args(arguments)
            .current_dir(self.folder.path())
            .envs([("TZ", "Pacific/Kiritimati"), ("TZDIR", ".")])
            .env_remove("CLICOLOR_FORCE")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // A command that does not read its input may have ended already.
        let _ = child.stdin.take().unwrap().write_all(&self.input);
        child.wait_with_output().unwrap()
    }

    pub fn status(&self, arguments: &str) -> i32 {
        self.run(arguments).status.code().unwrap()
    }

    /// The status when nothing reads the output, as after `| head`.
    pub fn status_unread(&self, arguments: &str) -> i32 {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = Command::new(env!("CARGO_BIN_EXE_reckon"));
        command
            .args(arguments.split(' '))
            .current_dir(self.folder.path())
            .stdout(writer)
            .status()
            .unwrap()
            .code()
            .unwrap()
    }

    /// The objects of some files, as JSON, once a plan's writes are made.
    pub fn settled(&self, plan: &str, files: &[&str]) -> String {
        let plan: WholePlan = self.output(&format!("{plan} -o json")).parse::<Json>().unwrap().decode().unwrap();
        let paths: Vec<_> = files.iter().map(|file| self.folder.path().join(file)).collect();
        let (objects, now) = (reckon_cli::read_manifests(&paths).unwrap(), "2027-01-05T21:00:00Z".parse().unwrap());
        let objects = plan.steps.iter().fold(objects, |objects, step| step.plan.apply_to(&objects, now).unwrap());
        serde_json::to_string(&objects).unwrap()
    }

    /// The output of a run that succeeds.
    pub fn output(&self, arguments: &str) -> String {
        let Output { status, stdout, stderr } = self.run(arguments);
        assert!(status.success(), "{arguments}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    /// Each command with what it prints and its exit status.
    pub fn transcript(&self, runs: &[&str]) -> String {
        let one = |arguments: &&str| {
            let Output { status, stdout, stderr } = self.run(arguments);
            let printed = String::from_utf8([stdout, stderr].concat()).unwrap();
            format!("$ reckon {arguments}\n{printed}[{}]\n", status.code().unwrap())
        };
        runs.iter().map(one).collect::<Vec<_>>().join("\n")
    }
}
