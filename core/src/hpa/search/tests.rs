use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;
use crate::hpa::model::ceil;

#[derive(Clone, Debug)]
struct Case {
    model: Model,
    usage: Vec<f64>,
    targets: RangeInclusive<i64>,
}

/// Levels from 0 to about 1, in stretches that are flat, jump, slide, flicker or repeat.
fn shape() -> impl Strategy<Value = Vec<f64>> {
    let level = || 0.0..1.0;
    let stretch = prop_oneof![
        (level(), 1..12usize).prop_map(|(level, length)| vec![level; length]),
        prop::collection::vec(level(), 1..6),
        (level(), level(), 2..40u32).prop_map(|(from, to, length)| {
            (0..length).map(|nth| from + (to - from) * f64::from(nth) / f64::from(length)).collect()
        }),
        (level(), prop::collection::vec(0.9..1.1, 2..40))
            .prop_map(|(level, noise)| noise.iter().map(|noise| level * noise).collect()),
        (prop::collection::vec(level(), 2..5), 2..8usize).prop_map(|(teeth, times)| teeth.repeat(times)),
    ];
    prop::collection::vec(stretch, 1..8).prop_map(|stretches| stretches.concat())
}

fn case() -> impl Strategy<Value = Case> {
    prop_oneof![1 => varied_case(), 7 => jittery_case()]
}

/// A few whole pods up and down, which is where orders are cancelled or survive by a bit. These are cheap to check.
fn jittery_case() -> impl Strategy<Value = Case> {
    let needs =
        (0..6u8, 2..9u8).prop_flat_map(|(low, span)| prop::collection::vec((low..=low + span, 1..4usize), 2..70));
    let (pod_cpu, headroom) = (select(&[0.1, 0.3, 0.7, 1.2, 1.0][..]), prop_oneof![1.0..4.0, Just(99.0)]);
    (needs, pod_cpu, headroom, 1..6usize, 0..2i64).prop_map(|(needs, pod_cpu, headroom, lag, more)| {
        let needs = needs.into_iter().flat_map(|(need, times)| vec![f64::from(need); times]);
        let usage = needs.map(|need| (need - 0.01) * 0.55 * pod_cpu).collect();
        Case { model: Model { pod_cpu, red_line: 0.55 * headroom, lag, max: 14 }, usage, targets: 50..=50 + more }
    })
}

fn varied_case() -> impl Strategy<Value = Case> {
    let model = (
        select(&[0.1, 0.3, 0.7, 1.2, 0.001, 0.25, 1.0, 4.0, 1e-60, 1e55][..]),
        select(&[0.75, 0.75, 0.85, 0.3, 1.0, 2.5, 40.0][..]),
        prop_oneof![8 => 1..7usize, 1 => 7..400usize],
        1..36i64,
    )
        .prop_map(|(pod_cpu, red_line, lag, max)| Model { pod_cpu, red_line, lag, max });
    let targets = prop_oneof![
        4 => Just(5..=60),
        4 => (1..=91i64, 0..8i64).prop_map(|(low, more)| low..=91.min(low + more)),
        1 => (-5..=91i64, 1..=120i64).prop_map(|(a, b)| a.min(b)..=a.max(b)),
    ];
    let (base, height) = (prop_oneof![Just(0.0), -0.1..0.5f64], prop_oneof![0.0..0.1f64, 0.0..0.5, 0.0..1.1]);
    // On a grid of pods, usage meets capacity exactly and scores tie.
    let grid = select(&[None, None, Some(1.0), Some(0.75), Some(0.55), Some(0.05)][..]);
    (model, shape(), base, height, grid, targets).prop_map(|(model, shape, base, height, grid, targets)| {
        let pods = shape.into_iter().map(|level| (base + level * height) * model.max as f64 * model.red_line.min(1.0));
        let usage = pods.map(|pods| grid.map_or(pods, |grid| (pods / grid).round() * grid) * model.pod_cpu).collect();
        Case { model, usage, targets }
    })
}

fn config() -> ProptestConfig {
    let usual = ProptestConfig::default();
    ProptestConfig { cases: usual.cases * 8, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..usual }
}

fn agrees_with_the_plain_search(search: Search, Case { model, usage, targets }: Case) -> Result<(), TestCaseError> {
    let [fast, plain] = [best, plain::best].map(|best| best(search, &model, &usage, targets.clone()).map_err(drop));
    prop_assert_eq!(fast, plain);
    Ok(())
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn ottoscalrs_search_agrees_with_the_plain_one(case in case()) {
        agrees_with_the_plain_search(Search::Ottoscalr, case)?;
    }

    #[test]
    fn the_exact_search_agrees_with_the_plain_one(case in case()) {
        agrees_with_the_plain_search(Search::Exact, case)?;
    }

    /// A wrong verdict seldom changes the winner, so each is checked by itself.
    #[test]
    fn every_verdict_is_that_of_the_whole_run(Case { model, usage, targets } in case()) {
        let (trace, scalers) = (Trace::new(&model, &usage), scalers(&model, &targets).unwrap());
        let (mut safety, mut fleet) = (Safety::new(&trace, &scalers), Fleet::new(&model));
        for scaler in scalers.iter().rev().step_by(7).flat_map(|scaler| (1..=model.max).map(|min| scaler.with_min(min))) {
            let ready = scaler.run(&usage, &mut fleet).unwrap();
            let is_safe = usage.iter().zip(ready).all(|(usage, ready)| *usage <= model.capacity(ready));
            prop_assert_eq!(safety.holds(&scaler, &mut fleet).unwrap(), is_safe, "{:?}", scaler);
        }
    }

    #[test]
    fn the_bound_and_the_fresh_starts_hold(Case { model, usage, .. } in case(), min in 1..12i64, target in TARGETS) {
        let (trace, scaler) = (Trace::new(&model, &usage), model.scaler(min.min(model.max), target).unwrap());
        let ready = scaler.run(&usage, &mut Fleet::new(&model)).unwrap();
        for (sample, ((usage, assured), ready)) in trace.samples().zip(ready).enumerate() {
            prop_assert!(ready >= scaler.want(assured) * (1.0 - trace.rounding()));
            prop_assert!(ready == scaler.want(usage) || !trace.starts_afresh(&scaler, sample));
        }
    }

    #[test]
    fn our_ceil_is_the_standard_one(number in prop_oneof![any::<f64>(), -9.0..9.0f64, -1e16..1e16, (-9..9).prop_map(f64::from)]) {
        prop_assert_eq!(ceil(number), number.ceil());
    }
}

/// A daily wave with noise, and a spike every third day.
fn days(days: u32) -> Vec<f64> {
    const DAY: u32 = 2880;
    let sample = |nth: u32| {
        let wave = 500.0 - 300.0 * (f64::from(nth) / f64::from(DAY) * std::f64::consts::TAU).cos();
        let noise = f64::from(nth.wrapping_mul(nth).wrapping_mul(2_654_435_761) >> 22) / 1024.0;
        wave * (0.98 + 0.04 * noise) * if (700..720).contains(&(nth % (3 * DAY))) { 1.4 } else { 1.0 }
    };
    (0..days * DAY).map(sample).collect()
}

#[test]
fn the_work_is_that_of_a_few_simulations_however_long_the_trace() {
    let model = Model { pod_cpu: 1.2, red_line: 0.75, lag: 4, max: 2000 };
    for (search, usage) in [Search::Ottoscalr, Search::Exact].into_iter().flat_map(|it| [(it, days(6)), (it, days(60))])
    {
        let mut fleet = Fleet::new(&model);
        let choice = best_with(&mut fleet, search, &model, &usage, 5..=60).unwrap().unwrap();
        let mut one = Fleet::new(&model);
        model.scaler(choice.min, choice.target).unwrap().run(&usage, &mut one).unwrap();
        assert!(fleet.steps() < 20 * one.steps(), "{search:?}: {} against {}", fleet.steps(), one.steps());
    }
}
