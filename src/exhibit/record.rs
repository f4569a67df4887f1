use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Finding, Gap, GapReason, Severity};

/// The outcome for an exhibit, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Verdict {
    Clean,
    Unchecked,
    Suspicious,
    Hostile,
}

impl Verdict {
    pub fn of(score: u32, has_gap: bool) -> Self {
        match score {
            3.. => Self::Hostile,
            1.. => Self::Suspicious,
            0 if has_gap => Self::Unchecked,
            0 => Self::Clean,
        }
    }
}

/// The result for one file or member. It stores facts only; the verdict is computed from them,
/// so a clean record with a gap cannot be built.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub path: String,
    pub member: Option<String>,
    /// The Bates number, for a document of a production.
    pub id: Option<String>,
    /// What the load file calls the field of Bates numbers, for an overlay to call it the same.
    pub id_field: Option<Box<str>>,
    /// The Bates number or group identifier that its family shares.
    pub family: Option<String>,
    pub sha256: Option<String>,
    pub format: String,
    /// Invisible characters that carry no meaning where they stand.
    pub hidden_chars: usize,
    pub pictures: u32,
    pub findings: Vec<Finding>,
    pub gaps: Vec<Gap>,
    /// What the file's members add. Empty in a member's own record.
    pub members: Members,
}

/// What a file's record needs to know of its members, which are not kept.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Members {
    count: usize,
    worst: Option<Box<Record>>,
    /// For each reason, how many members have such a gap, and the first of them.
    gaps: BTreeMap<GapReason, (usize, String)>,
}

impl Members {
    pub fn add(&mut self, member: &Record) {
        self.count += 1;
        if member.score() > self.worst.as_ref().map_or(0, |worst| worst.score()) {
            self.worst = Some(Box::new(member.clone()));
        }
        let by_reason: BTreeMap<_, _> =
            member.gaps.iter().rev().map(|gap| (gap.reason, &gap.detail)).collect();
        for (reason, detail) in by_reason {
            let name = member.member.as_deref().unwrap_or_default();
            self.gaps.entry(reason).or_insert_with(|| (0, format!("{name}: {detail}"))).0 += 1;
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// One gap for each reason that any member has.
    fn gaps(&self) -> impl Iterator<Item = Gap> {
        self.gaps.iter().map(|(&reason, (count, first))| match count {
            1 => Gap::new(reason, first),
            _ => Gap::new(reason, format!("{first} (and {} more members)", count - 1)),
        })
    }
}

impl Record {
    /// The format of a production's document.
    pub const PRODUCED: &str = "produced";
    /// The format of the text in a load file that belongs to no document.
    pub const LOAD_FILE: &str = "load_file";

    pub fn verdict(&self) -> Verdict {
        Verdict::of(self.score(), !self.gaps.is_empty() || !self.members.gaps.is_empty())
    }

    /// The score of this exhibit or of its worst member, whichever is higher.
    pub fn score(&self) -> u32 {
        self.worst_part().own_score()
    }

    /// The rules behind [`score`](Self::score), in the order of their first findings.
    pub fn rules(&self) -> Vec<&str> {
        self.worst_part().own_rules().into_iter().map(|(rule, _)| rule).collect()
    }

    /// The first of the most severe findings behind [`score`](Self::score).
    pub fn worst_finding(&self) -> Option<&Finding> {
        self.worst_part().scored_findings().min_by_key(|finding| Reverse(finding.severity))
    }

    /// The worst finding, verbatim, with some context.
    pub fn excerpt(&self) -> Option<String> {
        let worst = self.worst_finding().filter(|finding| !finding.excerpt.is_empty())?;
        Some([&*worst.before, &worst.excerpt, &worst.after].concat())
    }

    /// Drops everything that quotes the exhibit's text, for a report that leaves the firm.
    pub fn remove_excerpts(&mut self) {
        self.findings.iter_mut().for_each(Finding::remove_excerpt);
        self.members.worst.iter_mut().for_each(|worst| worst.remove_excerpts());
    }

    /// This exhibit's own gaps, then one for each reason that any of its members has.
    pub fn all_gaps(&self) -> impl Iterator<Item = Cow<'_, Gap>> {
        self.gaps.iter().map(Cow::Borrowed).chain(self.members.gaps().map(Cow::Owned))
    }

    /// This record, or that of its worst member when that scores higher.
    pub fn worst_part(&self) -> &Self {
        self.members.worst.as_deref().filter(|worst| worst.own_score() > self.own_score()).unwrap_or(self)
    }

    /// The path, and the member if this is one.
    pub fn name(&self) -> String {
        match &self.member {
            Some(member) => format!("{} > {member}", self.path),
            None => self.path.clone(),
        }
    }

    fn scored_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.accepted.is_none())
    }

    fn own_score(&self) -> u32 {
        self.own_rules().iter().map(|(_, severity)| severity.score()).sum()
    }

    /// Each rule once, at the highest severity that it was found with.
    fn own_rules(&self) -> Vec<(&str, Severity)> {
        let mut rules: Vec<(&str, Severity)> = Vec::new();
        for finding in self.scored_findings() {
            match rules.iter_mut().find(|(rule, _)| *rule == finding.rule) {
                Some((_, severity)) => *severity = finding.severity.max(*severity),
                None => rules.push((&finding.rule, finding.severity)),
            }
        }
        rules
    }
}
