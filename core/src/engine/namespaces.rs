//! Where objects go whose manifests name no namespace.

use super::Object;
use crate::kube::Kind;

/// kubectl's, where nothing else tells.
pub(crate) const DEFAULT_NAMESPACE: &str = "default";

/// A request's `namespace`. An empty one counts as none, as for kubectl.
#[derive(Clone, Copy)]
pub(crate) struct GivenNamespace<'a>(&'a str);

impl<'a> GivenNamespace<'a> {
    // Inlined, it becomes a harmless test of an absent string's length, which valgrind reports to C callers.
    #[inline(never)]
    pub(crate) fn new(namespace: Option<&'a str>) -> Self {
        Self(namespace.unwrap_or_default())
    }

    pub(crate) fn get(self) -> Option<&'a str> {
        Some(self.0).filter(|namespace| !namespace.is_empty())
    }

    /// Puts the objects of these kinds that name no namespace into the given one, else into their kind's default. If
    /// there is neither, they stay without.
    pub(crate) fn apply(
        self,
        objects: Vec<Object>,
        kinds: &[Kind<'_>],
        default_namespace: impl Fn(Kind<'_>, &[Object]) -> Option<String>,
    ) -> Vec<Object> {
        let namespace_of = |kind| self.get().map(String::from).or_else(|| default_namespace(kind, &objects));
        let namespaced = kinds.iter().filter(|kind| kind.namespaced);
        let namespaces: Vec<_> = namespaced.filter_map(|kind| Some((*kind, namespace_of(*kind)?))).collect();
        let place = |object: Object| match namespaces
            .iter()
            .find(|(kind, _)| object.namespace().is_empty() && object.is(*kind))
        {
            Some((_, namespace)) => object.in_namespace(namespace),
            None => object,
        };
        objects.into_iter().map(place).collect()
    }

    /// The object's own, else the given one, else kubectl's.
    pub(crate) fn of(self, object: &'a Object) -> &'a str {
        Some(object.namespace()).filter(|own| !own.is_empty()).or(self.get()).unwrap_or(DEFAULT_NAMESPACE)
    }

    /// The object in that namespace, whatever its kind.
    pub(crate) fn or_default(self, object: Object) -> Object {
        if object.namespace().is_empty() {
            object.in_namespace(self.get().unwrap_or(DEFAULT_NAMESPACE))
        } else {
            object
        }
    }
}
