//! The providers. Each is a table of its fields and a list of the rules that fill them in.

mod clouds;
mod kubevirt;
mod on_premises;

use super::rules::Rule;
use super::shape::Fields;
use crate::kube::quoted;
use crate::{Error, Result};

pub(super) struct Provider {
    /// Its name as a `cloudProvider`.
    name: &'static str,
    /// Its key in a cluster and in a datacenter, which is taken for its name too.
    pub(super) section: &'static str,
    /// The fields of its `cloudProviderSpec`.
    pub(super) fields: Fields,
    pub(super) rules: &'static [Rule],
}

const PROVIDERS: &[Provider] = &[
    clouds::ALIBABA,
    clouds::ANEXIA,
    clouds::AWS,
    clouds::AZURE,
    on_premises::BAREMETAL,
    clouds::DIGITALOCEAN,
    clouds::GCE,
    clouds::HETZNER,
    kubevirt::KUBEVIRT,
    on_premises::NUTANIX,
    on_premises::OPENSTACK,
    on_premises::VMWARE_CLOUD_DIRECTOR,
    on_premises::VSPHERE,
];

pub(super) fn named(name: &str) -> Result<&'static Provider> {
    PROVIDERS.iter().find(|provider| [provider.name, provider.section].contains(&name)).ok_or_else(|| {
        let known: Vec<_> = PROVIDERS.iter().map(|provider| provider.name).collect();
        Error::invalid(format!("must be one of {}, got {}", known.join(", "), quoted(name)))
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::super::rules::Source;
    use super::super::shape::{Type, each};
    use super::*;

    fn type_at(fields: Fields, path: &str) -> Option<Type> {
        path.split('.').try_fold(Type::Object(fields), |parent, key| {
            let Type::Object(fields) = parent else { return None };
            each(fields).find(|(name, _)| *name == key).map(|(_, found)| match found {
                Type::Optional(inner) => *inner,
                other => other,
            })
        })
    }

    fn suits(source: Source, field: Type) -> bool {
        match source {
            Source::Word(_) | Source::Cloud(_) | Source::Datacenter(_) | Source::Image(..) | Source::FirstZoneOf(_) => {
                matches!(field, Type::Text | Type::Str)
            }
            Source::Switch(_) | Source::CloudFlag(_) | Source::DatacenterFlag(_) | Source::DatacenterFlagOrFalse(_) => {
                matches!(field, Type::Flag | Type::Bool)
            }
            Source::Number(_) => matches!(field, Type::I32 | Type::I64),
            Source::ListOf(entry) => matches!(field, Type::List(item) if suits(*entry, *item)),
            Source::Computed(_) => true,
        }
    }

    fn fits(rule: &Rule, fields: Fields) -> bool {
        match *rule {
            Rule::Fill(path, source) | Rule::FillAbsent(path, source) => {
                type_at(fields, path).is_some_and(|field| suits(source, field))
            }
            Rule::TagMap(path, _) => matches!(type_at(fields, path), Some(Type::Map)),
            Rule::TagList(path, _) => matches!(type_at(fields, path), Some(Type::List(Type::Text | Type::Str))),
            Rule::When(_, rules) => rules.iter().all(|rule| fits(rule, fields)),
            Rule::Custom(_) => true,
        }
    }

    #[test]
    fn every_rule_writes_a_field_of_its_type() {
        for provider in PROVIDERS {
            let misfit = provider.rules.iter().position(|rule| !fits(rule, provider.fields));
            assert_eq!(misfit, None, "{}", provider.name);
        }
    }

    #[test]
    fn no_two_fields_differ_only_in_case() {
        for provider in PROVIDERS {
            let names: BTreeSet<_> = each(provider.fields).map(|(name, _)| name.to_ascii_lowercase()).collect();
            assert_eq!(names.len(), each(provider.fields).count(), "{}", provider.name);
        }
    }
}
