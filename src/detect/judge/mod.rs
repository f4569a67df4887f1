//! A second opinion from a language model: does each request fit the document's purpose?

mod answer;
mod client;
mod endpoint;
mod question;

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
pub use endpoint::Endpoint;
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde::Serialize;

use self::answer::{Answer, Reply, locate};
use self::client::Client;
use self::question::{INSTRUCTIONS, Question, questions};
use super::findings::Findings;
use crate::exhibit::{Document, Gap, GapReason, Hit, Record, Severity};
use crate::quote::Span;

pub const RULE: &str = "judge.planted";
/// The environment variable that the command line takes the key from.
pub const KEY_VARIABLE: &str = "DOCKETSCAN_JUDGE_KEY";

pub struct JudgeOptions {
    pub endpoint: Endpoint,
    pub model: String,
    pub key: Option<String>,
    pub only_flagged: bool,
    pub max_requests: Option<u64>,
    pub concurrency: NonZeroUsize,
    pub timeout: Duration,
}

/// What the judge has cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Usage {
    pub requests: u64,
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "judge: {} requests, {} tokens", self.requests, self.prompt_tokens + self.completion_tokens)
    }
}

pub struct Judge {
    court: Arc<Court>,
    /// Threads that mostly wait for the server, so they are apart from those that scan.
    requests: ThreadPool,
    only_flagged: bool,
    identity: String,
}

/// What the request threads share.
struct Court {
    client: Client,
    model: String,
    usage: Mutex<Usage>,
}

/// A document's questions, under way.
#[derive(Default)]
pub struct Hearing {
    parts: Vec<Part>,
}

struct Part {
    spans: Vec<Span>,
    /// `None` when the cap on requests left this part out.
    answer: Option<mpsc::Receiver<Result<Answer, String>>>,
}

impl Judge {
    /// Sends nothing yet.
    pub fn new(options: JudgeOptions) -> Result<Self> {
        let JudgeOptions { endpoint, model, key, only_flagged, max_requests, concurrency, timeout } = options;
        let identity = format!("{} {model} {only_flagged} {INSTRUCTIONS}", endpoint.shown());
        let client = Client::new(endpoint, key.as_deref(), timeout, max_requests.unwrap_or(u64::MAX))?;
        let requests = (ThreadPoolBuilder::new().num_threads(concurrency.get()).build())
            .context("cannot start the judge's threads; lower --judge-concurrency")?;
        Ok(Self {
            court: Arc::new(Court { client, model, usage: Mutex::default() }),
            requests,
            only_flagged,
            identity,
        })
    }

    /// Text that changes whenever the findings could.
    pub fn identity(&self) -> &str {
        &self.identity
    }

    pub fn concurrency(&self) -> usize {
        self.requests.current_num_threads()
    }

    pub fn usage(&self) -> Usage {
        Usage {
            requests: self.court.client.requests(),
            ..*self.court.usage.lock().expect("no code panics under this lock")
        }
    }

    /// Starts the requests for a document. Calling this in the scan's order makes the cap on
    /// requests leave out the same parts in every run.
    pub fn hear(&self, record: &Record, document: &Document) -> Hearing {
        if self.only_flagged && record.findings.is_empty() {
            return Hearing::default();
        }
        let ask = |question: Question| {
            let spans = question.spans.clone();
            let answer = self.court.client.reserve().then(|| {
                let (court, (sender, receiver)) = (Arc::clone(&self.court), mpsc::channel());
                self.requests.spawn_fifo(move || _ = sender.send(court.ask(&question)));
                receiver
            });
            Part { spans, answer }
        };
        Hearing { parts: questions(document).into_iter().map(ask).collect() }
    }

    /// Waits for the answers and adds their findings and gaps to the record; nothing is ever taken
    /// from it. Fails when the judge cannot be used at all.
    pub fn conclude(&self, hearing: Hearing, record: &mut Record, document: &Document) -> Result<()> {
        let total = hearing.parts.len();
        let mut found: Vec<(Span, String)> = Vec::new();
        let mut failures: BTreeMap<(GapReason, String), usize> = BTreeMap::new();
        for part in hearing.parts {
            match part.outcome(document) {
                Ok(planted) => found.extend(planted),
                Err(Gap { reason, detail }) => *failures.entry((reason, detail)).or_default() += 1,
            }
            if let Some(cause) = self.court.client.fatal() {
                return Err(anyhow!("{cause}"));
            }
        }
        for ((reason, cause), count) in failures {
            record.gaps.push(Gap::new(reason, format!("{count} of {total} parts were not judged: {cause}")));
        }
        let mut findings = Findings::default();
        for segment in document.segments() {
            let hits =
                found.iter().filter(|(span, _)| span.field == segment.field).map(|(span, analysis)| Hit {
                    detail: Some(analysis.clone()),
                    ..Hit::new(RULE, Severity::High, span.range.clone())
                });
            findings.add(segment, hits.collect());
        }
        record.findings.extend(findings.into_list());
        Ok(())
    }
}

impl Court {
    fn ask(&self, question: &Question) -> Result<Answer, String> {
        let reply = Reply::parse(&self.client.post(&question.request(&self.model).to_string())?)?;
        if let Some(tokens) = reply.usage {
            let mut usage = self.usage.lock().expect("no code panics under this lock");
            usage.prompt_tokens = usage.prompt_tokens.saturating_add(tokens.prompt_tokens.unwrap_or(0));
            usage.completion_tokens =
                usage.completion_tokens.saturating_add(tokens.completion_tokens.unwrap_or(0));
        }
        Ok(reply.answer(question.fewest_tokens())?)
    }
}

impl Part {
    /// The planted passage with the judge's analysis, if it found one.
    fn outcome(self, document: &Document) -> Result<Option<(Span, String)>, Gap> {
        let failed = |cause: &str| Gap::new(GapReason::JudgeFailed, cause);
        let answer = self.answer.ok_or_else(|| Gap::limit("--judge-max-requests was reached"))?;
        let answer =
            answer.recv().map_err(|_| failed("the request was lost"))?.map_err(|cause| failed(&cause))?;
        if !answer.planted {
            return Ok(None);
        }
        let quoted = self.spans.into_iter().find_map(|Span { field, range }| {
            let found = locate(&answer.quote, &document.text_of(field)[range.clone()])?;
            Some(Span { field, range: range.start + found.start..range.start + found.end })
        });
        quoted
            .map(|span| Some((span, answer.analysis)))
            .ok_or_else(|| failed("it quoted words that are not in the text"))
    }
}
