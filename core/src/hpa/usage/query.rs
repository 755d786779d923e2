//! The PromQL for the usage of workloads, by container. It needs only the kubelet's own metrics.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::engine::Object;
use crate::kube::json::encode;
use crate::kube::{Kind, quoted};
use crate::{Error, Result};

/// An API server cuts the stem of a generated name to this many bytes, and then adds five random characters.
pub(super) const LONGEST_STEM: usize = 58;
const LONGEST_HASH: usize = 10;
const RANDOM: &str = "[a-z0-9]{5}";

/// A longer list of names is left out of a query, which then also returns the workloads beside these.
const LONGEST_LIST: usize = 4000;

/// The labels by which a server that holds several clusters usually tells them apart.
pub(super) const CLUSTER_LABELS: [&str; 4] = ["cluster", "cluster_id", "cluster_name", "k8s_cluster_name"];
/// As in the recording rules of kube-prometheus.
pub(super) const KIND_LABEL: &str = "workload_type";

#[derive(Clone, Copy)]
pub(super) enum Measure {
    Cpu,
    Memory,
}

/// The matchers that every selector has, each followed by a comma.
pub(super) struct Filter(String);

impl Filter {
    pub(super) fn new(labels: &BTreeMap<String, String>) -> Result<Self> {
        let matcher = |(name, value): (&String, &String)| {
            let is_name = name.starts_with(|c: char| !c.is_ascii_digit())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            if !is_name {
                return Err(Error::invalid(format!("{} is not the name of a Prometheus label", quoted(name))));
            }
            Ok(format!("{name}={}, ", encode(value)))
        };
        labels.iter().map(matcher).collect::<Result<_>>().map(Self)
    }

    /// With those for the namespaces, and for a label that must fit a pattern. A workload that names no namespace may
    /// be in any.
    pub(super) fn matchers(&self, namespaces: &BTreeSet<&str>, label: &str, pattern: &str) -> String {
        let namespace = match namespaces.first() {
            None | Some(&"") => String::new(),
            Some(only) if namespaces.len() == 1 => format!("namespace={}, ", encode(only)),
            Some(_) => format!("namespace=~{}, ", encode(&any_of(namespaces))),
        };
        format!("{}{namespace}{label}=~{}, ", self.0, encode(pattern))
    }
}

/// One query for all. With several workloads, each series is labelled with the one that it belongs to.
pub(super) fn usage(workloads: &[&Object], measure: Measure, filter: &Filter) -> String {
    match workloads {
        [] => return measure.of_containers(&filter.0),
        [only] => {
            let matchers = filter.matchers(&[only.namespace()].into(), "pod", &pod_names(only));
            return sum_by("", &measure.of_containers(&matchers));
        }
        _ => {}
    }
    // By kind; and by name, where that cannot be read off the pods'. Those come first, since `or` keeps the first.
    let mut families = BTreeMap::<_, Vec<_>>::new();
    for workload in workloads {
        let key = (&workload.reference().kind, Reverse(is_cut(workload).then(|| workload.name())));
        families.entry(key).or_default().push(*workload);
    }
    families.values().filter_map(|family| labelled(family, measure, filter)).collect::<Vec<_>>().join("\nor ")
}

/// For workloads of one kind whose pods are named in one way.
fn labelled(family: &[&Object], measure: Measure, filter: &Filter) -> Option<String> {
    let (first, all) = (family.first()?, |part: fn(&Object) -> &str| family.iter().map(|it| part(it)).collect());
    let (pods, name, pattern) = match suffix(first) {
        _ if is_cut(first) => (pod_names(first), first.name(), ".*".into()),
        suffix => (format!("({})-{suffix}", any_of(&all(Object::name))), "$1", format!("(.+)-{suffix}")),
    };
    let containers = measure.of_containers(&filter.matchers(&all(Object::namespace), "pod", &pods));
    let named = format!(r#"label_replace({containers}, "workload", {}, "pod", {})"#, encode(name), encode(&pattern));
    let kind = first.reference().kind.to_lowercase();
    Some(format!(r#"label_replace({}, "{KIND_LABEL}", "{kind}", "", "")"#, sum_by("workload, ", &named)))
}

impl Measure {
    /// The series without a container's name, or with that of the sandbox, would count each pod twice. So would a
    /// second scrape, of the kubelet's `/metrics/resource` or by another replica of Prometheus, so only one counts.
    fn of_containers(self, matchers: &str) -> String {
        let selector = format!(r#"{{{matchers}container!="", container!="POD"}}"#);
        let series = match self {
            // A container that restarts has two series for a while, each with a part of the rate.
            Self::Cpu => format!("sum without (cpu, id, name) (rate(container_cpu_usage_seconds_total{selector}[2m]))"),
            Self::Memory => format!("container_memory_working_set_bytes{selector}"),
        };
        format!("max by ({}, namespace, pod, container) ({series})", CLUSTER_LABELS.join(", "))
    }
}

fn sum_by(labels: &str, series: &str) -> String {
    format!("sum by ({}, namespace, {labels}container) ({series})", CLUSTER_LABELS.join(", "))
}

pub(super) fn any_of(names: &BTreeSet<&str>) -> String {
    any_pattern(names.iter().map(|name| escaped(name)))
}

pub(super) fn any_pattern(patterns: impl Iterator<Item = String>) -> String {
    let list = patterns.collect::<Vec<_>>().join("|");
    if list.len() > LONGEST_LIST { ".+".into() } else { list }
}

/// The characters between a workload's name and the random ones. A template's hash has only a few, which keeps the
/// pods of `web-api` out of those of `web`.
fn middle(workload: &Object) -> &'static str {
    if workload.is(Kind::DEPLOYMENT_CONFIG) { "[0-9]" } else { "[bcdf4-9]" }
}

/// What follows a workload's name and a hyphen in the names of its pods, unless they are cut.
fn suffix(workload: &Object) -> String {
    if workload.is(Kind::STATEFUL_SET) { "[0-9]+".into() } else { format!("{}+-{RANDOM}", middle(workload)) }
}

fn is_cut(workload: &Object) -> bool {
    !workload.is(Kind::STATEFUL_SET) && workload.name().len() + 1 + LONGEST_HASH >= LONGEST_STEM
}

pub(super) fn pod_names(workload: &Object) -> String {
    let (stem, middle) = (format!("{}-", workload.name()), middle(workload));
    match LONGEST_STEM.saturating_sub(stem.len()) {
        _ if !is_cut(workload) => escaped(&stem) + &suffix(workload),
        0 => format!("{}{RANDOM}", escaped(stem.get(..LONGEST_STEM).unwrap_or(&stem))),
        room => format!("{}({middle}+-|{middle}{{{room}}}){RANDOM}", escaped(&stem)),
    }
}

fn escaped(text: &str) -> String {
    text.chars().map(|c| if c.is_ascii_punctuation() && c != '-' { format!("\\{c}") } else { c.into() }).collect()
}
