//! A server that is busy, slow, broken or gone.

use std::net::TcpListener;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::proxy::{Proxy, Reaction};
use crate::shop::Shop;

fn recommend(shop: &Shop, url: &str) -> String {
    format!("recommend -f web-cpu.json --window 1h --lag 1m {}", shop.from(url, 1))
}

fn timed_out() -> Reaction {
    let error = json!({"status": "error", "errorType": "timeout", "error": "query timed out in expression evaluation"});
    Reaction::Answer("503 Service Unavailable", error.to_string())
}

#[test]
fn a_fault_that_passes_changes_nothing() {
    let shop = Shop::open();
    let sound = shop.dir.output(&recommend(&shop, &shop.prometheus.url()));
    let proxy = Proxy::start(&shop.prometheus, |request| match request.number {
        0 => Reaction::Answer("429 Too Many Requests\r\nRetry-After: 1", "too many outstanding requests".into()),
        1 => Reaction::Cut,
        _ if request.points() > 100 => timed_out(),
        _ => Reaction::Pass,
    });
    assert_eq!(shop.dir.output(&recommend(&shop, &proxy.url())), sound);
    let requests = proxy.requests();
    assert!(requests[1].arrived - requests[0].arrived >= Duration::from_secs(1));
    assert_eq!(requests.iter().map(|request| request.points()).collect::<Vec<_>>(), [121, 121, 121, 31, 31, 31, 28]);
}

#[test]
fn a_fault_that_lasts_is_one_line_after_a_few_tries() {
    let shop = Shop::open();
    let faults: [(fn() -> Reaction, _, _); 9] = [
        (|| Reaction::Answer("429 Too Many Requests\r\nRetry-After: 0", String::new()), 10, "429 Too Many Requests"),
        (|| Reaction::Answer("401 Unauthorized", "token\nexpired".into()), 1, "wrong or expired"),
        (|| Reaction::Answer("302 Found\r\nLocation: /login", String::new()), 1, "it redirects"),
        (|| Reaction::Answer("404 Not Found", String::new()), 1, "no query API"),
        (|| Reaction::Answer("200 OK", "<html>".into()), 1, "a web page"),
        (|| Reaction::Answer("200 OK", r#"{"data": {"result": ["#.into()), 1, "is not the JSON"),
        (|| Reaction::Cut, 3, "its reply broke off"),
        // 121 points, 31, and three times 8.
        (timed_out, 5, "query timed out"),
        (|| Reaction::Warn("store eu-1 is down"), 1, "store eu-1 is down; part of the answer may be missing"),
    ];
    for (fault, tries, cause) in faults {
        let proxy = Proxy::start(&shop.prometheus, move |_| fault());
        let refusal = shop.refusal(&recommend(&shop, &proxy.url()));
        assert!(refusal.starts_with(&format!("error: {}: ", proxy.url())) && refusal.contains(cause), "{refusal}");
        assert_eq!(proxy.requests().len(), tries, "{refusal}");
    }

    let (proxy, began) = (Proxy::start(&shop.prometheus, |_| Reaction::Hang), Instant::now());
    let refusal = shop.refusal(&format!("replay -f web.json --request-timeout 500ms --prometheus {}", proxy.url()));
    assert!(refusal.contains("no answer within 500ms") && began.elapsed() < Duration::from_secs(10), "{refusal}");
    // Of the eight that 28 days take.
    assert!(proxy.requests().len() <= 4);

    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let refusal = shop.refusal(&recommend(&shop, &format!("http://{closed}")));
    assert!(refusal.contains("cannot be reached"), "{refusal}");
}

#[test]
fn what_can_be_done_without_is_a_warning() {
    let shop = Shop::open();
    let proxy = Proxy::start(&shop.prometheus, |_| Reaction::Warn("store eu-1 is down"));
    let text = shop.dir.transcript(&[&format!("{} --allow-partial", recommend(&shop, &proxy.url()))]);
    let warning = format!("warning: {}: Prometheus warned: store eu-1 is down\n", proxy.url());
    assert!(text.contains(&warning) && text.ends_with("[0]\n"), "{text}");

    let proxy = Proxy::start(&shop.prometheus, |request| {
        if request.form.contains("kube_") { Reaction::Answer("403 Forbidden", String::new()) } else { Reaction::Pass }
    });
    let text = shop.dir.transcript(&[&format!("replay -f web-cpu.json {}", shop.from(&proxy.url(), 4))]);
    for part in ["403 Forbidden", "the lag could not be measured, so 2m0s is assumed", "not compared with", "[0]\n"] {
        assert!(text.contains(part), "{text}");
    }
}
