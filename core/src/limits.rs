//! How much one call takes on. Past a limit the answer is `LimitExceeded`, unless it says otherwise.

/// Bytes in one request: a seed of about 65,000 Workers as compact JSON.
pub const REQUEST_BYTES: usize = 256 << 20;

/// Bytes in one file or pipe of the command, which refuses it, and in one answer from a server.
pub const FILE_BYTES: usize = 1 << 30;

/// Levels of objects and lists inside one another.
pub const NESTING: usize = 100;

/// Elements of any list that is read. A list far past a narrower limit meets this one before it fills the memory.
pub const LIST_ELEMENTS: usize = 3_000_000;

/// Kubernetes objects in one request.
pub const OBJECTS: usize = 1_000_000;

/// Values that the aliases of one YAML document stand for, all told. Only the command reads YAML, and it refuses the file.
pub const YAML_ALIASED_VALUES: usize = 1_000_000;

/// Bytes that anchors and aliases stand for in all the YAML of one input, beyond the size of that YAML itself.
pub const YAML_ALIASED_BYTES: usize = 64 << 20;

/// Passes of one reconciler over one target in the whole `plan`. Reaching it is that step's failure.
pub const PASSES: usize = 200;

/// Zones of one worker pool.
pub const ZONES: usize = 1024;

/// Machines of one `worker.rollout`. A preview plays this many through in all, and gives further zones only their peak.
pub const ROLLED_MACHINES: usize = 10_000_000;

/// Steps to forecast maintenance in one call: for each night that is looked at, a Shoot's pools times its profile's entries.
pub const MAINTENANCE_STEPS: usize = 1_000_000_000;

/// Values in one object of a review, counted by their commas. A value may take a kilobyte once it is decoded.
pub const REVIEWED_VALUES: usize = 250_000;

/// Bytes that a review copies from a Shoot into its pools, or from a Worker into its zones.
pub const REVIEWED_COPIES: usize = 64 << 20;

/// Pools of one Shoot or Worker under review.
pub const REVIEWED_POOLS: usize = 1000;

/// Bytes of a Worker's machine state once it is decompressed.
pub const MACHINE_STATE_BYTES: usize = 64 << 20;

/// Runs that one `upgrade.nextRuns` gives.
pub const RUNS: usize = 1000;

/// Days that one calendar spans.
pub const CALENDAR_DAYS: usize = 3660;

/// Windows in one calendar.
pub const CALENDAR_WINDOWS: usize = 10_000;

/// Steps to work out one calendar: passes of a controller, runs that are skipped and suspension windows looked at.
pub const CALENDAR_STEPS: usize = 10_000_000;

/// Bytes of a hook Job's environment, or of a ClusterVersion's previews. No API server stores that many.
pub const GENERATED_BYTES: usize = 16 << 20;

/// Bytes of all the hook Jobs that one pass creates.
pub const HOOK_JOBS_BYTES: usize = 128 << 20;

/// Bytes of a jq program. More is the failure `InvalidJqSelector`.
pub const JQ_BYTES: usize = 4096;

/// Levels of nesting in a jq program. More is the failure `InvalidJqSelector`.
pub const JQ_NESTING: usize = 32;

/// Levels of a value that a jq program reads or makes. More ends the run on that pod, with a warning.
pub const JQ_VALUE_NESTING: usize = 64;

/// Binary operators in a jq program, pipes and commas included. More is the failure `InvalidJqSelector`.
pub const JQ_OPERATORS: usize = 512;

/// Pipes and assignments in a jq program. More is the failure `InvalidJqSelector`.
pub const JQ_PIPES: usize = 128;

/// Steps of a jq program on one pod. More ends that run, with a warning.
pub const JQ_STEPS: usize = 250_000;

/// Samples in one series: more than a year at 15 seconds.
pub const SAMPLES: usize = 2_500_000;

/// Replicas of one workload.
pub const REPLICAS: usize = 100_000;

/// Metrics or triggers of one autoscaler, series for them, and policies in each direction of its `behavior`.
pub const AUTOSCALER_RULES: usize = 100;

/// Passes in one replay, at one every 15 seconds: more than a year.
pub const REPLAY_PASSES: usize = 2_500_000;

/// Readings in one replay: its passes times the autoscaler's metrics.
pub const REPLAY_READINGS: usize = 20_000_000;

/// Steps of Ottoscalr's model in one call: some seconds of work, or about ten in Go without cgo.
/// A search over 28 days takes about a million.
pub const SIMULATION_STEPS: u64 = 2_000_000_000;
