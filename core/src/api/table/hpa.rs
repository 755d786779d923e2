use crate::hpa;

table! {
    "hpa.simulate" => hpa::simulate, "Capacity, breaches and savings of one autoscaler config over a history of usage";
    "hpa.recommend" => hpa::recommend, "The cheapest minimum and CPU target that a history of usage allows";
    "hpa.reconcileRegistration" => hpa::reconcile_registration, "Gives a workload its PolicyRecommendation";
    "hpa.reconcileWorkload" => hpa::reconcile_workload, "Queues the recommendation of a workload whose maximum has changed";
    "hpa.reconcilePolicy" => hpa::reconcile_policy, "Queues the recommendations that a Policy bears on";
    "hpa.reconcileRecommendation" => hpa::reconcile_recommendation, "Recommends a config and moves a workload along the policy ladder";
    "hpa.reconcileEnforcement" => hpa::reconcile_enforcement, "Writes or withdraws a workload's HPA or ScaledObject";
    "hpa.checkBreach" => hpa::check_breach, "Queues a recommendation after a breach, or when it is due";
}
