use insta::assert_snapshot;

use super::answer;
use crate::test_dir::TestDir;

fn chart(dir: &TestDir, cores: &[f64]) -> String {
    dir.write("usage.json", answer(&[("{}", 0, cores)]));
    dir.output("replay -f deployment.yaml -f hpa-lean.yaml --usage usage.json --chart chart.svg");
    dir.read("chart.svg")
}

#[test]
fn shows_usage_capacity_breaches_and_gaps_under_a_name_that_stays_text() {
    let dir = TestDir::with("usage");
    dir.write("hpa-lean.yaml", dir.read("hpa-lean.yaml").replace("checkout-lean", r#""<script>&\e""#));
    assert_snapshot!(chart(&dir, &[2.0, 2.0, 3.5, 5.0, 5.0, f64::NAN, 3.0, 3.0, 3.0, 2.0]));
}

#[test]
fn four_weeks_make_a_small_file_in_which_one_short_sample_shows() {
    let mut cores: Vec<_> = (0..80_640).map(|step: i32| 6.0 + f64::from((step % 2880 - 1440).abs()) / 200.0).collect();
    assert!(!chart(&TestDir::with("usage"), &cores).contains(r#"class="short" d="M3"#));
    cores[30_000] = 60.0;
    let svg = chart(&TestDir::with("usage"), &cores);
    assert!(svg.contains(r#"class="short" d="M338 62H339"#));
    assert!(svg.len() < 30_000, "{} bytes", svg.len());
}
