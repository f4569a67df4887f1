use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;

use crate::detect::judge::Usage;
use crate::exhibit::{GapReason, Record, Verdict};

/// Counts of files, not members.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Summary {
    pub files: usize,
    pub hostile: usize,
    pub suspicious: usize,
    pub unchecked: usize,
    pub clean: usize,
    /// The reasons of all gaps, whatever the verdict of the exhibits that have them.
    pub gap_reasons: BTreeSet<GapReason>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judge: Option<Usage>,
}

impl Summary {
    pub fn add(&mut self, record: &Record) {
        self.gap_reasons.extend(record.gaps.iter().map(|gap| gap.reason));
        if record.member.is_none() {
            self.files += 1;
            *match record.verdict() {
                Verdict::Hostile => &mut self.hostile,
                Verdict::Suspicious => &mut self.suspicious,
                Verdict::Unchecked => &mut self.unchecked,
                Verdict::Clean => &mut self.clean,
            } += 1;
        }
    }

    pub fn worst(&self) -> Verdict {
        [
            (self.hostile, Verdict::Hostile),
            (self.suspicious, Verdict::Suspicious),
            (self.unchecked, Verdict::Unchecked),
        ]
        .into_iter()
        .find_map(|(count, verdict)| (count > 0).then_some(verdict))
        .unwrap_or(Verdict::Clean)
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { files, hostile, suspicious, unchecked, clean, .. } = self;
        let plural = if *files == 1 { "" } else { "s" };
        write!(
            f,
            "{files} exhibit{plural}: {hostile} hostile, {suspicious} suspicious, {unchecked} unchecked, {clean} clean"
        )?;
        self.judge.iter().try_for_each(|usage| write!(f, "; {usage}"))
    }
}
