//! A folder that has a subfolder or a file for each cluster.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::source::has_extension;

/// The clusters of a folder, not yet read.
#[non_exhaustive]
pub struct FleetFolder {
    /// The name of each and where it is, in the order of their names.
    pub clusters: Vec<(String, PathBuf)>,
    /// One for each file that is passed over and might have been meant as a cluster.
    pub warnings: Vec<Error>,
}

impl FleetFolder {
    /// A cluster is named after its folder, or after its file without the extension. Hidden names are passed over.
    pub fn read(folder: &Path) -> Result<Self> {
        let refuse = |cause: &dyn std::fmt::Display| Error::at(folder.display(), cause);
        if folder.is_file() || folder == Path::new("-") {
            return Err(refuse(&"must be a folder that has a subfolder or a file for each cluster"));
        }
        let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = entries.map_err(|error| refuse(&error))?;
        paths.retain(|path| !text(path.file_name()).starts_with('.') && !has_extension(path, &["md"]));
        paths.sort();
        // A link that leads nowhere is a cluster that cannot be read.
        let (paths, others): (Vec<_>, Vec<_>) =
            paths.into_iter().partition(|path| !path.is_file() || has_extension(path, &["yaml", "yml", "json"]));
        if paths.is_empty() {
            return Err(refuse(&"has no subfolder and no YAML or JSON file, so no cluster"));
        }

        let short = |path: &PathBuf| text(if path.is_dir() { path.file_name() } else { path.file_stem() });
        let mut uses = HashMap::<_, usize>::new();
        paths.iter().for_each(|path| *uses.entry(short(path)).or_default() += 1);
        let name = |path: &PathBuf| if uses[&short(path)] == 1 { short(path) } else { text(path.file_name()) };
        let mut clusters: Vec<_> = paths.iter().map(|path| (name(path), path.clone())).collect();
        clusters.sort();
        let passed_over =
            |path: &PathBuf| Error::at(path.display(), "is not named .yaml, .yml or .json, so it is no cluster");
        Ok(Self { clusters, warnings: others.iter().map(passed_over).collect() })
    }
}

fn text(name: Option<&OsStr>) -> String {
    name.unwrap_or_default().to_string_lossy().into()
}
