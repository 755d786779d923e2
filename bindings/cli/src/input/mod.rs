//! Input as people have it: files, folders and pipes of YAML or JSON.

mod documents;
mod identity;
mod lines;
mod loader;
mod manifests;
mod namespace;
mod origin;
mod settings;
mod source;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use reckon_core::kube::Time;

pub(crate) use manifests::Manifests;
pub(crate) use namespace::{Namespace, in_namespace};
pub(crate) use settings::settings;
pub(crate) use source::Source;

use crate::error::Result;

/// The flag that most commands take their objects from.
#[derive(clap::Args)]
pub(crate) struct Files {
    /// A YAML or JSON file, a folder of them, or - for standard input; may be repeated
    #[arg(short = 'f', long = "filename", value_name = "PATH", required = true, num_args = 1..)]
    paths: Vec<PathBuf>,
}

impl Files {
    pub(crate) fn load(&self) -> Result<Manifests> {
        Manifests::load(&self.paths)
    }
}

/// The given time, or the clock's.
pub(crate) fn or_now(time: Option<Time>) -> Time {
    time.unwrap_or_else(|| {
        let since_epoch = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        Time::from_unix(since_epoch.as_secs().try_into().unwrap_or_default())
    })
}

pub(crate) fn is_yaml(path: &Path) -> bool {
    has_extension(path, "yaml") || has_extension(path, "yml")
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}
