//! Places hits in their segment: page, line, excerpt and concealment.

use std::collections::HashMap;

use crate::exhibit::limits::{EXCERPT_BYTES, FINDINGS_PER_RULE};
use crate::exhibit::{Finding, Hit, Segment, Severity};

/// Text quoted on each side of a passage.
const CONTEXT_BYTES: usize = 120;

/// The findings of one document so far.
#[derive(Default)]
pub struct Findings {
    listed: Vec<Finding>,
    /// Kept by severity too, so that many medium hits cannot crowd out a high one.
    counts: HashMap<(String, Severity), usize>,
}

impl Findings {
    pub fn add(&mut self, segment: &Segment, mut hits: Vec<Hit>) {
        hits.sort_by(|a, b| {
            (a.range.start, &a.rule, a.range.end).cmp(&(b.range.start, &b.rule, b.range.end))
        });
        hits.dedup_by(|a, b| a.rule == b.rule && a.range == b.range && a.severity == b.severity);
        let mut lines = LineCounter::default();
        for hit in hits {
            let count = self.counts.entry((hit.rule.clone(), hit.severity)).or_default();
            *count += 1;
            if *count <= FINDINGS_PER_RULE {
                self.listed.push(place(segment, hit, &mut lines));
            }
        }
    }

    pub fn into_list(self) -> Vec<Finding> {
        self.listed
    }
}

fn place(segment: &Segment, hit: Hit, lines: &mut LineCounter) -> Finding {
    let text = segment.text();
    let start = hit.range.start;
    let end = text.floor_char_boundary(hit.range.end.min(start + EXCERPT_BYTES));
    let (place_start, place) = segment.place_at(start).cloned().unwrap_or_default();
    let concealment = segment.concealed_within(&hit.range).first().map(|stretch| &stretch.concealment);
    Finding {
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
    fn one_rule_lists_a_bounded_number_of_findings() {
        let segment = Segment::new(Field::Body, "here ".repeat(3 * FINDINGS_PER_RULE));
        assert_eq!(hits_on(&segment, "here").len(), FINDINGS_PER_RULE);
    }
}
