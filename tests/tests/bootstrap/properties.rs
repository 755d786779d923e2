//! What holds for any request.

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use reckon_tests::world::{patched, text};
use serde_json::{Value, json};

use crate::seed::{OPERATING_SYSTEMS, PROVIDERS, complete, hetzner_wish, provider_spec, try_complete, wish};
use crate::validation::validate;

fn any_json() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i32>().prop_map(Value::from),
        ".{0,6}".prop_map(Value::from),
    ];
    scalar.prop_recursive(3, 12, 3, |inner| {
        let key = select(&["value", "secretKeyRef", "name", "size"][..]);
        prop_oneof![
            vec(inner.clone(), 0..3).prop_map(Value::from),
            btree_map(key, inner, 0..3).prop_map(Value::from_iter)
        ]
    })
}

/// One of the fields that the provider writes.
fn field_of(provider: &str, index: Index) -> String {
    let deployment = complete(&wish(provider, "ubuntu", json!({})));
    let fields: Vec<_> = provider_spec(&deployment).as_object().unwrap().keys().collect();
    (*index.get(&fields)).clone()
}

proptest! {
    #![proptest_config(reckon_tests::seeded(256))]

    #[test]
    fn any_value_is_refused_at_its_field_or_completed_for_good(
        (provider, _) in select(&PROVIDERS[..]),
        os in select(&OPERATING_SYSTEMS[..]),
        index in any::<Index>(),
        value in any_json(),
    ) {
        let field = field_of(provider, index);
        let response = try_complete(&wish(provider, os, json!({&field: value})));
        match response["result"].get("machineDeployment") {
            Some(once) => prop_assert_eq!(&complete(once), once),
            None => {
                let place = format!("cloudProviderSpec.{field}");
                prop_assert!(text(&response["error"]["path"]).contains(&place), "{}", response);
            }
        }
    }

    #[test]
    fn the_case_of_a_name_plays_no_part((provider, _) in select(&PROVIDERS[..]), index in any::<Index>()) {
        let field = field_of(provider, index);
        let given = provider_spec(&complete(&wish(provider, "rhel", json!({}))))[&field].clone();
        let under = |name: String| complete(&wish(provider, "ubuntu", json!({name: given})));
        prop_assert_eq!(under(field.to_ascii_uppercase()), under(field));
    }

    #[test]
    fn strings_and_unknown_fields_pass_intact(token in any::<String>(), unknown in any_json()) {
        let mut request = wish("hetzner", "ubuntu", json!({"token": token}));
        request["spec"]["template"]["later"] = unknown.clone();
        let deployment = complete(&request);
        prop_assert_eq!(&provider_spec(&deployment)["token"], &token);
        prop_assert_eq!(&deployment["spec"]["template"]["later"], &unknown);
    }

    #[test]
    fn deployments_of_different_names_select_different_machines(name in "[a-z]{1,20}", ending in "[a-z]{1,3}") {
        let selector = |name: String| complete(&patched(hetzner_wish(), json!({"metadata": {"name": name}})))["spec"]["selector"].take();
        prop_assert_ne!(selector(format!("{name}{ending}")), selector(name));
    }

    #[test]
    fn a_refusal_offers_exactly_the_versions_that_are_valid(minor in 0..8u64) {
        let control_plane = format!("1.{minor}.3");
        let refusal = validate("2.0", &control_plane);
        let (_, advice) = text(&refusal["message"]).split_once("; use ").unwrap();
        let offered: Vec<_> = advice.split([',', ' ']).filter(|word| word.starts_with("1.")).collect();
        let releases = (0..10).map(|minor| format!("1.{minor}"));
        let valid: Vec<_> = releases.filter(|kubelet| validate(kubelet, &control_plane)["valid"] == true).collect();
        prop_assert_eq!(offered, valid);
    }
}
