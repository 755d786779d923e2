//! `reckon recommend` and `reckon replay`.

mod chart;
mod files;
mod recommend;
mod replay;

/// Prometheus' answer with these series: labels as JSON, and samples 30 seconds apart from the step `first` on.
fn answer(series: &[(&str, usize, &[f64])]) -> String {
    let one = |(labels, first, cores): &(&str, usize, &[f64])| {
        let values =
            (*first..).zip(*cores).map(|(step, cores)| format!(r#"[{},"{cores}"]"#, 1_799_107_200 + 30 * step));
        format!(r#"{{"metric":{labels},"values":[{}]}}"#, values.collect::<Vec<_>>().join(","))
    };
    let result = series.iter().map(one).collect::<Vec<_>>().join(",");
    format!(r#"{{"status":"success","data":{{"resultType":"matrix","result":[{result}]}}}}"#)
}
