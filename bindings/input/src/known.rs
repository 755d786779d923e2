//! Whether a kind matters, for files that cannot be read as objects. A kind that nothing reads never fails a run.

use std::sync::LazyLock;

use reckon_core::api::{KindsRequest, kinds};

static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
    kinds(&KindsRequest::default()).into_iter().flat_map(|all| all.kinds).map(|info| info.kind).collect()
});

/// The group, the case and a plural are not looked at, and what is not a plain name may stand for any kind.
pub(crate) fn is_unread_kind(kind: &str) -> bool {
    let is_name = kind.starts_with(|c: char| c.is_ascii_uppercase()) && kind.chars().all(|c| c.is_ascii_alphanumeric());
    let is_envelope = kind.ends_with("List") || kind == "Status";
    is_name
        && !is_envelope
        && !NAMES.iter().any(|name| [kind, kind.trim_end_matches('s')].iter().any(|it| name.eq_ignore_ascii_case(it)))
}

/// Those that YAML names at the start of a line.
pub(crate) fn kinds_in(yaml: &str) -> impl Iterator<Item = &str> {
    yaml.lines().filter_map(|line| line.strip_prefix("kind:")).map(str::trim)
}

pub(crate) fn has_only_unread_kinds(yaml: &str) -> bool {
    kinds_in(yaml).next().is_some() && kinds_in(yaml).all(is_unread_kind)
}
