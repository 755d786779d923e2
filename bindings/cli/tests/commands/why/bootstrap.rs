use insta::assert_snapshot;
use serde_json::json;

use super::dump::{Dump, scenes};

const NOW: &str = "2027-01-05T21:00:00Z";

#[test]
fn what_the_first_deployment_waits_for() {
    let old = json!({"metadata": {"creationTimestamp": "2027-01-05T18:00:00Z"}});
    let storefront = || Dump::of(&["bootstrap/storefront.yaml", "bootstrap/seed.yaml"]);
    let changed = |kind, patch| storefront().patch(kind, "", patch).run(NOW);
    assert_snapshot!(scenes([
        ("one is served, and one is starting", Dump::of(&["bootstrap"]).run(NOW).why(NOW)),
        ("it has been starting for hours", Dump::of(&["bootstrap/warehouse.yaml"]).patch("Cluster", "", old).why(NOW)),
        ("the webhook", changed("Deployment", json!({"status": {"readyReplicas": 0}})).why(NOW)),
        ("a request that is refused", changed("Cluster", json!({"spec": {"cloud": {"dc": "atlantis"}}})).why(NOW)),
        ("a paused cluster", changed("Cluster", json!({"spec": {"pause": true}})).why(NOW)),
        ("without the webhook", storefront().without(&["Deployment"]).why(NOW)),
        ("without the Seed", storefront().without(&["Seed"]).why(NOW)),
    ]));
}

#[test]
fn a_request_that_nothing_holds_up_does_not_stay_for_long() {
    let created = json!({"metadata": {"creationTimestamp": "2027-01-05T20:50:00Z"}});
    let due = Dump::of(&["bootstrap/storefront.yaml", "bootstrap/seed.yaml"]).patch("Cluster", "", created);
    assert_eq!(due.worst(NOW), "progressing RequestDue");
    assert_eq!(due.worst("2027-01-06T07:00:00Z"), "stuck RequestUnserved");
}
