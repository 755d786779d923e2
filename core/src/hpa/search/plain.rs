//! The searches as they are defined, with a whole simulation for every probe.

use std::ops::RangeInclusive;

use super::Choice;
use crate::Result;
use crate::hpa::Search;
use crate::hpa::model::{Fleet, Model, TARGETS};

struct Probe {
    is_safe: bool,
    savings: f64,
    lowest_need: f64,
}

pub(super) fn best(
    search: Search,
    model: &Model,
    usage: &[f64],
    targets: RangeInclusive<i64>,
) -> Result<Option<Choice>> {
    let mut fleet = Fleet::new(model);
    let mut probe = |min, target| -> Result<Probe> {
        let scaler = model.scaler(min, target)?;
        let ready = scaler.run(usage, &mut fleet)?;
        Ok(Probe {
            is_safe: usage.iter().zip(&ready).all(|(usage, ready)| *usage <= model.capacity(*ready)),
            savings: model.savings(&ready),
            lowest_need: usage.iter().map(|usage| scaler.need(*usage)).fold(f64::INFINITY, f64::min),
        })
    };
    let (mut best, mut best_score) = (None, 0.0);
    let mut offer = |min, target, score: f64| {
        if score > 0.0 && score >= best_score {
            (best, best_score) = (Some(Choice { min, target }), score);
        }
    };
    for min in 1..=model.max {
        if search == Search::Exact {
            for target in TARGETS.filter(|target| targets.contains(target)) {
                let probe = probe(min, target)?;
                if probe.is_safe {
                    offer(min, target, probe.savings);
                }
            }
            continue;
        }
        let (mut low, mut high, mut last) = (*targets.start(), *targets.end(), None);
        while low <= high {
            let target = low + (high - low) / 2;
            if last.insert(probe(min, target)?).is_safe {
                low = target + 1;
            } else {
                high = target - 1;
            }
        }
        if let Some(last) = last.filter(|last| high >= *targets.start() && last.lowest_need <= min as f64) {
            offer(min, high, last.savings);
        }
    }
    Ok(best)
}
