//! The few ways in which any provider's spec is filled in.

use std::collections::BTreeSet;

use super::objects::Cluster;
use super::provider_context::ProviderContext;
use super::value::Value;
use crate::Result;
use crate::kube::json::Raw;
use crate::kube::quoted;

/// One step. Its first part is the dotted path of a field of the spec.
///
/// A tag may end in `{cluster}` or `{project}`. Where the cluster has no project, the latter are left out.
#[derive(Clone, Copy)]
pub(super) enum Rule {
    /// Sets the field if it is empty.
    Fill(&'static str, Source),
    /// Sets the field if it is absent, so that an explicit empty value stays.
    FillAbsent(&'static str, Source),
    /// Writes keys and values into a map, over any that it has.
    TagMap(&'static str, &'static [(&'static str, &'static str)]),
    /// Adds to a list, and sorts it without repeats. Entries with a reference go last, in their order.
    TagList(&'static str, &'static [&'static str]),
    /// Takes these steps only if the test passes.
    When(fn(&Value, &ProviderContext<'_>) -> Result<bool>, &'static [Self]),
    /// What only one provider does.
    Custom(fn(&mut Value, &ProviderContext<'_>) -> Result<()>),
}

/// Where a default comes from. It is asked only if the default is needed, and may have nothing to give.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Word(&'static str),
    Number(i32),
    Switch(bool),
    /// A string of the cluster's section, unless it is empty.
    Cloud(&'static str),
    CloudFlag(&'static str),
    /// A string of the datacenter's section, unless it is empty.
    Datacenter(&'static str),
    DatacenterFlag(&'static str),
    /// False where the datacenter has the section but not the flag.
    DatacenterFlagOrFalse(&'static str),
    /// The operating system's entry in a map of the datacenter's section.
    Image(&'static str, Need),
    /// Zone `a` of the region that this field of the spec names.
    FirstZoneOf(&'static str),
    /// A list of one entry.
    ListOf(&'static Self),
    Computed(fn(&ProviderContext<'_>) -> Result<Option<Value>>),
}

/// What a datacenter must have for an operating system.
#[derive(Clone, Copy)]
pub(super) enum Need {
    Nothing,
    Key,
    Value,
}

pub(super) fn apply(rules: &[Rule], spec: &mut Value, context: &ProviderContext<'_>) -> Result<()> {
    for rule in rules {
        match *rule {
            Rule::Fill(path, source) if spec.get(path).is_empty() => source.write(path, spec, context)?,
            Rule::FillAbsent(path, source) if spec.get(path).is_absent() => source.write(path, spec, context)?,
            Rule::When(test, rules) if test(spec, context)? => apply(rules, spec, context)?,
            Rule::Fill(..) | Rule::FillAbsent(..) | Rule::When(..) => {}
            Rule::TagMap(path, tags) => tag_map(spec.field(path), tags, context.cluster),
            Rule::TagList(path, tags) => tag_list(spec.field(path), tags, context.cluster),
            Rule::Custom(step) => step(spec, context)?,
        }
    }
    Ok(())
}

impl Source {
    fn write(self, path: &'static str, spec: &mut Value, context: &ProviderContext<'_>) -> Result<()> {
        if let Some(value) = self.value(spec, context)? {
            spec.field(path).set(value);
        }
        Ok(())
    }

    fn value(self, spec: &Value, context: &ProviderContext<'_>) -> Result<Option<Value>> {
        let ProviderContext { cloud, datacenter, .. } = context;
        Ok(match self {
            Self::Word(word) => Some(word.into()),
            Self::Number(number) => Some(Value::Number(number.into())),
            Self::Switch(flag) => Some(Value::Bool(flag)),
            Self::Cloud(path) => unless_empty(cloud.text(path)?),
            Self::CloudFlag(path) => cloud.get(path)?.map(Value::Bool),
            Self::Datacenter(path) => unless_empty(datacenter.text(path)?),
            Self::DatacenterFlag(path) => datacenter.get(path)?.map(Value::Bool),
            Self::DatacenterFlagOrFalse(path) => {
                datacenter.get(path)?.or(datacenter.is_present().then_some(false)).map(Value::Bool)
            }
            Self::Image(path, need) => image(path, need, context)?.map(Value::from),
            Self::FirstZoneOf(path) => {
                let region = spec.get(path).text();
                (!region.is_empty()).then(|| format!("{region}a").into())
            }
            Self::ListOf(source) => source.value(spec, context)?.map(|entry| Value::from_iter([entry])),
            Self::Computed(compute) => compute(context)?,
        })
    }
}

pub(super) fn unless_empty(value: impl Into<Value>) -> Option<Value> {
    Some(value.into()).filter(|value| !value.is_empty())
}

fn image(path: &str, need: Need, context: &ProviderContext<'_>) -> Result<Option<String>> {
    if context.operating_system.is_empty() || !context.datacenter.is_present() {
        return Ok(None);
    }
    let images = context.datacenter.at(path)?;
    let image: Option<String> = images.member(context.operating_system)?.read(Raw::decode)?;
    match (need, image.as_deref()) {
        (Need::Key | Need::Value, None) | (Need::Value, Some("")) => Err(images.locate_error(format!(
            "has no image for the operating system {}; add one there, or name one in the request",
            quoted(context.operating_system)
        ))),
        _ => Ok(image),
    }
}

pub(super) fn tag_map(map: &mut Value, tags: &[(&str, &str)], cluster: &Cluster) {
    for (key, value) in tags.iter().filter_map(|(key, value)| expand(key, cluster).zip(expand(value, cluster))) {
        map.member(key).set(value);
    }
}

fn tag_list(list: &mut Value, tags: &[&str], cluster: &Cluster) {
    let (referenced, plain): (Vec<_>, Vec<_>) = list.take_items().into_iter().partition(Value::has_reference);
    let ours = tags.iter().filter_map(|tag| expand(tag, cluster));
    let sorted: BTreeSet<_> = plain.iter().map(|tag| tag.text().into()).chain(ours).collect();
    *list = sorted.into_iter().map(Value::from).chain(referenced).collect();
}

fn expand(tag: &str, cluster: &Cluster) -> Option<String> {
    match (tag.strip_suffix("{cluster}"), tag.strip_suffix("{project}")) {
        (Some(prefix), _) => Some([prefix, cluster.name()].concat()),
        (_, Some(prefix)) => cluster.project().map(|project| [prefix, project].concat()),
        _ => Some(tag.into()),
    }
}
