//! Putting a diagnosis together.

use std::borrow::Cow;

use super::Object;
use crate::kube::{Conditions, Kind, Reference, Time};
use crate::plan::{Diagnosis, Evidence, Failure, MissingObjects, ObjectState, Outlook, Plan, Query, Waiting};

impl Diagnosis {
    pub(crate) fn new(state: ObjectState, reason: &str, cause: impl Into<String>) -> Self {
        Self {
            state,
            reason: reason.into(),
            cause: cause.into(),
            evidence: None,
            details: Vec::new(),
            next: Vec::new(),
            advice: None,
            missing: Vec::new(),
        }
    }

    /// What a pass says by itself, if it fails or waits.
    pub(crate) fn of_plan(plan: &Plan) -> Option<Self> {
        plan.failure.as_ref().map(Self::of_failure).or_else(|| plan.waiting.as_ref().map(Self::of_wait))
    }

    pub(crate) fn of_failure(failure: &Failure) -> Self {
        let path = failure.path.clone().unwrap_or_default();
        let evidence = failure.object.clone().map(|object| Evidence { object, path, message: None });
        let advice = evidence.as_ref().map(|evidence| format!("correct {}", evidence.object));
        Self { evidence, advice, ..Self::new(ObjectState::Failed, &failure.reason, &failure.message) }
            .details(failure.others.iter().map(|other| other.message.clone()))
            .next("the controller tries again, and fails as long as the objects stay as they are", None)
    }

    pub(crate) fn of_wait(waiting: &Waiting) -> Self {
        let diagnosis =
            Self::new(ObjectState::Progressing, &waiting.reason, format!("it waits for {}", waiting.message));
        waiting.until.into_iter().fold(diagnosis, |diagnosis, until| diagnosis.next("that wait ends", until))
    }

    /// Set for an object that is judged by its status, and has none.
    pub(crate) fn without_status(object: &Object) -> Option<Self> {
        let unknown = Self::new(ObjectState::Unknown, "StatusMissing", "it was given without its status");
        MissingObjects::status_of(object).map(|status| unknown.lacking([status]))
    }

    pub(crate) fn shown_by(self, evidence: impl Into<Option<Evidence>>) -> Self {
        Self { evidence: evidence.into().or(self.evidence), ..self }
    }

    pub(crate) fn details(mut self, details: impl IntoIterator<Item = String>) -> Self {
        self.details.extend(details);
        self
    }

    pub(crate) fn next(mut self, message: impl Into<String>, at: impl Into<Option<Time>>) -> Self {
        self.next.push(Outlook { message: message.into(), at: at.into() });
        self
    }

    pub(crate) fn advise(self, advice: impl Into<String>) -> Self {
        Self { advice: Some(advice.into()), ..self }
    }

    pub(crate) fn lacking(mut self, missing: impl IntoIterator<Item = MissingObjects>) -> Self {
        self.missing.extend(missing);
        self
    }

    /// Makes the state no better than this.
    pub(crate) fn at_best(self, state: ObjectState) -> Self {
        Self { state: self.state.min(state), ..self }
    }

    /// Goes on from a symptom to what lies behind it, which then gives the reason, the evidence and the advice.
    pub(crate) fn because(self, root: Self) -> Self {
        Self {
            state: self.state.min(root.state),
            reason: root.reason,
            cause: format!("{}: {}", self.cause, root.cause),
            evidence: root.evidence.or(self.evidence),
            details: [root.details, self.details].concat(),
            next: [root.next, self.next].concat(),
            advice: root.advice.or(self.advice),
            missing: [root.missing, self.missing].concat(),
        }
    }

    /// The first of the worst, which mentions the others that are not well.
    pub(crate) fn worst(all: impl IntoIterator<Item = Self>) -> Option<Self> {
        const MENTIONED: usize = 5;
        let mut all: Vec<_> = all.into_iter().collect();
        all.sort_by_key(|diagnosis| diagnosis.state);
        let mut all = all.into_iter();
        let mut worst = all.next()?;
        let mut others = all.filter(|other| other.state != ObjectState::Well);
        for other in others.by_ref().take(MENTIONED) {
            worst.details.push(format!("also, {}", other.cause));
            worst.missing.extend(other.missing);
        }
        let more = others.count();
        Some(worst.details((more > 0).then(|| format!("and {more} more"))))
    }
}

impl Evidence {
    pub(crate) fn field(object: &Object, path: impl Into<String>) -> Self {
        Self { object: object.reference().clone(), path: path.into(), message: None }
    }

    pub(crate) fn annotation(object: &Object, key: &str) -> Self {
        Self::field(object, format!("metadata.annotations[{key}]"))
    }

    /// `conditions` are the object's `status.conditions`.
    pub(crate) fn condition(object: &Object, conditions: &Conditions, r#type: &str) -> Option<Self> {
        let (index, condition) = conditions.iter().enumerate().find(|(_, condition)| condition.r#type == r#type)?;
        Some(Self::field(object, format!("status.conditions[{index}]")).saying(condition.in_words()))
    }

    pub(crate) fn saying(self, message: impl Into<String>) -> Self {
        Self { message: Some(message.into()).filter(|message| !message.is_empty()), ..self }
    }
}

impl MissingObjects {
    pub(crate) fn new(query: Query, tells: &str) -> Self {
        let kind = Kind::namespaced(&query.api_version, &query.kind);
        let command = kubectl("get", kind, query.namespace.as_deref(), query.name.as_deref()) + " -o yaml";
        Self { query, tells: tells.into(), command }
    }

    /// Set if the object has no status, as a manifest that has not come from a cluster has none.
    pub(crate) fn status_of(object: &Object) -> Option<Self> {
        let Reference { api_version, kind, namespace, name } = object.reference();
        let served = || Self::new(Query::get(Kind::namespaced(api_version, kind), namespace, name), "its status");
        object.json().raw().get("status").is_none().then(served)
    }

    /// The same kind in all namespaces.
    pub(crate) fn everywhere(&self) -> Self {
        let all = Self::new(Query { namespace: None, name: None, ..self.query.clone() }, &self.tells);
        Self { command: all.command.replace(" -o ", " -A -o "), ..all }
    }
}

impl Reference {
    /// A command on this object, for people to copy.
    pub(crate) fn kubectl(&self, verb: &str) -> String {
        let namespace = Some(self.namespace.as_str()).filter(|namespace| !namespace.is_empty());
        kubectl(verb, Kind::namespaced(&self.api_version, &self.kind), namespace, Some(&self.name))
    }
}

/// The group is spelled out, since Cluster, ClusterVersion, Machine and Node are each the name of several kinds.
fn kubectl(verb: &str, kind: Kind<'_>, namespace: Option<&str>, name: Option<&str>) -> String {
    let resource = format!("{}.{}", kind.name.to_ascii_lowercase(), kind.group());
    let words = [verb, resource.trim_end_matches('.')].into_iter().chain(name);
    let words = words.chain(namespace.into_iter().flat_map(|namespace| ["-n", namespace]));
    words.map(shell_word).fold("kubectl".into(), |command, word| command + " " + &word)
}

/// No API server takes a name that needs quotes, but a file may hold one.
fn shell_word(word: &str) -> Cow<'_, str> {
    match word.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '.' | '_' | ':')) {
        true => word.into(),
        false => format!("'{}'", word.replace('\'', r"'\''")).into(),
    }
}
