//! The progress bar, drawn on standard error when that is a terminal.

use std::fmt::Write;
use std::time::Duration;

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressState, ProgressStyle};

use crate::detect::judge::Judge;
use crate::exhibit::Record;
use crate::scan::{Scanner, Summary};

const REDRAW_INTERVAL: Duration = Duration::from_millis(200);

/// Counts the records of a scan as they arrive.
pub struct Progress<'a> {
    scanner: &'a Scanner,
    bar: ProgressBar,
    summary: Summary,
}

impl<'a> Progress<'a> {
    pub fn new(scanner: &'a Scanner, files: usize) -> Self {
        let (backlog, jobs) = (scanner.extractor().ocr_backlog(), scanner.jobs());
        let waiting = move |state: &ProgressState, out: &mut dyn Write| {
            let _ = match backlog.pages() {
                0 => write!(out, "about {} left", HumanDuration(state.eta())),
                pages => {
                    write!(out, "{pages} pages await OCR, about {}", HumanDuration(backlog.time_left(jobs)))
                }
            };
        };
        let style = ProgressStyle::with_template("{bar:24} {human_pos}/{human_len} exhibits, {waiting}")
            .expect("the template is fixed")
            .with_key("waiting", waiting);
        let bar = ProgressBar::new(files as u64).with_style(style).with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(REDRAW_INTERVAL);
        }
        Self { scanner, bar, summary: Summary::default() }
    }

    /// For output that streams to the same terminal and would be drawn over.
    pub fn hide(&self) {
        self.bar.finish_and_clear();
    }

    pub fn add(&mut self, record: &Record) {
        self.summary.add(record);
        if record.member.is_none() && !self.bar.is_finished() && !self.bar.is_hidden() {
            self.bar.inc(1);
        }
    }

    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    pub fn finish(self) -> Summary {
        self.hide();
        Summary { judge: self.scanner.judge().map(Judge::usage), ..self.summary }
    }
}
