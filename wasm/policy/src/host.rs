//! What the policy asks of Kubewarden: the time, and other objects.

use reckon_core::kube::{Json, Reference, Time};
use reckon_core::plan::Query;
use serde::{Deserialize, Serialize};

use crate::refusal::Refusal;

/// The name of an object that need not exist. It shows in an API server's audit log.
const PROBE: &str = "reckon-access-check";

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

/// No objects if there are none to be had: see [`Refusal::Absent`]. An error is the cause of any other failure.
pub(crate) fn load(query: &Query) -> Result<Vec<Json>, String> {
    let lookup = Lookup {
        api_version: &query.api_version,
        kind: &query.kind,
        namespace: query.namespace.as_deref(),
        name: query.name.as_deref(),
        label_selector: query.label_selector.as_deref(),
        field_selector: query.field_selector.as_deref(),
        disable_cache: false,
    };
    match if lookup.name.is_some() { get(&lookup).map(|object| vec![object]) } else { list(&lookup) } {
        Ok(objects) => Ok(objects),
        Err(Refusal::NoSuchObject | Refusal::Absent) => Ok(Vec::new()),
        Err(Refusal::Failed(cause)) => Err(cause),
    }
}

fn get(lookup: &Lookup<'_>) -> Result<Json, Refusal> {
    call("get_resource", lookup)
}

fn list(lookup: &Lookup<'_>) -> Result<Vec<Json>, Refusal> {
    check_access(lookup)?;
    let operation = if lookup.namespace.is_some() { "list_resources_by_namespace" } else { "list_resources_all" };
    let List { items } = call(operation, lookup)?.decode().map_err(Refusal::unreadable)?;
    // An API server leaves the kind out of the elements of a list of a built-in kind.
    let type_meta = TypeMeta { api_version: lookup.api_version, kind: lookup.kind };
    let type_meta = Json::from_value(&type_meta).map_err(Refusal::unreadable)?;
    let typed = |object: Json| if Reference::of(&object).is_ok() { object } else { object.patched(&type_meta) };
    Ok(items.into_iter().map(typed).collect())
}

/// Kubewarden retries a forbidden list until the request times out, but gives up on a forbidden get at once. So a get
/// goes first. `can_i` would be exact, but it takes a user's name, and a policy is not told whom it runs as.
fn check_access(list: &Lookup<'_>) -> Result<(), Refusal> {
    // Only a cluster-wide role reaches into a namespace that does not exist. A cluster-scoped kind ignores it.
    let namespace = list.namespace.or(Some(PROBE));
    // Behind its cache, Kubewarden runs one get at a time.
    match get(&Lookup { namespace, name: Some(PROBE), disable_cache: true, ..*list }) {
        Ok(_) | Err(Refusal::NoSuchObject) => Ok(()),
        Err(refusal) => Err(refusal),
    }
}

fn call(operation: &str, lookup: &Lookup<'_>) -> Result<Json, Refusal> {
    let request = serde_json::to_vec(lookup).map_err(|error| Refusal::Failed(error.to_string()))?;
    let answer = wapc_guest::host_call("kubewarden", "kubernetes", operation, &request);
    crate::parse(&answer.map_err(|error| Refusal::of(&error.to_string()))?).map_err(Refusal::unreadable)
}
