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

/// The shapes of this class in the plot. The first path of a class is the legend's.
fn shapes(svg: &str, class: &str) -> Vec<String> {
    let opening = format!(r#"class="{class}" d=""#);
    let paths = svg.split(&opening).skip(2).map(|rest| rest.split('"').next().unwrap());
    paths.flat_map(|path| path.split_inclusive('z')).map(Into::into).collect()
}

#[test]
fn four_weeks_make_a_small_file_in_which_one_short_sample_shows() {
    let mut cores: Vec<_> = (0..80_640).map(|step: i32| 6.0 + f64::from((step % 2880 - 1440).abs()) / 200.0).collect();
    assert_eq!(shapes(&chart(&TestDir::with("usage"), &cores), "short"), [""; 0]);
    cores[30_000] = 60.0;
    let svg = chart(&TestDir::with("usage"), &cores);
    assert_snapshot!(shapes(&svg, "short").join(" "), @"M338 70H339V72H338z M337 82H340V258H337z M338 80l-5-8h10z");
    assert!(svg.len() < 30_000, "{} bytes", svg.len());
}

#[test]
fn a_little_time_over_the_red_line_in_every_column_stays_a_low_bar() {
    let dir = TestDir::with("usage");
    dir.edit("hpa-lean.yaml", "hpa-lean.yaml", &[("minReplicas: 2", "minReplicas: 20")]);
    let cores: Vec<_> = (0..18_200).map(|step| if step % 20 == 0 { 31.0 } else { 20.0 }).collect();
    let height = |shape: &String| {
        let numbers: Vec<i32> = shape.split(|c: char| !c.is_ascii_digit()).filter_map(|it| it.parse().ok()).collect();
        numbers[3] - numbers[1]
    };
    let tallest = shapes(&chart(&dir, &cores), "over").iter().map(height).max().unwrap();
    assert!(tallest < 10, "{tallest} pixels of the plot's 220");
}
