table! {
    "hpa.decide" => crate::hpa::decide, "How many replicas Kubernetes' HorizontalPodAutoscaler asks for now, and why";
}
