use crate::api;

table! {
    "plan" => api::plan, "What all controllers would do now, until nothing more changes";
    "reads" => api::reads, "The objects that a host must load for one pass of a reconciler";
    "watches" => api::watches, "The objects that a host must watch for a reconciler";
    "triggerReads" => api::trigger_reads, "The objects that a host must load before it asks for a change's triggers";
    "triggers" => api::triggers, "The reconcilers that a change of one object wakes";
}
