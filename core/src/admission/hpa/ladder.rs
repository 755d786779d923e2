//! The rules on how one Policy fits among the others.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::admission::catalogue::Rule;
use crate::admission::context::Context;
use crate::admission::fault::Faults;
use crate::engine::Resource;
use crate::hpa::controllers::policy::{Policy, PolicySpec};
use crate::kube::{listed, listed_of, quoted};

/// The two numbers that should grow with the risk.
const MEASURES: [fn(&PolicySpec) -> i64; 2] = [|spec| spec.min_replica_percentage_cut, |spec| spec.target_utilization];

/// The Policies that will stay, laid out so that reviewing each does not go through all the others.
struct Ladder {
    /// By risk, then by name. The other fields hold positions in this list.
    policies: Vec<Policy>,
    /// In the order of the names.
    by_name: Vec<usize>,
    defaults: Vec<usize>,
    /// For each measure and each position: where it is largest up to there, and smallest from there on.
    largest: [Vec<usize>; 2],
    smallest: [Vec<usize>; 2],
}

pub(super) fn check(policy: &Policy, context: &Context<'_>, faults: &mut Faults) {
    let (ladder, risk) = (Ladder::around(policy, context), policy.spec.risk_index);
    let own = ladder.position(policy);
    let names = |positions: &mut dyn Iterator<Item = usize>, count| {
        let others = positions.filter(|at| Some(*at) != own).filter_map(|at| ladder.policies.get(at));
        Some(listed_of(others.map(|other| quoted(&other.metadata.name)), count)).filter(|names| !names.is_empty())
    };
    let start = ladder.policies.partition_point(|other| other.spec.risk_index < risk);
    let end = ladder.policies.partition_point(|other| other.spec.risk_index <= risk);
    let itself = usize::from(own.is_some());
    if let Some(names) = names(&mut (start..end), end - start - itself) {
        let message = format!("{risk} is also the riskIndex of {names}, so their order is undefined");
        faults.add(Rule::PolicySuspect, "spec.riskIndex", message, "give each Policy an index of its own");
    }
    if policy.is_default()
        && let Some(names) = names(&mut ladder.defaults.iter().copied(), ladder.defaults.len() - itself)
    {
        let message =
            format!("this takes the default away from {names}, and changes the riskiest Policy any workload can reach");
        faults.add(Rule::PolicySuspect, "spec.isDefault", message, "leave it out, unless you intend that");
    }
    let names = listed(ladder.most_out_of_order(&policy.spec, start, end).map(|other| quoted(&other.metadata.name)));
    if !names.is_empty() {
        let message = format!("between this Policy and {names}, the riskier has the smaller cut or target");
        faults.add(Rule::PolicySuspect, "spec.riskIndex", message, "let cut and target grow with riskIndex");
    }
}

impl Ladder {
    /// It holds this Policy only as it is here, and no other state of it.
    fn around(policy: &Policy, context: &Context<'_>) -> Rc<Self> {
        let staying = || {
            let mut policies = context.other_objects.list::<Policy>(Policy::KIND, None);
            policies.retain(|other| !other.metadata.is_deleting());
            policies
        };
        let shared = context.other_objects.summary("", || Self::new(staying()));
        if shared.position(policy).and_then(|at| shared.policies.get(at)).is_none_or(|own| own.spec == policy.spec) {
            return shared;
        }
        let mut others = staying();
        others.retain(|other| other.metadata.name != policy.metadata.name);
        Rc::new(Self::new(others))
    }

    /// `policies` come in the order of their names.
    fn new(policies: Vec<Policy>) -> Self {
        let mut by_risk = BTreeMap::new();
        by_risk.extend(policies.into_iter().enumerate().map(|(nth, policy)| ((policy.spec.risk_index, nth), policy)));
        let mut by_name = vec![0; by_risk.len()];
        for (at, (_, nth)) in by_risk.keys().enumerate() {
            by_name.get_mut(*nth).into_iter().for_each(|position| *position = at);
        }
        let policies: Vec<_> = by_risk.into_values().collect();
        let defaults = by_name.iter().copied().filter(|at| policies.get(*at).is_some_and(Policy::is_default)).collect();
        let values = |measure: fn(&PolicySpec) -> i64| policies.iter().map(move |it| measure(&it.spec)).enumerate();
        let largest = MEASURES.map(|measure| leaders(&mut values(measure), i64::gt));
        let smallest = MEASURES.map(|measure| leaders(&mut values(measure).rev(), i64::lt).into_iter().rev().collect());
        Self { policies, by_name, defaults, largest, smallest }
    }

    fn position(&self, policy: &Policy) -> Option<usize> {
        let name = |at: &usize| self.policies.get(*at).map(|other| &other.metadata.name);
        self.by_name.get(self.by_name.binary_search_by_key(&Some(&policy.metadata.name), name).ok()?).copied()
    }

    /// For each measure, the safer Policy that is furthest above this one, and the riskier that is furthest below.
    /// Those from `start` to `end` have the same risk.
    fn most_out_of_order(&self, spec: &PolicySpec, start: usize, end: usize) -> impl Iterator<Item = &Policy> {
        let mut found = Vec::new();
        for ((measure, largest), smallest) in MEASURES.iter().zip(&self.largest).zip(&self.smallest) {
            let excess = |at: &&usize| self.policies.get(**at).map(|other| measure(&other.spec).cmp(&measure(spec)));
            let safer = start.checked_sub(1).and_then(|last| largest.get(last));
            let safer = safer.filter(|at| excess(at).is_some_and(|it| it.is_gt()));
            let riskier = smallest.get(end).filter(|at| excess(at).is_some_and(|it| it.is_lt()));
            for at in safer.into_iter().chain(riskier) {
                found.extend((!found.contains(at)).then_some(*at));
            }
        }
        found.into_iter().filter_map(|at| self.policies.get(at))
    }
}

/// After each value, the position of the one that beats all so far.
fn leaders(values: &mut dyn Iterator<Item = (usize, i64)>, beats: fn(&i64, &i64) -> bool) -> Vec<usize> {
    let mut leader = None;
    let lead = |(at, value)| {
        let best = leader.filter(|(_, best)| !beats(&value, best)).unwrap_or((at, value));
        leader = Some(best);
        best.0
    };
    values.map(lead).collect()
}
