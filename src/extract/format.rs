//! Tells a format by its content, and names its reader.

use encoding_rs::{Encoding, UTF_8};

use super::{Context, Source, archive, html, image, legacy_office, mail, odf, ooxml, pdf, rtf, text, xml};
use crate::exhibit::{Document, Gap};
use crate::input::from_wide;

/// Enough for the longest header block that mail servers leave before the telling lines.
const HEAD_BYTES: usize = 16 * 1024;
/// PDF readers accept this much junk before the header.
const PDF_HEADER_WINDOW: usize = 1024;

type Reader = fn(Source, &mut Document, &mut Context) -> Result<(), Gap>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Format {
    Text,
    Pdf,
    Docx,
    Xlsx,
    Pptx,
    Doc,
    Xls,
    Ppt,
    Odt,
    Ods,
    Odp,
    Rtf,
    Html,
    Xml,
    Eml,
    Mbox,
    Msg,
    Pst,
    Zip,
    Tar,
    Gz,
    /// A compound file that is no known document.
    Ole,
    Png,
    Jpeg,
    Tiff,
    Gif,
    Bmp,
    Webp,
}

impl Format {
    /// A first look, which parses nothing and so is safe outside a worker. `name` only decides
    /// between formats that the content fits equally.
    pub fn sniff(source: &mut Source, name: &str) -> Result<Self, Gap> {
        source.peek(HEAD_BYTES, |head| Self::by_signature(head).unwrap_or_else(|| Self::of_text(head, name)))
    }

    pub(super) fn by_signature(head: &[u8]) -> Option<Self> {
        Some(match head {
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Self::Zip,
            [0xd0, 0xcf, 0x11, 0xe0, 0xa1, 0xb1, 0x1a, 0xe1, ..] => Self::Ole,
            [0x1f, 0x8b, 8, ..] => Self::Gz,
            [b'!', b'B', b'D', b'N', ..] => Self::Pst,
            [0x89, b'P', b'N', b'G', ..] => Self::Png,
            [0xff, 0xd8, 0xff, ..] => Self::Jpeg,
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Self::Tiff,
            [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Self::Gif,
            [b'B', b'M', _, _, _, _, 0, 0, 0, 0, ..] => Self::Bmp,
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Self::Webp,
            _ if matches!(head.get(257..263), Some(b"ustar\0" | b"ustar ")) && head[..257].contains(&0) => {
                Self::Tar
            }
            _ if rtf::sniff(head).is_some() => Self::Rtf,
            _ if head.starts_with(b"%PDF-") => Self::Pdf,
            _ => return None,
        })
    }

    fn of_text(head: &[u8], name: &str) -> Self {
        if let Some(text) = from_wide(head) {
            return html::sniff(text.as_bytes(), name).unwrap_or(Self::Text);
        }
        if Encoding::for_bom(head).is_some() {
            let text = UTF_8.decode(head).0;
            return Self::of_text(text.trim_start_matches('\u{feff}').as_bytes(), name);
        }
        if let Some(format) = mail::sniff(head, name) {
            return format;
        }
        // A letter that mentions "%PDF-" has no objects after it.
        let pdf_header = memchr::memmem::find(&head[..head.len().min(PDF_HEADER_WINDOW)], b"%PDF-");
        if pdf_header.is_some_and(|at| memchr::memmem::find(&head[at..], b" 0 obj").is_some()) {
            return Self::Pdf;
        }
        (html::sniff(head, name).or_else(|| xml::sniff(head, name)).or_else(|| rtf::sniff(head)))
            .unwrap_or(Self::Text)
    }

    /// Looks inside a ZIP or compound file for the document that it packages.
    pub(super) fn refine(self, source: &mut Source) -> Self {
        match self {
            Self::Zip => ooxml::sniff(source).or_else(|| odf::sniff(source)),
            Self::Ole => mail::msg::sniff(source).or_else(|| legacy_office::sniff(source)),
            _ => None,
        }
        .unwrap_or(self)
    }

    pub fn is_picture(self) -> bool {
        matches!(self, Self::Png | Self::Jpeg | Self::Tiff | Self::Gif | Self::Bmp | Self::Webp)
    }

    pub(super) fn reader(self) -> Reader {
        match self {
            Self::Text => text::read,
            Self::Pdf => pdf::read,
            Self::Docx => ooxml::read_docx,
            Self::Xlsx => ooxml::read_xlsx,
            Self::Pptx => ooxml::read_pptx,
            Self::Doc => legacy_office::read_doc,
            Self::Xls => legacy_office::read_xls,
            Self::Ppt => legacy_office::read_ppt,
            Self::Ole => legacy_office::read_ole,
            Self::Odt | Self::Ods | Self::Odp => odf::read,
            Self::Rtf => rtf::read,
            Self::Html => html::read,
            Self::Xml => xml::read,
            Self::Eml => mail::eml::read,
            Self::Mbox => mail::mbox::read,
            Self::Msg => mail::msg::read,
            Self::Pst => mail::pst::read,
            Self::Zip => archive::read_zip,
            Self::Tar => archive::read_tar,
            Self::Gz => archive::read_gz,
            Self::Tiff => image::read_tiff,
            Self::Png | Self::Jpeg | Self::Gif | Self::Bmp | Self::Webp => image::read_single,
        }
    }
}

/// Whether a file name ends in one of `extensions`, in any letter case.
pub(super) fn has_extension(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, own)| extensions.iter().any(|other| own.eq_ignore_ascii_case(other)))
}
