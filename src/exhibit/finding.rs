use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Field;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Severity {
    Medium,
    High,
}

impl Severity {
    /// What a rule of this severity adds to an exhibit's score.
    pub fn score(self) -> u32 {
        match self {
            Self::Medium => 1,
            Self::High => 3,
        }
    }
}

/// What a detector saw in one text, before it is placed in an exhibit.
#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub rule: String,
    pub severity: Severity,
    /// Bytes of the original text, on character boundaries.
    pub range: Range<usize>,
    /// What the passage says, when it was encoded.
    pub decoded: Option<String>,
    /// A measured fact, such as a count or a similarity.
    pub detail: Option<String>,
}

impl Hit {
    pub fn new(rule: impl Into<String>, severity: Severity, range: Range<usize>) -> Self {
        Self { rule: rule.into(), severity, range, decoded: None, detail: None }
    }
}

/// A passage that a rule or detector objects to, and where it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// A hash of the rule and the passage, which is the same wherever the passage stands.
    pub id: String,
    pub rule: String,
    pub severity: Severity,
    pub field: Field,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
    /// The sheet, cell or property.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    /// From 1, counted within the page where there is one and otherwise within the field.
    pub line: usize,
    /// UTF-8 byte offsets into the field's text.
    pub start: usize,
    pub end: usize,
    /// The field's text from `start` to `end`, verbatim.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub excerpt: String,
    /// The text just before and just after the excerpt.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub before: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub after: String,
    /// How the passage was kept from view.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub concealed: Option<String>,
    /// Where on the page it was concealed: left, top, right and bottom as shares of the page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub area: Option<[f32; 4]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decoded: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// An accepted finding is still reported but does not count towards the score.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accepted: Option<Acceptance>,
}

/// A reviewer's decision that a finding is harmless.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Acceptance {
    pub by: String,
    pub reason: String,
    /// As in 2027-01-31.
    pub date: String,
}

impl Finding {
    /// Enough of the id to tell findings apart by eye.
    pub fn short_id(&self) -> &str {
        self.id.get(..8).unwrap_or(&self.id)
    }

    /// Drops everything that quotes the exhibit's text.
    pub fn remove_excerpt(&mut self) {
        (self.excerpt, self.before, self.after, self.decoded, self.detail) = Default::default();
    }

    /// Where the passage is, in words: "body, page 3, line 12".
    pub fn location(&self) -> String {
        let page = self.page.map(|page| format!(", page {page}")).unwrap_or_default();
        match (&self.place, self.field) {
            (_, Field::Filename) => self.field.to_string(),
            (Some(place), _) => format!("{}{page}, {place}", self.field),
            (None, _) => format!("{}{page}, line {}", self.field, self.line),
        }
    }
}
