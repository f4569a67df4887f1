//! Builds the text that stands between two markers, and the list of changes that undoes it.

use std::ops::Range;

use serde::Serialize;

use super::edits::{ChangeKind, DATAMARK, Edits, concealed_label, label};
use crate::exhibit::Field;

/// One difference between an exhibit's text and its quotation.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    pub kind: ChangeKind,
    /// The UTF-8 byte offset in the quoted text at which `inserted` stands or `removed` stood.
    pub at: usize,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub inserted: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub removed: String,
}

/// Text that is safe between markers.
#[derive(Clone, Debug, Default)]
pub struct Quoted {
    text: String,
    changes: Vec<Change>,
}

impl Quoted {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn into_changes(self) -> Vec<Change> {
        self.changes
    }

    /// Appends part of a segment, under its field's name unless it is a body that comes first.
    pub(super) fn push(&mut self, edits: &Edits, range: Range<usize>) {
        let segment = edits.segment;
        let datamark = if edits.datamark { DATAMARK } else { "" };
        if !self.text.is_empty() || segment.field != Field::Body {
            let line_break = if self.text.is_empty() { "" } else { "\n" };
            self.insert(
                ChangeKind::Label,
                &format!("{line_break}{datamark}{}\n", label(&segment.field.to_string())),
            );
        }
        self.insert(ChangeKind::Datamark, datamark);
        if let Some(open) =
            segment.concealed_within(&range).first().filter(|open| open.range.start < range.start)
        {
            self.insert(ChangeKind::Label, &concealed_label(&open.concealment.how));
        }

        let mut from = range.start;
        for edit in edits.within(&range) {
            let replaced = edit.range.start.max(range.start)..edit.range.end.min(range.end);
            self.text.push_str(&segment.text()[from..replaced.start]);
            from = replaced.end;
            if edit.kind == ChangeKind::Strip {
                let removed = segment.text()[replaced].to_owned();
                self.changes.push(Change {
                    kind: edit.kind,
                    at: self.text.len(),
                    inserted: String::new(),
                    removed,
                });
            } else if edit.kind != ChangeKind::Datamark || replaced.start > range.start {
                self.insert(edit.kind, &edit.inserted);
            }
        }
        self.text.push_str(&segment.text()[from..range.end]);
    }

    fn insert(&mut self, kind: ChangeKind, inserted: &str) {
        if !inserted.is_empty() {
            self.changes.push(Change {
                kind,
                at: self.text.len(),
                inserted: inserted.into(),
                removed: String::new(),
            });
            self.text.push_str(inserted);
        }
    }
}
