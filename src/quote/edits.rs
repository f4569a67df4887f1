//! Works out every change that a segment's text needs.

use std::ops::Range;

use serde::Serialize;

use super::defuse::{self, DEFUSER};
use super::markers::inert;
use crate::exhibit::Segment;
use crate::fold;

/// Starts every quoted line under `--datamark`.
pub const DATAMARK: &str = "¦ ";
const LABEL_START: &str = "[docketscan: ";

/// Why a change was made. At one offset, changes apply in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Datamark,
    Label,
    Defuse,
    Strip,
}

/// Replaces `range`, which is empty unless something is stripped.
pub(super) struct Edit {
    pub range: Range<usize>,
    pub kind: ChangeKind,
    pub inserted: String,
}

/// A segment with the changes that it needs, any part of which can then be quoted.
pub(super) struct Edits<'a> {
    pub segment: &'a Segment,
    pub(super) datamark: bool,
    /// Ascending, and none inside another.
    list: Vec<Edit>,
}

pub(super) fn label(words: &str) -> String {
    format!("{LABEL_START}{}]", inert(words))
}

/// Words that a model copied from a quotation, less the labels and defusers that quoting put in.
pub fn without_insertions(copied: &str) -> String {
    let mut pieces = copied.split(LABEL_START);
    let first = pieces.next().unwrap_or_default();
    let after_labels = pieces.map(|piece| piece.split_once(']').map_or(piece, |(_, rest)| rest));
    [first].into_iter().chain(after_labels).collect::<String>().replace(DEFUSER, "")
}

impl<'a> Edits<'a> {
    pub fn new(segment: &'a Segment, datamark: bool) -> Self {
        let text = segment.text();
        let stripped = fold::meaningless_invisibles(text);
        let mut list = Vec::new();
        let mut insert = |offset: usize, kind, inserted: String| {
            let inside = stripped.get(stripped.partition_point(|run| run.end <= offset));
            let offset = inside.map_or(offset, |run| run.start.min(offset));
            list.push(Edit { range: offset..offset, kind, inserted });
        };
        for point in defuse_points(text, &stripped) {
            insert(point, ChangeKind::Defuse, DEFUSER.into());
        }
        for stretch in segment.concealed() {
            insert(stretch.range.start, ChangeKind::Label, concealed_label(&stretch.concealment.how));
            insert(stretch.range.end, ChangeKind::Label, label("end of concealed text"));
        }
        if datamark {
            line_starts(text).for_each(|start| insert(start, ChangeKind::Datamark, DATAMARK.into()));
        }
        list.extend(stripped.into_iter().map(|range| Edit {
            range,
            kind: ChangeKind::Strip,
            inserted: String::new(),
        }));
        list.sort_by_key(|edit| (edit.range.start, edit.kind));
        Self { segment, datamark, list }
    }

    /// The edits that touch `range`. One at its very end belongs to the next part, if there is one.
    pub(super) fn within(&self, range: &Range<usize>) -> &[Edit] {
        let from =
            self.list.partition_point(|edit| edit.range.start < range.start && edit.range.end <= range.start);
        let end = if range.end == self.segment.text().len() { usize::MAX } else { range.end };
        &self.list[from..self.list.partition_point(|edit| edit.range.start < end).max(from)]
    }
}

pub(super) fn concealed_label(how: &str) -> String {
    label(&format!("concealed text, {how}"))
}

/// Look-alikes are sought after stripping, which can join the halves of one.
fn defuse_points(text: &str, stripped: &[Range<usize>]) -> Vec<usize> {
    let mut kept = String::with_capacity(text.len());
    // Where each kept piece starts, in `kept` and in `text`.
    let mut pieces = Vec::new();
    let mut from = 0;
    for run in stripped.iter().chain([&(text.len()..text.len())]) {
        pieces.push((kept.len(), from));
        kept.push_str(&text[from..run.start]);
        from = run.end;
    }
    let original = |point: usize| {
        let (in_kept, in_text) = pieces[pieces.partition_point(|&(in_kept, _)| in_kept <= point) - 1];
        in_text + point - in_kept
    };
    defuse::points(&kept).into_iter().map(original).collect()
}

/// The start of every line but the first, for every kind of break that a model may read as one.
fn line_starts(text: &str) -> impl Iterator<Item = usize> {
    (text.match_indices(['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}']))
        .filter(|(at, _)| !text[*at..].starts_with("\r\n"))
        .map(|(at, line_break)| at + line_break.len())
}
