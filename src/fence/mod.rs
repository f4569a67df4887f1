//! Prompt files: exhibits quoted between markers under a standing instruction, and their manifest.

mod blocks;
mod bundle;
mod canary;
mod folder;
mod manifest;
mod preamble;
mod query;

use std::num::NonZeroUsize;

use anyhow::Result;
pub use bundle::{Bundle, Layout};
pub use canary::{Canary, Leak};
pub use folder::PromptFolder;
pub use query::Question;

use self::query::Ranking;
use crate::exhibit::{Document, Record};

/// How exhibits are quoted.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub layout: Layout,
    pub datamark: bool,
    pub canary: bool,
    /// Quote only this many passages, those that bear most on the question.
    pub query: Option<(Question, NonZeroUsize)>,
}

/// Collects the documents of a scan, in the scan's order.
pub struct Fence {
    bundle: Bundle,
    ranking: Option<Ranking>,
    /// The number of the current file's id. Its members, which arrive before it, follow it.
    file_number: usize,
    members: usize,
}

impl Fence {
    pub fn new(options: Options) -> Result<Self> {
        let canary = options.canary.then(|| Canary::fresh(options.datamark)).transpose()?;
        Ok(Self {
            bundle: Bundle::new(options.layout, options.datamark, canary)?,
            ranking: options.query.map(|(question, top)| Ranking::new(question, top)),
            file_number: 1,
            members: 0,
        })
    }

    pub fn add(&mut self, record: Record, document: Document) -> Result<()> {
        let mut id = Id { number: self.file_number, file: self.file_number };
        if record.member.is_some() {
            self.members += 1;
            id.number += self.members;
        } else {
            self.file_number += 1 + std::mem::take(&mut self.members);
        }
        let exhibit = Exhibit { id, record, document };
        match &mut self.ranking {
            Some(ranking) => {
                self.bundle.note_unread(&exhibit);
                ranking.consider(exhibit);
                Ok(())
            }
            None => self.bundle.add_whole(&exhibit),
        }
    }

    /// Everything that is to be written. Nothing has been yet, so a policy can still refuse it.
    pub fn finish(mut self) -> Result<Bundle> {
        if let Some(ranking) = self.ranking {
            self.bundle.add_passages(&ranking.into_best())?;
        }
        Ok(self.bundle)
    }
}

/// What the prompt calls a document: `D1`, `D2` and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Id {
    number: usize,
    /// The number of the file that holds it.
    file: usize,
}

impl std::fmt::Display for Id {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "D{}", self.number)
    }
}

impl serde::Serialize for Id {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

struct Exhibit {
    id: Id,
    record: Record,
    document: Document,
}
