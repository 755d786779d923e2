//! What Gardener updates without an edit: one maintenance of a Shoot ([`maintain`]), and night after night of a
//! fleet's ([`calendar`]).
//!
//! It follows `gardener/gardener` at `b312835d1784`: `pkg/controllermanager/controller/{shoot/maintenance,namespacedcloudprofile}`,
//! `pkg/api/core/{v1beta1/helper,validation}`, `pkg/apis/utils/timewindow` and `plugin/pkg/shoot/{mutator,validator}`.

mod calendar;
mod decision;
mod forecast;
mod operations;
mod targets;
mod timeline;
mod window;

pub use calendar::{MaintenanceCalendar, MaintenanceCalendarRequest, MaintenanceNight, ShootMaintenance, calendar};
pub use decision::{PoolUpdate, UpdateFailure, UpdateReason, VersionUpdate};
pub use forecast::{MaintainRequest, MaintenanceForecast, maintain};
pub use timeline::{MaintenanceProblem, MaintenanceProblemKind, VersionMove};
pub use window::MaintenanceWindow;

pub(crate) use decision::MAX_SKEW;
pub(crate) use timeline::Steps;
pub(super) use timeline::{Timeline, unnamed_version};
pub(super) use window::DailyWindow;
