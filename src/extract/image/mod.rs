//! Picture files. Their pixels go to OCR undecoded; their text metadata is read here.

mod chunks;
#[cfg(test)]
mod tests;
mod tiff;

use self::tiff::Tiff;
use super::{Context, Source};
use crate::exhibit::limits::{MIB, PICTURE_TEXT_BYTES};
use crate::exhibit::{Document, Field, Gap, Place};

/// Reads a TIFF, every picture in which is a page.
pub fn read_tiff(source: Source, document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    let bytes = source.into_bytes()?;
    let tiff = Tiff::new(&bytes).ok_or_else(cut_off)?;
    let (pages, outcome) = tiff.pages();
    let numbers: Vec<u32> = (1..).take(pages.len()).collect();
    for (text, page) in tiff.texts(&pages) {
        document.field(Field::Metadata).enter(Place::page(numbers[page])).push_line(&text);
    }
    context.scanned_pages(document, &numbers, |number| {
        tiff.file_of(&pages[number as usize - 1]).ok_or_else(cut_off)
    });
    outcome
}

/// Reads a PNG, JPEG, GIF, BMP or WebP file.
pub fn read_single(source: Source, document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    let mut bytes = source.into_bytes()?;
    let mut contents = chunks::Contents::default();
    let outcome = contents.read(&bytes);
    for text in &contents.texts {
        document.field(Field::Metadata).push_line(text);
    }
    if contents.frames > 1 {
        document.add_gap(Gap::unsupported("only the first frame of an animation is read"));
    }
    context.scanned_pages(document, &[1], |_| Ok(std::mem::take(&mut bytes)));
    if contents.inflated_bytes >= PICTURE_TEXT_BYTES {
        return Err(Gap::limit(format!("its text expands past {} MiB", PICTURE_TEXT_BYTES / MIB)));
    }
    outcome.ok_or_else(cut_off)
}

fn cut_off() -> Gap {
    Gap::corrupt("the picture is damaged or cut off; ask for a whole copy")
}
