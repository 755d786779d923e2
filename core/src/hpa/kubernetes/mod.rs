//! The decision of Kubernetes' own HorizontalPodAutoscaler.
