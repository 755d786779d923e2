use insta::assert_snapshot;
use serde_json::{Value, json};

use super::fixtures::*;

fn workload(kind: &str, name: &str) -> Value {
    json!({"apiVersion": "apps/v1", "kind": kind, "metadata": {"namespace": "shop", "name": name}})
}

/// For each of these Deployments, the positions of its series by part, or the ambiguity.
fn found(names: &[&str], series: Value) -> Value {
    let objects: Vec<_> = names.iter().map(|name| workload("Deployment", name)).collect();
    let found = result("hpa.findUsage", &json!({"objects": objects, "series": series}));
    let parts = |usage: &Value| usage["parts"].as_array().unwrap().iter().map(|part| part["series"].clone()).collect();
    let brief = |usage: &Value| usage.get("ambiguity").cloned().unwrap_or_else(|| parts(usage));
    found["workloads"].as_array().unwrap().iter().map(brief).collect()
}

fn labelled(labels: Value) -> Value {
    json!({"source": "usage.json", "labels": labels})
}

fn column(heading: &str) -> Value {
    json!({"source": "usage.csv", "name": heading})
}

#[test]
fn an_autoscaler_without_a_namespace_scales_the_only_workload_of_that_name() {
    let deployment = |namespace, name| json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"namespace": namespace, "name": name}});
    let autoscaler = |name| {
        json!({
            "apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler", "metadata": {"name": name},
            "spec": {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": name}},
        })
    };
    let objects = [
        deployment("a", "only"),
        deployment("a", "twin"),
        deployment("b", "twin"),
        autoscaler("only"),
        autoscaler("twin"),
    ];
    let found = result("hpa.findUsage", &json!({"objects": objects}));
    assert_eq!(found["workloads"][0]["autoscalers"][0]["name"], "only");
    assert_eq!(found["orphans"][0]["name"], "twin");
}

#[test]
fn the_query_tells_workloads_apart() {
    let query =
        |objects: Value| result("hpa.findUsage", &json!({"objects": objects}))["query"].as_str().unwrap().to_owned();
    let several = json!([workload("Deployment", "web.v2"), workload("StatefulSet", "db")]);
    assert_snapshot!([query(json!([workload("Deployment", "web")])), query(several)].join("\n\n"));
}

#[test]
fn pods_are_parts_of_the_workload_that_they_are_named_after() {
    let pods = ["web-7d9f8b6c5-x2x4q", "web-api-5c7d-k8s9z", "web-7d9f8b6c5-b4n2m", "cart-5c7d-k8s9z"];
    let expected = json!([[[2], [0]], [[1]]]);
    assert_eq!(found(&["web", "web-api"], pods.map(|pod| labelled(json!({"pod": pod}))).into()), expected);
    assert_eq!(found(&["web", "web-api"], pods.map(column).into()), expected);
}

#[test]
fn a_label_a_legend_or_a_file_name_says_whose_a_series_is() {
    let series =
        json!([labelled(json!({"workload": "a"})), column("shop/b"), {"source": "week/c.json"}, column("cpu")]);
    assert_eq!(found(&["a", "b", "c", "d"], series), json!([[[0]], [[1]], [[2]], []]));
}

#[test]
fn the_only_workload_takes_nameless_pieces_but_not_what_is_another_s() {
    assert_eq!(found(&["web"], json!([labelled(json!({})), column("total-cpu-usage")])), json!([[[0, 1]]]));
    assert_eq!(found(&["web"], json!([labelled(json!({"workload": "api"}))])), json!([[]]));
    assert_eq!(found(&["web"], json!([labelled(json!({"namespace": "staging", "workload": "web"}))])), json!([[]]));
}

#[test]
fn usage_is_picked_from_the_columns_beside_it() {
    let columns = ["CPU requests", "CPU usage", "Memory usage", "Replicas"];
    assert_eq!(found(&["web"], columns.map(column).into()), json!([[[1]]]));
}

#[test]
fn nothing_is_added_up_that_might_count_twice() {
    let cases = [
        json!([column("a"), column("b")]),
        json!([labelled(json!({"pod": "web-0", "replica": "0"})), labelled(json!({"pod": "web-0", "replica": "1"}))]),
        json!([labelled(json!({"pod": "web-0", "container": "app"})), labelled(json!({"pod": "web-0"}))]),
        json!([column("web-0"), column("web")]),
    ];
    assert_snapshot!(cases.map(|series| found(&["web"], series)[0].as_str().unwrap().to_owned()).join("\n"));
}

/// As an API server names a Deployment's pod.
fn pod_of(name: &str, hash: &str) -> String {
    format!("{name}-{hash}-").chars().take(58).chain("x2x4q".chars()).collect()
}

#[test]
fn the_query_allows_for_pod_names_that_are_cut() {
    for (length, kept, rest) in [
        (46, 46, "-[bcdf4-9]+-"),
        (47, 47, "-([bcdf4-9]+-|[bcdf4-9]{10})"),
        (56, 56, "-([bcdf4-9]+-|[bcdf4-9]{1})"),
        (57, 57, "-"),
        (70, 58, ""),
    ] {
        let found = result("hpa.findUsage", &json!({"objects": [workload("Deployment", &"a".repeat(length))]}));
        let pods = format!("pod=~\"{}{rest}[a-z0-9]{{5}}\"", "a".repeat(kept));
        assert!(found["query"].as_str().unwrap().contains(&pods), "{length}: {found}");
    }
}

#[test]
fn a_pod_whose_name_is_cut_goes_to_the_only_workload_that_it_can_be_of() {
    for length in 40..70 {
        let name = format!("web-{}", "a".repeat(length - 4));
        let pod = pod_of(&name, "7d9f8b6c5d");
        for series in [labelled(json!({"pod": pod})), column(&pod)] {
            assert_eq!(found(&["web", &name], json!([series])), json!([[], [[0]]]), "{pod}");
        }
    }
    let [first, second] = ["x", "y"].map(|end| "a".repeat(58) + end);
    assert_eq!(found(&[&first, &second], json!([column(&pod_of(&first, "5c7d"))])), json!([[], []]));
}

#[test]
fn workloads_of_one_name_are_told_apart_by_their_pods_or_their_kind() {
    let objects = [workload("Deployment", "web"), workload("StatefulSet", "web")];
    let owners = |series: Value| {
        let found = result("hpa.findUsage", &json!({"objects": objects, "series": [series]}));
        let state = |usage: &Value| {
            usage["ambiguity"].as_str().map_or(usage["parts"].as_array().unwrap().len().to_string(), Into::into)
        };
        [0, 1].map(|position| state(&found["workloads"][position]))
    };
    for series in [column("web-7d9f8b6c5-x2x4q"), column("deployment/web"), labelled(json!({"deployment": "web"}))] {
        assert_eq!(owners(series), ["1", "0"]);
    }
    for series in [column("web-0"), labelled(json!({"workload": "web", "workload_type": "statefulset"}))] {
        assert_eq!(owners(series), ["0", "1"]);
    }
    assert!(
        owners(column("web")).iter().all(|it| it.contains("may be the usage of Deployment shop/web or StatefulSet"))
    );
}

#[test]
fn clusters_are_not_joined_though_they_come_in_different_files() {
    let of = |cluster| json!({"source": format!("{cluster}.json"), "labels": {"cluster": cluster, "workload": "web"}});
    assert_snapshot!(found(&["web"], json!([of("east"), of("west")]))[0], @r#""east.json: the series come from the clusters east and west, and each has an autoscaler of its own""#);
}

#[test]
fn memory_is_picked_from_the_columns_beside_it() {
    let series = ["CPU usage", "Memory requests", "Memory usage"].map(column);
    let found = result(
        "hpa.findUsage",
        &json!({"objects": [workload("Deployment", "web")], "series": series, "metric": "memory"}),
    );
    assert_eq!(found["workloads"][0]["parts"], json!([{"series": [2]}]));
}
