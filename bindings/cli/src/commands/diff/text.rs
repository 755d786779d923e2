//! A diff for the terminal.

use std::io::{Result, Write};

use reckon_core::worker::{Diff, PoolEffect, PoolImpact};

use super::{verdict, wording};
use crate::output::{BOLD, DIM, GREEN, RED, YELLOW, plain, styled, write_table};

pub(super) fn write(out: &mut dyn Write, diff: &Diff) -> Result<()> {
    for edit in diff.edits.iter().filter(|edit| edit.failure.is_none() && wording::is_notable(edit)) {
        writeln!(out, "{}\n", styled(BOLD, &edit.object))?;
        wording::objections(edit, str::to_owned)
            .iter()
            .try_for_each(|line| writeln!(out, "  {}\n", styled(RED, line)))?;
        wording::changed_pools(edit).try_for_each(|pool| write_pool(out, pool))?;
        let timing = wording::timing(edit, str::to_owned);
        timing.iter().try_for_each(|line| writeln!(out, "  {}", plain(line)))?;
        timing.first().map_or(Ok(()), |_| writeln!(out))?;
    }
    writeln!(out, "{}", styled(BOLD, verdict::verdict(&diff.summary)))?;
    verdict::hints(diff, str::to_owned).iter().try_for_each(|hint| writeln!(out, "{}", styled(DIM, hint)))
}

fn write_pool(out: &mut dyn Write, pool: &PoolImpact) -> Result<()> {
    let (style, sign) = match pool.effect {
        PoolEffect::Create => (GREEN, '+'),
        PoolEffect::Delete => (RED, '-'),
        _ if pool.affected > 0 || !pool.evicting_taints.is_empty() => (RED, '!'),
        _ => (YELLOW, '~'),
    };
    writeln!(out, "  {}", styled(style, format_args!("{sign} pool {} {}", pool.name, wording::headline(pool))))?;
    wording::remarks(pool, str::to_owned).iter().try_for_each(|remark| writeln!(out, "      {}", plain(remark)))?;
    writeln!(out)?;
    let (columns, rows) = wording::zone_table(pool, str::to_owned);
    write_table(out, "      ", columns, rows)?;
    writeln!(out)
}
