//! `reckon check`: the admission review, on files.

mod report;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::slice;

use reckon_core::admission::{self, CheckRequest, CheckedObject, Settings};
use reckon_core::api::{ClusterAnswer, InventoryPurpose, InventoryRequest};
use reckon_core::kube::Time;
use reckon_input::FleetFolder;

use crate::error::{Error, Result, Status};
use crate::fleet::{self, Clusters, Question};
use crate::input::{self, Manifests, Namespace};
use crate::output::{self, Format};
use report::Report;

/// Run the admission rules on manifests, before they reach a cluster
#[derive(clap::Args)]
#[command(after_help = "\
Each object is checked as a create, or as an update if --old or the live cluster has one of the same \
kind and name. Rules can also read the other objects that you give.

Examples:
  reckon check -f manifests/
  git show main:shoot.yaml | reckon check -f shoot.yaml --old -
  reckon check --live -f manifests/
  reckon check --fleet rendered/ --old dumps/

Exit status: 0 allowed, perhaps with warnings; 1 denied; 2 bad input.")]
pub(crate) struct Check {
    #[command(flatten)]
    clusters: Clusters,
    /// The objects as they are now: files, folders, or - for standard input. With --fleet, a folder with the same layout
    #[arg(long, value_name = "PATH", num_args = 1..)]
    old: Vec<PathBuf>,
    /// Check objects that are only in --old as deletions
    #[arg(long, requires = "old")]
    prune: bool,
    #[command(flatten)]
    namespace: Namespace,
    /// The time to check at, such as 2027-01-05T21:00:00Z [default: now]
    #[arg(long, value_name = "TIME", value_parser = input::time)]
    now: Option<Time>,
    /// A YAML or JSON file with `rules` (sets each rule id to deny, warn or off) and `warnOnly`
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    #[arg(short, long, value_enum, default_value_t, help = Format::HELP)]
    output: Format,
}

impl Check {
    pub(crate) fn run(mut self) -> Result<Status> {
        self.old.retain(|path| !input::is_nothing(path));
        if self.clusters.is_live() && !self.old.is_empty() {
            return Err(Error::at(
                "--old",
                "the old objects are read from the cluster; to read them from files, add --live=false",
            ));
        } else if self.clusters.is_live() && !self.clusters.has_files() {
            return Err(Error::Usage("give the manifests to check with --filename PATH".into()));
        }
        let settings: Settings = input::settings(self.settings.as_deref())?;
        settings.check().map_err(|error| Error::at("--settings", error))?;
        let mut request = CheckRequest::new(Vec::new());
        (request.prune, request.namespace) = (self.prune, self.namespace.given());
        (request.now, request.settings) = (Some(input::or_now(self.now)), settings);
        let old_fleet = self.clusters.folder().map(|folder| self.old_fleet(folder)).transpose()?.unwrap_or_default();
        Ok(self.clusters.answer(&Checking { request, old: &self.old, old_fleet }, self.output)?.into())
    }

    /// Where each cluster's old objects are.
    fn old_fleet(&self, new: &Path) -> Result<BTreeMap<String, PathBuf>> {
        let old: BTreeMap<_, _> = match self.old.as_slice() {
            [] => return Ok(BTreeMap::new()),
            [folder] => FleetFolder::read(folder)?.clusters.into_iter().collect(),
            _ => return Err(Error::at("--old", "must be one folder with --fleet")),
        };
        let new: BTreeMap<_, _> = FleetFolder::read(new)?.clusters.into_iter().collect();
        if !old.keys().any(|name| new.contains_key(name)) {
            return Err(Error::at("--old", "has none of the clusters that are in --fleet"));
        }
        for name in new.keys().filter(|name| !old.contains_key(*name)) {
            fleet::warn(Some(name), &"--old does not have it, so its objects are checked as new");
        }
        for name in old.keys().filter(|name| self.prune && !new.contains_key(*name)) {
            fleet::warn(Some(name), &"only --old has it, and the removal of a whole cluster is not checked");
        }
        Ok(old)
    }
}

struct Checking<'a> {
    /// Without its objects.
    request: CheckRequest,
    old: &'a [PathBuf],
    old_fleet: BTreeMap<String, PathBuf>,
}

impl Checking<'_> {
    fn check(&self, new: &Manifests, old: &Manifests, cluster: Option<&str>) -> Result<Report> {
        let mut request = self.request.clone();
        (request.objects, request.old) = (new.objects.clone(), old.objects.clone());
        request.namespace = request.namespace.or(old.inventory().map(|inventory| inventory.namespace().into()));
        let check = admission::check_with_progress(&request, fleet::counter(cluster, "checking"))?;

        let place = |result: &CheckedObject, field: &str| {
            if result.deleted { old } else { new }.place(result.position as usize, field)
        };
        for (result, error) in check.results.iter().filter_map(|result| Some((result, result.error.as_ref()?))) {
            output::report(&Error::at(place(result, ""), error));
        }
        Ok(Report::new(check, new.faults.len() + old.faults.len(), place))
    }
}

impl Question for Checking<'_> {
    type Answer = Report;

    fn ask(&self, new: &Manifests, cluster: Option<&str>) -> Result<Report> {
        let paths = cluster.map_or(self.old, |name| self.old_fleet.get(name).map_or(&[], slice::from_ref));
        self.check(new, &input::if_sufficient(input::load_if_given(paths)?, self.inventory(), &new.objects)?, cluster)
    }

    fn inventory(&self) -> InventoryRequest {
        let mut request = InventoryRequest::new(vec![InventoryPurpose::Check], input::or_now(self.request.now));
        (request.namespace, request.admission) = (self.request.namespace.clone(), self.request.settings.clone());
        request
    }

    fn ask_live(&self, live: &Manifests, given: &Manifests, cluster: Option<&str>) -> Result<Report> {
        self.check(given, live, cluster)
    }

    fn enter(&self, report: &Report, entry: &mut ClusterAnswer) {
        entry.incomplete |= report.errors > 0;
        entry.check = Some(report.check.clone());
    }

    fn write(&self, out: &mut dyn Write, report: &Report, _: &Manifests) -> io::Result<()> {
        report.write(out)
    }

    fn is_calm(&self, report: &Report) -> bool {
        report.errors == 0 && report.check.results.iter().all(|result| result.findings.is_empty())
    }
}
