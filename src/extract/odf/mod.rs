//! OpenDocument text, spreadsheets, presentations and drawings.

mod flow;
mod inline;
mod sheets;
mod slides;
mod styles;
#[cfg(test)]
mod tests;

use flow::Flow;
use styles::Styles;

use super::office::locked;
use super::office::package::Package;
use super::office::remains::Keep;
use super::office::tree::{Node, Tree};
use super::{Context, Format, Source};
use crate::exhibit::{Document, Field, Gap};

const CONTENT: &str = "content.xml";
const STYLES: &str = "styles.xml";
const MANIFEST: &str = "META-INF/manifest.xml";

pub fn sniff(source: &mut Source) -> Option<Format> {
    let mut package = Package::open(source).ok()?;
    let declaration = ["mimetype", MANIFEST].into_iter().find(|name| package.has(name))?;
    let declaration = String::from_utf8(package.bytes(declaration, &mut Document::default())).ok()?;
    let (_, kind) = declaration.split_once("application/vnd.oasis.opendocument.")?;
    match kind.split(|c: char| !c.is_ascii_lowercase()).next()? {
        "text" | "chart" | "formula" => Some(Format::Odt),
        "spreadsheet" => Some(Format::Ods),
        "presentation" | "graphics" => Some(Format::Odp),
        _ => None,
    }
}

pub fn read(source: Source, document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    let mut package = Package::open(source)?;
    let manifest = package.optional_xml(Some(MANIFEST), document);
    if manifest.root().find("encryption-data").is_some() {
        return Err(locked());
    }
    let (content, common) = (package.xml(CONTENT, document), package.optional_xml(Some(STYLES), document));
    for (picture, page) in read_parts(content.root(), common.root(), document, context) {
        package.mark_scan(picture.trim_start_matches("./"), page);
    }
    for (name, tree) in [(CONTENT, &content), (STYLES, &common), (MANIFEST, &manifest)] {
        package.sweep(name, tree, document);
    }
    package.finish(classify, document, context)
}

/// Reads the body and the page margins, and gives the pictures that fill a page with its number.
pub fn read_parts<'a>(
    content: Node<'a>,
    common: Node<'a>,
    document: &mut Document,
    context: &mut Context,
) -> Vec<(&'a str, u32)> {
    // Each of the two parts has automatic styles of its own, and their names may clash.
    let [styles, master_styles] = [content, common].map(|part| Styles::new(common, part));
    let masters: Vec<_> = common.list("master-styles").collect();
    let mut scans = Vec::new();
    for body in content.list("body") {
        let outcome = match body.name() {
            "spreadsheet" => sheets::read(body, &styles, document, context),
            "presentation" | "drawing" => {
                scans = slides::read(body, &styles, &masters, &master_styles, document, context);
                Ok(())
            }
            _ => {
                let page = masters.first().map(|master| master_styles.page(*master)).unwrap_or_default();
                scans = Flow::new(&styles, page, document).read(body, Field::Body);
                Ok(())
            }
        };
        if let Err(gap) = outcome {
            document.add_gap(gap);
            body.skip();
        }
    }
    for master in masters {
        for margin in master.children() {
            let field = match margin.name().split('-').next() {
                Some("header") => Field::Header,
                Some("footer") => Field::Footer,
                _ => continue,
            };
            Flow::new(&master_styles, master_styles.page(master), document).read(margin, field);
        }
    }
    scans
}

/// Where the text of a part that needs no reader of its own belongs.
fn classify(part: &Tree) -> Keep {
    match part.root().name() {
        // An embedded chart, formula or document.
        "document-content" | "math" | "svg" => Keep::Values(Field::TextBox),
        "document-settings" | "document-styles" | "document-signatures" => Keep::Prose,
        "module" => Keep::Values(Field::Markup),
        _ => Keep::Values(Field::Metadata),
    }
}
