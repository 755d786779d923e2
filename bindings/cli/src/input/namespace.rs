//! Where objects go whose manifests name no namespace.

use reckon_core::kube::{Json, Reference};
use serde_json::json;

#[derive(clap::Args)]
pub(crate) struct Namespace {
    /// The namespace of objects that name none
    #[arg(short, long)]
    namespace: Option<String>,
}

impl Namespace {
    /// An empty one counts as none, as for kubectl.
    pub(crate) fn given(&self) -> Option<&str> {
        self.namespace.as_deref().filter(|namespace| !namespace.is_empty())
    }

    pub(crate) fn or_default(&self) -> &str {
        self.given().unwrap_or("default")
    }

    /// Without the flag they stay as they are.
    pub(crate) fn apply(&self, objects: &[Json]) -> Vec<Json> {
        objects.iter().map(|object| in_namespace(object, self.given().unwrap_or_default())).collect()
    }
}

/// The object in `namespace`, unless it names its own.
pub(crate) fn in_namespace(object: &Json, namespace: &str) -> Json {
    let is_homeless = !namespace.is_empty() && Reference::of(object).is_ok_and(|it| it.namespace.is_empty());
    let patch = is_homeless.then(|| Json::from_value(&json!({"metadata": {"namespace": namespace}})).ok()).flatten();
    patch.map_or_else(|| object.clone(), |patch| object.patched(&patch))
}
