use crate::api;

table! {
    "plan" => api::plan, "What all controllers would do now, until nothing more changes";
    "reads" => api::reads, "The objects that a host must load for one pass of a reconciler";
    "triggers" => api::triggers, "The reconcilers that a change of one object wakes";
}
