use crate::hpa;

table! {
    "hpa.simulate" => hpa::simulate, "Capacity, breaches and savings of one autoscaler config over a history of usage";
    "hpa.recommend" => hpa::recommend, "The cheapest minimum and CPU target that a history of usage allows";
}
