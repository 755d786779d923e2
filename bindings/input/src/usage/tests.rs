use insta::assert_snapshot;
use jiff::tz::TimeZoneDatabase;
use reckon_core::hpa::{SumUsageRequest, UsagePiece, UsagePoint, sum_usage};
use reckon_core::kube::Time;

use super::*;

/// 2027-01-13 10:00:00 UTC.
const START: i64 = 1_799_834_400;

fn points(text: &str, locale: &Locale) -> Result<Vec<UsagePoint>, String> {
    let series = parse(text, locale)?.series.remove(0);
    series.fault.map_or(Ok(series.points), Err)
}

/// Samples 30 seconds apart, from `offset` seconds after the start.
fn run(offset: i64, cores: &[f64]) -> Vec<UsagePoint> {
    let point =
        |(index, cores): (i64, &f64)| UsagePoint::new(Time::from_unix(START + offset + 30 * index), *cores).unwrap();
    (0..).zip(cores).map(point).collect()
}

fn table(times: [&str; 2]) -> String {
    format!("Time,cpu\n\"{}\",1\n\"{}\",2\n", times[0], times[1])
}

#[test]
fn every_form_of_one_series_reads_the_same() {
    for text in [
        "\"Time\",\"cpu\"\n2027-01-13 10:00:00,1.25\n2027-01-13 10:00:30,1234.5\n",
        "sep=;\r\nTime;cpu\r\n13.01.2027 10:00:00;1,25\r\n13.01.2027 10:00:30;1.234,5\r\n",
        "Time\tcpu\r1799834400000\t1.25\r1799834430000\t1,234.5",
        "1799834400,1.25\n1799834430,1.2345e3\n",
        "cpu, time\n\"1,234.5\", 1799834430\n1.25, \"1799834400\"\n",
        "Time,cpu\n1799834400,1250m\n1799834430,1.2345 K\n",
        "Time,CPU (millicores)\n1799834400,\"1,250\"\n1799834430,1234500\n",
        "Time,cpu\n,m\n1799834400,1250\n1799834430,1234.5 cores\n",
        "Date,Time,cpu,note\n2027-01-13,10:00:00,1.25,calm\n2027-01-13,10:00:30,1234.5,\n",
        "Series;Time;Value\nweb;2027-01-13T11:00:00+01:00;1,25\nweb;2027-01-13T11:00:30+01:00;1\u{a0}234,5\n",
        "CPU report\nExported,2027-02-01\n\nTime,cpu,\n1799834400,1.25,\n,,\n1799834430,1234.5,\nTotal,1235.75,\n",
        r#"{"status":"success","data":{"result":[{"metric":{},"values":[[1799834400.001,"1.25"],[1799834430,"1234.5"]]}]}}"#,
        r#"[{"values":[["1799834400",1.25],[1799834430,1234.5],[1799834430,1234.5]]}]"#,
    ] {
        assert_eq!(points(text, &Locale::default()), Ok(run(0, &[1.25, 1234.5])), "{text}");
    }
}

#[test]
fn every_form_of_a_time_reads_the_same() {
    for times in [
        ["2027-01-13T10:00:00Z", "2027-01-13T10:00:30.000Z"],
        ["2027/01/13 10:00", "2027-01-13 15:30:30 +0530 IST"],
        ["1/13/2027 10:00:00 AM", "1/13/27 10:00:30"],
        ["13/01/2027 10:00:00", "13/01/2027, 10:00:30 UTC"],
        ["13 Jan 2027 10:00:00", "Wed, January 13, 2027 10:00:30 GMT"],
        ["46400.416666667", "46400,417013889"],
        ["1799834400000000", "1799834430000000000"],
    ] {
        assert_eq!(points(&table(times), &Locale::default()), Ok(run(0, &[1.0, 2.0])), "{times:?}");
    }
}

#[test]
fn options_settle_what_a_file_leaves_open() {
    let first = |text: &str, locale| points(text, &locale).unwrap()[0];
    let dates = table(["01/02/2027 00:00", "01/02/2027 00:01"]);
    let ordered = |order| first(&dates, Locale { date_order: Some(order), ..Locale::default() }).time;
    assert_eq!(ordered(DateOrder::Dmy).to_string(), "2027-02-01T00:00:00Z");
    assert_eq!(ordered(DateOrder::Mdy).to_string(), "2027-01-02T00:00:00Z");

    let marked =
        |mark| first("Time,cpu\n1799834400,\"1,250\"", Locale { decimal: Some(mark), ..Locale::default() }).cores;
    assert_eq!([Decimal::Comma, Decimal::Point].map(marked), [1.25, 1250.0].map(Some));
}

#[test]
fn the_hour_that_comes_twice_is_read_in_order() {
    let rows = ["01:30", "02:00", "02:30", "02:00", "02:30", "03:00"].map(|time| format!("2027-10-31 {time},1\n"));
    let locale = Locale { zone: TimeZoneDatabase::bundled().get("Europe/Zurich").unwrap(), ..Locale::default() };
    let points = points(&rows.concat(), &locale).unwrap();
    assert_eq!(Vec::from_iter(points.windows(2).map(|pair| pair[1].time.unix() - pair[0].time.unix())), [1800; 5]);
}

#[test]
fn legends_and_key_columns_give_labels() {
    let wide = "Time,\"{pod=\"\"web-0\"\"}\",\"{pod=\"\"web-1\"\"}\"\n1799834400,1,\n1799834430,1,2\n";
    let long = "pod,time,cores\nweb-0,1799834400,1\nweb-1,1799834400,null\n";
    for text in [wide, long] {
        let traces = parse(text, &Locale::default()).unwrap().series;
        let brief = traces.iter().map(|trace| (trace.identity.labels["pod"].as_str(), trace.points[0]));
        assert_eq!(
            Vec::from_iter(brief),
            [("web-0", run(0, &[1.0])[0]), ("web-1", UsagePoint::absent(Time::from_unix(START)))]
        );
    }
}

#[test]
fn pieces_overlap_once_and_parts_add_up() {
    let piece = UsagePiece::new;
    let (early, late) = (run(0, &[1.0, 2.0, f64::NAN, 3.0]), run(61, &[5.0, 4.0, 4.0, 4.0]));
    let (other, lone) = (run(120, &[10.0, f64::NAN]), run(210, &[7.0]));
    let pieces = vec![piece(0, "b", late), piece(1, "a", other), piece(0, "a", early), piece(1, "c", lone)];
    let sum = sum_usage(&SumUsageRequest::new(pieces)).unwrap();
    assert_eq!(sum.usage.values, [Some(1.0), Some(2.0), Some(5.0), Some(4.0), Some(14.0), None, None, Some(7.0)]);
    assert_eq!(sum.warnings, ["a, b: in 1 of the steps of 30s there are samples that differ; the largest counts"]);
}

#[test]
fn refusals_name_the_place_and_the_cause() {
    let answer = |series: &str| format!(r#"{{"data":{{"result":[{series}]}}}}"#);
    let cells = |first: &str, second: &str| format!("Time,cpu\n1799834400,{first}\n\n1799834430,{second}\n");
    let texts = [
        " \n".into(),
        "<!DOCTYPE html>".into(),
        "Time,cpu\n".into(),
        "cpu\n1.5\n2.5\n".into(),
        table(["01/02/2027 10:00", "01/02/2027 10:01"]),
        table(["2027-02-28 10:00", "2027-02-30 10:00"]),
        table(["2027-01-13 10:00", "2027-01-13 10:00"]),
        table(["2027-01-13 10:00 CET", "2027-01-13 10:01"]),
        table(["2027-01-13 10:00", "yesterday"]),
        "Time,cpu\n1799834400,1\n1799834460,1\n1799834430,1\n".into(),
        ["1799834400,1\n", "1799834430,1\n", "1799834460,2\n"].map(|row| row.repeat(2)).concat(),
        "Time,CPU %\n1799834400,50\n".into(),
        cells("", ""),
        cells("1", "-0.5"),
        cells("1", "+Inf"),
        cells("1", "#DIV/0!"),
        cells("1", "1,5"),
        cells("1.5", "\"1,5\""),
        cells("1", "\"1,250\""),
        cells("45%", "50%"),
        cells("120 MiB", "130 MiB"),
        r#"{"status":"error","errorType":"bad_data","error":"exceeded maximum resolution of 11,000 points"}"#.into(),
        r#"{"kind":"Deployment"}"#.into(),
        r#"{"data":{"result":[{"values":[[1799834400,"1"]"#.into(),
        answer(r#"{"value":[1799834400,"1"]}"#),
        answer(r#"{"metric":{"__name__":"container_cpu_usage_seconds_total"},"values":[]}"#),
        answer(r#"{"values":[[1799834400,"1"],[1799834430,"-1"]]}"#),
        answer(r#"{"values":[[1799834400,"1"],[1799834460,"1"],[1799834430,"1"]]}"#),
    ];
    assert_snapshot!(texts.map(|text| points(&text, &Locale::default()).unwrap_err()).join("\n"));
}

#[test]
fn a_damaged_file_is_refused_or_gives_real_amounts() {
    let samples =
        ["sep=;\nDate;Time;cpu (m)\n13.01.27;1:00:00,5 pm +01;1.234,5e1 m\n", r#"[{"values":[[1e9,"1"],[2e9,"2"]]}]"#];
    for sample in samples {
        for at in 0..sample.len() {
            let changed = ["", "é", "’", ":", ",", "\"", "\n", "-", "99999999999"]
                .map(|new| [&sample[..at], new, &sample[at + 1..]].concat());
            for text in changed.iter().map(String::as_str).chain([&sample[..at]]) {
                let outcome = points(text, &Locale::default())
                    .ok()
                    .and_then(|points| sum_usage(&SumUsageRequest::new(vec![UsagePiece::new(0, "f", points)])).ok());
                let cores = outcome.map(|sum| sum.usage.values).unwrap_or_default();
                assert!(cores.iter().flatten().all(|cores| cores.is_finite() && *cores >= 0.0), "{text}");
            }
        }
    }
}
