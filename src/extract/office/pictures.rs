//! The pictures of a document: logos and photos to count, or scanned pages to read by OCR.

use super::causes::word_count;
use crate::exhibit::{Document, Field, Gap};
use crate::extract::{Context, Format, Source};

/// A picture with fewer pixels across holds no legible line of text.
const LEGIBLE_WIDTH: usize = 300;
/// A document with fewer words than this says no more than a stamp or a title does.
const STAMP_WORDS: usize = 4;
/// A picture of this many pixels is a page at screen resolution or better.
const PAGE_PIXELS: usize = 700 * 900;
/// A page of text has many more words than this; an exhibit label and a Bates stamp have fewer.
const CAPTION_WORDS: usize = 15;
/// A drawing of fewer bytes is an icon or a logo.
const LARGE_DRAWING_BYTES: usize = 64 * 1024;
const SIGNATURE_BYTES: usize = 16;

pub struct Picture<H> {
    /// What the caller needs to load it.
    handle: H,
    is_legible: bool,
    is_page_sized: bool,
    /// The page that it fills, if the layout shows that it does.
    page: Option<u32>,
}

impl<H> Picture<H> {
    pub fn new(handle: H, bytes: &[u8], page: Option<u32>) -> Self {
        let size = imagesize::blob_size(bytes).ok().filter(|_| format_of(bytes).is_picture());
        Self {
            handle,
            is_legible: size.map_or(bytes.len() >= LARGE_DRAWING_BYTES, |size| size.width >= LEGIBLE_WIDTH),
            is_page_sized: size.is_some_and(|size| size.width.saturating_mul(size.height) >= PAGE_PIXELS),
            page,
        }
    }
}

/// Hands over the pictures of a document whose text has been read.
pub fn hand_over<H>(
    pictures: Vec<Picture<H>>,
    mut load: impl FnMut(&H) -> Result<Vec<u8>, Gap>,
    document: &mut Document,
    context: &mut Context,
) {
    let mut load = |handle: &H| {
        let file = Some(load(handle)?).filter(|file| format_of(file).is_picture());
        file.ok_or_else(|| Gap::unsupported("a drawing that OCR cannot open; convert the file to PDF"))
    };
    let caption_words = CAPTION_WORDS * pictures.iter().filter(|picture| picture.is_page_sized).count();
    let words = words_up_to(caption_words.max(STAMP_WORDS), document);
    let (mut scans, others): (Vec<_>, Vec<_>) = pictures.into_iter().partition(|picture| {
        picture.is_legible
            && (picture.page.is_some()
                || words < STAMP_WORDS
                || words < caption_words && picture.is_page_sized)
    });
    for picture in others {
        context.picture(document, None, || load(&picture.handle));
    }
    scans.sort_by_key(|scan| scan.page.unwrap_or(u32::MAX));
    let mut pages: Vec<u32> = Vec::new();
    for scan in &scans {
        pages.push(scan.page.unwrap_or(0).max(pages.last().map_or(1, |last| last + 1)));
    }
    context.scanned_pages(document, &pages, |page| load(&scans[pages.partition_point(|&p| p < page)].handle));
}

/// The format that the signature of `bytes` names, or else [`Format::Text`].
pub fn format_of(bytes: &[u8]) -> Format {
    let mut head = Source::from(bytes[..bytes.len().min(SIGNATURE_BYTES)].to_vec());
    Format::sniff(&mut head, "").unwrap_or(Format::Text)
}

fn words_up_to(enough: usize, document: &Document) -> usize {
    (document.segments().iter())
        .filter(|segment| {
            matches!(segment.field, Field::Body | Field::HtmlBody | Field::Cell | Field::TextBox)
        })
        .flat_map(|segment| segment.text().split_whitespace())
        .flat_map(|token| 0..word_count(token))
        .take(enough)
        .count()
}
