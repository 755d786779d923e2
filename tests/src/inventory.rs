//! The stand-in as a host of `inventory.take`.

use serde_json::{Value, json};

use crate::case::{native, result_of};
use crate::world::{World, identity, items, text};

impl World {
    /// The last result, which has the objects. Its `answers` are all that was asked.
    pub fn inventory(&self, request: Value) -> Value {
        self.inventory_without("", request)
    }

    /// Every query for the `forbidden` kind fails.
    pub fn inventory_without(&self, forbidden: &str, mut request: Value) -> Value {
        let mut answers = Vec::new();
        loop {
            request["answers"] = answers.clone().into();
            let mut taken = result_of(native("inventory.take", &request)).unwrap();
            if items(&taken["queries"]).is_empty() {
                taken["answers"] = answers.into();
                return taken;
            }
            answers.extend(items(&taken["queries"]).iter().map(|asked| match &asked["query"] {
                query if query["kind"] == forbidden => json!({"query": query, "failure": "it is forbidden"}),
                query => json!({"query": query, "objects": self.find(query)}),
            }));
        }
    }

    fn find(&self, query: &Value) -> Vec<&Value> {
        let asked = identity(query);
        let terms = |selector: &str| text(&query[selector]).split(',').filter_map(|term| term.split_once('='));
        let is_selected = |object: &Value| {
            terms("labelSelector").all(|(key, value)| object["metadata"]["labels"][key] == value)
                && terms("fieldSelector").all(|(path, value)| path.split('.').fold(object, |at, key| &at[key]) == value)
        };
        let is_there =
            |key: &[String; 4]| asked[..2] == key[..2] && (2..4).all(|at| ["", &key[at]].contains(&&*asked[at]));
        self.0.iter().filter(|(key, object)| is_there(key) && is_selected(object)).map(|(_, object)| object).collect()
    }
}
