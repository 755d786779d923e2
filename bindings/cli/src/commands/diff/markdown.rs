//! A diff for a pull request.

use std::cmp::Reverse;
use std::io::{Result, Write};

use reckon_core::worker::{Diff, EditImpact, PoolImpact};

use super::{verdict, wording};
use crate::output::clock::{span, utc};
use crate::output::{counted, plain};

/// GitHub takes 65,536 characters in a comment. The rest is left for a heading or a marker of the CI job's own.
const COMMENT_BYTES: usize = 64_000;
/// Of the hints, and of the totals by zone.
const PART_BYTES: usize = 4_000;
/// For a line that says what is left out.
const NOTICE_BYTES: usize = 200;

pub(super) fn write(out: &mut dyn Write, diff: &Diff) -> Result<()> {
    let mut edits: Vec<_> = diff.edits.iter().filter(|edit| wording::is_notable(edit)).collect();
    // What does not fit is left out from the end, so the gravest come first.
    edits.sort_by_key(|edit| Reverse((flaws(edit).len(), total(edit, |pool| pool.affected))));

    let mut comment = format!("**{}**\n", verdict::verdict(&diff.summary));
    let hints = verdict::hints(diff, name);
    append(&mut comment, PART_BYTES, "hint", hints.iter().map(|hint| format!("\n{hint}\n")));
    if !edits.is_empty() {
        comment += &heading(&["object", "effect", "machines", "peak", "takes", "when"]);
        append(&mut comment, COMMENT_BYTES - PART_BYTES, "row", edits.iter().map(|edit| overview(edit)));
    }
    if diff.summary.zones.len() > 1 {
        let mut table = heading(&["zone", "machines", "peak"]);
        let zones = diff.summary.zones.iter();
        append(
            &mut table,
            PART_BYTES / 2,
            "zone",
            zones.map(|it| row([name(&it.zone), it.affected.to_string(), it.peak.to_string()])),
        );
        comment += &folded("Totals by zone", &table);
    }
    let details = edits.iter().map(|edit| folded(&spelled_out(&edit.object.to_string()), &details(edit)));
    append(&mut comment, COMMENT_BYTES, "section", details);
    out.write_all(comment.as_bytes())
}

/// Appends the parts that fit within `limit`, and says how many do not.
fn append(text: &mut String, limit: usize, noun: &str, parts: impl Iterator<Item = String>) {
    let mut left_out = 0;
    for part in parts {
        match text.len() + part.len() + NOTICE_BYTES <= limit {
            true => *text += &part,
            false => left_out += 1,
        }
    }
    if left_out > 0 {
        *text += &format!(
            "\n_Left out for length: {}. Use -o text or -o json to see everything._\n",
            counted(left_out, noun)
        );
    }
}

fn total(edit: &EditImpact, of: fn(&PoolImpact) -> i64) -> i64 {
    wording::changed_pools(edit).map(of).fold(0, i64::saturating_add)
}

fn flaws(edit: &EditImpact) -> Vec<&'static str> {
    let has = |is_meant: fn(&PoolImpact) -> bool| wording::changed_pools(edit).any(is_meant);
    let flaws = [
        (edit.failure.is_some(), "**not compared**"),
        (!edit.denials.is_empty() || has(|pool| !pool.refused.is_empty()), "**refused**"),
        (edit.problems.iter().any(|problem| problem.at.is_some()), "**maintenance fails**"),
        (has(|pool| pool.zones.iter().any(|zone| zone.dark)), "**goes dark**"),
        (has(|pool| !pool.evicting_taints.is_empty()), "**evicts pods**"),
    ];
    flaws.into_iter().filter(|(has_it, _)| *has_it).map(|(_, flaw)| flaw).collect()
}

fn overview(edit: &EditImpact) -> String {
    let mut effects = flaws(edit);
    let of_pools = wording::changed_pools(edit)
        .map(|pool| if pool.manual { "manual in place" } else { wording::effect(pool.effect) });
    for effect in of_pools.chain(edit.acknowledged.then_some("acknowledged")) {
        effects.extend((!effects.contains(&effect)).then_some(effect));
    }
    let bound =
        if wording::changed_pools(edit).any(|pool| pool.estimated && pool.affected > 0) { "up to " } else { "" };
    let longest = wording::changed_pools(edit).filter_map(|pool| Some(pool.rollout?.duration)).max();
    let when = match (edit.deferred_until, edit.impact.as_ref().map(|impact| impact.deferred)) {
        (Some(time), _) => format!("{} UTC", utc(time)),
        (None, Some(true)) => "next window".into(),
        (None, Some(false)) if wording::changed_pools(edit).next().is_some() => "at once".into(),
        _ => "-".into(),
    };
    row([
        name(&edit.object.to_string()),
        effects.join(", "),
        format!("{bound}{}", total(edit, |pool| pool.affected)),
        total(edit, |pool| pool.peak).to_string(),
        longest.map_or("-".into(), span),
        when,
    ])
}

fn details(edit: &EditImpact) -> String {
    let list =
        |lines: Vec<String>| if lines.is_empty() { String::new() } else { format!("\n- {}\n", lines.join("\n- ")) };
    let failure = edit.failure.iter().map(|failure| format!("Not compared: {}", name(&failure.message)));
    let mut text = list(failure.chain(wording::objections(edit, name)).chain(wording::timing(edit, name)).collect());
    for pool in wording::changed_pools(edit) {
        let (columns, rows) = wording::zone_table(pool, name);
        text += &format!(
            "\nPool {} {}.\n{}",
            name(&pool.name),
            wording::headline(pool),
            list(wording::remarks(pool, name))
        );
        text.extend([heading(columns)].into_iter().chain(rows.into_iter().map(row)));
    }
    text
}

fn folded(title: &str, content: &str) -> String {
    format!("\n<details><summary>{title}</summary>\n{content}\n</details>\n")
}

fn heading(columns: &[&str]) -> String {
    format!("\n| {} |\n|{}\n", columns.join(" | "), " --- |".repeat(columns.len()))
}

fn row(cells: impl AsRef<[String]>) -> String {
    format!("| {} |\n", cells.as_ref().join(" | "))
}

/// Code, in which nothing is markup, a link or a mention. What could end it early is spelled as entities.
fn name(text: &str) -> String {
    let text = plain(text);
    if !text.is_empty() && !text.contains(['`', '|', '\\', '<']) {
        return format!("`{text}`");
    }
    spelled_out(&text)
}

/// As [`name`], also for where HTML leaves Markdown unread.
fn spelled_out(text: &str) -> String {
    let entity = |c: char| {
        if c.is_ascii_punctuation() && !matches!(c, '-' | '/' | '.') {
            format!("&#{};", u32::from(c))
        } else {
            c.into()
        }
    };
    format!("<code>{}</code>", plain(text).chars().map(entity).collect::<String>())
}
