table! {
    "hpa.decide" => crate::hpa::decide, "How many replicas Kubernetes' HorizontalPodAutoscaler asks for now, and why";
    "hpa.replay" => crate::hpa::replay, "What a HorizontalPodAutoscaler would have done over a history of usage";
    "hpa.advise" => crate::hpa::advise, "A HorizontalPodAutoscaler for a workload's manifest, checked by replay";
    "hpa.findUsage" => crate::hpa::find_usage, "The PromQL for workloads' usage, and which series belongs to which";
}
