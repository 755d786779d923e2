//! A diff for a pull request.

use std::io::{Result, Write};

use reckon_core::worker::{Diff, Impact};

use super::wording;
use crate::output::plain;

pub(super) fn write(out: &mut dyn Write, diff: &Diff) -> Result<()> {
    let (verdict, hint) = wording::summary(diff);
    writeln!(out, "**{verdict}**")?;
    hint.into_iter().try_for_each(|hint| writeln!(out, "\n{hint}"))?;
    for edit in &diff.edits {
        let impact = edit.impact.as_ref().filter(|impact| wording::changed_pools(impact).next().is_some());
        let denials = wording::denials(edit, name);
        if impact.is_some() || edit.failure.is_some() || !denials.is_empty() {
            writeln!(out, "\n### {}", name(&edit.object.to_string()))?;
        }
        edit.failure.iter().try_for_each(|failure| writeln!(out, "\nNot compared: {}", name(&failure.message)))?;
        denials.iter().try_for_each(|denial| writeln!(out, "\n- {denial}"))?;
        impact.into_iter().try_for_each(|impact| write_pools(out, impact))?;
    }
    Ok(())
}

fn write_pools(out: &mut dyn Write, impact: &Impact) -> Result<()> {
    for pool in wording::changed_pools(impact) {
        writeln!(out, "\nPool {} {}.\n", name(&pool.name), wording::headline(pool))?;
        let remarks = wording::remarks(pool, name);
        if !remarks.is_empty() {
            writeln!(out, "- {}\n", remarks.join("\n- "))?;
        }
        writeln!(out, "| {} |\n|{}", wording::COLUMNS.join(" | "), " --- |".repeat(wording::COLUMNS.len()))?;
        for zone in &pool.zones {
            writeln!(out, "| {} |", wording::row(zone, name).join(" | "))?;
        }
    }
    if impact.deferred { writeln!(out, "\n{}", wording::DEFERRED) } else { Ok(()) }
}

/// Code, in which nothing is markup, a link or a mention. What could end it early is spelled as entities.
fn name(text: &str) -> String {
    let text = plain(text);
    if !text.is_empty() && !text.contains(['`', '|', '\\', '<']) {
        return format!("`{text}`");
    }
    let entity = |c: char| if c.is_ascii_punctuation() { format!("&#{};", u32::from(c)) } else { c.into() };
    format!("<code>{}</code>", text.chars().map(entity).collect::<String>())
}
