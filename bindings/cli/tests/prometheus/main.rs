//! The command and a real Prometheus. Here the printed query, and in the modules `--prometheus`.

mod access;
mod faults;
mod fetching;
mod proxy;
mod server;
mod shop;
#[allow(dead_code, reason = "the other tests of the command use the rest")]
#[path = "../commands/test_dir.rs"]
mod test_dir;

use std::collections::BTreeMap;

use serde_json::{Value, json};
use server::{Prometheus, Series};
use test_dir::TestDir;

const START: i64 = 1_799_107_200;
const END: i64 = START + 1200;
const MEMORY: f64 = 1e8;

/// What a Prometheus holds of one pod if it scrapes both cAdvisor and `/metrics/resource`.
fn scraped(cluster: &str, namespace: &str, pod: &str, containers: &[(&str, f64)]) -> Vec<Series> {
    let total = containers.iter().map(|(_, cores)| cores).sum();
    let of_cadvisor =
        containers.iter().chain(&[("POD", 0.01)]).copied().chain([("", total)]).map(|it| (it, "cadvisor"));
    let all =
        of_cadvisor.chain(containers.iter().map(|it| (*it, "resource"))).flat_map(|((container, cores), path)| {
            let mut labels = vec![
                ("cluster", cluster),
                ("namespace", namespace),
                ("pod", pod),
                ("container", container),
                ("metrics_path", path),
            ];
            labels
                .extend([("id", pod), ("image", "app:1"), ("cpu", "total")].into_iter().filter(|_| path == "cadvisor"));
            let series = |name, value: &dyn Fn(i64) -> f64| {
                let labels = labels.iter().copied().chain([("__name__", name)]).filter(|(_, value)| !value.is_empty());
                let times = (START - 300..=END).step_by(30);
                (
                    labels.map(|(key, value)| (key, value.into())).collect(),
                    times.map(|time| (time, value(time))).collect(),
                )
            };
            let used = |time| cores * (time - START + 86_400) as f64;
            [
                series("container_cpu_usage_seconds_total", &used),
                series("container_memory_working_set_bytes", &|_| MEMORY),
            ]
        });
    all.collect()
}

fn workload(kind: &str, namespace: &str, name: &str) -> Value {
    let group = if kind == "DeploymentConfig" { "apps.openshift.io" } else { "apps" };
    let containers = ["app", "proxy"].map(|name| json!({"name": name, "resources": {"limits": {"cpu": "1"}}}));
    json!({
        "apiVersion": format!("{group}/v1"), "kind": kind, "metadata": {"namespace": namespace, "name": name},
        "spec": {"replicas": 9, "template": {"spec": {"containers": containers}}},
    })
}

struct Session {
    prometheus: Prometheus,
    dir: TestDir,
}

impl Session {
    /// Puts the answer to the printed query into `usage.json`, and gives the query.
    fn export(&self, workloads: &[Value], flag: &str) -> String {
        self.dir.write("all.json", json!({"apiVersion": "v1", "kind": "List", "items": workloads}).to_string());
        let query = self.dir.output(&format!("recommend -f all.json {flag}"));
        self.dir.write("usage.json", self.prometheus.query_range(&query, START, END));
        query
    }

    /// The last value of each series, by its labels' values, to three decimals.
    fn values(&self) -> BTreeMap<String, f64> {
        let answer: Value = serde_json::from_str(&self.dir.read("usage.json")).unwrap();
        let last = |series: &Value| {
            let labels: Vec<_> =
                series["metric"].as_object().unwrap().values().map(|it| it.as_str().unwrap()).collect();
            let value: f64 = series["values"].as_array().unwrap().last().unwrap()[1].as_str().unwrap().parse().unwrap();
            (labels.join(" "), (value * 1000.0).round() / 1000.0)
        };
        answer["data"]["result"].as_array().unwrap().iter().map(last).collect()
    }
}

fn expected<const N: usize>(values: [(&str, f64); N]) -> BTreeMap<String, f64> {
    values.map(|(labels, value)| (labels.into(), value)).into()
}

#[test]
fn the_printed_query_gives_each_workload_its_own_usage_once() {
    let (session, long) = (Session { prometheus: Prometheus::start(), dir: TestDir::empty() }, "x".repeat(52));
    let cut = format!("{long}-7d9f8x2x4q");
    let pods: [(_, _, _, &[_]); 10] = [
        ("east", "shop", "web-7d9f8b6c5-x2x4q", &[("app", 0.5), ("proxy", 0.05)]),
        ("east", "shop", "web-5c7d9-b4n2m", &[("app", 0.7), ("proxy", 0.07)]),
        ("east", "shop", "web-api-5c7d9-k8s9z", &[("app", 0.3)]),
        ("east", "shop", "web-0", &[("app", 0.2)]),
        ("east", "shop", "legacy-12-x2x4q", &[("app", 0.4)]),
        ("east", "shop", "legacy-12-deploy", &[("deployment", 0.9)]),
        ("east", "shop", &cut, &[("app", 0.6)]),
        ("east", "staging", "web-7d9f8b6c5-zzzzz", &[("app", 0.9)]),
        ("east", "mail", "relay-5c7d9-k8s9z", &[("app", 0.1)]),
        ("west", "mail", "relay-5c7d9-b4n2m", &[("app", 0.8)]),
    ];
    session.prometheus.write(
        &pods.map(|(cluster, namespace, pod, containers)| scraped(cluster, namespace, pod, containers)).concat(),
    );
    let Session { prometheus, dir } = &session;

    let web = workload("Deployment", "shop", "web");
    session.export(std::slice::from_ref(&web), "--print-query=memory");
    assert_eq!(session.values(), expected([("east app shop", 2.0 * MEMORY), ("east proxy shop", 2.0 * MEMORY)]));
    let query = session.export(std::slice::from_ref(&web), "--print-query");
    assert_eq!(session.values(), expected([("east app shop", 1.2), ("east proxy shop", 0.12)]));

    // The day before the workload was there.
    dir.write("before.json", prometheus.query_range(&query, START - 2 * 86_400, START - 86_400));
    let advice = |files| dir.output(&format!("recommend -f all.json --window 20m -o json --usage {files}"));
    assert_eq!(advice("before.json usage.json"), advice("usage.json"));

    let others =
        [("Deployment", "web-api"), ("StatefulSet", "web"), ("DeploymentConfig", "legacy"), ("Deployment", &long)];
    let all = [&[web][..], &others.map(|(kind, name)| workload(kind, "shop", name))].concat();
    session.export(&all, "--print-query");
    let several = expected([
        ("east app shop web deployment", 1.2),
        ("east proxy shop web deployment", 0.12),
        ("east app shop web-api deployment", 0.3),
        ("east app shop web statefulset", 0.2),
        ("east app shop legacy deploymentconfig", 0.4),
        (&format!("east app shop {long} deployment"), 0.6),
    ]);
    assert_eq!(session.values(), several);
    let advised: Value = serde_json::from_str(&advice("usage.json")).unwrap();
    assert_eq!(advised["workloads"].as_array().unwrap().len(), all.len());

    let fleet = (0..300).map(|number| {
        workload("Deployment", &format!("team-{number}"), &format!("a-service-with-a-long-name-{number}"))
    });
    let query = session.export(&fleet.chain(all).collect::<Vec<_>>(), "--print-query");
    assert!(query.len() < 6000, "{} bytes", query.len());
    assert_eq!(session.values(), several);

    session.export(&[workload("Deployment", "mail", "relay")], "--print-query");
    assert_eq!(session.values(), expected([("east app mail", 0.1), ("west app mail", 0.8)]));
    let refusal = dir.transcript(&["recommend -f all.json --usage usage.json"]);
    assert!(refusal.contains("the series come from the clusters east and west"), "{refusal}");
    advice("usage.json --series west");
}
