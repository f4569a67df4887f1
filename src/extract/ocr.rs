//! Reads a picture of a page with the `tesseract` program.

use crate::exhibit::{Gap, GapReason};

pub struct Ocr;

impl Ocr {
    /// `None` when the program is not on PATH; an error when it lacks one of `languages`.
    pub fn find(_languages: Option<&str>) -> anyhow::Result<Option<Self>> {
        Ok(None)
    }

    /// Everything that affects what is read, for the scan's digest.
    pub fn identity(&self) -> String {
        String::new()
    }

    /// The text in one picture.
    pub fn recognise(&self, _image: &[u8]) -> Result<String, Gap> {
        Err(Gap::new(GapReason::NeedsOcr, "no OCR program"))
    }
}
