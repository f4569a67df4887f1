//! The parallel pipeline: inputs in, records out, in the same order whatever the number of threads.

mod ordered;
mod summary;

use std::num::NonZeroUsize;

use anyhow::{Context, Result};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use sha2::{Digest, Sha256};
pub use summary::Summary;

use self::ordered::{Lane, Ordered};
use crate::detect::Detector;
use crate::exhibit::limits::MIB;
use crate::exhibit::{Document, Members, Record};
use crate::extract::{Extractor, Opened};
use crate::input::Input;

/// Members are inspected in parallel, this many or this much text at a time.
const BATCH_MEMBERS: usize = 256;
const BATCH_BYTES: usize = 4 * MIB as usize;
/// A rough size of one record or finding in memory.
const RECORD_BYTES: usize = 1024;

/// Reads and inspects exhibits.
pub struct Scanner {
    extractor: Extractor,
    detector: Detector,
    threads: ThreadPool,
}

impl Scanner {
    /// `jobs` is the number of threads; `None` gives one for each core.
    pub fn new(extractor: Extractor, detector: Detector, jobs: Option<NonZeroUsize>) -> Result<Self> {
        let jobs = jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        let threads = (ThreadPoolBuilder::new().num_threads(jobs).build())
            .with_context(|| format!("cannot start {jobs} threads; lower --jobs"))?;
        Ok(Self { extractor, detector, threads })
    }

    pub fn extractor(&self) -> &Extractor {
        &self.extractor
    }

    pub fn detector(&self) -> &Detector {
        &self.detector
    }

    pub fn jobs(&self) -> usize {
        self.threads.current_num_threads()
    }

    /// A hash of the version, rules, model and options. Scans with one digest give the same records.
    pub fn digest(&self) -> String {
        let settings = [env!("CARGO_PKG_VERSION"), &self.extractor.identity(), &self.detector.identity()];
        hex::encode(&Sha256::digest(settings.join("\0"))[..16])
    }

    /// Gives `consume` the record of each input, after those of its members. An error from
    /// `consume` stops the scan.
    pub fn records(&self, inputs: &[Input], consume: impl FnMut(Record) -> Result<()> + Send) -> Result<()> {
        self.run(inputs, |record, _| (record, 0), consume)
    }

    /// Like [`records`](Self::records), with the text that each record is about.
    pub fn documents(
        &self,
        inputs: &[Input],
        mut consume: impl FnMut(Record, Document) -> Result<()> + Send,
    ) -> Result<()> {
        let keep_text = |record, document: Document| {
            let bytes = document.text_bytes();
            ((record, document), bytes)
        };
        self.run(inputs, keep_text, |(record, document)| consume(record, document))
    }

    /// `keep` picks what `consume` needs and says how many bytes of text that holds.
    fn run<T: Send>(
        &self,
        inputs: &[Input],
        keep: impl Fn(Record, Document) -> (T, usize) + Sync,
        consume: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<()> {
        Ordered::run(&self.threads, inputs, consume, |input, lane: &Lane<T>| {
            self.scan_file(input, &mut |record, document| {
                let record_bytes = RECORD_BYTES * (1 + record.findings.len());
                let (item, text_bytes) = keep(record, document);
                lane.emit(item, record_bytes + text_bytes);
            });
        })
    }

    fn scan_file(&self, input: &Input, emit: &mut dyn FnMut(Record, Document)) {
        let mut members = Members::default();
        let mut inspect_members = |batch: Vec<Document>| {
            let records: Vec<Record> = batch.par_iter().map(|member| self.inspect(input, member)).collect();
            for (record, member) in records.into_iter().zip(batch) {
                members.add(&record);
                emit(record, member);
            }
        };
        let (mut batch, mut batch_bytes) = (Vec::new(), 0);
        let file = self.extractor.read(Opened::new(input), &mut |member| {
            batch_bytes += member.text_bytes();
            batch.push(member);
            if batch.len() >= BATCH_MEMBERS || batch_bytes >= BATCH_BYTES {
                inspect_members(std::mem::take(&mut batch));
                batch_bytes = 0;
            }
        });
        inspect_members(batch);
        emit(Record { members, ..self.inspect(input, &file) }, file);
    }

    fn inspect(&self, input: &Input, document: &Document) -> Record {
        let inspection = self.detector.inspect(document);
        Record {
            path: input.path.clone(),
            member: document.member.clone(),
            sha256: document.sha256.clone(),
            format: if document.format.is_empty() { "unknown".into() } else { document.format.clone() },
            hidden_chars: inspection.hidden_chars,
            pictures: document.pictures,
            findings: inspection.findings,
            gaps: [document.gaps(), &inspection.gaps].concat(),
            members: Members::default(),
        }
    }
}
