use crate::upgrade;

table! {
    "upgrade.nextRuns" => upgrade::next_runs, "The next runs of a cron schedule with ISO weeks and a time zone";
}
