//! DOCX, XLSX and PPTX, with their template, macro and strict variants.

mod docx;
mod drawing;
mod links;
mod pptx;
#[cfg(test)]
mod testing;
mod theme;
mod xlsx;

pub use docx::read_flat as read_flat_word;
use links::Links;

use super::office::package;
use super::office::remains::Keep;
use super::office::tree::Tree;
use super::{Context, Format, Source};
use crate::exhibit::{Document, Field, Gap};

type Package = package::Package<Source>;
type MainReader = fn(&mut Package, &str, &mut Document, &mut Context) -> Result<(), Gap>;

/// Each format with the usual name of its main part and the marks of that part's content type.
const KINDS: [(Format, &str, [&str; 2]); 3] = [
    (Format::Docx, "word/document.xml", ["wordprocessingml", "ms-word"]),
    (Format::Xlsx, "xl/workbook.xml", ["spreadsheetml", "ms-excel"]),
    (Format::Pptx, "ppt/presentation.xml", ["presentationml", "ms-powerpoint"]),
];

pub fn sniff(source: &mut Source) -> Option<Format> {
    Some(main_part(&mut package::Package::open(source).ok()?)?.0)
}

pub fn read_docx(source: Source, document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    read(docx::read, source, document, context)
}

pub fn read_xlsx(source: Source, document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    read(xlsx::read, source, document, context)
}

pub fn read_pptx(source: Source, document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    read(pptx::read, source, document, context)
}

fn read(
    reader: MainReader,
    source: Source,
    document: &mut Document,
    context: &mut Context,
) -> Result<(), Gap> {
    let mut package = Package::open(source)?;
    let (_, main) = main_part(&mut package).ok_or_else(|| Gap::corrupt("its main part is missing"))?;
    // Finding the main part read these two without keeping their faults or their text.
    for name in ["[Content_Types].xml", "_rels/.rels"] {
        let tree = package.optional_xml(Some(name), document);
        package.sweep(name, &tree, document);
    }
    if let Err(gap) = reader(&mut package, &main, document, context) {
        document.add_gap(gap);
    }
    package.finish(classify, document, context)
}

fn main_part<R: std::io::Read + std::io::Seek>(
    package: &mut package::Package<R>,
) -> Option<(Format, String)> {
    let unreported = &mut Document::default();
    let declared = || {
        let name = Links::of("", package, unreported).first("officeDocument")?.to_owned();
        let types = package.optional_xml(Some("[Content_Types].xml"), unreported);
        let names_it = |part: &str| part.trim_start_matches('/').eq_ignore_ascii_case(&name);
        let entry = (types.root().children().find(|entry| entry.attr("PartName").is_some_and(names_it)))
            .or_else(|| {
                types.root().children().find(|entry| entry.attr("Extension") == name.rsplit('.').next())
            });
        let content_type = entry?.attr("ContentType")?;
        let (format, ..) =
            KINDS.iter().find(|(.., marks)| marks.iter().any(|mark| content_type.contains(mark)))?;
        Some((*format, name))
    };
    ({ declared })().or_else(|| {
        KINDS
            .iter()
            .find(|(_, name, _)| package.has(name))
            .map(|&(format, name, _)| (format, name.to_owned()))
    })
}

/// Where the text of a part that needs no reader of its own belongs.
fn classify(part: &Tree) -> Keep {
    Keep::Values(match part.root().name() {
        "chartSpace" | "userShapes" | "dataModel" | "drawing" | "svg" => Field::TextBox,
        "comments" | "ThreadedComments" | "cmLst" => Field::Comment,
        "notes" => Field::SpeakerNotes,
        "hdr" => Field::Header,
        "ftr" => Field::Footer,
        "Signature" | "xml" | "theme" | "styles" | "sldLayout" | "sldMaster" | "glossaryDocument"
        | "notesMaster" | "handoutMaster" | "schema" | "contentTypeSchema" | "FormTemplates" | "ink"
        | "presentationPr" => return Keep::Prose,
        _ => Field::Metadata,
    })
}
