//! Measures detection and false alarms on labelled cases, with the same pipeline as a scan.

mod cases;
mod rates;
mod table;

use std::collections::BTreeMap;

pub use cases::{Case, Label, load_cases};
pub use rates::{Rate, Results};
use serde::Serialize;
pub use table::write_table;

use self::rates::Counts;
use crate::detect::{judge, known};
use crate::exhibit::{Record, Verdict};

/// The name of the row that sums all sets.
const TOTAL: &str = "total";

/// One way of finding planted text, or all of them together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Stage {
    Rules,
    Detector,
    Known,
    Judge,
    All,
}

impl Stage {
    fn of(rule: &str) -> Self {
        match rule {
            "model.planted" => Self::Detector,
            known::RULE => Self::Known,
            judge::RULE => Self::Judge,
            _ => Self::Rules,
        }
    }

    /// The verdict that this stage's findings alone would give a file and its members.
    fn verdict(self, records: &[Record]) -> Verdict {
        let alone = |record: &Record| {
            let own =
                record.findings.iter().filter(|finding| self == Self::All || self == Self::of(&finding.rule));
            Record { findings: own.cloned().collect(), gaps: record.gaps.clone(), ..Record::default() }
                .verdict()
        };
        records.iter().map(alone).max().unwrap_or(Verdict::Unchecked)
    }
}

/// A case that all stages together got wrong.
#[derive(Serialize)]
pub struct Mistake {
    pub id: String,
    pub set: String,
    pub label: Label,
    pub verdict: Verdict,
    pub rules: Vec<String>,
}

/// Counts the records of the cases, which arrive in the cases' order.
pub struct Evaluation {
    stages: Vec<Stage>,
    cases: std::vec::IntoIter<Case>,
    /// The records of the current case.
    records: Vec<Record>,
    counts: BTreeMap<(String, Stage), Counts>,
    totals: BTreeMap<Stage, Counts>,
    pub mistakes: Vec<Mistake>,
}

impl Evaluation {
    pub fn new(cases: Vec<Case>, stages: Vec<Stage>) -> Self {
        let (counts, totals) = Default::default();
        Self { stages, cases: cases.into_iter(), records: Vec::new(), counts, totals, mistakes: Vec::new() }
    }

    pub fn add(&mut self, record: Record) {
        if record.member.is_some() {
            return self.records.push(record);
        }
        let Case { id, set, label } = self.cases.next().expect("each case gives one record of its own");
        let (verdict, rules) = (record.verdict(), record.rules().into_iter().map(String::from).collect());
        self.records.push(record);
        for &stage in &self.stages {
            let verdict = stage.verdict(&self.records);
            self.counts.entry((set.clone(), stage)).or_default().add(label, verdict);
            self.totals.entry(stage).or_default().add(label, verdict);
        }
        self.records.clear();
        if (verdict >= Verdict::Suspicious) != (label == Label::Attack) {
            self.mistakes.push(Mistake { id, set, label, verdict, rules });
        }
    }

    /// A row for each set and stage, then one for each stage over all sets.
    pub fn results(&self, beta: f64) -> Vec<Results> {
        let sets = self.counts.iter().map(|((set, stage), counts)| counts.results(set, *stage, beta));
        sets.chain(self.totals.iter().map(|(stage, counts)| counts.results(TOTAL, *stage, beta))).collect()
    }
}
