//! PDF: the text on each page with how it looks, the text beside the pages, and embedded files.
//!
//! A page's instructions are checked (`audit`) and drawn on a `recorder`, which notes `words` and
//! `shapes`. `visibility` measures each word, `layout` orders them, `causes` judges what is out of
//! sight, and `legibility` says whether OCR is needed. `objects` reads all that is not drawn.

mod audit;
mod causes;
mod glyphs;
mod layout;
mod legibility;
mod objects;
mod page;
mod patch;
mod recorder;
mod render;
mod replacement;
mod shapes;
#[cfg(test)]
mod tests;
mod values;
mod visibility;
mod words;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use hayro::RenderCache;
use hayro_interpret::hayro_syntax::object::{Array, Dict, Name};
use hayro_interpret::hayro_syntax::{DecryptionError, LoadPdfError, Pdf};
use memchr::memmem;

use self::legibility::Legibility;
use self::page::PageReader;
use self::render::Rendering;
use super::context::page_ranges;
use super::{Context, Source};
use crate::exhibit::{Document, Field, Gap, GapReason};

/// The interpreter skips the layers that its file switches off. This file has none to switch off.
const FILE_WITHOUT_LAYERS: &[u8] = b"%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n\
    2 0 obj <</Type/Pages/Kids[]>> endobj\ntrailer <</Root 1 0 R>>\n";

/// The catalog is often the part that was cut off. Given one without pages, the parser searches for them.
const STAND_IN_CATALOG: &[u8] = b"\nendobj\n8388607 0 obj <</Type/Catalog/Pages 8388606 0 R>> endobj\n";

pub fn read(source: Source, document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    let mut bytes = source.into_bytes()?;
    let pdf = if is_cut_off(&bytes) {
        document.add_gap(Gap::corrupt("the file is cut off; ask for a whole copy"));
        open(bytes.clone()).or_else(|gap| match gap.reason {
            GapReason::Corrupt => {
                bytes.extend_from_slice(STAND_IN_CATALOG);
                open(bytes)
            }
            _ => Err(gap),
        })?
    } else {
        open(bytes)?
    };
    let catalog = pdf.xref().get::<Dict>(pdf.xref().root_id()).unwrap_or_default();
    let promised = catalog.get::<Dict>("Pages").and_then(|pages| pages.get::<usize>("Count")).unwrap_or(1);
    if pdf.pages().len() < promised {
        document.add_gap(Gap::corrupt(format!(
            "only {} of its {promised} pages can be found",
            pdf.pages().len()
        )));
    }

    read_pages(&pdf, &catalog, document, context)?;
    objects::read(&pdf, document, context)
}

fn read_pages(pdf: &Pdf, catalog: &Dict, document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    let without_layers = has_layers_off(catalog).then(|| open(FILE_WITHOUT_LAYERS.to_vec())).transpose()?;
    let mut reader = PageReader::new(without_layers.as_ref().map(Pdf::xref));
    let mut legibilities = Vec::new();
    let mut gaps = BTreeMap::<_, Vec<u32>>::new();
    for (page, number) in pdf.pages().iter().zip(1..) {
        let (legibility, page_gaps) = guarded(|| Ok(reader.read(page, number, document, context)))
            .unwrap_or_else(|gap| (Legibility::Blank, vec![gap]));
        legibilities.push(legibility);
        for gap in page_gaps {
            let pages = gaps.entry((gap.reason, gap.detail)).or_default();
            pages.extend((pages.last() != Some(&number)).then_some(number));
        }
        context.checkpoint(document);
    }
    for ((reason, detail), pages) in gaps {
        document.add_gap(Gap::new(reason, format!("{}: {detail}", page_ranges(&pages))));
    }

    if !document.text_of(Field::Body).is_empty() {
        causes::excuse_split_spreads(document.field(Field::Body));
    }
    context.scanned_pages(document, &legibility::pages_for_ocr(&legibilities), |number| {
        guarded(|| reader.scan(&pdf.pages()[number as usize - 1]))
    });
    Ok(())
}

/// A PNG of a page, numbered from 1, in the frame that a concealment's `area` refers to.
pub fn page_picture(bytes: Vec<u8>, page: u32, width_px: u32) -> Result<Vec<u8>, Gap> {
    let pdf = open(bytes)?;
    let page = (page.checked_sub(1).and_then(|index| pdf.pages().get(index as usize)))
        .ok_or_else(|| Gap::corrupt(format!("has no page {page}")))?;
    let frame = render::frame(page);
    // The half pixel keeps rounding from making the picture one pixel too narrow.
    let scale = (f64::from(width_px) + 0.5) / frame.width();
    guarded(|| Rendering::new(page, &RenderCache::new(), scale as f32).png(frame))
}

fn open(bytes: Vec<u8>) -> Result<Pdf, Gap> {
    Pdf::new(bytes).map_err(|error| match error {
        LoadPdfError::Decryption(DecryptionError::PasswordProtected) => {
            Gap::encrypted("needs a password to open; ask for an unlocked copy")
        }
        LoadPdfError::Decryption(_) => {
            Gap::encrypted("locked by an unknown method; ask for an unlocked copy")
        }
        LoadPdfError::Invalid => Gap::corrupt("no pages can be found in it; ask for a fresh copy"),
    })
}

/// A file that was saved twice has an end marker in its middle too, so objects after the last one tell.
fn is_cut_off(bytes: &[u8]) -> bool {
    memmem::rfind(bytes, b"%%EOF").is_none_or(|end| memmem::find(&bytes[end..], b" obj").is_some())
}

fn has_layers_off(catalog: &Dict) -> bool {
    let defaults =
        catalog.get::<Dict>("OCProperties").and_then(|layers| layers.get::<Dict>("D")).unwrap_or_default();
    defaults.get::<Array>("OFF").is_some_and(|off| off.raw_iter().next().is_some())
        || defaults.get::<Name>("BaseState").as_deref() == Some(b"OFF")
}

/// Keeps a panic over one page from costing the others.
fn guarded<T>(work: impl FnOnce() -> Result<T, Gap>) -> Result<T, Gap> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Gap::corrupt("the parser failed on it")))
}
