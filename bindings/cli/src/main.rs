//! The `reckon` command.

use std::io::{self, BufRead, Write};

use serde::Deserialize;
use serde_json::value::RawValue;

#[derive(Deserialize)]
struct Line<'a> {
    op: String,
    #[serde(borrow)]
    request: &'a RawValue,
}

fn main() -> io::Result<()> {
    for line in io::stdin().lock().lines() {
        let line = line?;
        let line: Line = serde_json::from_str(&line)?;
        writeln!(io::stdout(), "{}", reckon_core::api::call(&line.op, line.request.get().as_bytes()))?;
    }
    Ok(())
}
