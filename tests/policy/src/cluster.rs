//! Stands in for Kubewarden's host calls. Its answers and errors are those that kwctl 1.36 gives with Kubernetes 1.34.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

const BUILT_IN_GROUPS: [&str; 2] = ["apps", "autoscaling"];
const CLUSTER_SCOPED_KINDS: [&str; 5] =
    ["Cluster", "ClusterVersion", "KubeAPIServer", "KubeControllerManager", "Policy"];

/// By default it grants the policy nothing, has every kind, and lets the policy server read them all.
#[derive(Clone, Default)]
pub struct Cluster {
    pub objects: Arc<Vec<Value>>,
    /// As a policy's `contextAwareResources`.
    pub granted: Arc<Vec<Value>>,
    /// API versions and kinds that the API server does not serve.
    pub unserved: &'static [&'static str],
    pub rights: Rights,
    /// The status with which the API server answers everything.
    pub outage: Option<u16>,
    /// The operation and kind of each call so far.
    pub calls: Arc<Mutex<Vec<String>>>,
}

/// Where RBAC lets the policy server get, list and watch.
#[derive(Clone, Copy, Default)]
pub enum Rights {
    #[default]
    Everywhere,
    InNamespace(&'static str),
    ButForKind(&'static str),
    Nowhere,
}

impl Cluster {
    /// Panics where Kubewarden would not answer in time.
    pub(crate) fn answer(&self, operation: &str, lookup: &Value) -> Result<Value, String> {
        let [api_version, kind] = ["api_version", "kind"].map(|field| lookup[field].as_str().expect(field));
        self.calls.lock().expect("no panic").push(format!("{operation} {kind}"));
        if !self.granted.contains(&json!({"apiVersion": api_version, "kind": kind})) {
            return Err(format!("Policy has not been granted access to Kubernetes {api_version}/{kind} resources."));
        }
        let [namespace, name] = ["namespace", "name"].map(|field| lookup[field].as_str());
        let answer = self.discover(api_version, kind).and_then(|()| match (operation, namespace, name) {
            ("get_resource", _, Some(name)) => self.get(api_version, kind, namespace, name),
            ("list_resources_by_namespace", Some(_), None) | ("list_resources_all", None, None) => {
                self.list(api_version, kind, namespace)
            }
            _ => panic!("Kubewarden would not take {lookup} for {operation}"),
        });
        answer.map_err(|cause| format!("Callback evaluation failure: {cause}"))
    }

    fn discover(&self, api_version: &str, kind: &str) -> Result<(), String> {
        let failure = |code, text| format!("error finding resource {api_version} / {kind}: {}", api_error(code, text));
        match self.outage {
            Some(code) => Err(failure(code, "service unavailable\n")),
            None if self.unserved.contains(&api_version) => Err(failure(404, "404 page not found\n")),
            None if self.unserved.contains(&kind) => Err(format!("Cannot find resource {api_version}/{kind}")),
            None => Ok(()),
        }
    }

    fn get(&self, api_version: &str, kind: &str, namespace: Option<&str>, name: &str) -> Result<Value, String> {
        let scope = match namespace {
            _ if CLUSTER_SCOPED_KINDS.contains(&kind) => None,
            None => return Err(format!("Resource {api_version}/{kind} is namespaced, but no namespace was provided")),
            namespace => namespace,
        };
        if !self.may_read(kind, scope) {
            return Err(api_error(403, &format!("{kind} {name:?} is forbidden")));
        }
        let found = self.find(api_version, kind, scope).find(|object| object["metadata"]["name"] == name).cloned();
        found.ok_or(format!("Cannot find {api_version}/{kind} named '{name}' inside of namespace '{namespace:?}'"))
    }

    fn list(&self, api_version: &str, kind: &str, namespace: Option<&str>) -> Result<Value, String> {
        if namespace.is_some() && CLUSTER_SCOPED_KINDS.contains(&kind) {
            return Err(format!("resource {api_version}/{kind} is cluster wide."));
        }
        assert!(self.may_read(kind, namespace), "Kubewarden would hang on a forbidden list of {kind}");
        let mut items: Vec<_> = self.find(api_version, kind, namespace).cloned().collect();
        if BUILT_IN_GROUPS.contains(&group(api_version)) {
            for fields in items.iter_mut().filter_map(Value::as_object_mut) {
                fields.retain(|field, _| field != "apiVersion" && field != "kind");
            }
        }
        Ok(json!({"apiVersion": api_version, "kind": format!("{kind}List"), "metadata": {}, "items": items}))
    }

    fn may_read(&self, kind: &str, namespace: Option<&str>) -> bool {
        match self.rights {
            Rights::Everywhere => true,
            Rights::InNamespace(only) => namespace == Some(only),
            Rights::ButForKind(forbidden) => kind != forbidden,
            Rights::Nowhere => false,
        }
    }

    fn find(&self, api_version: &str, kind: &str, namespace: Option<&str>) -> impl Iterator<Item = &Value> {
        self.objects.iter().filter(move |object| {
            object["kind"] == kind
                && object["apiVersion"].as_str().map(group) == Some(group(api_version))
                && namespace.is_none_or(|namespace| object["metadata"]["namespace"] == namespace)
        })
    }
}

fn api_error(code: u16, text: &str) -> String {
    format!("ApiError: {text} (Status {{ status: Some(Failure), code: {code}, message: {text:?} }})")
}

fn group(api_version: &str) -> &str {
    api_version.rsplit_once('/').map_or("", |(group, _)| group)
}
