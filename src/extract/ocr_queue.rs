//! Runs OCR on the pages of one file, several at a time, and counts what still waits.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::{Ocr, Scan};
use crate::exhibit::{Document, Field, Gap, Place};

/// Pictures held for each thread, so that a slow page leaves few threads idle.
const PAGES_PER_THREAD: usize = 4;
/// The estimate until a page has been timed.
const USUAL_PAGE_TIME: Duration = Duration::from_millis(1500);

/// The pages of all open files that await OCR, for a progress display.
#[derive(Debug, Default)]
pub struct OcrBacklog {
    waiting: AtomicUsize,
    pages_read: AtomicU64,
    milliseconds: AtomicU64,
}

impl OcrBacklog {
    pub fn pages(&self) -> usize {
        self.waiting.load(Relaxed)
    }

    /// How long the waiting pages will take on `threads` threads, at the pace so far.
    pub fn time_left(&self, threads: usize) -> Duration {
        let pace = self.milliseconds.load(Relaxed).checked_div(self.pages_read.load(Relaxed));
        pace.map_or(USUAL_PAGE_TIME, Duration::from_millis).mul_f64(self.pages().div_ceil(threads) as f64)
    }
}

struct Reading {
    depth: usize,
    page: Option<u32>,
    text: Result<String, Gap>,
}

pub struct OcrQueue<'a> {
    ocr: &'a Ocr,
    backlog: &'a OcrBacklog,
    /// This file's share of the backlog.
    announced: usize,
    waiting: Vec<Scan>,
    read: Vec<Reading>,
}

impl<'a> OcrQueue<'a> {
    pub fn new(ocr: &'a Ocr, backlog: &'a OcrBacklog) -> Self {
        Self { ocr, backlog, announced: 0, waiting: Vec::new(), read: Vec::new() }
    }

    pub fn announce(&mut self, pages: usize) {
        self.announced += pages;
        self.backlog.waiting.fetch_add(pages, Relaxed);
    }

    pub fn push(&mut self, scan: Scan) {
        self.waiting.push(scan);
        if self.waiting.len() >= PAGES_PER_THREAD * rayon::current_num_threads() {
            self.read_waiting();
        }
    }

    /// Adds to `document` the text of the pictures that were pushed at its depth.
    pub fn deliver(&mut self, depth: usize, document: &mut Document) {
        self.read_waiting();
        for Reading { page, text, .. } in self.read.extract_if(.., |reading| reading.depth == depth) {
            match (text, page) {
                (Ok(text), _) => {
                    document.field(Field::Ocr).enter(Place { page, label: None }).push_line(&text);
                }
                (Err(gap), Some(page)) => {
                    document.add_gap(Gap::new(gap.reason, format!("page {page}: {}", gap.detail)))
                }
                (Err(gap), None) => document.add_gap(gap),
            }
        }
    }

    fn read_waiting(&mut self) {
        let (ocr, backlog) = (self.ocr, self.backlog);
        self.announced -= self.waiting.len();
        self.read.par_extend(self.waiting.par_drain(..).with_max_len(1).map(
            |Scan { depth, page, image }| {
                let started = Instant::now();
                let text = image.and_then(|image| ocr.recognise(&image));
                backlog.milliseconds.fetch_add(started.elapsed().as_millis() as u64, Relaxed);
                backlog.pages_read.fetch_add(1, Relaxed);
                backlog.waiting.fetch_sub(1, Relaxed);
                Reading { depth, page, text }
            },
        ));
    }
}

impl Drop for OcrQueue<'_> {
    /// A worker that died leaves pages announced that never came.
    fn drop(&mut self) {
        self.backlog.waiting.fetch_sub(self.announced, Relaxed);
    }
}
