//! Which objects a `KIND/NAME` means.

use std::collections::BTreeSet;

use crate::api::Settings;
use crate::api::kinds::plural;
use crate::engine::{Object, Store};
use crate::kube::{Kind, Reference, in_words, listed, quoted};
use crate::{Error, Result};

/// The short names that kubectl knows for the kinds that are explained.
const SHORT_NAMES: [(&str, &str); 9] = [
    ("co", "ClusterOperator"),
    ("deploy", "Deployment"),
    ("hpa", "HorizontalPodAutoscaler"),
    ("mc", "Machine"),
    ("mcd", "MachineDeployment"),
    ("mcp", "MachineConfigPool"),
    ("mcs", "MachineSet"),
    ("no", "Node"),
    ("sts", "StatefulSet"),
];

pub(in crate::api) struct Subject<'a> {
    written: &'a str,
    /// In lower case.
    kind: String,
    group: Option<&'a str>,
    namespace: Option<&'a str>,
    name: Option<&'a str>,
}

impl<'a> Subject<'a> {
    pub(in crate::api) fn parse(written: &'a str) -> Result<Self> {
        let parts: Vec<_> = written.splitn(4, '/').collect();
        let (kind, namespace, name) = match *parts {
            _ if parts.contains(&"") => None,
            [kind] => Some((kind, None, None)),
            [kind, name] => Some((kind, None, Some(name))),
            [kind, namespace, name] => Some((kind, Some(namespace), Some(name))),
            _ => None,
        }
        .ok_or_else(|| refuse(format!("must be KIND, KIND/NAME or KIND/NAMESPACE/NAME, got {}", quoted(written))))?;
        let (kind, group) = kind.split_once('.').map_or((kind, None), |(kind, group)| (kind, Some(group)));
        let long =
            SHORT_NAMES.iter().find(|(short, _)| short.eq_ignore_ascii_case(kind)).map_or(kind, |(_, long)| long);
        Ok(Self { written, kind: long.to_ascii_lowercase(), group, namespace, name })
    }

    /// The objects to explain. A part of something else stands for that, as a Machine does for its Worker.
    pub(super) fn find(
        &self,
        objects: &[Object],
        world: &Store,
        settings: &Settings,
        namespace: Option<&str>,
    ) -> Result<Vec<Object>> {
        let of_kind: Vec<_> =
            objects.iter().filter(|it| self.names(&it.reference().kind, it.reference().group())).collect();
        let mut named: Vec<_> = of_kind.iter().copied().filter(|object| self.is_name_of(object.reference())).collect();
        let is_near = |object: &&Object| Some(object.namespace()) == namespace;
        if named.iter().any(is_near) {
            named.retain(is_near);
        }
        let Some(first) = named.first() else {
            return Err(self.absence(&of_kind));
        };

        let areas = settings.areas();
        let explained: Vec<_> = areas.iter().flat_map(|area| area.explained()).map(|(_, kind)| kind).collect();
        let stands_for = |object: &&Object| match explained.iter().any(|kind| object.is(*kind)) {
            true => vec![(*object).clone()],
            false => areas.iter().flat_map(|area| area.explained_with(world, object)).collect(),
        };
        let found: Vec<_> = named.iter().flat_map(stands_for).collect();
        if found.is_empty() {
            let kinds = in_words(explained.iter().map(|kind| kind.name).collect::<BTreeSet<_>>(), "or");
            return Err(refuse(format!(
                "{} cannot be explained: it belongs to no {kinds} among the objects",
                first.reference()
            )));
        }
        Ok(found)
    }

    pub(in crate::api) fn namespace(&self) -> Option<&'a str> {
        self.namespace
    }

    pub(in crate::api) fn is_of(&self, kind: Kind<'_>) -> bool {
        self.names(kind.name, kind.group())
    }

    fn names(&self, kind: &str, group: &str) -> bool {
        (kind.eq_ignore_ascii_case(&self.kind) || plural(kind) == self.kind)
            && self.group.is_none_or(|start| group.starts_with(start))
    }

    fn is_name_of(&self, object: &Reference) -> bool {
        self.name.is_none_or(|name| name == object.name)
            && self.namespace.is_none_or(|namespace| namespace == object.namespace)
    }

    fn absence(&self, of_kind: &[&Object]) -> Error {
        let hint = match of_kind {
            [] if self.name.is_none() => "; to name one object, write KIND/NAME".into(),
            [] => ", and none of them has that kind".into(),
            others => format!("; found {}", listed(others.iter().map(|other| other.reference().to_string()))),
        };
        refuse(format!("{} is not among the objects{hint}", quoted(self.written)))
    }
}

fn refuse(cause: String) -> Error {
    Error::invalid(cause).at("subject")
}
