//! Which values people may see.
//!
//! Text is shown only in a field that is known to be harmless, and only if it has a harmless form. So a field that
//! nobody thought of is hidden.

use serde_json::Value;

use crate::kube::json::{Raw, Shape};

/// A field is harmless if the last word of its name is one of these, or its plural.
const HARMLESS_WORDS: &str = "ami architecture arm at capabilities catalog channel cidr class cluster condition cpu \
    datacenter datastore description driver effect endpoint event finalizer firewall flavor folder from gateway group \
    id image kind kubelet location max mem memory message min mode name nameserver namespace network offer operator \
    organization path period platform policy pool port prefix preset price profile protocol provider publisher reason \
    region set size skew sku state status storage strategy subnet subnetwork surge system tag template time timeout \
    type uid unavailable upstream version vlan zone";

/// Harmless by their whole name.
const HARMLESS_FIELDS: &str = "key topologyKey trackingKey kubeletConfigKey sshPublicKeys values startAfter \
    startBefore lastScheduledUpgrade overlayApplied upgradeJobHook whenUnsatisfiable";

/// Maps whose values anyone who may list the objects selects by.
const LABEL_MAPS: &str = "labels matchLabels nodeSelector tags";

/// Where `value` is harmless. Elsewhere it is an environment variable's or a header's.
const VALUE_PARENTS: &str = "taints tolerations metadata";

/// The annotations of the controllers themselves. Others hold whatever their users put there.
const ANNOTATION_DOMAINS: &str = "appuio.io gardener.cloud k8c.io openshift.io ottoscalr.io sapcloud.io";

/// Nothing under these is shown, whatever it is called.
const FREE_TEXT: &str = "args command data stringData";

const SECRET_WORDS: &str = "password passwd passphrase secret token credential privatekey apikey accesskey userdata \
    serviceaccount kubeconfig cloudconfig extraheaders";

const REFERENCE_ENDINGS: &str = "name ref refs reference pullsecrets";

fn has(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

/// Whether a field of this name holds a credential, and not merely a reference to one.
pub fn sounds_secret(name: &str) -> bool {
    let name: String = name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect();
    let is_reference = REFERENCE_ENDINGS.split(' ').any(|ending| name.ends_with(ending));
    !is_reference && SECRET_WORDS.split(' ').any(|word| name.contains(word))
}

/// A place in an object. The elements of a list have the place of the list.
#[derive(Clone, Copy, Default)]
pub(super) struct Place<'a> {
    parent: &'a str,
    key: &'a str,
    is_secret: bool,
}

impl<'a> Place<'a> {
    pub(super) fn member(self, key: &'a str) -> Self {
        Self { parent: self.key, key, is_secret: self.is_secret || has(FREE_TEXT, key) || sounds_secret(key) }
    }

    /// For a string, a number, or a list of those.
    pub(super) fn hides(self, value: Raw<'_>) -> bool {
        match value.shape() {
            Shape::String => {
                let text = value.as_str().unwrap_or_default();
                !text.is_empty() && (self.is_secret || !self.is_harmless() || !has_harmless_form(&text))
            }
            Shape::Number => self.is_secret,
            Shape::List => value.items().any(|item| self.hides(item)),
            Shape::Null | Shape::Bool | Shape::Object => false,
        }
    }

    fn suggests_credential(self, text: &str) -> bool {
        let is_free_text = has(FREE_TEXT, self.key) || has(FREE_TEXT, self.parent);
        let is_doubtful = self.is_secret || self.key == "value" || last_word(self.key).eq_ignore_ascii_case("key");
        // Under `status.credentials` Gardener keeps how far they are rotated, and an autoscaler's load is a `value`.
        let is_plain = self.is_harmless() || has("phase publicKey", self.key) || has("current target", self.parent);
        let is_login = |word: &str| {
            word.split_once('=').is_some_and(|(name, _)| sounds_secret(name) || name.eq_ignore_ascii_case("pwd"))
                || (word.contains("@tcp(") && word.contains(':'))
        };
        let is_connection_string = text.split([';', ',', '&', ' ']).any(is_login);
        is_free_text
            || sounds_secret(self.key)
            || (is_doubtful && !is_plain)
            || is_connection_string
            || !has_harmless_form(text)
    }

    fn is_harmless(self) -> bool {
        match self.parent {
            "annotations" => self.key.split_once('/').is_some_and(|(domain, _)| {
                ANNOTATION_DOMAINS
                    .split(' ')
                    .any(|own| domain.strip_suffix(own).is_some_and(|it| it.is_empty() || it.ends_with('.')))
            }),
            parent if has(LABEL_MAPS, parent) => true,
            parent if self.key == "value" => has(VALUE_PARENTS, parent),
            _ => {
                has(HARMLESS_FIELDS, self.key) || {
                    let word = last_word(self.key).to_ascii_lowercase();
                    has(HARMLESS_WORDS, &word) || word.strip_suffix('s').is_some_and(|one| has(HARMLESS_WORDS, one))
                }
            }
        }
    }
}

/// Visits each text that may be a credential, with its path. Unlike what people are shown, the rest of an object has to
/// stay usable, so here a text must give a reason.
pub(crate) fn each_credential(object: &mut Value, visit: &mut dyn FnMut(&str, &mut String)) {
    visit_credentials(object, Place::default(), "", visit);
}

fn visit_credentials(value: &mut Value, place: Place<'_>, path: &str, visit: &mut dyn FnMut(&str, &mut String)) {
    match value {
        Value::Object(members) => members.iter_mut().for_each(|(key, member)| {
            visit_credentials(member, place.member(key), format!("{path}.{key}").trim_start_matches('.'), visit);
        }),
        Value::Array(items) => items.iter_mut().for_each(|item| visit_credentials(item, place, path, visit)),
        // What kubectl last applied is a whole object again, and most of it is harmless.
        Value::String(text) if place.parent == "annotations" && !place.is_secret && text.starts_with('{') => {
            let Ok(document) = serde_json::from_str::<Value>(text) else {
                return visit(path, text);
            };
            let mut visited = document.clone();
            visit_credentials(&mut visited, Place::default(), path, visit);
            if visited != document {
                *text = visited.to_string();
            }
        }
        Value::String(text) if !text.is_empty() && place.suggests_credential(text) => visit(path, text),
        _ => {}
    }
}

/// `Type` of `diskType`, `IDs` of `securityGroupIDs`.
fn last_word(key: &str) -> &str {
    let lower = key.trim_end_matches(|c: char| c.is_ascii_lowercase());
    let stem = match key.len() - lower.len() {
        0 | 1 => lower.trim_end_matches(|c: char| c.is_ascii_uppercase()),
        _ => lower.strip_suffix(|c: char| c.is_ascii_uppercase()).unwrap_or(lower),
    };
    key.get(stem.len()..).unwrap_or_default()
}

/// Not a document, which may hold anything, and no URL with a user or a query.
fn has_harmless_form(text: &str) -> bool {
    let is_document =
        text.trim_end().contains('\n') || text.trim_start().starts_with('{') || text.contains("-----BEGIN");
    !is_document && !text.split_whitespace().any(is_risky_url)
}

pub(super) fn is_risky_url(word: &str) -> bool {
    (word.contains("://") && word.contains('@')) || (word.contains('?') && word.contains('='))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::kube::Json;

    fn is_hidden(path: &str, text: &str) -> bool {
        path.split(' ').fold(Place::default(), Place::member).hides(Json::of(&text).raw())
    }

    #[test]
    fn what_is_known_to_be_harmless_is_shown() {
        for (path, text) in [
            ("spec containers image", "registry.example.com:5000/backup@sha256:0a1b"),
            ("spec containers env name", "DB_PASS"),
            ("spec containers env valueFrom secretKeyRef key", "password"),
            ("spec taints value", "batch"),
            ("metadata labels team", "storefront"),
            ("metadata annotations managedupgrade.appuio.io/upgrade-job", "upgrades/weekly"),
            ("cloudProviderSpec securityGroupIDs", "sg-1"),
            ("cloudProviderSpec computeAPIVersion", "2.67"),
            ("spec upstream", "https://updates.example.com/graph"),
            ("cloudProviderSpec password", ""),
        ] {
            assert!(!is_hidden(path, text), "{path}");
        }
    }

    #[test]
    fn a_dump_loses_its_credentials_also_inside_texts_and_keeps_the_rest() {
        let object = |pin: &str, connection: &str, dsn: &str| {
            let pod = json!({"replicas": 2, "env": [{"name": "PIN", "value": pin}]});
            json!({
                "metadata": {"annotations": {"applied": pod.to_string(), "other": r#"{ "a": "b" }"#}},
                "spec": {"cron": "0 22 * * 2", "pod": pod, "trigger": {"connectionString": connection, "source": dsn}},
                "status": {"credentials": {"rotation": {"phase": "Completed", "lastInitiationTime": "2027-01-05T21:00:00Z"}}},
            })
        };
        let mut redacted = object("made-up", "Server=db;User ID=me;Password=made-up", "me:made-up@tcp(db)/shop");
        each_credential(&mut redacted, &mut |_, text| *text = "-".into());
        assert_eq!(redacted, object("-", "-", "-"));
    }

    #[test]
    fn everything_else_is_hidden() {
        for (path, text) in [
            ("spec containers env value", "made-up"),
            ("spec containers args", "--login=made-up"),
            ("spec containers livenessProbe exec command", "login made-up"),
            ("spec containers livenessProbe httpGet httpHeaders value", "Bearer made-up"),
            ("spec containers livenessProbe httpGet path", "/health?auth=made-up"),
            ("data name", "made-up"),
            ("metadata annotations example.com/name", "made-up"),
            ("metadata annotations notgardener.cloud/name", "made-up"),
            ("metadata labels api-token", "made-up"),
            ("cloudProviderSpec accessKeyId", "made-up"),
            ("cloudProviderSpec licenseKey", "made-up"),
            ("cloudProviderSpec somethingNew", "made-up"),
            ("spec upstream", "https://me:made-up@updates.example.com/graph"),
            ("spec description", "-----BEGIN OPENSSH PRIVATE KEY----- made-up"),
            ("spec template", "login:\n  pin: made-up"),
            ("status state", r#" {"pin": "made-up"}"#),
        ] {
            assert!(is_hidden(path, text), "{path}");
        }
    }
}
