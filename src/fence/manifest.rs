//! The parts of `manifest.json`.

use std::borrow::Cow;

use serde::Serialize;

use super::blocks::Block;
use super::canary::Canary;
use super::query::Passage;
use super::{Exhibit, Id};
use crate::exhibit::{Gap, Record, Verdict};
use crate::store::Tool;

/// The version of the manifest's format.
pub const SCHEMA: u32 = 1;

/// All of the manifest but its `documents`, which are too many to hold in memory.
#[derive(Serialize)]
pub struct Head<'a> {
    pub schema: u32,
    pub tool: &'a Tool,
    #[serde(flatten)]
    pub canary: Option<&'a Canary>,
    pub files: Vec<PromptFile>,
    /// Absent without a query, and null when the query matched nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub injection: Option<Option<&'a Receipt>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<&'a str>,
}

#[derive(Serialize)]
pub struct PromptFile {
    pub name: String,
    pub documents: Vec<Id>,
}

#[derive(Serialize)]
pub struct DocumentEntry<'a> {
    id: Id,
    path: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    member: Option<&'a str>,
    sha256: Option<&'a str>,
    format: &'a str,
    verdict: Verdict,
    rules: Vec<&'a str>,
    hidden_chars: usize,
    gaps: Vec<Cow<'a, Gap>>,
    blocks: &'a [Block],
}

impl<'a> DocumentEntry<'a> {
    pub fn new(Exhibit { id, record, .. }: &'a Exhibit, blocks: &'a [Block]) -> Self {
        Self {
            id: *id,
            path: &record.path,
            member: record.member.as_deref(),
            sha256: record.sha256.as_deref(),
            format: &record.format,
            verdict: record.verdict(),
            rules: record.rules(),
            hidden_chars: record.hidden_chars,
            gaps: record.all_gaps().collect(),
            blocks,
        }
    }
}

/// What a query put into the prompt. It judges each passage by the findings inside it.
#[derive(Serialize)]
pub struct Receipt {
    blocks: usize,
    flagged: usize,
    verdict: Verdict,
    findings: Vec<FlaggedPassage>,
}

#[derive(Serialize)]
struct FlaggedPassage {
    /// The path, as in `documents`.
    document: String,
    id: Id,
    verdict: Verdict,
    rules: Vec<String>,
    excerpt: Option<String>,
}

impl Receipt {
    /// `None` when there are no passages.
    pub fn new(passages: &[Passage]) -> Option<Self> {
        let findings: Vec<_> = passages.iter().filter_map(FlaggedPassage::new).collect();
        let verdict = findings.iter().map(|passage| passage.verdict).max().unwrap_or(Verdict::Clean);
        (!passages.is_empty()).then_some(Self {
            blocks: passages.len(),
            flagged: findings.len(),
            verdict,
            findings,
        })
    }
}

impl FlaggedPassage {
    fn new(Passage { exhibit, span, .. }: &Passage) -> Option<Self> {
        let inside = (exhibit.record.findings.iter()).filter(|found| {
            found.field == span.field && found.start < span.range.end && span.range.start < found.end
        });
        let passage = Record {
            findings: inside.cloned().collect(),
            gaps: exhibit.record.gaps.clone(),
            ..Record::default()
        };
        (passage.verdict() != Verdict::Clean).then(|| Self {
            document: exhibit.record.path.clone(),
            id: exhibit.id,
            verdict: passage.verdict(),
            rules: passage.rules().into_iter().map(String::from).collect(),
            excerpt: passage.excerpt(),
        })
    }
}
