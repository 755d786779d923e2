//! A stand-in for an API server, written apart from the core so that it can judge the core's plans.

use std::collections::BTreeMap;

use serde_json::{Value, json};

/// Group, kind, namespace and name.
pub type Identity = [String; 4];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct World(pub BTreeMap<Identity, Value>);

/// Of an object, or of an action's target.
pub fn identity(thing: &Value) -> Identity {
    let names = thing.get("metadata").unwrap_or(thing);
    let group = text(&thing["apiVersion"]).rsplit_once('/').map_or("", |(group, _)| group);
    [group, text(&thing["kind"]), text(&names["namespace"]), text(&names["name"])].map(String::from)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn merge_patch(base: &mut Value, patch: &Value) {
    let Some(changes) = patch.as_object() else {
        *base = patch.clone();
        return;
    };
    let mut members = base.as_object_mut().map(std::mem::take).unwrap_or_default();
    for (key, change) in changes {
        if change.is_null() {
            members.remove(key);
        } else {
            merge_patch(members.entry(key).or_insert(Value::Null), change);
        }
    }
    *base = members.into();
}

pub fn patched(mut base: Value, patch: Value) -> Value {
    merge_patch(&mut base, &patch);
    base
}

impl World {
    pub fn of<'a>(objects: impl IntoIterator<Item = &'a Value>) -> Self {
        Self(objects.into_iter().map(|object| (identity(object), object.clone())).collect())
    }

    pub fn objects(&self) -> Value {
        self.0.values().cloned().collect()
    }

    /// Applies a plan's actions in order, refusing what an API server or the contract would refuse.
    pub fn apply(&mut self, plan: &Value, now: &Value) -> Result<(), String> {
        items(&plan["actions"]).iter().try_for_each(|action| self.apply_action(action, now))
    }

    pub fn apply_action(&mut self, action: &Value, now: &Value) -> Result<(), String> {
        if text(&action["reason"]).is_empty() || text(&action["message"]).is_empty() {
            return Err(format!("an action has no reason or no message: {action}"));
        }
        let verb = text(&action["verb"]);
        let key = identity(&action[if verb == "create" { "object" } else { "target" }]);
        match (verb, self.0.get_mut(&key)) {
            ("create", None) => {
                let mut object = action["object"].clone();
                merge_patch(&mut object, &json!({"status": null, "metadata": {"creationTimestamp": now}}));
                self.0.insert(key, object);
                return Ok(());
            }
            ("patch", Some(object)) => {
                let on_status = action["subresource"] == "status";
                let mut fields = action["patch"].as_object().into_iter().flat_map(|patch| patch.keys());
                if fields.any(|field| (field == "status") != on_status) {
                    return Err(format!("a patch of {key:?} mixes status with other fields"));
                }
                merge_patch(object, &action["patch"]);
            }
            ("delete", Some(object)) if object["metadata"]["deletionTimestamp"].is_null() => {
                object["metadata"]["deletionTimestamp"] = now.clone();
            }
            ("delete", Some(_)) => {}
            (_, found) => return Err(format!("{verb} of {key:?}, which exists: {}", found.is_some())),
        }
        let metadata = &self.0[&key]["metadata"];
        if !metadata["deletionTimestamp"].is_null() && items(&metadata["finalizers"]).is_empty() {
            self.0.remove(&key);
        }
        Ok(())
    }
}
