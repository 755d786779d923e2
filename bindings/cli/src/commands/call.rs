//! `reckon call`: the operations as they are, JSON in and JSON out.

use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;

use reckon_core::limits::REQUEST_BYTES;
use reckon_core::{ErrorCode, api};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::error::{Error, Result, Status};
use crate::input::{self, Source};
use crate::output;

/// Run one operation on a JSON request
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  echo '{\"value\": \"25%\", \"zoneCount\": 3, \"total\": 10}' | reckon call worker.distribute
  reckon call worker.reconcile -f request.json
  reckon call --lines < requests.jsonl")]
pub(crate) struct Call {
    /// The operation; `reckon ops` lists them
    #[arg(required_unless_present = "lines")]
    op: Option<String>,
    /// The request, as JSON or, in a .yaml file, as YAML
    #[arg(short, long = "filename", value_name = "FILE", default_value = "-")]
    file: PathBuf,
    /// Read one {"op": …, "request": …} per line from standard input, and print one answer per line
    #[arg(long, conflicts_with_all = ["op", "file"])]
    lines: bool,
}

impl Call {
    pub(crate) fn run(self) -> Result<Status> {
        let Some(op) = &self.op else {
            return serve_lines();
        };
        let source = input::reading(&[&self.file], || Source::read(&self.file))?;
        let request = if source.is_yaml() { source.sole_document()?.to_string() } else { source.text };
        let response = api::call(op, request.as_bytes());
        output::print_raw(|out| writeln!(out, "{response}"))?;
        Ok(if response.starts_with(r#"{"error""#) { Status::BadInput } else { Status::Done })
    }
}

fn serve_lines() -> Result<Status> {
    output::progress::end();
    let mut out = io::stdout().lock();
    while let Some(line) = next_line(&mut io::stdin().lock()).map_err(|error| Error::at("standard input", error))? {
        if let Some(response) = answer(&line) {
            let written = writeln!(out, "{response}").and_then(|()| out.flush());
            if written.is_err() {
                output::unless_closed(written)?;
                break;
            }
        }
    }
    Ok(Status::Done)
}

/// Room for the operation's name beside the largest request.
const LINE_BYTES: usize = REQUEST_BYTES + 4096;

/// Of a line that is too long, only enough is kept to show that.
fn next_line(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    input.take(LINE_BYTES as u64).read_until(b'\n', &mut line)?;
    if line.len() == LINE_BYTES && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok(Some(line).filter(|line| !line.is_empty()))
}

/// There is none to a blank line.
fn answer(line: &[u8]) -> Option<String> {
    #[derive(Deserialize)]
    #[serde(expecting = "an object with op and request")]
    struct Line<'a> {
        op: String,
        #[serde(borrow)]
        request: &'a RawValue,
    }
    let refusal = |code, cause: String| api::error_response(&reckon_core::Error::new(code, cause));
    if line.len() == LINE_BYTES {
        return Some(refusal(ErrorCode::LimitExceeded, format!("has more than the limit of {REQUEST_BYTES} bytes")));
    }
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
    (!line.is_empty()).then(|| match serde_json::from_slice::<Line<'_>>(line) {
        Ok(line) => api::call(&line.op, line.request.get().as_bytes()),
        Err(error) => {
            let code = if error.is_data() { ErrorCode::InvalidRequest } else { ErrorCode::InvalidJson };
            refusal(code, format!("the line cannot be read: {error}"))
        }
    })
}
