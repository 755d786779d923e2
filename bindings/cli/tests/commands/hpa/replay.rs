use insta::assert_snapshot;

use crate::test_dir::TestDir;

#[test]
fn compares_autoscalers_and_workloads() {
    let dir = TestDir::with("usage");
    dir.write("next.yaml", dir.read("hpa.yaml").replace("Utilization: 50", "Utilization: 150"));
    dir.write("bigger.yaml", dir.read("deployment.yaml").replace("500m", "1"));
    dir.write("flags.yaml", "tolerance: 0.5\n");
    assert_snapshot!(dir.transcript(&[
        "replay -f deployment.yaml -f hpa.yaml --compare hpa-lean.yaml --usage grafana.csv",
        "replay -f deployment.yaml -f hpa.yaml --compare next.yaml --compare bigger.yaml --usage prometheus.json",
        "replay -f deployment.yaml -f hpa.yaml --usage grafana.csv --settings flags.yaml -o json",
    ]));
}

#[test]
fn refusals_name_the_manifest() {
    let dir = TestDir::with("usage");
    dir.write("upside-down.yaml", dir.read("hpa.yaml").replace("minReplicas: 3", "minReplicas: 30"));
    dir.write("misspelt.yaml", dir.read("hpa.yaml").replace("    name: checkout", "    name: chekout"));
    assert_snapshot!(dir.transcript(&[
        "replay -f deployment.yaml --usage grafana.csv",
        "replay -f hpa.yaml --usage grafana.csv",
        "replay -f deployment.yaml -f hpa.yaml --compare upside-down.yaml --usage grafana.csv",
        "replay -f deployment.yaml -f hpa.yaml --compare misspelt.yaml --usage grafana.csv",
    ]));
}

#[test]
fn the_flag_gives_manifests_their_namespace() {
    let dir = TestDir::with("usage");
    let runs = [
        "replay -f deployment.yaml hpa.yaml --compare hpa-lean.yaml --usage grafana.csv",
        "recommend -f deployment.yaml hpa.yaml --usage grafana.csv --window 1h -o yaml",
        "recommend -f deployment.yaml --print-query",
    ];
    let expected = runs.map(|run| dir.output(run));
    for file in ["deployment.yaml", "hpa.yaml"] {
        dir.edit(file, file, &[("  namespace: storefront\n", "")]);
    }
    assert_eq!(runs.map(|run| dir.output(&format!("{run} -n storefront"))), expected);
}
