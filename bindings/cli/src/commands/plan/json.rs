//! A plan as indented JSON. Its steps are as large as the input, so all cores write them.

use std::io::{self, Write};
use std::mem;

use rayon::prelude::*;
use reckon_core::plan::{Step, WholePlan};

const STEPS_PER_JOB: usize = 32;
/// The text of so many is in memory at a time.
const STEPS_AT_ONCE: usize = 32 * STEPS_PER_JOB;

/// What serde_json puts around the elements of a list in a list. They are then indented as a plan's steps are.
const OPENING: &str = "[\n  [";
const CLOSING: &str = "\n  ]\n]";

/// The same bytes as [`print_json`](crate::output::print_json).
pub(super) fn write(out: &mut dyn Write, mut plan: WholePlan) -> io::Result<()> {
    let steps = mem::take(&mut plan.steps);
    let frame = serde_json::to_string_pretty(&plan)?;
    // The steps are the first field.
    let (before, after) = frame.split_at(frame.find(']').unwrap_or_default());
    let mut separator = "";
    out.write_all(before.as_bytes())?;
    for steps in steps.chunks(STEPS_AT_ONCE) {
        let nested = |steps: &[Step]| serde_json::to_vec_pretty(&[steps]);
        for text in steps.par_chunks(STEPS_PER_JOB).map(nested).collect::<Result<Vec<_>, _>>()? {
            out.write_all(mem::replace(&mut separator, ",").as_bytes())?;
            out.write_all(&text[OPENING.len()..text.len() - CLOSING.len()])?;
        }
    }
    let line_break = if steps.is_empty() { "" } else { "\n  " };
    // The process is about to end.
    mem::forget(steps);
    writeln!(out, "{line_break}{after}")
}
