use crate::upgrade;

table! {
    "upgrade.reconcileForceDrain" => upgrade::reconcile_force_drain, "The pods to delete from nodes whose drain is overdue";
}
