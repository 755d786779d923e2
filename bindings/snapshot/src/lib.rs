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

use std::collections::BTreeSet;
use std::error::Error;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{env, fs};

pub use reckon_core::api::PlanRequest;
use reckon_core::api::{self, Identity};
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
/// A plan without steps is mostly a slip, such as a misspelt kind, so it is never written; see [`assert_empty_plan`].
/// A file that already pins one holds, as long as reckon reads some of the objects.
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

/// Asserts that no controller would do more than change timestamps.
///
/// # Panics
///
/// With the plan, if it has a step. Also if the request is refused.
#[track_caller]
pub fn assert_empty_plan(request: &PlanRequest) {
    match api::plan(request).map(|plan| Golden::of(&plan, None)) {
        Ok(Golden { steps, text, .. }) => assert!(steps == 0, "the plan is not empty\n{text}"),
        Err(error) => panic!("{error}"),
    }
}

fn check(golden: &Path, request: &PlanRequest, update: bool) -> Result<(), Box<dyn Error>> {
    let plan = api::plan(request)?;
    if update {
        let Golden { text, steps, .. } = Golden::of(&plan, None);
        if steps == 0 {
            return Err(no_steps(&request.objects));
        }
        golden.parent().map(fs::create_dir_all).transpose()?;
        return Ok(fs::write(golden, text)?);
    }
    let pinned = match fs::read_to_string(golden) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            Err(format!("does not exist; to write it, {HOW_TO_UPDATE}"))?
        }
        pinned => pinned?,
    };
    let Golden { text: got, pinned: want, steps, .. } = Golden::of(&plan, Some(&pinned));
    if steps == 0 && request.objects.iter().all(|object| unread(object).is_some()) {
        return Err(no_steps(&request.objects));
    }
    let want = want.unwrap_or_default();
    if got == want {
        return Ok(());
    }
    let difference = TextDiff::from_lines(&want, &got).unified_diff().header("pinned", "the plan now").to_string();
    Err(format!("the plan has changed; if that is intended, {HOW_TO_UPDATE}\n{difference}").into())
}

fn no_steps(objects: &[Json]) -> Box<dyn Error> {
    let kinds = Vec::from_iter(objects.iter().filter_map(unread).collect::<BTreeSet<_>>()).join(", ");
    let hint = if kinds.is_empty() { kinds } else { format!("; reckon does not read {kinds}") };
    format!("the plan has no steps{hint}; if that is intended, use assert_empty_plan").into()
}

/// What an object is, if reckon does not read it. That is so with a misspelt kind.
fn unread(object: &Json) -> Option<String> {
    match Identity::of(object) {
        Ok(Identity { is_known: true, .. }) => None,
        Ok(Identity { reference, .. }) => Some(format!("{} of {}", reference.kind, reference.api_version)),
        Err(error) => Some(format!("an object ({error})")),
    }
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
    fn a_plan_without_steps_must_be_asked_for() {
        let misspelt =
            r#"{"apiVersion": "extensions.gardener.cloud/v1alpha1", "kind": "Workr", "metadata": {"name": "a"}}"#;
        let idle = r#"{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "a"}}"#;
        let of = |objects: &[&str]| {
            let objects = objects.iter().map(|object| object.parse().unwrap()).collect();
            PlanRequest::new(objects, "2027-01-05T21:00:00Z".parse().unwrap())
        };
        let complaint = |golden, objects, update| check(golden, &of(objects), update).unwrap_err().to_string();
        let (both, only_idle, only_misspelt) = ([idle, misspelt], [idle], [misspelt]);

        let folder = tempfile::tempdir().unwrap();
        let new = folder.path().join("empty.plan");
        assert!(complaint(&new, &both, true).contains("does not read Workr of extensions.gardener.cloud/v1alpha1; if"));
        assert!(complaint(&new, &only_idle, true).ends_with("no steps; if that is intended, use assert_empty_plan"));
        assert!(!new.exists());

        let released = Path::new("tests/released/empty.plan");
        check(released, &of(&both), false).unwrap();
        assert!(complaint(released, &only_misspelt, false).contains("does not read Workr"));
        assert!(complaint(released, &[], false).contains("no steps"));

        assert_empty_plan(&of(&only_idle));
    }

    #[test]
    #[should_panic(expected = "create UpgradeJob")]
    fn a_plan_that_should_be_empty_is_shown() {
        assert_empty_plan(&PlanRequest::new(manifests(["tests/fleet"]), "2027-01-05T21:00:00Z".parse().unwrap()));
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
