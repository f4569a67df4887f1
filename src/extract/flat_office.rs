//! The single XML files that Word and LibreOffice save, whose formatting can hide text as their packages' can.

use super::embedded::{self, Embedded, decode_base64};
use super::office::remains::{Keep, Remains};
use super::office::tree::Tree;
use super::{Context, Format, odf, ooxml};
use crate::exhibit::limits::OFFICE_TEXT_BYTES;
use crate::exhibit::{Document, Field, Gap};

/// The root element comes after a declaration and an instruction or two.
const HEAD_BYTES: usize = 1024;
const LABEL: &str = "document";

/// The tree of `xml`, if it is such a file and is whole.
pub fn parse(xml: &str) -> Option<Tree> {
    let head = &xml[..xml.floor_char_boundary(HEAD_BYTES)];
    let is_office =
        ["<w:wordDocument", "<pkg:package", "<office:document "].iter().any(|root| head.contains(root));
    let (tree, outcome) =
        (is_office && xml.len() as u64 <= OFFICE_TEXT_BYTES).then(|| Tree::parse(xml.to_owned()))?;
    (outcome.is_ok() && tree.root().find("body").is_some()).then_some(tree)
}

pub fn read(tree: &Tree, document: &mut Document, context: &mut Context) -> Result<(), Gap> {
    let (root, mut remains, mut files) = (tree.root(), Remains::default(), Vec::new());
    for data in root.subtree().filter(|node| matches!(node.name(), "binData" | "binaryData" | "binary-data"))
    {
        let bytes = decode_base64(data.peek_text().as_bytes());
        if Format::by_signature(&bytes).is_some() {
            data.skip();
            files.push(Embedded { name: format!("embedded-{}", files.len() + 1), bytes });
        }
    }
    if root.name() == "document" {
        odf::read_parts(root, root, document, context);
    } else {
        ooxml::read_flat_word(root, document);
    }
    remains.sweep(tree.whole(), Keep::Values(Field::Metadata), LABEL, document);
    embedded::read_all(files, document, context)
}

#[cfg(test)]
mod tests {
    use crate::exhibit::Field;
    use crate::extract::office::testing::{PROSE, how_hidden};
    use crate::extract::testing::{read, text_of};

    #[test]
    fn formatting_is_judged_and_other_text_is_kept() {
        let word = format!(
            "<w:wordDocument><o:Title>Lease</o:Title><w:body><w:p><w:r><w:rPr><w:vanish/></w:rPr>\
             <w:t>{PROSE}</w:t></w:r></w:p></w:body></w:wordDocument>"
        );
        let writer = format!(
            r#"<office:document ><dc:title>Lease</dc:title><office:automatic-styles>
            <style:style style:name="P" style:family="paragraph"><style:text-properties text:display="none"/></style:style>
            </office:automatic-styles><office:body><office:text><text:p text:style-name="P">{PROSE}</text:p>
            </office:text></office:body></office:document>"#
        );
        for xml in [word, writer] {
            let document = read("a.xml", xml);
            assert_eq!(how_hidden(&document), Some("formatted as hidden text"));
            assert_eq!(text_of(&document, Field::Metadata), "Lease\n");
        }
    }
}
