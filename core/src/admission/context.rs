//! What a rule may know beyond the object under review.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::Settings;
use super::catalogue::Rule;
use super::fault::Faults;
use super::other_objects::OtherObjects;
use super::views::{Masked, view};
use crate::kube::{Json, Kind, Time};

pub(super) struct Context<'a> {
    pub(super) now: Option<Time>,
    /// May hold another state of the subject, which [`Self::get`] leaves out.
    pub(super) other_objects: &'a OtherObjects<'a>,
    settings: &'a Settings,
    subject: Subject<'a>,
    namespace: OnceCell<Cow<'a, str>>,
}

/// The object under review.
pub(super) struct Subject<'a> {
    pub(super) json: &'a Json,
    pub(super) kind: Kind<'a>,
    pub(super) request_namespace: &'a str,
    /// Present if it is from a file, and not from an API server. They are handed in, so that the policy module, which
    /// never sees a file, does not carry them.
    pub(super) manifest_rules: Option<ManifestRules>,
}

type ManifestRules = fn(&Json, Kind<'_>, &Context<'_>, &mut Faults);

impl<'a> Context<'a> {
    pub(super) fn new(
        subject: Subject<'a>,
        other_objects: &'a OtherObjects<'a>,
        settings: &'a Settings,
        now: Option<Time>,
    ) -> Self {
        Self { now, other_objects, settings, subject, namespace: OnceCell::new() }
    }

    pub(super) fn is_manifest(&self) -> bool {
        self.subject.manifest_rules.is_some()
    }

    /// Runs the rules that only manifests have on the subject, or on what it was.
    pub(super) fn check_manifest(&self, json: &Json, faults: &mut Faults) {
        self.subject.manifest_rules.inspect(|rules| rules(json, self.subject.kind, self, faults));
    }

    /// The subject's, or the request's if it names none.
    pub(super) fn namespace(&self) -> &str {
        self.namespace.get_or_init(|| self.own("namespace").unwrap_or(self.subject.request_namespace.into()))
    }

    pub(super) fn own(&self, field: &str) -> Option<Cow<'a, str>> {
        self.subject.json.raw().path(&["metadata", field])?.as_str().filter(|text| !text.is_empty())
    }

    /// Rules ask before they look anything up, so that a host loads nothing for rules that are off.
    pub(super) fn runs(&self, rule: Rule) -> bool {
        self.settings.severity(rule, rule.default_severity()).is_some()
    }

    /// Another object of the subject's namespace, or of a kind that has none.
    pub(super) fn get(&self, kind: Kind<'_>, name: &str) -> Option<Json> {
        let found = self.other_objects.get(kind, self.namespace(), name);
        let is_subject =
            self.subject.kind.is(kind.api_version, kind.name) && self.own("name").is_some_and(|own| own == name);
        found.filter(|_| !is_subject)
    }

    pub(super) fn read<T: Masked>(&self, kind: Kind<'_>, name: &str) -> Option<T> {
        view(&self.get(kind, name)?).ok()
    }
}
