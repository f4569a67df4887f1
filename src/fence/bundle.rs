//! Gathers quoted blocks, packs them into prompt files and writes those with their manifest.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::Range;

use anyhow::{Context, Result, ensure};

use super::canary::Canary;
use super::folder::{MANIFEST, PromptFolder, prompt_name};
use super::manifest::{DocumentEntry, Head, PromptFile, Receipt, SCHEMA};
use super::preamble::{Standing, instructions, most_note_chars, note};
use super::query::Passage;
use super::{Exhibit, Id};
use crate::exhibit::Verdict;
use crate::input::Spool;
use crate::quote::{Quoter, Span};
use crate::report::write_json;
use crate::store::Tool;

/// Room for two markers with the longest name, a label and some text.
const SMALLEST_BLOCK_CHARS: usize = 500;
pub const NOTHING_MATCHED: &str = "no passage matches the query; try other words, or fence without --query";

/// How blocks are spread over prompt files. By default there is one file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Layout {
    /// Each exhibit, with its members, starts a new file.
    pub split: bool,
    pub max_chars: Option<usize>,
}

/// A block that waits in the spool.
struct Stored {
    id: Id,
    standing: Standing,
    /// With the blank line before it and its share of the note.
    chars: usize,
    text: Range<u64>,
}

/// The prompt files and manifest of one run, ready to be written.
pub struct Bundle {
    layout: Layout,
    datamark: bool,
    canary: Option<Canary>,
    instructions: String,
    /// Characters of a file that its preamble leaves for blocks.
    room: usize,
    /// Holds the output until the last verdict is known: the note comes first, and a policy may refuse it all.
    spool: Spool,
    blocks: Vec<Stored>,
    entries: BTreeMap<Id, Range<u64>>,
    /// The quoted exhibits that are suspicious or hostile.
    flagged: Vec<(String, Verdict)>,
    /// The documents with a gap that a query searched.
    unread: Vec<Id>,
    receipt: Option<Option<Receipt>>,
}

impl Bundle {
    pub(super) fn new(layout: Layout, datamark: bool, canary: Option<Canary>) -> Result<Self> {
        let instructions =
            canary.as_ref().map_or_else(|| instructions(datamark, None), |canary| canary.preamble().into());
        let reserved = instructions.chars().count() + most_note_chars();
        let room = layout.max_chars.unwrap_or(usize::MAX).saturating_sub(reserved);
        ensure!(
            room >= SMALLEST_BLOCK_CHARS,
            "--max-chars leaves no room for text after the preamble; use {} or more",
            reserved + SMALLEST_BLOCK_CHARS
        );
        Ok(Self {
            layout,
            datamark,
            canary,
            instructions,
            room,
            spool: Spool::default(),
            blocks: Vec::new(),
            entries: BTreeMap::new(),
            flagged: Vec::new(),
            unread: Vec::new(),
            receipt: None,
        })
    }

    pub(super) fn add_whole(&mut self, exhibit: &Exhibit) -> Result<()> {
        self.add(exhibit, [exhibit.all_spans()])
    }

    pub(super) fn note_unread(&mut self, exhibit: &Exhibit) {
        if !exhibit.record.gaps.is_empty() {
            self.unread.push(exhibit.id);
        }
    }

    /// Adds a query's passages, those of one document together and in its order.
    pub(super) fn add_passages(&mut self, passages: &[Passage]) -> Result<()> {
        self.receipt = Some(Receipt::new(passages));
        let mut sorted: Vec<&Passage> = passages.iter().collect();
        sorted.sort_by_key(|passage| (passage.exhibit.id, passage.span.field, passage.span.range.start));
        for group in sorted.chunk_by(|a, b| a.exhibit.id == b.exhibit.id) {
            let exhibit = &group[0].exhibit;
            self.unread.retain(|id| *id != exhibit.id);
            let quotations = group.iter().map(|passage| vec![passage.span.clone()]);
            self.add(exhibit, quotations)?;
        }
        Ok(())
    }

    fn add(&mut self, exhibit: &Exhibit, quotations: impl IntoIterator<Item = Vec<Span>>) -> Result<()> {
        let (id, standing) = (exhibit.id, Standing::of(&exhibit.record));
        let quoter = Quoter::new(&exhibit.document, self.datamark);
        let overhead = 1 + standing.note_chars(id);
        let blocks: Vec<_> = quotations
            .into_iter()
            .flat_map(|spans| exhibit.blocks(&quoter, spans, self.room - overhead))
            .collect();
        let mut entry = Vec::new();
        write_json(&mut entry, &DocumentEntry::new(exhibit, &blocks))?;

        let mut store = |bytes: &[u8]| {
            self.spool.store(bytes).with_context(|| {
                format!("cannot hold the prompt in {}; free some space there", std::env::temp_dir().display())
            })
        };
        self.entries.insert(id, store(&entry)?);
        for block in blocks {
            self.blocks.push(Stored {
                id,
                standing,
                chars: block.chars + overhead,
                text: store(block.text.as_bytes())?,
            });
        }
        if standing.verdict >= Verdict::Suspicious {
            self.flagged.push((exhibit.record.name(), standing.verdict));
        }
        Ok(())
    }

    /// The name and verdict of each quoted exhibit that is suspicious or hostile.
    pub fn flagged(&self) -> &[(String, Verdict)] {
        &self.flagged
    }

    /// What to tell the user when a query found nothing.
    pub fn message(&self) -> Option<&'static str> {
        matches!(self.receipt, Some(None)).then_some(NOTHING_MATCHED)
    }

    /// Writes everything, or nothing. Gives the number of prompt files.
    pub fn write(mut self, mut folder: PromptFolder, tool: &Tool) -> Result<usize> {
        self.blocks.sort_by_key(|block| block.id);
        let numbered = self.layout.split || self.layout.max_chars.is_some();
        let mut files = Vec::new();
        for (index, blocks) in pack(&self.blocks, self.layout.split, self.room).into_iter().enumerate() {
            let documents: BTreeMap<_, _> = blocks.iter().map(|block| (block.id, block.standing)).collect();
            let name = prompt_name(numbered.then_some(index + 1));
            folder.stage(&name, |out| {
                write!(out, "{}{}", self.instructions, note(&documents, self.unread.len()))?;
                blocks
                    .iter()
                    .try_for_each(|block| writeln!(out).and_then(|()| self.spool.copy_to(&block.text, out)))
            })?;
            files.push(PromptFile { name, documents: documents.into_keys().collect() });
        }
        let count = files.len();
        folder.stage(MANIFEST, |out| self.write_manifest(out, tool, files))?;
        folder.commit().map(|()| count)
    }

    fn write_manifest(&mut self, out: &mut dyn Write, tool: &Tool, files: Vec<PromptFile>) -> io::Result<()> {
        let injection = self.receipt.as_ref().map(Option::as_ref);
        let mut head = Vec::new();
        write_json(
            &mut head,
            &Head {
                schema: SCHEMA,
                tool,
                canary: self.canary.as_ref(),
                files,
                injection,
                message: self.message(),
            },
        )?;
        // The object stays open for the entries, which are copied one by one.
        head.pop();
        out.write_all(&head)?;
        out.write_all(b",\"documents\":[")?;
        for (index, entry) in self.entries.values().enumerate() {
            out.write_all(if index == 0 { b"\n" } else { b",\n" })?;
            self.spool.copy_to(entry, out)?;
        }
        out.write_all(b"\n]}\n")
    }
}

/// The blocks of each prompt file. There is always at least one file.
fn pack(blocks: &[Stored], split: bool, room: usize) -> Vec<&[Stored]> {
    let mut files = Vec::new();
    let (mut first, mut chars) = (0, 0);
    for (index, block) in blocks.iter().enumerate() {
        if index > first
            && (block.chars > room.saturating_sub(chars) || split && block.id.file != blocks[first].id.file)
        {
            files.push(&blocks[first..index]);
            (first, chars) = (index, 0);
        }
        chars += block.chars;
    }
    files.push(&blocks[first..]);
    files
}
