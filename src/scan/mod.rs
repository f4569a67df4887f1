//! The parallel pipeline: inputs in, records out, in the same order whatever the number of threads.

mod completion;
mod ordered;
mod summary;

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Context, Result};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use sha2::{Digest, Sha256};
pub use summary::Summary;

use self::completion::{Completion, Scanned};
use self::ordered::Ordered;
use crate::detect::judge::Judge;
use crate::detect::{Detector, Inspection};
use crate::exhibit::limits::MIB;
use crate::exhibit::{Document, Gap, Record};
use crate::extract::{Extractor, Opened};
use crate::input::Input;
use crate::store::{Accepted, Earlier};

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
    judge: Option<Judge>,
    accepted: Accepted,
}

impl Scanner {
    /// `jobs` is the number of threads; `None` gives one for each core.
    pub fn new(extractor: Extractor, detector: Detector, jobs: Option<NonZeroUsize>) -> Result<Self> {
        let jobs = jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        let threads = (ThreadPoolBuilder::new().num_threads(jobs).build())
            .with_context(|| format!("cannot start {jobs} threads; lower --jobs"))?;
        Ok(Self { extractor, detector, threads, judge: None, accepted: Accepted::default() })
    }

    /// Also asks a language model about each exhibit.
    pub fn with_judge(self, judge: Option<Judge>) -> Self {
        Self { judge, ..self }
    }

    pub fn judge(&self) -> Option<&Judge> {
        self.judge.as_ref()
    }

    /// Marks the findings that a reviewer has accepted.
    pub fn with_accepted(self, accepted: Accepted) -> Self {
        Self { accepted, ..self }
    }

    pub fn accepted(&self) -> &Accepted {
        &self.accepted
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
        let judge = self.judge.as_ref().map_or("", Judge::identity);
        let settings =
            [env!("CARGO_PKG_VERSION"), &self.extractor.identity(), &self.detector.identity(), judge];
        hex::encode(&Sha256::digest(settings.join("\0"))[..16])
    }

    /// Gives `consume` the record of each input, after those of its members. What `earlier` holds
    /// of an unchanged input is used again. An error from `consume` stops the scan.
    pub fn records(
        &self,
        inputs: &[Input],
        earlier: &Earlier,
        mut consume: impl FnMut(Record) -> Result<()> + Send,
    ) -> Result<()> {
        self.run(inputs, earlier, self.judge.is_some(), |(record, _)| consume(record))
    }

    /// Like [`records`](Self::records), with the text that each record is about.
    pub fn documents(
        &self,
        inputs: &[Input],
        mut consume: impl FnMut(Record, Document) -> Result<()> + Send,
    ) -> Result<()> {
        self.run(inputs, &Earlier::default(), true, |(record, document)| {
            consume(record, document.expect("text is kept"))
        })
    }

    fn run(
        &self,
        inputs: &[Input],
        earlier: &Earlier,
        keep_text: bool,
        consume: impl FnMut(Scanned) -> Result<()> + Send,
    ) -> Result<()> {
        let mut completion = Completion::new(self.judge(), &self.accepted, consume);
        let complete = |scanned| completion.push(scanned);
        Ordered::run(&self.threads, inputs, complete, |input, lane| {
            let emit = |record: Record, document: Option<Document>| {
                let bytes = RECORD_BYTES * (1 + record.findings.len())
                    + document.as_ref().map_or(0, Document::text_bytes);
                lane.emit((record, document), bytes);
            };
            let opened = Opened::new(input);
            match opened.sha256().and_then(|sha256| earlier.records_of(&input.path, sha256)) {
                Some(saved) => saved.iter().for_each(|record| emit(record.clone(), None)),
                None => self.scan_file(input, opened, &|record, document| {
                    emit(record, keep_text.then_some(document))
                }),
            }
        })?;
        completion.finish()
    }

    fn scan_file(&self, input: &Input, opened: Opened, emit: &dyn Fn(Record, Document)) {
        let inspect_all = |batch: &mut Vec<Document>| {
            let records: Vec<Record> =
                batch.par_iter().map(|document| self.inspect(input, document)).collect();
            records.into_iter().zip(batch.drain(..)).for_each(|(record, document)| emit(record, document));
        };
        let (mut batch, mut batch_bytes) = (Vec::new(), 0);
        let own = self.extractor.read(opened, &mut |member| {
            batch_bytes += member.text_bytes();
            batch.push(member);
            if batch.len() >= BATCH_MEMBERS || batch_bytes >= BATCH_BYTES {
                inspect_all(&mut batch);
                batch_bytes = 0;
            }
        });
        batch.push(own);
        inspect_all(&mut batch);
    }

    fn inspect(&self, input: &Input, document: &Document) -> Record {
        // A fault that one text brings out must not end a scan of 200,000.
        let inspection =
            catch_unwind(AssertUnwindSafe(|| self.detector.inspect(document))).unwrap_or_else(|_| {
                let gap = Gap::corrupt(
                    "the checks failed on its text, which is a fault in docketscan; read it yourself",
                );
                Inspection { findings: Vec::new(), gaps: vec![gap], hidden_chars: 0 }
            });
        let produced = input.produced();
        let own = produced.filter(|_| document.member.is_none());
        Record {
            path: input.path.clone(),
            id: produced.and_then(|produced| produced.id.clone()),
            id_field: own.and_then(|own| own.id_field.as_deref().map(Into::into)),
            family: own.and_then(|own| own.family.clone()),
            member: document.member.clone(),
            sha256: document.sha256.clone(),
            format: if document.format.is_empty() { "unknown".into() } else { document.format.clone() },
            hidden_chars: inspection.hidden_chars,
            pictures: document.pictures,
            findings: inspection.findings,
            gaps: [document.gaps(), &inspection.gaps].concat(),
            ..Record::default()
        }
    }
}
