use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Field;

/// Where a person would look for a piece of text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// The page or slide, from 1.
    pub page: Option<u32>,
    /// A sheet, cell or property name. It comes from the exhibit, so it is untrusted.
    pub label: Option<String>,
}

impl Place {
    pub fn page(page: u32) -> Self {
        Self { page: Some(page), label: None }
    }

    pub fn label(label: impl Into<String>) -> Self {
        Self { page: None, label: Some(label.into()) }
    }
}

/// How a run of text is kept from view.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Concealment {
    /// The measured facts, from [`Appearance::concealment`](super::Appearance::concealment).
    pub how: String,
    /// Whether an ordinary cause, such as a mail preheader, explains it. Such text is scanned
    /// and labelled but is no finding by itself.
    pub ordinary: bool,
    /// Left, top, right and bottom as shares of the page, where the format has fixed pages.
    pub area: Option<[f32; 4]>,
}

impl Concealment {
    pub fn new(how: impl Into<String>) -> Self {
        Self { how: how.into(), ordinary: false, area: None }
    }

    pub fn ordinary(how: impl Into<String>) -> Self {
        Self { ordinary: true, ..Self::new(how) }
    }
}

/// A concealed stretch of a segment's text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Concealed {
    pub range: Range<usize>,
    pub concealment: Concealment,
}

/// All the text of one field of one document, in reading order. Findings' offsets point into it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Segment {
    pub field: Field,
    text: String,
    /// Each place with the offset at which it begins, ascending.
    places: Vec<(usize, Place)>,
    concealed: Vec<Concealed>,
}

impl Segment {
    pub fn new(field: Field, text: String) -> Self {
        Self { field, text, places: Vec::new(), concealed: Vec::new() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The concealed stretches, ascending and apart from each other.
    pub fn concealed(&self) -> &[Concealed] {
        &self.concealed
    }

    /// Each place with the offset at which it begins, ascending.
    pub fn places(&self) -> &[(usize, Place)] {
        &self.places
    }

    /// The place that holds `offset`, with the offset at which it begins.
    pub fn place_at(&self, offset: usize) -> Option<&(usize, Place)> {
        self.places[..self.places.partition_point(|(start, _)| *start <= offset)].last()
    }

    /// The concealed stretches that overlap `range`.
    pub fn concealed_within(&self, range: &Range<usize>) -> &[Concealed] {
        let from = self.concealed.partition_point(|stretch| stretch.range.end <= range.start);
        let count = self.concealed[from..].partition_point(|stretch| stretch.range.start < range.end);
        &self.concealed[from..from + count]
    }

    /// Text pushed from now on is at `place`.
    pub fn enter(&mut self, place: Place) -> &mut Self {
        self.places.pop_if(|(start, _)| *start == self.text.len());
        if self.places.last().is_none_or(|(_, last)| *last != place) {
            self.places.push((self.text.len(), place));
        }
        self
    }

    /// Appends visible text.
    pub fn push(&mut self, text: &str) -> &mut Self {
        self.text.push_str(text);
        self
    }

    /// Appends visible text as a line of its own, unless it is blank.
    pub fn push_line(&mut self, text: &str) -> &mut Self {
        if text.trim().is_empty() { self } else { self.end_line().push(text).end_line() }
    }

    /// Ends the current line, if one has begun.
    pub fn end_line(&mut self) -> &mut Self {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
        self
    }

    /// Marks as ordinary each concealed stretch that `is_ordinary` picks, given its text.
    pub fn excuse(&mut self, is_ordinary: impl Fn(&str, &Concealment) -> bool) {
        for Concealed { range, concealment } in &mut self.concealed {
            concealment.ordinary |= is_ordinary(&self.text[range.clone()], concealment);
        }
    }

    /// Appends a run that may be concealed. Runs on one page that are concealed alike and parted
    /// only by white space become one stretch, so splitting a sentence into runs hides nothing.
    pub fn push_run(&mut self, text: &str, concealment: Option<Concealment>) -> &mut Self {
        let at = self.text.len();
        self.text.push_str(text);
        let Some(concealment) = concealment.filter(|_| !text.trim().is_empty()) else {
            return self;
        };
        let range = at + (text.len() - text.trim_start().len())..at + text.trim_end().len();
        let page_at = |offset| self.place_at(offset).and_then(|(_, place)| place.page);
        let continues_last = self.concealed.last().is_some_and(|last| {
            last.concealment.how == concealment.how
                && last.concealment.ordinary == concealment.ordinary
                && self.text[last.range.end..range.start].trim_start().is_empty()
                && page_at(last.range.start) == page_at(range.start)
        });
        match self.concealed.last_mut() {
            Some(last) if continues_last => {
                last.range.end = range.end;
                if let (Some(area), Some([left, top, right, bottom])) =
                    (&mut last.concealment.area, concealment.area)
                {
                    *area = [area[0].min(left), area[1].min(top), area[2].max(right), area[3].max(bottom)];
                }
            }
            _ => self.concealed.push(Concealed { range, concealment }),
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_concealed_alike_join_until_visible_text_or_a_new_page() {
        let white = || Some(Concealment::new("white on white"));
        let mut segment = Segment::new(Field::Body, String::new());
        segment.enter(Place::page(1)).push_run(" one", white()).push(" ").push_run("two ", white());
        segment.push("seen ").push_run("three", white()).end_line();
        segment.enter(Place::page(2)).push_run("four", white());
        let stretches: Vec<_> =
            segment.concealed().iter().map(|c| &segment.text()[c.range.clone()]).collect();
        assert_eq!(stretches, ["one two", "three", "four"]);
    }
}
