//! Joins findings that lie together into one quotation, since several rules often match one sentence.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use super::wording::{location, visible};
use crate::exhibit::{Acceptance, Finding, Record, Severity};
use crate::report::SENTENCE_ENDS;
use crate::report::terminal::escape_name;

/// The rule families whose findings do not begin and end with particular words.
const SPANNING: [&str; 4] = ["hidden.", "model.", "judge.", "known."];

/// Each rule's sentence for a lawyer, by id.
pub type Reasons = HashMap<String, String>;

/// Findings in one place, in the order of the text.
pub struct Cluster<'a>(pub Vec<&'a Finding>);

/// A record's clusters, the gravest first.
pub fn clusters(record: &Record) -> Vec<Cluster<'_>> {
    let mut findings: Vec<&Finding> = record.findings.iter().collect();
    findings.sort_by_key(|finding| (finding.field, finding.start));
    let mut clusters: Vec<Cluster> = Vec::new();
    for finding in findings {
        match clusters.last_mut() {
            Some(cluster) if cluster.reaches(finding) => cluster.0.push(finding),
            _ => clusters.push(Cluster(vec![finding])),
        }
    }
    clusters.sort_by_key(|cluster| {
        Reverse(cluster.0.iter().map(|it| (it.accepted.is_none(), it.severity)).max())
    });
    clusters
}

impl Cluster<'_> {
    fn reaches(&self, next: &Finding) -> bool {
        let first = self.0[0];
        (first.field, first.page, &first.place) == (next.field, next.page, &next.place)
            && self.0.iter().rev().any(|finding| next.start <= finding.end + finding.after.len())
    }

    /// The findings' text with its context, and the offset in the field at which that starts.
    fn quotation(&self) -> (String, usize) {
        let origin = self.0[0].start.saturating_sub(self.0[0].before.len());
        let mut text = String::new();
        for finding in &self.0 {
            let quoted = [&*finding.before, &finding.excerpt, &finding.after].concat();
            let known = (origin + text.len() + finding.before.len()).saturating_sub(finding.start);
            text.push_str(quoted.get(known..).unwrap_or_default());
        }
        (text, origin)
    }

    /// What makes two passages the same: the matched words, to the end of their sentence. Findings
    /// that span a whole run or window count only when alone, since one copy may be concealed and another not.
    pub fn wording(&self) -> String {
        let is_worded = |finding: &Finding| !SPANNING.iter().any(|family| finding.rule.starts_with(family));
        let any_worded = self.0.iter().any(|finding| is_worded(finding));
        let telling: Vec<_> = self.0.iter().filter(|finding| is_worded(finding) == any_worded).collect();
        if let Some(decoded) = telling.iter().find_map(|finding| finding.decoded.clone()) {
            return decoded;
        }
        let (text, origin) = self.quotation();
        let end = telling.iter().map(|finding| finding.end).fold(origin, usize::max) - origin;
        let matched = text.get(telling[0].start - origin..end).unwrap_or_default();
        let rest = text.get(end..).filter(|_| !matched.ends_with(SENTENCE_ENDS)).unwrap_or_default();
        [matched, rest.split_inclusive(SENTENCE_ENDS).next().unwrap_or_default()].concat()
    }

    /// The quotation in alternating plain and marked pieces.
    fn pieces(&self) -> Vec<Piece> {
        let (text, origin) = self.quotation();
        let mut marks: Vec<Range<usize>> = Vec::new();
        for finding in self.0.iter().filter(|finding| !finding.excerpt.is_empty()) {
            let mark = finding.start - origin..finding.end.saturating_sub(origin);
            match marks.last_mut() {
                Some(last) if mark.start <= last.end => last.end = last.end.max(mark.end),
                _ => marks.push(mark),
            }
        }
        let ends = marks.iter().flat_map(|mark| [mark.start, mark.end]).chain([text.len()]);
        let mut start = 0;
        let piece = |(index, end): (usize, usize)| {
            let part = text.get(std::mem::replace(&mut start, end)..end).unwrap_or_default();
            Piece { text: visible(part), is_marked: index % 2 == 1 }
        };
        let mut pieces: Vec<Piece> = ends.enumerate().map(piece).collect();
        if let [first, .., last] = &mut pieces[..] {
            first.text = format!("{}{}", if origin > 0 { "… " } else { "" }, first.text.trim_start());
            last.text.truncate(last.text.trim_end().len());
        }
        pieces.retain(|piece| !piece.text.is_empty());
        pieces
    }
}

/// A cluster, ready for the page.
pub struct Passage {
    pub location: String,
    pub pieces: Vec<Piece>,
    pub concealed: Vec<String>,
    pub decoded: Vec<String>,
    pub grounds: Vec<Ground>,
    pub is_accepted: bool,
}

pub struct Piece {
    pub text: String,
    pub is_marked: bool,
}

/// One rule's reason to flag a passage.
pub struct Ground {
    pub rule: String,
    pub severity: Severity,
    pub why: String,
    pub detail: Option<String>,
    pub id: String,
    pub accepted: Option<String>,
}

impl Passage {
    pub fn new(record: &Record, cluster: &Cluster, reasons: &Reasons) -> Self {
        let distinct = |text_of: fn(&Finding) -> Option<&str>| {
            let mut texts: Vec<_> = cluster.0.iter().filter_map(|it| text_of(it)).map(visible).collect();
            texts.dedup();
            texts
        };
        let mut grounds: Vec<_> = cluster.0.iter().map(|finding| Ground::new(finding, reasons)).collect();
        grounds.sort_by_key(|ground| Reverse(ground.severity));
        Self {
            location: location(record, cluster.0[0]),
            pieces: cluster.pieces(),
            concealed: distinct(|finding| finding.concealed.as_deref()),
            decoded: distinct(|finding| finding.decoded.as_deref()),
            is_accepted: grounds.iter().all(|ground| ground.accepted.is_some()),
            grounds,
        }
    }
}

impl Ground {
    fn new(finding: &Finding, reasons: &Reasons) -> Self {
        let decision =
            |Acceptance { by, reason, date }: &Acceptance| visible(&format!("by {by} on {date}: {reason}"));
        Self {
            rule: escape_name(&finding.rule),
            severity: finding.severity,
            why: reasons
                .get(&finding.rule)
                .map_or("It matches one of the firm's own rules.", |why| why)
                .into(),
            detail: finding.detail.as_deref().map(visible),
            id: finding.short_id().into(),
            accepted: finding.accepted.as_ref().map(decision),
        }
    }
}
