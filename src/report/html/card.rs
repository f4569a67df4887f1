//! The exhibits that are shown in full: the worst that a browser can lay out quickly.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::passage::{Passage, Reasons, clusters};
use super::wording::name_of;
use crate::exhibit::{Record, Verdict};
use crate::extract::Extractor;
use crate::report::terminal::escape_name;

/// Findings in all cards together.
const MOST_FINDINGS: usize = 5_000;
const MEMBERS_PER_CARD: usize = 200;
const PASSAGES_PER_PART: usize = 20;
/// A picture takes about 100 kB, and the page should still fit in a mail.
const MOST_PICTURES: usize = 40;
const PICTURES_PER_PART: usize = 3;
const PICTURE_WIDTH_PX: u32 = 640;
/// Room around an outline, as a share of the page, so that one around tiny type can be seen.
const OUTLINE_MARGIN: f32 = 0.008;

#[derive(Default)]
pub struct Cards {
    /// By rank and then the scan's order.
    kept: BTreeMap<(Reverse<(Verdict, u32)>, usize), Flagged>,
    findings: usize,
    left_out: usize,
    current: Flagged,
}

/// A file's members that have findings, and then its own record.
#[derive(Default)]
struct Flagged {
    records: Vec<Record>,
    members_left_out: usize,
}

impl Flagged {
    fn keep_worst_members(&mut self) {
        self.records.sort_by_key(|member| Reverse(member.score()));
        self.members_left_out += self.records.len().saturating_sub(MEMBERS_PER_CARD);
        self.records.truncate(MEMBERS_PER_CARD);
    }

    fn findings(&self) -> usize {
        self.records.iter().map(|record| record.findings.len().min(PASSAGES_PER_PART)).sum()
    }
}

impl Cards {
    pub fn add(&mut self, number: usize, record: &Record) {
        if record.findings.is_empty() && (record.member.is_some() || self.current.records.is_empty()) {
            return;
        }
        if record.member.is_none() || self.current.records.len() >= 2 * MEMBERS_PER_CARD {
            self.current.keep_worst_members();
        }
        self.current.records.push(record.clone());
        if record.member.is_none() {
            self.findings += self.current.findings();
            self.kept.insert(
                (Reverse((record.verdict(), record.score())), number),
                std::mem::take(&mut self.current),
            );
            while self.findings > MOST_FINDINGS {
                self.findings -= self.kept.pop_last().map_or(0, |(_, least)| least.findings());
                self.left_out += 1;
            }
        }
    }

    /// The cards, worst first, and how many more exhibits have findings.
    pub fn finish(self, reasons: &Reasons, pictures: &mut Pictures) -> (Vec<Card>, usize) {
        let cards = self.kept.into_iter().map(|((_, number), it)| Card::new(number, &it, reasons, pictures));
        (cards.collect(), self.left_out)
    }
}

pub struct Card {
    pub number: usize,
    pub verdict: Verdict,
    pub name: String,
    pub family: Option<String>,
    pub sha256: Option<String>,
    pub has_gaps: bool,
    pub parts: Vec<Part>,
    pub members_left_out: usize,
}

/// The passages of the file itself or of one member.
pub struct Part {
    pub member: Option<String>,
    pub sha256: Option<String>,
    pub passages: Vec<Passage>,
    pub passages_left_out: usize,
    pub pictures: Vec<Picture>,
}

impl Card {
    fn new(number: usize, flagged: &Flagged, reasons: &Reasons, pictures: &mut Pictures) -> Self {
        let (own, members) = flagged.records.split_last().expect("a card ends with its file's record");
        let part = |record: &Record| {
            let clusters = clusters(record);
            let shown = clusters.iter().take(PASSAGES_PER_PART);
            // A production's natives are members that are named by their paths.
            let file = record
                .member
                .as_ref()
                .map_or(Some(&own.path), |path| (own.format == Record::PRODUCED).then_some(path));
            Part {
                member: record.member.as_deref().map(escape_name),
                sha256: record.sha256.clone(),
                passages: shown.map(|cluster| Passage::new(record, cluster, reasons)).collect(),
                passages_left_out: clusters.len().saturating_sub(PASSAGES_PER_PART),
                pictures: file.map(|file| pictures.of(record, Path::new(file))).unwrap_or_default(),
            }
        };
        Self {
            number,
            verdict: own.verdict(),
            name: name_of(own),
            family: own.family.as_deref().filter(|_| own.family != own.id).map(escape_name),
            sha256: own.sha256.clone(),
            has_gaps: own.all_gaps().next().is_some(),
            parts: [own].into_iter().chain(members).filter(|it| !it.findings.is_empty()).map(part).collect(),
            members_left_out: flagged.members_left_out,
        }
    }
}

pub struct Picture {
    pub page: u32,
    pub png_base64: String,
    /// Left, top, width and height in per cent of the page.
    pub outlines: Vec<[f32; 4]>,
}

/// Draws pages for as long as the report has room for them.
pub struct Pictures<'a> {
    extractor: Option<&'a Extractor>,
    left: usize,
}

impl<'a> Pictures<'a> {
    pub fn new(extractor: Option<&'a Extractor>) -> Self {
        Self { extractor, left: MOST_PICTURES }
    }

    /// The pages of a PDF that hold concealed text, if `file` is still what was scanned.
    fn of(&mut self, record: &Record, file: &Path) -> Vec<Picture> {
        let Some((extractor, sha256)) = self.extractor.zip(record.sha256.as_deref()) else {
            return Vec::new();
        };
        let mut pages: BTreeMap<u32, Vec<[f32; 4]>> = BTreeMap::new();
        // A scan that was saved without excerpts must not get them back as pictures.
        let quoted = record.findings.iter().filter(|it| record.format == "pdf" && !it.excerpt.is_empty());
        for (page, area) in quoted.filter_map(|finding| finding.page.zip(finding.area)) {
            pages.entry(page).or_default().push(outline(area));
        }
        let draw = |(page, mut outlines): (u32, Vec<_>)| {
            outlines.dedup();
            let png = extractor.page_picture(file, sha256, page, PICTURE_WIDTH_PX)?;
            Some(Picture { page, png_base64: BASE64_STANDARD.encode(png), outlines })
        };
        let pictures: Vec<_> =
            pages.into_iter().take(PICTURES_PER_PART.min(self.left)).map_while(draw).collect();
        self.left -= pictures.len();
        pictures
    }
}

/// Text beyond the page is outlined at the edge nearest to it.
fn outline([left, top, right, bottom]: [f32; 4]) -> [f32; 4] {
    let span = |from: f32, to: f32| {
        let on_page = |at: f32| at.clamp(OUTLINE_MARGIN, 1.0 - OUTLINE_MARGIN);
        (on_page(from) - OUTLINE_MARGIN, on_page(to) - on_page(from) + 2.0 * OUTLINE_MARGIN)
    };
    let ((x, width), (y, height)) = (span(left, right), span(top, bottom));
    [x, y, width, height].map(|share| (share * 1000.0).round() / 10.0)
}
