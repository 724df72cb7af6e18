// SPDX-License-Identifier: GPL-2.0

use sched_test::report::stats::{estimate, observations, Verdict};

/// From SciPy: `ttest_rel(log(new), log(old))`, and `expm1` of its `confidence_interval(0.96)`.
#[test]
fn values_agree_with_scipy() {
    let cases: [(&[f64], &[f64], [f64; 3]); 3] = [
        (
            &[100., 102., 98., 101., 99., 103.],
            &[97., 100.5, 96., 97.2, 98.1, 99.],
            [
                0.004269736928440231,
                -0.038907376596096284,
                -0.011246786813844247,
            ],
        ),
        (
            &[50., 51.5],
            &[52., 50.9],
            [0.6848421125670848, -0.3236739129956778, 0.5198045955886107],
        ),
        (
            &[10., 11., 12., 13., 14., 15., 16., 17., 18., 19., 20., 21.],
            &[
                10.2, 10.9, 12.4, 13.1, 13.8, 15.5, 16.1, 17.3, 17.9, 19.6, 20.2, 21.1,
            ],
            [
                0.036193829689584074,
                0.00026420686027848225,
                0.022223863811475817,
            ],
        ),
    ];
    for (old, new, expected) in cases {
        let ratios = observations(old.iter().zip(new).map(|(&old, &new)| ((), old, new)));
        let found = estimate(&ratios, 0.04, 0.01).unwrap();
        for (ours, theirs) in [found.p_value, found.low, found.high]
            .into_iter()
            .zip(expected)
        {
            assert!((ours / theirs - 1.0).abs() < 1e-8, "{ours} for {theirs}");
        }
    }
}

#[test]
fn boots_of_one_layout_are_one_observation() {
    let pairs = (0..100).map(|boot| (boot % 4, 100.0, 90.0 + f64::from(boot % 4)));
    assert_eq!(observations(pairs).len(), 4);
}

#[test]
fn one_observation_gives_no_interval() {
    assert!(estimate(&[0.1], 0.04, 0.01).is_none());
}

#[test]
fn noise_is_inconclusive_and_asks_for_more() {
    let found = estimate(&[0.05, -0.04, 0.03, -0.05], 0.04, 0.01).unwrap();
    assert_eq!(found.verdict, Verdict::Inconclusive);
    assert!(found.observations_needed > 100);
}
