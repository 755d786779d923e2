//! What `--prometheus` fetches, and what comes of it.

use serde_json::{Value, json};

use crate::proxy::{Proxy, Reaction};
use crate::server::Prometheus;
use crate::shop::{HOUR, Shop};

fn json(shop: &Shop, arguments: &str) -> Value {
    serde_json::from_str(&shop.dir.output(&format!("{arguments} -o json"))).unwrap()
}

#[test]
fn a_period_that_is_too_much_for_one_query_gives_what_its_files_give() {
    let shop = Shop::open();
    for (resource, hour) in ["cpu", "memory"].into_iter().flat_map(|it| (0..4).map(move |hour| (it, hour))) {
        let query =
            shop.dir.output(&format!("replay -f web.json --prometheus-label cluster=east --print-query={resource}"));
        let start = shop.start + hour * HOUR;
        shop.dir.write(&format!("{resource}{hour}"), shop.prometheus.query_at_step(&query, start, start + HOUR, 1));
    }
    let files = "--usage cpu0 cpu1 cpu2 cpu3 --metric memory=memory0 memory1 memory2 memory3";
    let recommend = "recommend -f web.json --window 4h --lag 1m -o json";
    let of_files = shop.dir.output(&format!("{recommend} {files}"));
    let fetched = |proxy: &Proxy| shop.dir.output(&format!("{recommend} --step 1s {}", shop.from(&proxy.url(), 4)));

    let proxy = Proxy::start(&shop.prometheus, |_| Reaction::Pass);
    assert_eq!(fetched(&proxy), of_files);
    let mut points: Vec<_> = proxy.requests().iter().map(|request| request.points()).collect();
    points.sort_unstable();
    assert_eq!(points, [3401, 3401, 11_000, 11_000]);

    let small = Prometheus::with(&["--query.max-samples=9000"]);
    small.write(&shop.usage());
    let proxy = Proxy::start(&small, |_| Reaction::Pass);
    assert_eq!(fetched(&proxy), of_files);
    assert!(proxy.requests().iter().any(|request| request.points() == 2750));

    let from = shop.from(&shop.prometheus.url(), 4);
    let mut replayed = json(&shop, &format!("replay -f web.json --lag 1m --step 1s {from}"));
    replayed["replays"][0].as_object_mut().unwrap().remove("distance").unwrap();
    assert_eq!(replayed, json(&shop, &format!("replay -f web.json --lag 1m {files}")));
}

#[test]
fn the_lag_is_measured_unless_it_is_given() {
    let shop = Shop::open();
    let replay = format!("replay -f web-cpu.json -f db.json {}", shop.from(&shop.prometheus.url(), 4));
    let [measured, same, other] = ["", " --lag 90s", " --lag 20m"].map(|lag| json(&shop, &format!("{replay}{lag}")));
    let note = json!("the lag is 1m30s, from kube-state-metrics: 90% of 10 new pods were ready by then");
    let (web, db) = (&measured["replays"][0], &measured["replays"][1]);
    assert_eq!(web["notes"], json!([note]));
    assert_eq!(db["warnings"][0]["reason"], "LagNotMeasured");
    for figure in ["podHours", "minutesOverRedLine"] {
        assert_eq!(web[figure], same["replays"][0][figure]);
    }
    assert_ne!(web["minutesOverRedLine"], other["replays"][0]["minutesOverRedLine"]);
    assert!(!other.to_string().contains("the lag"), "{other}");

    // The period is the window, and ends now.
    let url = shop.prometheus.url();
    let advice = json(
        &shop,
        &format!("recommend -f web-cpu.json --window 5h --prometheus {url} --prometheus-label cluster=east"),
    );
    assert!(advice["workloads"][0]["notes"].as_array().unwrap().contains(&note), "{advice}");
}

#[test]
fn a_replay_says_how_far_it_is_from_what_ran() {
    let shop = Shop::open();
    shop.dir.edit("db.json", "lean.json", &[(":50", ":70")]);
    let replay = format!("replay -f db.json --compare lean.json --lag 1m {}", shop.from(&shop.prometheus.url(), 2));
    let replays = &json(&shop, &replay)["replays"];
    // 1.9 cores at half of one each are 4 pods. Of the 241 samples, the last 120 had 6.
    let distance = json!({
        "minutesCompared": 120.5, "actualPodHours": (121.0 * 4.0 + 120.0 * 6.0) / 120.0,
        "replayedPodHours": 241.0 * 4.0 / 120.0, "meanDifference": 240.0 / 241.0, "mostAbove": 0.0, "mostBelow": 2.0,
    });
    assert_eq!((&replays[0]["distance"], &replays[1]["distance"]), (&distance, &Value::Null));
    let text = shop.dir.output(&replay);
    let line = "db against the actual replica counts: 1 replicas off on average, at most 0 more and 2 fewer; \
                8 pod-hours against 10 in 2 hours";
    assert!(text.contains(line), "{text}");
}

#[test]
fn memory_is_fetched_only_for_an_autoscaler_that_scales_on_it() {
    let shop = Shop::open();
    for (manifests, is_needed) in
        [("web-cpu.json", false), ("web.json db.json", true), ("web-cpu.json --compare web.json", true)]
    {
        let proxy = Proxy::start(&shop.prometheus, |_| Reaction::Pass);
        let replays = json(&shop, &format!("replay -f {manifests} {}", shop.from(&proxy.url(), 1))).to_string();
        assert_eq!(proxy.requests().iter().any(|request| request.form.contains("memory")), is_needed);
        assert_eq!(replays.contains("memory is spread evenly"), is_needed, "{replays}");
        assert!(!replays.contains("LeftOut"), "{replays}");
    }
}

#[test]
fn a_store_of_several_clusters_needs_a_label() {
    let shop = Shop::open();
    let replay = format!("replay -f web-cpu.json --lag 1m --period 1h --prometheus {}", shop.prometheus.url());
    let refusal = shop.refusal(&replay);
    assert!(refusal.contains("clusters east and west") && refusal.contains("--prometheus-label"), "{refusal}");
    assert_eq!(json(&shop, &format!("{replay} --prometheus-label cluster=west"))["replays"][0]["mostReplicas"], 10);
    let text = shop.dir.transcript(&[&format!("{replay} --prometheus-label cluster=west")]);
    assert!(text.contains("not compared with its actual replica counts"), "{text}");
    let refusal = shop.refusal(&format!("{replay} --prometheus-label cluster=\"}}"));
    assert!(refusal.contains("it has no usage of these workloads"), "{refusal}");
}
