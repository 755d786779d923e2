use std::collections::BTreeMap;

use insta::assert_snapshot;
use reckon_core::admission::review;
use serde_json::Value;

use crate::requests;

/// One finding for each rule and field.
#[test]
fn what_people_are_told() {
    let mut lines = BTreeMap::new();
    for finding in requests().flat_map(|(_, request)| review(&request).unwrap().findings) {
        assert!(!finding.message.is_empty() && !finding.fix.is_empty(), "{finding}");
        assert_eq!(finding.path.is_empty(), finding.rule == "object.undecodable", "{finding}");
        let field = finding.path.rsplit('.').next().unwrap().replace(char::is_numeric, "");
        lines.entry((finding.rule.clone(), field)).or_insert(finding.to_string());
    }
    assert_snapshot!(lines.into_values().collect::<Vec<_>>().join("\n"));
}

#[test]
fn an_update_that_changes_nothing_is_never_denied() {
    for (name, mut request) in requests() {
        let mut admission: Value = request.request.decode().unwrap();
        if admission["object"].is_null() {
            continue;
        }
        (admission["operation"], admission["oldObject"]) = ("UPDATE".into(), admission["object"].clone());
        request.request = admission.to_string().parse().unwrap();
        assert!(review(&request).unwrap().allowed, "{name}");
    }
}
