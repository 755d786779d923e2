use crate::latency;

table! {
    "latency.checkRejection" => latency::check_rejection, "Whether a change of worker latency profile is refused";
    "latency.matchRevisions" => latency::match_revisions, "Whether a profile has reached every control plane node";
    "latency.observe" => latency::observe, "The arguments that the profile gives an operand now";
    "latency.reconcile" => latency::reconcile, "One pass over an operator's latency profile conditions";
}
