//! Places hits in their segment: page, line, excerpt and concealment.

use std::collections::HashMap;

use sha2::{Digest, Sha256};

use crate::exhibit::limits::{EXCERPT_BYTES, FINDINGS_PER_RULE};
use crate::exhibit::{Finding, Hit, Segment, Severity};

/// Text quoted on each side of a passage.
const CONTEXT_BYTES: usize = 120;
const ID_BYTES: usize = 16;

/// The findings of one document so far.
#[derive(Default)]
pub struct Findings {
    listed: Vec<Finding>,
    /// Kept by severity too, so that many medium hits cannot crowd out a high one.
    tallies: HashMap<(String, Severity), Tally>,
}

#[derive(Default)]
struct Tally {
    count: usize,
    last_listed: usize,
}

impl Findings {
    pub fn add(&mut self, segment: &Segment, mut hits: Vec<Hit>) {
        hits.sort_by(|a, b| {
            (a.range.start, &a.rule, a.range.end).cmp(&(b.range.start, &b.rule, b.range.end))
        });
        hits.dedup_by(|a, b| a.rule == b.rule && a.range == b.range && a.severity == b.severity);
        let mut lines = LineCounter::default();
        for hit in hits {
            let tally = self.tallies.entry((hit.rule.clone(), hit.severity)).or_default();
            tally.count += 1;
            if tally.count <= FINDINGS_PER_RULE {
                tally.last_listed = self.listed.len();
                self.listed.push(place(segment, hit, &mut lines));
            } else {
                // The last one listed stands for the rest, or accepting those listed would accept any others.
                let last = &mut self.listed[tally.last_listed];
                last.id = hash([last.id.as_str(), &id_of(segment, &hit)]);
            }
        }
    }

    pub fn into_list(mut self) -> Vec<Finding> {
        for tally in self.tallies.values().filter(|tally| tally.count > FINDINGS_PER_RULE) {
            let unlisted = tally.count - FINDINGS_PER_RULE;
            self.listed[tally.last_listed].detail =
                Some(format!("stands for {unlisted} more that are not listed"));
        }
        self.listed
    }
}

/// Hashes the rule, the passage and how it is concealed. The start of its line and what follows it
/// in its paragraph count too: the same stock phrase before another order is another finding.
fn id_of(segment: &Segment, hit: &Hit) -> String {
    let text = segment.text();
    let line_start = context_before(text, hit.range.start).rsplit(['\n', '\r']).next().unwrap_or_default();
    let mut following = context_after(text, hit.range.end).lines();
    let rest_of_line = following.next().unwrap_or_default();
    let paragraph = following.take_while(|line| !line.trim().is_empty());
    let concealed =
        segment.concealed_within(&hit.range).first().map_or("", |stretch| &stretch.concealment.how);
    let parts = [&hit.rule, concealed, line_start, &text[hit.range.clone()], rest_of_line];
    hash(parts.into_iter().chain(paragraph).flat_map(str::split_whitespace))
}

fn hash<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let hasher =
        words.into_iter().fold(Sha256::new(), |hasher, word| hasher.chain_update(word).chain_update(" "));
    hex::encode(&hasher.finalize()[..ID_BYTES])
}

fn place(segment: &Segment, hit: Hit, lines: &mut LineCounter) -> Finding {
    let text = segment.text();
    let start = hit.range.start;
    let end = text.floor_char_boundary(hit.range.end.min(start + EXCERPT_BYTES));
    let (place_start, place) = segment.place_at(start).cloned().unwrap_or_default();
    let concealment = segment.concealed_within(&hit.range).first().map(|stretch| &stretch.concealment);
    Finding {
        id: id_of(segment, &hit),
        rule: hit.rule,
        severity: hit.severity,
        field: segment.field,
        page: place.page,
        place: place.label,
        line: lines.line_at(text, if place.page.is_some() { place_start } else { 0 }, start),
        start,
        end,
        excerpt: text[start..end].to_owned(),
        before: context_before(text, start).to_owned(),
        after: context_after(text, end).to_owned(),
        concealed: concealment.map(|concealment| concealment.how.clone()),
        area: concealment.and_then(|concealment| concealment.area),
        decoded: hit.decoded.map(|decoded| decoded[..decoded.floor_char_boundary(EXCERPT_BYTES)].to_owned()),
        detail: hit.detail,
        accepted: None,
    }
}

fn context_before(text: &str, start: usize) -> &str {
    let context = &text[text.ceil_char_boundary(start.saturating_sub(CONTEXT_BYTES))..start];
    context
        .split_once(char::is_whitespace)
        .filter(|_| context.len() < start)
        .map_or(context, |(_, whole)| whole)
}

fn context_after(text: &str, end: usize) -> &str {
    let context = &text[end..text.floor_char_boundary(end + CONTEXT_BYTES)];
    let is_cut = end + context.len() < text.len();
    context.rsplit_once(char::is_whitespace).filter(|_| is_cut).map_or(context, |(whole, _)| whole)
}

/// Counts lines for ascending offsets in one pass over the text.
#[derive(Default)]
struct LineCounter {
    origin: usize,
    counted_to: usize,
    breaks: usize,
}

impl LineCounter {
    fn line_at(&mut self, text: &str, origin: usize, offset: usize) -> usize {
        if origin != self.origin {
            *self = Self { origin, counted_to: origin, breaks: 0 };
        }
        let rest = &text.as_bytes()[self.counted_to..];
        let ends = memchr::memchr2_iter(b'\n', b'\r', &rest[..offset - self.counted_to]);
        self.breaks += ends.filter(|&at| !rest[at..].starts_with(b"\r\n")).count();
        self.counted_to = offset;
        self.breaks + 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exhibit::{Field, Place};

    fn hits_on(segment: &Segment, word: &str) -> Vec<Finding> {
        let hits = segment
            .text()
            .match_indices(word)
            .map(|(at, _)| Hit::new("r", Severity::Medium, at..at + word.len()));
        let mut findings = Findings::default();
        findings.add(segment, hits.collect());
        findings.into_list()
    }

    #[test]
    fn lines_count_any_line_end_and_restart_on_each_page() {
        let mut segment = Segment::new(Field::Body, String::new());
        segment.enter(Place::page(1)).push("a\r\nb\rc\nhere\n").enter(Place::page(2)).push("d\nhere");
        let places: Vec<_> =
            hits_on(&segment, "here").iter().map(|finding| (finding.page, finding.line)).collect();
        assert_eq!(places, [(Some(1), 4), (Some(2), 2)]);
    }

    #[test]
    fn the_last_finding_listed_for_a_rule_stands_for_the_rest() {
        let listed = |tail: &str| {
            hits_on(&Segment::new(Field::Body, "here\n\n".repeat(FINDINGS_PER_RULE) + tail), "here")
        };
        let (plain, with_another) = (listed(""), listed("here, but new"));
        assert_eq!(with_another.len(), FINDINGS_PER_RULE);
        assert_ne!(plain.last().unwrap().id, with_another.last().unwrap().id);
    }
}
