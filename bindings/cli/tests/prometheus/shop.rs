//! A Prometheus with the last four hours of two clusters, and a folder with the manifests of their workloads.

use std::time::SystemTime;

use reckon_core::kube::Time;
use serde_json::{Value, json};

use crate::server::{Prometheus, Series};
use crate::test_dir::TestDir;

pub const HOUR: i64 = 3600;

pub struct Shop {
    pub prometheus: Prometheus,
    pub dir: TestDir,
    pub start: i64,
    pub end: i64,
}

impl Shop {
    /// `web` has a wave of usage, scales on memory too, and started ten pods. `db` uses 1.9 cores throughout.
    pub fn open() -> Self {
        let end = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() as i64 / 300 * 300;
        let shop = Self { prometheus: Prometheus::start(), dir: TestDir::empty(), start: end - 4 * HOUR, end };
        shop.prometheus.write(&[shop.usage(), shop.replicas(), shop.startups()].concat());
        shop.dir.write("web.json", manifests("Deployment", "web", &["cpu", "memory"]));
        shop.dir.write("web-cpu.json", manifests("Deployment", "web", &["cpu"]));
        shop.dir.write("db.json", manifests("StatefulSet", "db", &["cpu"]));
        shop
    }

    /// The flags for the last hours of the cluster `east`.
    pub fn from(&self, url: &str, hours: i64) -> String {
        let until = Time::from_unix(self.end);
        format!("--prometheus {url} --prometheus-label cluster=east --period {hours}h --until {until}")
    }

    /// The one line of a run that ends with 2 and has no answer.
    pub fn refusal(&self, arguments: &str) -> String {
        let printed = self.dir.run(arguments);
        let line = String::from_utf8(printed.stderr).unwrap();
        assert_eq!((printed.status.code(), printed.stdout.len(), line.lines().count()), (Some(2), 0, 1), "{line}");
        line
    }

    /// `value` is told the seconds since the start.
    fn series(&self, name: &str, labels: &[(&'static str, &str)], value: impl Fn(i64) -> Option<f64>) -> Series {
        let labels = labels.iter().copied().chain([("__name__", name), ("namespace", "shop")]);
        let samples = (self.start - 300..=self.end).step_by(30).filter_map(|at| Some((at, value(at - self.start)?)));
        (labels.map(|(key, value)| (key, value.into())).collect(), samples.collect())
    }

    pub fn usage(&self) -> Vec<Series> {
        let pods = [
            ("east", "web-7d9f8b6c5-x2x4q", 1.5, 1.0),
            ("east", "web-7d9f8b6c5-b4n2m", 0.8, 0.5),
            ("east", "db-0", 1.9, 0.0),
            ("west", "web-7d9f8b6c5-zzzzz", 5.0, 0.0),
        ];
        let of_pod = |(cluster, pod, cores, swing): (&str, &str, f64, f64)| {
            let labels = [("cluster", cluster), ("pod", pod), ("container", "app")];
            let used = |at: i64| Some(cores * (at + HOUR) as f64 + swing * 900.0 * (at as f64 / 900.0).sin());
            [
                self.series("container_cpu_usage_seconds_total", &labels, used),
                self.series("container_memory_working_set_bytes", &labels, |at| Some(1e9 + 2e4 * at as f64)),
            ]
        };
        pods.into_iter().flat_map(of_pod).collect()
    }

    /// `db` had 4 replicas, and 6 in the last hour. Two copies of kube-state-metrics say so.
    fn replicas(&self) -> Vec<Series> {
        let of_copy = |instance| {
            let labels = [("cluster", "east"), ("statefulset", "db"), ("instance", instance)];
            self.series("kube_statefulset_replicas", &labels, |at| Some(if at > 3 * HOUR { 6.0 } else { 4.0 }))
        };
        let web =
            self.series("kube_deployment_spec_replicas", &[("cluster", "east"), ("deployment", "web")], |_| Some(7.0));
        vec![of_copy("a"), of_copy("b"), web]
    }

    /// Ten pods take 10 to 100 seconds, and each recovers from a failed probe after 20 minutes. None of the others counts.
    fn startups(&self) -> Vec<Series> {
        let new = (1..=10).map(|nth| ("east", format!("web-7d9f8b6c5-new{nth:02}"), nth * 600, nth * 10, 1.0));
        let others = [
            ("east", "web-7d9f8b6c5-older".into(), -48 * HOUR, 500, 1.0),
            ("east", "web-7d9f8b6c5-never".into(), 600, 1, 0.0),
            ("east", "web-api-5c7d9-k8s9z".into(), 600, 500, 1.0),
            ("west", "web-7d9f8b6c5-zzzzz".into(), 600, 500, 1.0),
        ];
        let of_pod = |(cluster, pod, made, takes, is_ready): (&str, String, i64, i64, f64)| {
            let labels = [("cluster", cluster), ("pod", &pod), ("uid", &pod), ("condition", "true")];
            let time = |seconds| (self.start + made + seconds) as f64;
            let ready = |at| (at >= made + takes).then(|| time(if at < made + 1200 { takes } else { 1200 }));
            [
                self.series("kube_pod_created", &labels[..3], |at| (at >= made).then(|| time(0))),
                self.series("kube_pod_status_ready_time", &labels[..3], ready),
                self.series("kube_pod_status_ready", &labels, |at| ready(at).map(|_| is_ready)),
            ]
        };
        new.chain(others).flat_map(of_pod).collect()
    }
}

fn manifests(kind: &str, name: &str, resources: &[&str]) -> String {
    let (metadata, size) = (json!({"namespace": "shop", "name": name}), json!({"cpu": "1", "memory": "1Gi"}));
    let target = json!({"type": "Utilization", "averageUtilization": 50});
    let metrics: Vec<Value> = resources
        .iter()
        .map(|name| json!({"type": "Resource", "resource": {"name": name, "target": target}}))
        .collect();
    let containers = json!([{"name": "app", "resources": {"requests": size, "limits": size}}]);
    let workload = json!({
        "apiVersion": "apps/v1", "kind": kind, "metadata": metadata,
        "spec": {"replicas": 9, "template": {"spec": {"containers": containers}}},
    });
    let autoscaler = json!({
        "apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler", "metadata": metadata,
        "spec": {
            "scaleTargetRef": {"apiVersion": "apps/v1", "kind": kind, "name": name},
            "minReplicas": 2, "maxReplicas": 20, "metrics": metrics,
        },
    });
    json!({"apiVersion": "v1", "kind": "List", "items": [workload, autoscaler]}).to_string()
}
