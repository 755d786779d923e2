//! What the policy asks of Kubewarden: the time, and other objects.

use reckon_core::kube::{Json, Reference, Time};
use reckon_core::plan::Query;
use serde::{Deserialize, Serialize};

#[link(wasm_import_module = "wasi_snapshot_preview1")]
unsafe extern "C" {
    safe fn clock_time_get(clock: u32, precision: u64, nanoseconds: &mut u64) -> i32;
}

pub(crate) fn now() -> Option<Time> {
    const REALTIME: u32 = 0;
    const SECOND: u64 = 1_000_000_000;
    let mut nanoseconds = 0;
    let errno = clock_time_get(REALTIME, SECOND, &mut nanoseconds);
    (errno == 0).then(|| Time::from_unix((nanoseconds / SECOND).cast_signed()))
}

/// Serves all three of Kubewarden's look-ups. Each reads the fields that it knows.
#[derive(Serialize)]
struct Lookup<'a> {
    api_version: &'a str,
    kind: &'a str,
    namespace: Option<&'a str>,
    name: Option<&'a str>,
    label_selector: Option<&'a str>,
    field_selector: Option<&'a str>,
    disable_cache: bool,
}

#[derive(Deserialize)]
struct List {
    items: Vec<Json>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TypeMeta<'a> {
    api_version: &'a str,
    kind: &'a str,
}

/// Nothing if the object does not exist, its kind is not installed, or the operator has not granted it.
pub(crate) fn load(query: &Query) -> Vec<Json> {
    try_load(query).unwrap_or_default()
}

fn try_load(query: &Query) -> Option<Vec<Json>> {
    let Query { api_version, kind, .. } = query;
    let lookup = Lookup {
        api_version,
        kind,
        namespace: query.namespace.as_deref(),
        name: query.name.as_deref(),
        label_selector: query.label_selector.as_deref(),
        field_selector: query.field_selector.as_deref(),
        disable_cache: false,
    };
    let operation = match (lookup.name, lookup.namespace) {
        (Some(_), _) => "get_resource",
        (None, Some(_)) => "list_resources_by_namespace",
        (None, None) => "list_resources_all",
    };
    let answer = wapc_guest::host_call("kubewarden", "kubernetes", operation, &serde_json::to_vec(&lookup).ok()?);
    let answer = crate::parse(&answer.ok()?).ok()?;
    let objects = if lookup.name.is_some() { vec![answer] } else { answer.decode::<List>().ok()?.items };
    // An API server leaves the kind out of the elements of a list of a built-in kind.
    let type_meta = Json::from_value(&TypeMeta { api_version, kind }).ok()?;
    let typed = |object: Json| if Reference::of(&object).is_ok() { object } else { object.patched(&type_meta) };
    Some(objects.into_iter().map(typed).collect())
}
