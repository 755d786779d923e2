//! A diff for the terminal.

use std::io::{Result, Write};

use reckon_core::worker::{Diff, PoolEffect};

use super::wording;
use crate::output::{BOLD, DIM, GREEN, RED, YELLOW, plain, styled, write_table};

pub(super) fn write(out: &mut dyn Write, diff: &Diff) -> Result<()> {
    for (edit, impact) in diff.edits.iter().filter_map(|edit| Some((edit, edit.impact.as_ref()?))) {
        let denials = wording::denials(edit, str::to_owned);
        if wording::changed_pools(impact).next().is_none() && denials.is_empty() {
            continue;
        }
        writeln!(out, "{}\n", styled(BOLD, &edit.object))?;
        denials.iter().try_for_each(|denial| writeln!(out, "  {}\n", styled(RED, denial)))?;
        for pool in wording::changed_pools(impact) {
            let (style, sign) = match pool.effect {
                PoolEffect::Create => (GREEN, '+'),
                PoolEffect::Delete => (RED, '-'),
                _ if pool.affected > 0 || !pool.evicting_taints.is_empty() => (RED, '!'),
                _ => (YELLOW, '~'),
            };
            writeln!(
                out,
                "  {}",
                styled(style, format_args!("{sign} pool {} {}", pool.name, wording::headline(pool)))
            )?;
            for remark in wording::remarks(pool, str::to_owned) {
                writeln!(out, "      {}", plain(&remark))?;
            }
            writeln!(out)?;
            write_table(
                out,
                "      ",
                &wording::COLUMNS,
                pool.zones.iter().map(|zone| wording::row(zone, str::to_owned)),
            )?;
            writeln!(out)?;
        }
        if impact.deferred {
            writeln!(out, "  {}\n", wording::DEFERRED)?;
        }
    }
    let (verdict, hint) = wording::summary(diff);
    writeln!(out, "{}", styled(BOLD, verdict))?;
    hint.into_iter().try_for_each(|hint| writeln!(out, "{}", styled(DIM, hint)))
}
