//! Finds the current version of each slide, in a file that keeps earlier saves too.

use rustc_hash::FxHashMap;

use crate::exhibit::Gap;
use crate::extract::bytes::Fields;
use crate::extract::legacy_office::art::{Record, records};
use crate::extract::office::locked;

const EDIT: u16 = 4085;
/// An edit has a field for the encryption settings only if there are any.
const ENCRYPTED_EDIT_BYTES: usize = 32;
const ENCRYPTED_TOKEN: u32 = 0xf3d1_c4df;

pub struct Directory<'a> {
    stream: &'a [u8],
    offsets: FxHashMap<usize, usize>,
}

impl<'a> Directory<'a> {
    /// The directory, and the record of the presentation as a whole.
    pub fn read(stream: &'a [u8], current_user: &[u8]) -> Result<(Self, Record<'a>), Gap> {
        let damaged = || Gap::corrupt("its directory of slides is damaged or cut off");
        let edit_at = |at| record_at(stream, at).filter(|record| record.kind == EDIT).map(|edit| edit.body);
        let mut at = current_user.size_at(16).ok_or_else(damaged)?;
        let latest = edit_at(at);
        if current_user.u32_at(12) == Some(ENCRYPTED_TOKEN)
            || latest.is_some_and(|edit| edit.len() >= ENCRYPTED_EDIT_BYTES)
        {
            return Err(locked());
        }
        let mut directory = Self { stream, offsets: FxHashMap::default() };
        while let Some(edit) = edit_at(at) {
            directory
                .add_earlier(edit.size_at(12).and_then(|at| record_at(stream, at)).ok_or_else(damaged)?.body);
            let Some(earlier) = edit.size_at(8).filter(|&earlier| earlier < at) else { break };
            at = earlier;
        }
        let presentation = latest.and_then(|edit| directory.get(edit.size_at(16)?)).ok_or_else(damaged)?;
        Ok((directory, presentation))
    }

    pub fn get(&self, id: usize) -> Option<Record<'a>> {
        record_at(self.stream, *self.offsets.get(&id)?).filter(|record| !record.is_cut_off)
    }

    /// Adds one save's list: a first id and a count, then that many offsets, and so on.
    fn add_earlier(&mut self, list: &[u8]) {
        let mut words = list.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word) as usize);
        while let Some(head) = words.next() {
            for (id, offset) in (head & 0xf_ffff..).zip(words.by_ref().take(head >> 20)) {
                self.offsets.entry(id).or_insert(offset);
            }
        }
    }
}

fn record_at(stream: &[u8], at: usize) -> Option<Record<'_>> {
    records(stream.get(at..)?).next()
}
