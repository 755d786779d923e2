//! The programs of `make drivers`, one for each surface, and the line protocol that they all speak.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

/// Only there so that a program that never flushes fails instead of hanging.
const PATIENCE: Duration = Duration::from_secs(900);

/// What hosts are promised to need.
const STACK_KB: u32 = 256;

#[derive(Clone, Copy, Debug)]
pub struct Program {
    /// Under `target`.
    pub path: &'static str,
    pub arguments: &'static [&'static str],
}

/// What the operating system lets a program have, over its whole life.
#[derive(Clone, Copy, Debug)]
pub struct Cap {
    /// Of writable memory. Go and Node reserve far more address space than they use, so that is left free.
    pub mebibytes: u32,
    pub cpu_seconds: u32,
}

impl Program {
    pub const COMMAND: Self = Self { path: "release/reckon", arguments: &["call", "--lines"] };
    pub const C: Self = Self { path: "drivers/c", arguments: &[] };
    pub const GO_OVER_CGO: Self = Self { path: "drivers/go-cgo", arguments: &[] };
    pub const GO_OVER_WASM: Self = Self { path: "drivers/go-wasm", arguments: &[] };
    pub const JAVASCRIPT: Self = Self { path: "drivers/js", arguments: &[] };
    pub const ALL: [Self; 5] = [Self::COMMAND, Self::C, Self::GO_OVER_CGO, Self::GO_OVER_WASM, Self::JAVASCRIPT];

    /// Under the cap and on a small stack, with pipes for input and output.
    pub fn command(self, Cap { mebibytes, cpu_seconds }: Cap) -> Command {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../target").join(self.path);
        assert!(path.exists(), "target/{} is missing; `make drivers` builds it", self.path);
        let caps = format!("ulimit -d {} && ulimit -t {cpu_seconds} && ulimit -s {STACK_KB}", mebibytes * 1024);
        let mut command = Command::new("sh");
        command.args(["-c", &format!(r#"{caps} && exec "$0" "$@""#)]).arg(path).args(self.arguments);
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        command
    }

    pub fn start(self, cap: Cap) -> Running {
        let mut child = self.command(cap).spawn().expect("a shell");
        let (input, output) = (child.stdin.take().expect("a pipe"), child.stdout.take().expect("a pipe"));
        let (sender, responses) = mpsc::channel();
        thread::spawn(move || BufReader::new(output).lines().try_for_each(|line| sender.send(line.expect("UTF-8"))));
        Running { path: self.path, child, input, responses }
    }
}

pub fn line(op: &str, request: &str) -> String {
    format!("{{\"op\": \"{op}\", \"request\": {request}}}\n")
}

pub struct Running {
    path: &'static str,
    child: Child,
    input: ChildStdin,
    responses: Receiver<String>,
}

impl Running {
    /// The response to one line. `name` is for the panic if there is none.
    pub fn ask(&mut self, name: &str, line: &str) -> String {
        let sent = self.input.write_all(line.as_bytes()).ok();
        sent.and_then(|()| self.responses.recv_timeout(PATIENCE).ok()).unwrap_or_else(|| {
            let ending = self.child.kill().and_then(|()| self.child.wait()).expect("an exit status");
            panic!("{name}: no response from {} ({ending})", self.path)
        })
    }

    pub fn finish(mut self) {
        drop(self.input);
        assert!(self.child.wait().expect("an exit status").success(), "{} failed", self.path);
        assert_eq!(self.responses.iter().count(), 0, "{} gave more responses than it had requests", self.path);
    }
}
