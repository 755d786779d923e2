//! What holds for every operation.

mod compatibility;
mod conformance;
mod hostile;
mod imports;
mod inventory;
mod parallel;
mod rbac;
mod released;
mod typed;
