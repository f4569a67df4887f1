//! The last steps for each record, taken in the scan's order: the judge, accepted findings, and
//! what a file's members add to it.

use std::collections::VecDeque;

use anyhow::Result;

use crate::detect::judge::{Hearing, Judge};
use crate::exhibit::{Document, Record};
use crate::store::{Accepted, FileRecords};

/// Documents under way for each concurrent request, so that one slow answer leaves none idle.
const HEARINGS_PER_REQUEST: usize = 4;

/// A record with its text, which a resumed record lacks and one that nobody needs is spared.
pub type Scanned = (Record, Option<Document>);

pub struct Completion<'a, F> {
    judge: Option<&'a Judge>,
    waiting: VecDeque<(Scanned, Hearing)>,
    file: FileRecords<'a>,
    consume: F,
}

impl<'a, F: FnMut(Scanned) -> Result<()>> Completion<'a, F> {
    pub fn new(judge: Option<&'a Judge>, accepted: &'a Accepted, consume: F) -> Self {
        Self { judge, waiting: VecDeque::new(), file: FileRecords::new(Some(accepted)), consume }
    }

    pub fn push(&mut self, (record, document): Scanned) -> Result<()> {
        let hearing =
            self.judge.zip(document.as_ref()).map(|(judge, document)| judge.hear(&record, document));
        self.waiting.push_back(((record, document), hearing.unwrap_or_default()));
        self.pass_on_all_but(self.judge.map_or(0, |judge| judge.concurrency() * HEARINGS_PER_REQUEST))
    }

    pub fn finish(mut self) -> Result<()> {
        self.pass_on_all_but(0)
    }

    fn pass_on_all_but(&mut self, kept: usize) -> Result<()> {
        for ((mut record, document), hearing) in self.waiting.drain(..self.waiting.len().saturating_sub(kept))
        {
            if let Some((judge, document)) = self.judge.zip(document.as_ref()) {
                judge.conclude(hearing, &mut record, document)?;
            }
            (self.consume)((self.file.complete(record), document))?;
        }
        Ok(())
    }
}
