//! Pins the plan for some manifests in a golden file, so that a change of the manifests, or a new release of reckon,
//! shows in review as a change of what the controllers would do.
//!
//! ```
//! use reckon_snapshot::{PlanRequest, assert_plan, manifests};
//!
//! let request = PlanRequest::new(manifests(["tests/fleet"]), "2027-01-05T21:00:00Z".parse().unwrap());
//! assert_plan("tests/fleet.plan", &request);
//! ```
//!
//! To write the golden files, run the tests with `RECKON_UPDATE=1` in the environment.

#![deny(missing_docs)]
#![forbid(unsafe_code)]

use std::error::Error;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{env, fs};

use reckon_core::api;
pub use reckon_core::api::PlanRequest;
use reckon_core::kube::Json;
use reckon_core::report::Golden;
use similar::TextDiff;

const HOW_TO_UPDATE: &str = "run the test with RECKON_UPDATE=1";

/// The Kubernetes objects in YAML or JSON files, and in folders of them, read as `reckon plan -f` reads them.
///
/// # Panics
///
/// If anything cannot be read, or there is no object.
#[track_caller]
pub fn manifests(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Vec<Json> {
    match reckon_input::read_manifests(&paths.into_iter().map(Into::into).collect::<Vec<_>>()) {
        Ok(objects) => objects,
        Err(error) => panic!("{error}"),
    }
}

/// Compares the plan for `request` with the file `golden`. Bookkeeping is passed over, and credentials are hidden.
///
/// # Panics
///
/// With the difference, if there is one. Also if the request is refused or the file is missing.
#[track_caller]
pub fn assert_plan(golden: impl AsRef<Path>, request: &PlanRequest) {
    let golden = golden.as_ref();
    if let Err(error) = check(golden, request, env::var_os("RECKON_UPDATE").is_some_and(|value| value == "1")) {
        panic!("{}: {error}", golden.display());
    }
}

fn check(golden: &Path, request: &PlanRequest, update: bool) -> Result<(), Box<dyn Error>> {
    let plan = api::plan(request)?;
    if update {
        golden.parent().map(fs::create_dir_all).transpose()?;
        return Ok(fs::write(golden, Golden::of(&plan, None).text)?);
    }
    let pinned = match fs::read_to_string(golden) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            Err(format!("does not exist; to write it, {HOW_TO_UPDATE}"))?
        }
        pinned => pinned?,
    };
    let Golden { text: got, pinned: want, .. } = Golden::of(&plan, Some(&pinned));
    let want = want.unwrap_or_default();
    if got == want {
        return Ok(());
    }
    let difference = TextDiff::from_lines(&want, &got).unified_diff().header("pinned", "the plan now").to_string();
    Err(format!("the plan has changed; if that is intended, {HOW_TO_UPDATE}\n{difference}").into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_golden_file_is_written_only_on_request_and_a_change_is_shown() {
        let folder = tempfile::tempdir().unwrap();
        let golden = folder.path().join("new/fleet.plan");
        let at = |now: &str, update| {
            let request = PlanRequest::new(manifests(["tests/fleet"]), now.parse().unwrap());
            check(&golden, &request, update).map_err(|error| error.to_string())
        };
        assert!(at("2027-01-05T21:00:00Z", false).unwrap_err().starts_with("does not exist"));
        assert_eq!(at("2027-01-05T21:00:00Z", true), Ok(()));
        assert_eq!(at("2027-01-05T21:00:00Z", false), Ok(()));
        let complaint = at("2027-01-12T21:00:00Z", false).unwrap_err();
        assert!(complaint.contains("\n-    spec.startAfter: \"2027-01-05T22:00:00Z\"\n"), "{complaint}");
        assert!(complaint.contains("\n+    spec.startAfter: \"2027-01-12T22:00:00Z\"\n"), "{complaint}");
    }

    #[test]
    fn a_file_that_shows_what_is_hidden_now_still_pins_it() {
        let request = PlanRequest::new(manifests(["tests/fleet"]), "2027-01-05T21:00:00Z".parse().unwrap());
        let released = Path::new("tests/released/fleet.plan");
        check(released, &request, false).unwrap();

        let edited = tempfile::NamedTempFile::new().unwrap();
        fs::write(&edited, fs::read_to_string(released).unwrap().replace("platform", "storage")).unwrap();
        let complaint = check(edited.path(), &request, false).unwrap_err().to_string();
        assert!(complaint.contains("+    metadata.annotations.example.com/route: (hidden)"), "{complaint}");
    }

    #[test]
    #[should_panic(expected = "bad.yaml:3: cannot be read as YAML")]
    fn one_bad_document_fails_the_test() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("bad.yaml"), "{apiVersion: v1, kind: Pod, metadata: {name: a}}\n---\nkind: ]\n")
            .unwrap();
        manifests([folder.path()]);
    }
}
