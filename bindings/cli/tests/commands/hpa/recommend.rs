use insta::assert_snapshot;
use serde_json::Value;

use super::answer;
use crate::test_dir::TestDir;

#[test]
fn the_example() {
    assert_snapshot!(TestDir::with("usage").transcript(&[
        "recommend -f deployment.yaml --usage prometheus.json",
        "recommend -f deployment.yaml -f hpa-lean.yaml --usage grafana.csv --window 1h --lag 1m -o yaml",
        "recommend -f deployment.yaml --print-query",
        "recommend --print-query",
    ]));
}

#[test]
fn the_printed_autoscaler_replays_as_the_advice_says() {
    let dir = TestDir::with("usage");
    let json = |arguments| serde_json::from_str::<Value>(&dir.output(arguments)).unwrap();
    dir.write("new.yaml", dir.output("recommend -f deployment.yaml --usage prometheus.json -o yaml"));
    let advice = json("recommend -f deployment.yaml --usage prometheus.json -o json");
    let replays = json("replay -f deployment.yaml -f new.yaml --usage prometheus.json -o json");
    for (figure, value) in advice["workloads"][0]["replay"].as_object().unwrap() {
        assert_eq!(replays["replays"][0][figure], *value, "{figure}");
    }
}

#[test]
fn no_fallback_and_no_thin_history_is_silent() {
    let dir = TestDir::with("usage");
    dir.write("two.csv", "Time,cpu\n2027-01-01 00:00,4\n2027-01-08 00:00,5\n");
    dir.write("three.csv", "Time,cpu\n2027-01-01 00:00:00,4\n2027-01-01 00:00:30,4\n2027-01-08 00:01:00,5\n");
    assert_snapshot!(dir.transcript(&[
        "recommend -f deployment.yaml --usage grafana.csv",
        "recommend -f deployment.yaml --usage prometheus.json --max 5 -o yaml",
        "recommend -f deployment.yaml --usage two.csv",
        "recommend -f deployment.yaml --usage three.csv",
    ]));
}

#[test]
fn of_many_workloads_one_that_fails_does_not_stop_the_others() {
    let dir = TestDir::with("usage");
    let named = |name| dir.read("deployment.yaml").replace("checkout", name);
    let without_cpu = named("mail").replace("cpu:", "memory:");
    dir.write("all.yaml", [named("cart"), named("idle"), without_cpu, named("search")].join("---\n"));
    dir.write(
        "all.json",
        answer(&[
            (r#"{"workload":"cart"}"#, 0, &[4.0, 5.0, 6.0, 5.0]),
            (r#"{"workload":"mail"}"#, 0, &[1.0; 4]),
            (r#"{"workload":"other"}"#, 0, &[1.0; 4]),
            (r#"{"pod":"search-7d9f8-x2x4q"}"#, 0, &[5.0; 4]),
            (r#"{"pod":"search-7d9f8-b4n2m"}"#, 2, &[5.0; 2]),
        ]),
    );
    assert_snapshot!(dir.transcript(&["recommend -f all.yaml --usage all.json --window 2m"]));
}

#[test]
fn refusals_say_what_to_pass() {
    let dir = TestDir::with("usage");
    dir.write("open.yaml", dir.read("deployment.yaml").replace("  replicas: 20\n", ""));
    assert_snapshot!(dir.transcript(&[
        "recommend -f hpa.yaml --usage prometheus.json",
        "recommend -f open.yaml --usage prometheus.json",
        "recommend -f deployment.yaml --usage prometheus.json --window 1m",
        "recommend -f deployment.yaml --usage prometheus.json --red-line 75",
    ]));
}

#[test]
fn a_budget_gives_the_cheapest_autoscaler_beside_today_s() {
    let run = |flags| format!("recommend -f deployment.yaml hpa.yaml --usage grafana.csv --window 1h {flags}");
    let runs = [
        "--allow-short 0s",
        "--allow-over-red-line 1m --exclude 2027-01-05T20:20:00Z/2027-01-05T20:40:00Z -o yaml",
        "--allow-short=-1m",
        "--exclude 2027-01-05T20:20:00Z",
    ];
    assert_snapshot!(TestDir::with("usage").transcript(&runs.map(run).each_ref().map(String::as_str)));
}

#[test]
fn the_command_gives_the_core_all_that_bears_on_a_workload() {
    let dir = TestDir::with("usage");
    let beside = |kind: &str, spec: &str| {
        format!("kind: {kind}\nmetadata: {{name: it, labels: {{app: checkout}}}}\nspec: {spec}\n")
    };
    let containers = "{containers: [{name: app}, {name: proxy, resources: {limits: {cpu: 500m}}}]}";
    dir.write("pod.yaml", format!("apiVersion: v1\n{}", beside("Pod", containers)));
    dir.write(
        "budget.yaml",
        format!("apiVersion: policy/v1\n{}", beside("PodDisruptionBudget", "{minAvailable: 7, selector: {}}")),
    );
    dir.write(
        "usage.json",
        answer(&[(r#"{"container":"app"}"#, 0, &[4.0; 4]), (r#"{"container":"proxy"}"#, 0, &[2.0; 4])]),
    );
    assert_snapshot!(dir.transcript(&[
        "recommend -f deployment.yaml hpa.yaml --usage usage.json --window 2m",
        "recommend -f deployment.yaml hpa.yaml pod.yaml budget.yaml --usage usage.json --window 2m",
    ]));
}

#[test]
fn an_autoscaler_with_a_misspelt_target_is_named() {
    let dir = TestDir::with("usage");
    dir.write("hpa.yaml", dir.read("hpa.yaml").replace("name: checkout", "name: chekout"));
    let printed = dir.transcript(&["recommend -f deployment.yaml hpa.yaml --usage prometheus.json"]);
    assert!(printed.contains("warning: HorizontalPodAutoscaler storefront/chekout scales no Deployment"), "{printed}");
}
