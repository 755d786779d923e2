//! The flags that most commands share, and reading with the faults shown at once.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use reckon_core::api::{self, InventoryPurpose, InventoryRequest};
use reckon_core::kube::{Json, Time};
use reckon_core::worker::HashScheme;
pub(crate) use reckon_input::{Manifests, Source};
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::output;

/// The flag that most commands take their objects from.
#[derive(clap::Args)]
pub(crate) struct Files {
    /// A YAML or JSON file, a folder of them, or - for standard input; may be repeated
    #[arg(short = 'f', long = "filename", value_name = "PATH", required = true, num_args = 1..)]
    paths: Vec<PathBuf>,
}

impl Files {
    pub(crate) fn load(&self) -> Result<Manifests> {
        load(&self.paths)
    }
}

#[derive(clap::Args)]
pub(crate) struct Namespace {
    /// The namespace of objects that have none, and the one to read from a cluster
    #[arg(short, long)]
    namespace: Option<String>,
}

impl Namespace {
    pub(crate) fn given(&self) -> Option<String> {
        self.namespace.clone()
    }
}

/// The hash schemes of Gardener's rolling pools.
#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Scheme {
    Legacy,
    V1,
    V2,
}

impl From<Scheme> for HashScheme {
    fn from(scheme: Scheme) -> Self {
        match scheme {
            Scheme::Legacy => Self::Legacy,
            Scheme::V1 => Self::V1,
            Scheme::V2 => Self::V2,
        }
    }
}

pub(crate) fn load(paths: &[PathBuf]) -> Result<Manifests> {
    let manifests = load_any(paths)?;
    manifests.require_any(paths)?;
    Ok(manifests)
}

/// As [`load`], for a flag that may be absent.
pub(crate) fn load_if_given(paths: &[PathBuf]) -> Result<Manifests> {
    if paths.is_empty() { Ok(Manifests::default()) } else { load(paths) }
}

/// How git names a side that does not exist.
pub(crate) fn is_nothing(path: &Path) -> bool {
    path == Path::new("/dev/null")
}

/// As [`load`], where finding nothing is no error.
pub(crate) fn load_any(paths: &[PathBuf]) -> Result<Manifests> {
    let manifests = reading(paths, || Manifests::read(paths))?;
    manifests.warnings.iter().for_each(output::warn);
    manifests.faults.iter().for_each(output::report);
    Ok(manifests)
}

/// What to read from a cluster for a command that lays its manifests over the live objects.
pub(crate) fn overlaid(purpose: InventoryPurpose, now: Time, namespace: Option<String>) -> InventoryRequest {
    let mut request = InventoryRequest::new(vec![purpose], now);
    (request.namespace, request.overlay) = (namespace, true);
    request
}

/// A dump of reckon's says what the cluster was asked. What the question needs beyond that is a fault, and is shown at once.
pub(crate) fn if_sufficient(mut dump: Manifests, mut question: InventoryRequest, given: &[Json]) -> Result<Manifests> {
    if dump.inventory().is_none() {
        return Ok(dump);
    }
    (question.saved, question.manifests) = (dump.objects.clone(), given.to_vec());
    if let Some(first) = api::take_inventory(&question)?.queries.first() {
        let advice = "make it again, with this command in --for and its manifests in -f";
        let cause = format!("this dump was made without {}, which the answer needs; {advice}", first.query.in_words());
        dump.faults.push(reckon_input::Error::at(dump.place(0, ""), cause));
        dump.faults.last().into_iter().for_each(output::report);
    }
    Ok(dump)
}

/// The settings in a file, or the defaults without one.
pub(crate) fn settings<S: DeserializeOwned + Default>(path: Option<&Path>) -> Result<S> {
    let Some(path) = path else {
        return Ok(S::default());
    };
    let source = reading(&[path], || Source::read(path))?;
    if source.text.trim().is_empty() {
        output::warn(&Error::at(&source.name, "is empty, so the default settings apply"));
    }
    Ok(source.settings()?)
}

/// The program at the other end of a pipe may ask for a password, so the terminal is left to it.
pub(crate) fn reading<T>(paths: &[impl AsRef<Path>], read: impl FnOnce() -> T) -> T {
    let is_on_disk = paths.iter().map(AsRef::as_ref).all(|path| path.is_file() || path.is_dir());
    if is_on_disk { read() } else { output::progress::pause(read) }
}

/// A time in a flag. RFC 3339 lets people write a space for the `T`, as `date --rfc-3339` does, and use lower case.
pub(crate) fn time(text: &str) -> reckon_core::Result<Time> {
    text.trim().replacen(' ', "T", 1).to_ascii_uppercase().parse().or_else(|_| text.parse())
}

/// The given time, or the clock's.
pub(crate) fn or_now(time: Option<Time>) -> Time {
    time.unwrap_or_else(|| {
        let since_epoch = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        Time::from_unix(since_epoch.as_secs().try_into().unwrap_or_default())
    })
}
