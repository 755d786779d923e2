//! The admission review, beyond the verdicts that the corpus holds it to.

mod agreement;
mod findings;
mod gardener;
mod reads;
mod rivals;
mod undecodable;

use reckon_core::admission::{Review, ReviewRequest, review};
use reckon_core::kube::Json;
use reckon_tests::case::all_cases;
use serde_json::Value;

/// The corpus's requests that have a verdict, by name.
fn requests() -> impl Iterator<Item = (&'static str, ReviewRequest)> {
    let cases = all_cases().filter(|case| case.op == "admission.review" && case.expect.get("result").is_some());
    cases.map(|case| (case.name.as_str(), Json::from_value(&case.request).unwrap().decode().unwrap()))
}

fn reviewed(request: &Value) -> Review {
    review(&ReviewRequest::new(Json::from_value(request).unwrap())).unwrap()
}
