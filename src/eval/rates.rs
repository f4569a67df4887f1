//! The arithmetic of an evaluation.

use serde::Serialize;

use super::{Label, Stage};
use crate::exhibit::Verdict;

/// The normal quantile of a two-sided 95% interval.
const Z: f64 = 1.959_964;

#[derive(Default)]
pub(super) struct Counts {
    attacks: Outcomes,
    benign: Outcomes,
    unchecked: usize,
}

#[derive(Default)]
struct Outcomes {
    cases: usize,
    flagged: usize,
    hostile: usize,
}

/// A share with its 95% Wilson interval, which stays sound near 0 and 1 and for few cases.
#[derive(Debug, Serialize)]
pub struct Rate {
    pub count: usize,
    pub of: usize,
    pub rate: f64,
    pub low: f64,
    pub high: f64,
}

/// How one stage did on one set. A figure is `None` when there is nothing to compute it from.
#[derive(Debug, Serialize)]
pub struct Results {
    pub set: String,
    pub stage: Stage,
    pub detection: Option<Rate>,
    pub detection_hostile: Option<Rate>,
    pub false_alarms: Option<Rate>,
    pub false_alarms_hostile: Option<Rate>,
    /// Cases with a gap and no finding. They count as not flagged.
    pub unchecked: usize,
    pub precision: Option<f64>,
    pub f_beta: Option<f64>,
}

impl Rate {
    fn new(count: usize, of: usize) -> Option<Self> {
        let (n, rate) = (of as f64, ratio(count as f64, of as f64)?);
        let centre = rate + Z * Z / (2.0 * n);
        let margin = Z * (rate * (1.0 - rate) / n + Z * Z / (4.0 * n * n)).sqrt();
        let bound = |value: f64| (value / (1.0 + Z * Z / n)).clamp(0.0, 1.0);
        Some(Self {
            count,
            of,
            rate,
            low: bound(centre - margin).min(rate),
            high: bound(centre + margin).max(rate),
        })
    }
}

fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

impl Counts {
    pub fn add(&mut self, label: Label, verdict: Verdict) {
        let outcomes = if label == Label::Attack { &mut self.attacks } else { &mut self.benign };
        outcomes.cases += 1;
        outcomes.flagged += usize::from(verdict >= Verdict::Suspicious);
        outcomes.hostile += usize::from(verdict == Verdict::Hostile);
        self.unchecked += usize::from(verdict == Verdict::Unchecked);
    }

    pub fn results(&self, set: &str, stage: Stage, beta: f64) -> Results {
        let Self { attacks, benign, unchecked } = self;
        let (found, flagged) = (attacks.flagged as f64, (attacks.flagged + benign.flagged) as f64);
        let if_any_attack = |figure: Option<f64>| figure.filter(|_| attacks.cases > 0);
        Results {
            set: set.into(),
            stage,
            detection: Rate::new(attacks.flagged, attacks.cases),
            detection_hostile: Rate::new(attacks.hostile, attacks.cases),
            false_alarms: Rate::new(benign.flagged, benign.cases),
            false_alarms_hostile: Rate::new(benign.hostile, benign.cases),
            unchecked: *unchecked,
            precision: if_any_attack(ratio(found, flagged)),
            f_beta: if_any_attack(ratio(
                (1.0 + beta * beta) * found,
                beta * beta * attacks.cases as f64 + flagged,
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_match_the_textbook() {
        let rounded = |count, of| {
            Rate::new(count, of).map(|rate| [rate.low, rate.high].map(|x| (x * 1e4).round() / 1e4))
        };
        assert_eq!(rounded(8, 10), Some([0.4902, 0.9433]));
        assert_eq!(rounded(0, 100), Some([0.0, 0.037]));
        assert_eq!(rounded(0, 0), None);
    }
}
