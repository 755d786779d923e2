//! What only the whole command shows of usage files: encodings, several files, and the choice of series.

use insta::assert_snapshot;

use super::answer;
use crate::test_dir::TestDir;

const REPLAY: &str = "replay -f deployment.yaml -f hpa-lean.yaml";

#[test]
fn every_encoding_of_a_spreadsheet_reads_the_same() {
    let dir = TestDir::with("usage");
    let german = format!("sep=;\r\nÜbersicht\r\n{}", dir.read("grafana.csv").replace(',', ";").replace('.', ","));
    let marked = format!("\u{feff}{german}");
    let encodings: [Vec<u8>; 4] = [
        marked.clone().into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        german.chars().map(|c| c as u8).collect(),
    ];
    for bytes in encodings {
        dir.write("saved.csv", bytes);
        assert_eq!(
            dir.output(&format!("{REPLAY} --usage saved.csv")),
            dir.output(&format!("{REPLAY} --usage grafana.csv"))
        );
    }
}

#[test]
fn files_that_overlap_are_one_series_in_any_order() {
    let (dir, cores) = (TestDir::with("usage"), [2.0, 3.0, f64::NAN, 9.0, 9.0, 12.0, 7.0, 3.0]);
    dir.write("whole.json", answer(&[("{}", 0, &cores)]));
    dir.write("early.json", answer(&[("{}", 0, &cores[..5])]));
    dir.write("late.json", answer(&[("{}", 3, &cores[3..])]));
    let replay = |files| dir.run(&format!("{REPLAY} -o json --usage {files}"));
    assert!(replay("whole.json").status.success());
    assert_eq!(replay("late.json early.json"), replay("whole.json"));
}

#[test]
fn a_doubt_names_the_file_and_the_way_out() {
    let dir = TestDir::with("usage");
    dir.write("empty.csv", "");
    dir.write("dates.csv", "Time,cpu\n01/02/2027 10:00,1\n01/02/2027 10:01,2\n");
    dir.write("zones.csv", "Time,east,west\n1799107200,1,8\n1799107230,1,-8\n");
    dir.write("other.json", answer(&[(r#"{"workload":"cart"}"#, 0, &[1.0, 2.0])]));
    dir.write("nan.json", answer(&[("{}", 0, &[f64::NAN; 2])]));
    let runs = [
        "empty.csv",
        "dates.csv",
        "dates.csv --date-order dmy --timezone Europe/Zurich",
        "zones.csv",
        "zones.csv --series east",
        "zones.csv --series north",
        "zones.csv --sum",
        "other.json",
        "other.json --sum",
        "nan.json",
    ];
    let runs = runs.map(|usage| format!("{REPLAY} --usage {usage}"));
    assert_snapshot!(dir.transcript(&runs.each_ref().map(String::as_str)));
}

#[test]
fn a_series_that_fits_two_workloads_is_reported_once() {
    let dir = TestDir::with("usage");
    let as_rollout = [("apps/v1", "argoproj.io/v1alpha1"), ("kind: Deployment", "kind: Rollout")];
    dir.edit("deployment.yaml", "rollout.yaml", &as_rollout);
    dir.edit("hpa-lean.yaml", "rollout-hpa.yaml", &as_rollout);
    dir.write("usage.json", answer(&[(r#"{"workload":"checkout"}"#, 0, &[1.0, 2.0])]));
    for command in ["recommend", "replay -f hpa.yaml rollout-hpa.yaml"] {
        let output = dir.run(&format!("{command} -f deployment.yaml rollout.yaml --usage usage.json"));
        let errors = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), errors.matches("may be the usage of").count()), (Some(2), 1), "{errors}");
    }
}

#[test]
fn an_empty_day_is_a_gap_and_a_partial_one_a_warning() {
    let dir = TestDir::with("usage");
    dir.write("empty.json", answer(&[]));
    dir.write("partial.json", answer(&[("{}", 0, &[2.0, 3.0])]).replacen('{', r#"{"isPartial":true,"#, 1));
    let runs = ["empty.json partial.json", "empty.json"].map(|usage| format!("{REPLAY} --usage {usage}"));
    assert_snapshot!(dir.transcript(&runs.each_ref().map(String::as_str)));
}

#[test]
fn memory_reads_the_same_in_any_unit_and_from_beside_the_cpu() {
    let dir = TestDir::with("usage");
    let memory = "  metrics:\n    - {type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 1Gi}}}\n";
    dir.edit("hpa-lean.yaml", "hpa-lean.yaml", &[("  metrics:\n", memory)]);
    dir.write("both.csv", "Time,CPU usage,Memory usage (MiB)\n1799107200,1,5120\n1799107230,1,5120\n");
    dir.write("cells.csv", "Time,used\n1799107200,5 GiB\n1799107230,5 GiB\n");
    dir.write("bytes.json", answer(&[(r#"{"__name__":"working_set_bytes"}"#, 0, &[5_368_709_120.0; 2])]));
    for file in ["both.csv", "cells.csv", "bytes.json"] {
        let replay = dir.output(&format!("{REPLAY} --usage both.csv -o json --metric memory={file}"));
        assert!(replay.contains(r#""mostReplicas": 5,"#), "{file}: {replay}");
    }
    assert_eq!(dir.status(&format!("{REPLAY} --usage both.csv --metric bytes.json")), 2);
}
