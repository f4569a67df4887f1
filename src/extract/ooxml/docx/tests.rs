use crate::exhibit::{Document, Field, GapReason};
use crate::extract::office::testing::{PROSE, fields_with_prose, gap_reasons, how_hidden, png, zip};
use crate::extract::ooxml::testing::{Part, THEME, package, solid};
use crate::extract::testing::{read, read_all, text_of, unexplained};

const MAIN: &str = "word/document.xml";
const WHITE: &str = r#"<w:color w:val="FFFFFF"/>"#;
const NAVY_SHADING: &str = r#"<w:shd w:val="clear" w:fill="1F3864"/>"#;
const STYLES: &str = r#"<w:styles>
    <w:style w:type="character" w:styleId="Base"><w:rPr><w:vanish/></w:rPr></w:style>
    <w:style w:type="character" w:styleId="Quiet"><w:basedOn w:val="Base"/></w:style>
    <w:style w:type="character" w:styleId="Loop"><w:basedOn w:val="Loop"/></w:style>
    <w:style w:type="table" w:styleId="Banner"><w:tblStylePr w:type="firstRow">
        <w:tcPr><w:shd w:val="clear" w:fill="000080"/></w:tcPr></w:tblStylePr></w:style></w:styles>"#;

fn file(body: &str, more: &[Part], files: &[(&str, &[u8])]) -> Vec<u8> {
    let main = format!(
        "<w:document><w:body>{}{body}</w:body></w:document>",
        paragraph("", "", "Terms of the supply agreement")
    );
    let parts = [
        ("", "", MAIN, &*main),
        ("styles", MAIN, "word/styles.xml", STYLES),
        ("theme", MAIN, "word/theme.xml", THEME),
    ];
    package(&[&parts, more].concat(), files)
}

fn docx(body: &str) -> Document {
    read("a.docx", file(body, &[], &[]))
}

fn run(properties: &str, text: &str) -> String {
    format!("<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>")
}

fn paragraph(properties: &str, run_properties: &str, text: &str) -> String {
    format!("<w:p><w:pPr>{properties}</w:pPr>{}</w:p>", run(run_properties, text))
}

/// A run with a floating rectangle, 468 by 50 points.
fn shape(behind_text: bool, left_emu: u32, fill: &str, content: &str) -> String {
    format!(
        r#"<w:r><w:drawing><wp:anchor behindDoc="{behind_text}">
        <wp:positionH><wp:posOffset>{left_emu}</wp:posOffset></wp:positionH><wp:positionV relativeFrom="paragraph"/>
        <wp:extent cx="5943600" cy="635000"/><wp:wrapNone/><a:graphic><a:graphicData><wps:wsp><wps:spPr>{fill}</wps:spPr>
        <wps:txbx><w:txbxContent>{content}</w:txbxContent></wps:txbx>
        </wps:wsp></a:graphicData></a:graphic></wp:anchor></w:drawing></w:r>"#
    )
}

#[test]
fn run_and_paragraph_formats_are_measured() {
    for (properties, run_properties, expected) in [
        ("", "", None),
        ("", WHITE, Some("white on white")),
        (NAVY_SHADING, WHITE, None),
        (NAVY_SHADING, r#"<w:color w:val="000000" w:themeColor="accent1"/>"#, Some("#1f3864 on #1f3864")),
        ("", r#"<w:color w:val="FFFF00"/><w:highlight w:val="yellow"/>"#, Some("#ffff00 on #ffff00")),
        ("", r#"<w:sz w:val="2"/>"#, Some("1 pt")),
        ("", r#"<w:cs/><w:szCs w:val="2"/>"#, Some("1 pt")),
        ("", r#"<w:szCs w:val="2"/>"#, None),
        ("", r#"<w:sz w:val="8"/><w:vertAlign w:val="superscript"/>"#, Some("2.6 pt")),
        (r#"<w:ind w:hanging="30000"/>"#, "", Some("off the page")),
        ("", r#"<w:w w:val="1"/>"#, Some("squashed to 1% of its width")),
        ("", r#"<w:spacing w:val="-200"/>"#, Some("squashed to 0% of its width")),
        ("", "<w14:textFill><w14:noFill/></w14:textFill>", Some("0% opaque")),
        ("", r#"<w:rStyle w:val="Quiet"/>"#, Some("formatted as hidden text")),
        ("", r#"<w:rStyle w:val="Quiet"/><w:vanish w:val="0"/>"#, None),
        ("", r#"<w:rStyle w:val="Loop"/><w:webHidden/>"#, None),
        ("<w:rPr><w:vanish/></w:rPr>", "", None),
        (r#"<w:ind w:left="-30000"/>"#, "", Some("off the page")),
        (r#"<w:spacing w:line="20" w:lineRule="exact"/>"#, "", Some("clipped by its line height")),
    ] {
        let document = docx(&paragraph(properties, run_properties, PROSE));
        assert_eq!(how_hidden(&document), expected, "{properties}{run_properties}");
    }
}

#[test]
fn a_table_style_paints_only_its_own_region() {
    let table = |first: &str, second: &str| {
        let row = |text| format!("<w:tr><w:tc>{}</w:tc></w:tr>", paragraph("", WHITE, text));
        docx(&format!(
            r#"<w:tbl><w:tblPr><w:tblStyle w:val="Banner"/></w:tblPr>{}{}</w:tbl>"#,
            row(first),
            row(second)
        ))
    };
    assert_eq!(how_hidden(&table(PROSE, "")), None);
    assert_eq!(how_hidden(&table("Heading", PROSE)), Some("white on white"));
}

#[test]
fn floating_shapes_lie_behind_text_or_over_it() {
    let (navy, white, white_text) = (solid("1F3864"), solid("FFFFFF"), paragraph("", WHITE, PROSE));
    for (content, expected) in [
        (shape(true, 0, &navy, "") + &run(WHITE, PROSE), None),
        (shape(false, 3_000_000, &navy, "") + &run(WHITE, PROSE), Some("white on white")),
        (shape(false, 0, &white, "") + &run("", PROSE), Some("covered by a shape")),
        (shape(false, 0, &navy, &white_text), None),
        (shape(false, 0, &white, &white_text), Some("white on white")),
        (shape(false, 20_000_000, &navy, &white_text), Some("off the page")),
    ] {
        assert_eq!(how_hidden(&docx(&format!("<w:p>{content}</w:p>"))), expected, "{content}");
    }
}

#[test]
fn revisions_and_text_boxes_are_labelled_by_origin() {
    let deleted = "<w:del><w:r><w:delText>ninety</w:delText></w:r></w:del>";
    let inserted = format!("<w:ins>{}</w:ins>", run("", "thirty"));
    let text_box = shape(true, 0, "", &paragraph("", "", "Draft for review"));
    let document =
        docx(&format!("<w:p>{deleted}{}{inserted}{text_box}{}</w:p>", run("", "Pay in "), run("", " days.")));
    assert!(text_of(&document, Field::Body).ends_with("\nPay in thirty days.\n"));
    assert_eq!(text_of(&document, Field::TrackedChange), "ninety\nthirty\n");
    assert_eq!(text_of(&document, Field::TextBox), "Draft for review\n");
    assert_eq!(unexplained(&document), []);
}

#[test]
fn a_fallback_is_read_only_where_it_differs() {
    let alternatives = |choice, fallback| {
        let [choice, fallback] = [choice, fallback].map(|text| paragraph("", "", text));
        docx(&format!(
            r#"<mc:AlternateContent><mc:Choice Requires="wps">{choice}</mc:Choice><mc:Fallback>{fallback}</mc:Fallback></mc:AlternateContent>"#
        ))
    };
    assert_eq!(fields_with_prose(&alternatives(PROSE, PROSE)), [Field::Body]);
    assert_eq!(how_hidden(&alternatives(PROSE, PROSE)), None);
    assert_eq!(
        how_hidden(&alternatives("Hello", PROSE)),
        Some("in alternative content that Word does not show")
    );
}

#[test]
fn hints_index_entries_and_short_redactions_are_ordinary() {
    let hint = format!(
        "<w:p>{}{}</w:p>",
        run("<w:vanish/>", "[Enter the name "),
        run("<w:vanish/>", "of the buyer]")
    );
    let entry = paragraph("", "<w:vanish/>", r#"XE "Force majeure, notice of""#);
    let redaction = paragraph("", r#"<w:highlight w:val="black"/>"#, "Jane Roe of Elm Street");
    let document = docx(&(hint + &entry + &redaction));
    assert_eq!((document.segments()[0].concealed().len(), unexplained(&document)), (2, vec![]));
}

#[test]
fn no_part_is_passed_over() {
    let story = paragraph("", "", PROSE);
    let wrapped = |root: &str| format!("<{root}>{story}</{root}>");
    for (kind, xml, field) in [
        ("header", wrapped("w:hdr"), Field::Header),
        ("footer", wrapped("w:ftr"), Field::Footer),
        ("endnotes", wrapped("w:endnotes"), Field::Footnote),
        ("comments", wrapped("w:comments"), Field::Comment),
        ("chart", wrapped("c:chartSpace"), Field::TextBox),
        ("customXml", "<note>PROSE</note>".into(), Field::Metadata),
        ("settings", r#"<w:settings><w:docVar w:val="PROSE"/></w:settings>"#.into(), Field::Metadata),
        ("unknown", r#"<a><wp:docPr descr="PROSE"/></a>"#.into(), Field::AltText),
        ("unknown", r#"<a b="PROSE"/>"#.into(), Field::Markup),
        ("unknown", "<a><!-- PROSE --></a>".into(), Field::Markup),
    ] {
        let document = read("a.docx", file("", &[(kind, MAIN, "word/part.xml", &xml)], &[]));
        assert_eq!(fields_with_prose(&document), [field], "{xml}");
    }
    let code = docx("<w:p><w:r><w:instrText>QUOTE PROSE</w:instrText></w:r></w:p>");
    assert_eq!(fields_with_prose(&code), [Field::Markup]);
}

#[test]
fn foreign_files_are_members_whatever_they_are_called() {
    let inner = file(&paragraph("", "", PROSE), &[], &[]);
    for (name, bytes) in
        [("notes.txt", PROSE.as_bytes()), ("word/fonts/font1.odttf", &inner), ("word/media/a.emf", &inner)]
    {
        let documents = read_all("a.docx", file("", &[], &[(name, bytes)]));
        assert_eq!(
            (documents[0].member.as_deref(), fields_with_prose(&documents[0])),
            (Some(name), vec![Field::Body])
        );
    }
}

#[test]
fn a_pasted_scan_needs_ocr_and_a_logo_does_not() {
    let with_picture =
        |width, height| read("a.docx", file("", &[], &[("word/media/a.png", &png(width, height))]));
    assert_eq!(gap_reasons(&with_picture(1275, 1650)), [GapReason::NeedsOcr]);
    let logo = with_picture(400, 120);
    assert_eq!((logo.pictures, logo.gaps()), (1, &[][..]));
}

#[test]
fn the_main_part_is_found_by_its_content_type() {
    let types = r#"<Types><Override PartName="/x/y.xml" ContentType="application/vnd.ms-word.document.macroEnabled.main+xml"/></Types>"#;
    let links = r#"<Relationships><Relationship Type="http://purl.oclc.org/ooxml/officeDocument/relationships/officeDocument" Target="x/y.xml"/></Relationships>"#;
    let main = format!("<document>{}</document>", paragraph("", WHITE, PROSE));
    let document =
        read("a.zip", zip(&[("[Content_Types].xml", types), ("_rels/.rels", links), ("x/y.xml", &main)]));
    assert_eq!((&*document.format, how_hidden(&document)), ("docx", Some("white on white")));
}

#[test]
fn a_cut_off_part_or_a_bomb_is_a_gap_that_keeps_the_text() {
    let cut_off = format!("<w:document>{}<w:p", paragraph("", "", PROSE));
    let document = read("a.docx", zip(&[(MAIN, &cut_off)]));
    assert_eq!(
        (gap_reasons(&document), fields_with_prose(&document)),
        (vec![GapReason::Corrupt], vec![Field::Body])
    );

    let mut bomb = zip(&[(MAIN, &cut_off)]);
    let declared_size = memchr::memmem::rfind(&bomb, b"PK\x01\x02").unwrap() + 24;
    bomb[declared_size..declared_size + 4].copy_from_slice(&(3u32 << 30).to_le_bytes());
    assert_eq!(gap_reasons(&read("a.docx", bomb))[0], GapReason::Limit);
}
