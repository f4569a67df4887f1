//! Edits a text from left to right and remembers where its bytes came from.

use std::borrow::Cow;
use std::ops::Range;

#[derive(Debug)]
struct Edit {
    source: Range<usize>,
    output: Range<usize>,
}

/// The edits of one pass that moved offsets, in order.
#[derive(Debug, Default)]
pub struct OffsetMap(Vec<Edit>);

impl OffsetMap {
    /// The source of a range of the output. What was deleted at its edges is left out.
    pub fn source(&self, range: Range<usize>) -> Range<usize> {
        let start = match self.last_edit_before(range.start + 1) {
            Some(edit) if range.start < edit.output.end => edit.source.start,
            Some(edit) => edit.source.end + (range.start - edit.output.end),
            None => range.start,
        };
        let end = match self.last_edit_before(range.end) {
            _ if range.is_empty() => start,
            Some(edit) => edit.source.end + range.end.saturating_sub(edit.output.end),
            None => range.end,
        };
        start..end
    }

    fn last_edit_before(&self, offset: usize) -> Option<&Edit> {
        self.0[..self.0.partition_point(|edit| edit.output.start < offset)].last()
    }
}

pub struct Rewritten<'a> {
    pub text: Cow<'a, str>,
    pub map: OffsetMap,
}

pub struct Rewriter<'a> {
    source: &'a str,
    /// How much of the source the output accounts for.
    done: usize,
    output: String,
    map: OffsetMap,
}

impl<'a> Rewriter<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, done: 0, output: String::new(), map: OffsetMap::default() }
    }

    /// Replaces a range that lies after every range replaced so far.
    pub fn replace(&mut self, range: Range<usize>, with: &str) {
        let old = &self.source[range.clone()];
        if old == with {
            return;
        }
        if self.done == 0 {
            self.output.reserve(self.source.len());
        }
        self.output.push_str(&self.source[self.done..range.start]);
        self.done = range.end;
        let start = self.output.len();
        self.output.push_str(with);
        if old.len() != with.len() || !old.is_ascii() || !with.is_ascii() {
            self.map.0.push(Edit { source: range, output: start..self.output.len() });
        }
    }

    pub fn replace_with_char(&mut self, range: Range<usize>, with: char) {
        self.replace(range, with.encode_utf8(&mut [0; 4]));
    }

    pub fn delete(&mut self, range: Range<usize>) {
        self.replace(range, "");
    }

    pub fn finish(mut self) -> Rewritten<'a> {
        if self.done == 0 {
            return Rewritten { text: Cow::Borrowed(self.source), map: self.map };
        }
        self.output.push_str(&self.source[self.done..]);
        Rewritten { text: Cow::Owned(self.output), map: self.map }
    }
}
