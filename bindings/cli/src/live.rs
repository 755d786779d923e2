//! `--live`: the objects from a cluster, with kubectl's flags.

use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use reckon_core::api::{InventoryRequest, InventoryScope, TakenInventory};
use reckon_live::{Context, Contexts, several_at_once};

use crate::error::{Error, Result};
use crate::input::Manifests;
use crate::{fleet, output};

const HEADING: &str = "Reading a cluster";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
/// Their objects are in memory together.
const CLUSTERS_AT_ONCE: usize = 8;

/// Whether the program was started as `kubectl reckon`.
pub(crate) fn is_plugin() -> bool {
    env::args_os()
        .next()
        .is_some_and(|program| Path::new(&program).file_stem().is_some_and(|it| it == "kubectl-reckon"))
}

#[derive(clap::Args)]
pub(crate) struct Live {
    /// Read the objects from the cluster in your kubeconfig; nothing is written. Implied by --kubeconfig, -A, any context flag, and `kubectl reckon`
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(hide_possible_values = true, help_heading = HEADING)]
    live: Option<bool>,
    #[command(flatten)]
    pub(crate) access: Access,
}

impl Live {
    /// `could_be_meant` is false where the other arguments name all the input.
    pub(crate) fn is_on(&self, could_be_meant: bool) -> bool {
        let Access { kubeconfig, contexts, all_namespaces, garden_context, user_contexts, .. } = &self.access;
        let names_a_cluster = kubeconfig.is_some() || garden_context.is_some() || !user_contexts.is_empty();
        self.live
            .unwrap_or(names_a_cluster || !contexts.is_empty() || *all_namespaces || (could_be_meant && is_plugin()))
    }
}

#[derive(clap::Args)]
pub(crate) struct Access {
    /// The kubeconfig [default: $KUBECONFIG, or ~/.kube/config]
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig context; repeat it to read several clusters, in commands that have --fleet [default: the current one]
    #[arg(long = "context", value_name = "NAME", help_heading = HEADING)]
    contexts: Vec<String>,
    /// Read all namespaces [default: the one in -n; without -n, the context's namespace and cluster-scoped objects]
    #[arg(short = 'A', long, help_heading = HEADING)]
    all_namespaces: bool,
    /// How long one request may take, such as 5s; 0 for no limit [default: 30s]
    #[arg(long, value_name = "DURATION", value_parser = timeout, help_heading = HEADING)]
    request_timeout: Option<Duration>,
    /// The context of Gardener's garden cluster, when you read a seed
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    garden_context: Option<String>,
    /// The context of a Kubermatic user cluster; may be repeated
    #[arg(long = "user-context", value_name = "CLUSTER=NAME", value_parser = pair, help_heading = HEADING)]
    user_contexts: Vec<(String, String)>,
}

/// As kubectl reads it: a bare number is seconds.
fn timeout(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().or_else(|_| format!("{text}s").parse::<reckon_core::kube::Duration>());
    let nanoseconds = time.ok().and_then(|time| time.nanos().try_into().ok());
    nanoseconds.map(Duration::from_nanos).ok_or("must be a length of time such as 5s or 2m")
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let sides = text.split_once('=').filter(|(cluster, context)| !cluster.is_empty() && !context.is_empty());
    sides
        .map(|(cluster, context)| (cluster.into(), context.into()))
        .ok_or("must be CLUSTER=CONTEXT: a Kubermatic Cluster's name and a kubeconfig context")
}

impl Access {
    pub(crate) fn is_fleet(&self) -> bool {
        self.contexts.len() > 1
    }

    /// `None` for no limit.
    pub(crate) fn timeout(&self) -> Option<Duration> {
        Some(self.request_timeout.unwrap_or(DEFAULT_TIMEOUT)).filter(|timeout| !timeout.is_zero())
    }

    /// With the faults shown at once. The `namespace` of the request is that of `-n`, and `given` are its manifests.
    pub(crate) fn read(&self, mut request: InventoryRequest, given: &Manifests) -> Result<Manifests> {
        if self.is_fleet() {
            return Err(Error::at("--context", "this command reads one cluster, so give it once"));
        }
        request.manifests.clone_from(&given.objects);
        let contexts = self.kubeconfig()?;
        let context = contexts.context(self.contexts.first().map(String::as_str))?;
        let taken = self.take(&contexts, &context, &request, output::progress::tally("reading objects"));
        let taken = taken.map_err(|error| Error::at(format_args!("context {}", context.name()), error))?;
        let live = announced(context.name(), None, taken);
        if live.objects.len() == 1 && live.faults.is_empty() && request.manifests.is_empty() && !self.all_namespaces {
            let namespace = request.namespace.as_deref().unwrap_or(context.namespace());
            output::warn(&format_args!("found no relevant objects in namespace {namespace}; -A reads all namespaces"));
        }
        Ok(with_faults_of(given, &request, live))
    }

    /// In the order of the flags. One cluster that cannot be read does not stop the others.
    pub(crate) fn read_each<T>(
        &self,
        mut request: InventoryRequest,
        given: &Manifests,
        mut each: impl FnMut(&str, Result<Manifests>) -> T,
    ) -> Result<Vec<T>> {
        let mut earlier = self.contexts.iter().enumerate().filter(|(at, name)| self.contexts[..*at].contains(name));
        if let Some((_, name)) = earlier.next() {
            return Err(Error::at("--context", format_args!("{name} is given twice")));
        }
        request.manifests.clone_from(&given.objects);
        let (contexts, mut results) = (self.kubeconfig()?, Vec::new());
        for names in self.contexts.chunks(CLUSTERS_AT_ONCE) {
            let count = output::progress::tally("reading objects");
            let take = |name: &String| self.take(&contexts, &contexts.context(Some(name))?, &request, &count);
            for (name, taken) in names.iter().zip(several_at_once(CLUSTERS_AT_ONCE, names, take)) {
                let live = taken.map(|taken| with_faults_of(given, &request, announced(name, Some(name), taken)));
                results.push(each(name, live.map_err(Error::from)));
            }
        }
        Ok(results)
    }

    /// A slip in a flag is found before anything is read.
    fn kubeconfig(&self) -> Result<Contexts> {
        let contexts = Contexts::read(self.kubeconfig.as_deref(), self.timeout())?;
        for name in self.garden_context.iter().chain(self.user_contexts.iter().map(|(_, name)| name)) {
            contexts.context(Some(name))?;
        }
        Ok(contexts)
    }

    fn take(
        &self,
        contexts: &Contexts,
        context: &Context,
        request: &InventoryRequest,
        count: impl Fn(usize) + Sync,
    ) -> reckon_live::Result<TakenInventory> {
        let mut request = request.clone();
        request.scope = match (self.all_namespaces, &request.namespace) {
            (true, _) => InventoryScope::All,
            (false, Some(name)) if !name.is_empty() => InventoryScope::Namespace,
            (false, _) => InventoryScope::NamespaceAndCluster,
        };
        request.namespace = request.namespace.filter(|name| !name.is_empty()).or(Some(context.namespace().into()));
        request.has_garden = self.garden_context.is_some();
        let elsewhere = |cluster: &str| contexts.context(Some(self.context_of(cluster)?)).map_err(|it| it.to_string());
        context.take_inventory(request, elsewhere, count)
    }

    fn context_of(&self, cluster: &str) -> Result<&str, String> {
        let Some(user) = cluster.strip_prefix("user/") else {
            return self.garden_context.as_deref().ok_or("name its context with --garden-context NAME".into());
        };
        let named = self.user_contexts.iter().find(|(own, _)| own == user).map(|(_, context)| context.as_str());
        named.ok_or(format!("name its context with --user-context {user}=NAME"))
    }
}

fn announced(context: &str, in_fleet: Option<&str>, taken: TakenInventory) -> Manifests {
    taken.warnings.iter().for_each(|warning| fleet::warn(in_fleet, warning));
    let manifests = Manifests::of_cluster(&format!("context {context}"), taken.objects);
    manifests.faults.iter().for_each(output::report);
    manifests
}

/// A manifest that could not be read is missing from the objects that it should have been laid over.
fn with_faults_of(given: &Manifests, request: &InventoryRequest, mut live: Manifests) -> Manifests {
    live.faults.extend(given.faults.iter().filter(|_| request.overlay).cloned());
    live
}
