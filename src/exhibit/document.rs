use serde::{Deserialize, Serialize};

use super::{Field, Gap, GapReason, Segment};

/// Everything that was read from one file, or from one member of a container.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Document {
    /// The way to this member from the file, its steps joined by `/`; `None` for the file itself.
    pub member: Option<String>,
    /// `None` when there were no bytes to hash: an unreadable file, or a message inside a PST.
    pub sha256: Option<String>,
    pub format: String,
    /// At most one for each field, in the order of [`Field`].
    segments: Vec<Segment>,
    gaps: Vec<Gap>,
    /// Logos, signatures and photos inside the document.
    pub pictures: u32,
}

impl Document {
    pub fn segments(&self) -> &[Segment] {
        &self.segments
    }

    pub fn gaps(&self) -> &[Gap] {
        &self.gaps
    }

    /// The text of `field`, which is empty if the document has none.
    pub fn text_of(&self, field: Field) -> &str {
        self.segments.iter().find(|segment| segment.field == field).map_or("", Segment::text)
    }

    /// The segment of `field`, to append to.
    pub fn field(&mut self, field: Field) -> &mut Segment {
        let at = self.segments.binary_search_by_key(&field, |segment| segment.field).unwrap_or_else(|at| {
            self.segments.insert(at, Segment::new(field, String::new()));
            at
        });
        &mut self.segments[at]
    }

    /// Records a part that was not read, once.
    pub fn add_gap(&mut self, gap: Gap) {
        if !self.gaps.contains(&gap) {
            self.gaps.push(gap);
        }
    }

    /// For parts whose text has been read from elsewhere.
    pub fn remove_gaps(&mut self, reason: GapReason) {
        self.gaps.retain(|gap| gap.reason != reason);
    }

    pub fn text_bytes(&self) -> usize {
        self.segments.iter().map(|segment| segment.text().len()).sum()
    }
}
