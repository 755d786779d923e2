use proptest::prelude::*;
use reckon_core::admission::Review;
use serde_json::{Value, json};

use crate::reviewed;

fn pool(zones: usize, maximum: i32) -> Value {
    json!({
        "name": "web", "machine": {"type": "m7i.large"}, "volume": {"size": "50Gi"},
        "maximum": maximum, "maxSurge": 8, "zones": (0..zones).map(|zone| format!("zone-{zone}")).collect::<Vec<_>>(),
    })
}

fn update(old: &[Value], new: &[Value], metadata: &Value) -> Review {
    let shoot = |workers| {
        let spec = json!({"kubernetes": {"version": "1.33.3"}, "provider": {"type": "aws", "workers": workers}});
        json!({"metadata": metadata, "spec": spec})
    };
    let kind = json!({"group": "core.gardener.cloud", "kind": "Shoot"});
    reviewed(&json!({"operation": "UPDATE", "kind": kind, "oldObject": shoot(old), "object": shoot(new)}))
}

#[test]
fn a_null_an_empty_list_and_a_default_are_no_edit_of_a_shoot_in_deletion() {
    let denied = |field: &str, value| {
        let mut edited = pool(1, 3);
        edited[field] = value;
        update(&[pool(1, 3)], &[edited], &json!({"deletionTimestamp": "2027-01-05T21:00:00Z"})).denied
    };
    for (field, value) in [("labels", json!(null)), ("taints", json!([])), ("cri", json!({"name": "containerd"}))] {
        assert!(denied(field, value).is_empty(), "{field}");
    }
    assert_eq!(denied("cri", json!({"containerRuntimes": [{"type": "gvisor"}]})), ["worker.immutable"]);
}

proptest! {
    #![proptest_config(reckon_tests::seeded(200))]

    #[test]
    fn the_fix_for_a_shrinking_zone_is_the_least_that_works(zones in 1..5usize, more in 1..4usize, maximum in 1..60) {
        let fix_at = |now| {
            let review = update(&[pool(zones, maximum)], &[pool(zones + more, now)], &json!({}));
            review.findings.into_iter().find(|finding| finding.rule == "worker.zone-shrinks").map(|it| it.fix)
        };
        let least = (0..).find(|now| fix_at(*now).is_none()).unwrap();
        for now in [0, least - 1] {
            prop_assert_eq!(fix_at(now), Some(format!("set maximum to {least}")));
        }
    }
}
