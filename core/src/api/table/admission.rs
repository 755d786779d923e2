use crate::admission;

table! {
    "admission.reads" => admission::reads, "Which other objects the review of a change looks at";
    "admission.review" => admission::review, "Whether a change to an object is denied, and what to warn of";
}
