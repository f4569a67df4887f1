//! The report for a lawyer: one page that loads nothing and in which exhibit text is inert.
//!
//! Exhibit text passes through [`visible`](wording::visible) and then the template's escaping. The
//! page has no date, so the same scan always gives the same bytes.

mod card;
mod passage;
mod repeats;
mod wording;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

use self::card::{Card, Cards, Pictures};
use self::passage::Reasons;
use self::repeats::{Repeat, Repeats};
use self::wording::{counted, grouped, name_of};
use super::Report;
use super::terminal::escape_passage;
use crate::detect::rules::RuleSet;
use crate::exhibit::{GapReason, Record, Verdict};
use crate::extract::Extractor;
use crate::scan::Summary;
use crate::store::Tool;

const STYLE: &str = include_str!("style.css");
const SCRIPT: &str = include_str!("script.js");
/// Rows that a browser lays out at once. The rest are kept as text, which the search looks through.
const REGISTER_ROWS: usize = 1_000;
/// Exhibits listed for each cause of a gap, and of those that no row names.
const LIST_ROWS: usize = 200;
const NOTE_CHARS: usize = 300;

pub struct Html {
    tool: Tool,
    reasons: Reasons,
    /// Draws pages. `None` when the report quotes nothing.
    extractor: Option<Extractor>,
    cards: Cards,
    repeats: Repeats,
    register: Vec<Entry>,
    unread: BTreeMap<GapReason, List>,
    unnamed: List,
    has_documents: bool,
    accepted: usize,
}

/// An exhibit's line in the register or a list.
#[derive(Clone)]
struct Entry {
    /// Its place in the scan, from 1.
    number: usize,
    verdict: Verdict,
    name: Box<str>,
    note: Box<str>,
    sha256: Box<str>,
}

/// The first of many entries.
#[derive(Default)]
struct List {
    entries: Vec<Entry>,
    count: usize,
}

impl List {
    fn add(&mut self, entry: impl FnOnce() -> Entry) {
        self.count += 1;
        if self.count <= LIST_ROWS {
            self.entries.push(entry());
        }
    }
}

#[derive(Template)]
#[template(path = "page.html", config = "src/report/html/askama.toml")]
struct Page<'a> {
    policy: String,
    summary: &'a Summary,
    tool: &'a Tool,
    quotes: bool,
    accepted: usize,
    cards: &'a [Card],
    /// The numbers of the exhibits that have a card to link to.
    carded: HashSet<usize>,
    cards_left_out: usize,
    repeats: Vec<Repeat>,
    unread: &'a BTreeMap<GapReason, List>,
    unnamed: Option<&'a List>,
    register: &'a [Entry],
    overflow: &'a [Entry],
}

impl Html {
    /// `extractor` draws the pages of PDFs; it is `None` for a report that must quote nothing.
    pub fn new(tool: Tool, rules: &RuleSet, extractor: Option<Extractor>) -> Self {
        Self {
            tool,
            reasons: rules.rules().iter().map(|rule| (rule.id.clone(), rule.why.clone())).collect(),
            extractor,
            cards: Cards::default(),
            repeats: Repeats::default(),
            register: Vec::new(),
            unread: BTreeMap::new(),
            unnamed: List::default(),
            has_documents: false,
            accepted: 0,
        }
    }

    fn add_file(&mut self, number: usize, record: &Record) {
        let gaps: Vec<_> = record.all_gaps().collect();
        let notes = record.rules().into_iter().map(String::from).chain(gaps.iter().map(ToString::to_string));
        let entry = Entry {
            number,
            verdict: record.verdict(),
            name: name_of(record).into(),
            note: note(notes),
            sha256: record.sha256.as_deref().unwrap_or_default().into(),
        };
        let mut by_reason: BTreeMap<_, Vec<String>> = BTreeMap::new();
        gaps.iter().for_each(|gap| by_reason.entry(gap.reason).or_default().push(gap.detail.clone()));
        for (reason, details) in by_reason {
            self.unread.entry(reason).or_default().add(|| Entry { note: note(details), ..entry.clone() });
        }
        if record.format == Record::PRODUCED {
            self.has_documents = true;
        } else if record.format != Record::LOAD_FILE {
            self.unnamed.add(|| entry.clone());
        }
        self.register.push(entry);
    }
}

impl Report for Html {
    fn record(&mut self, record: &Record, _: &mut dyn Write) -> io::Result<()> {
        let number = self.register.len() + 1;
        self.accepted += record.findings.iter().filter(|finding| finding.accepted.is_some()).count();
        self.cards.add(number, record);
        self.repeats.add(number, record);
        if record.member.is_none() {
            self.add_file(number, record);
        }
        Ok(())
    }

    fn finish(&mut self, summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
        let repeats = std::mem::take(&mut self.repeats).finish(&self.register);
        let mut pictures = Pictures::new(self.extractor.as_ref());
        let (cards, cards_left_out) = std::mem::take(&mut self.cards).finish(&self.reasons, &mut pictures);
        self.register.sort_by_key(|entry| Reverse(entry.verdict));
        let (register, overflow) = self.register.split_at(self.register.len().min(REGISTER_ROWS));
        let [style, script] = [STYLE, SCRIPT].map(|text| BASE64_STANDARD.encode(Sha256::digest(text)));
        let page = Page {
            policy: format!(
                "default-src 'none'; img-src data:; style-src 'sha256-{style}'; script-src 'sha256-{script}'; \
                 base-uri 'none'; form-action 'none'"
            ),
            summary,
            tool: &self.tool,
            quotes: self.extractor.is_some(),
            accepted: self.accepted,
            cards: &cards,
            carded: cards.iter().map(|card| card.number).collect(),
            cards_left_out,
            repeats,
            unread: &self.unread,
            unnamed: Some(&self.unnamed).filter(|list| self.has_documents && list.count > 0),
            register,
            overflow,
        };
        page.write_into(out)
    }
}

fn note(parts: impl IntoIterator<Item = String>) -> Box<str> {
    escape_passage(&parts.into_iter().collect::<Vec<_>>().join("; "), NOTE_CHARS).into()
}
