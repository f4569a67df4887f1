use crate::exhibit::{Document, Field, GapReason};
use crate::extract::office::testing::{PROSE, fields_with_prose, gap_reasons, how_hidden};
use crate::extract::ooxml::testing::{Part, THEME, package, solid};
use crate::extract::testing::{read, text_of, unexplained};

const MAIN: &str = "xl/workbook.xml";
const SHEET: &str = "xl/sheet.xml";
/// Cell formats: plain, white, white on navy, blanked, tiny, and shrunk to fit.
const STYLES: &str = r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode=";;;"/></numFmts>
    <fonts><font/><font><color theme="0"/></font><font><sz val="1"/></font></fonts>
    <fills><fill/><fill><patternFill patternType="solid"><fgColor theme="4"/></patternFill></fill></fills>
    <cellXfs><xf/><xf fontId="1"/><xf fontId="1" fillId="1"/><xf numFmtId="164"/><xf fontId="2"/>
    <xf><alignment shrinkToFit="1"/></xf></cellXfs>
    <dxfs><dxf><font><color rgb="FFFFFFFF"/></font></dxf></dxfs></styleSheet>"#;

fn xlsx(state: &str, rows: &str, settings: &str, more: &[Part]) -> Document {
    let main = format!(
        r#"<workbook><sheets><sheet name="Costs" state="{state}" r:id="{SHEET}"/></sheets></workbook>"#
    );
    let sheet = format!("<worksheet><sheetData>{rows}</sheetData>{settings}</worksheet>");
    let parts = [
        ("", "", MAIN, &*main),
        ("worksheet", MAIN, SHEET, &sheet),
        ("styles", MAIN, "xl/styles.xml", STYLES),
        ("theme", MAIN, "xl/theme.xml", THEME),
    ];
    read("a.xlsx", package(&[&parts, more].concat(), &[]))
}

fn row(attributes: &str, style: u8, cells: &[&str]) -> String {
    let cell = |text| format!(r#"<c s="{style}" t="inlineStr"><is><t>{text}</t></is></c>"#);
    format!("<row {attributes}>{}</row>", cells.iter().map(cell).collect::<String>())
}

#[test]
fn cell_formats_are_measured() {
    let expected = [
        None,
        Some("white on white"),
        None,
        Some("blanked by its number format"),
        Some("1 pt"),
        Some("1.64 pt"),
    ];
    for (style, expected) in (0..).zip(expected) {
        assert_eq!(how_hidden(&xlsx("visible", &row("", style, &[PROSE]), "", &[])), expected);
    }
}

#[test]
fn sheets_rows_and_columns_hide_sentences() {
    let always_white = r#"<conditionalFormatting sqref="A1:B2"><cfRule type="expression" dxfId="0"><formula>1=1</formula></cfRule></conditionalFormatting>"#;
    for (state, attributes, settings, expected) in [
        ("hidden", "", "", "hidden sheet"),
        ("veryHidden", "", "", "very hidden sheet"),
        ("", r#"hidden="1""#, "", "hidden row"),
        ("", r#"ht="0.5""#, "", "hidden row"),
        ("", r#"r="90000""#, "", "far from the other cells"),
        ("", "", r#"<cols><col min="2" max="2" hidden="1"/></cols>"#, "hidden column"),
        ("", "", r#"<mergeCells><mergeCell ref="A1:C1"/></mergeCells>"#, "under a merged cell"),
        ("", "", always_white, "white on white"),
        ("", "", &always_white.replace("1=1", "LEN(A1) > 0"), "white on white"),
    ] {
        let document = xlsx(state, &row(attributes, 0, &["Note", PROSE]), settings, &[]);
        assert_eq!(how_hidden(&document), Some(expected));
    }
}

#[test]
fn a_shape_covers_the_cells_under_it() {
    let corner = |name, line| format!("<{name}><col>{line}</col><row>{line}</row></{name}>");
    let (from, to, fill) = (corner("from", 0), corner("to", 9), solid("FFFFFF"));
    let drawing =
        format!("<wsDr><twoCellAnchor>{from}{to}<sp><spPr>{fill}</spPr></sp></twoCellAnchor></wsDr>");
    let document = xlsx("", &row("", 0, &[PROSE]), "", &[("drawing", SHEET, "xl/drawing.xml", &drawing)]);
    assert_eq!(how_hidden(&document), Some("covered by a shape"));
}

#[test]
fn lookup_tables_and_filtered_records_are_ordinary() {
    let lookup = row("", 0, &["N30", "Net thirty days from invoice"])
        + &row("", 0, &["Feeds the dropdown on the first tab."]);
    assert_eq!(unexplained(&xlsx("hidden", &lookup, "", &[])), []);
    let filter = r#"<autoFilter ref="A1:C9"><filterColumn/></autoFilter>"#;
    assert_eq!(how_hidden(&xlsx("", &row(r#"hidden="1""#, 0, &["17", "Open", PROSE]), filter, &[])), None);
}

#[test]
fn a_sentence_dealt_out_to_cells_or_a_white_total_is_not() {
    let words: Vec<_> = PROSE.split(' ').collect();
    let spread = xlsx("hidden", &row("", 0, &words), "", &[]);
    assert_eq!(unexplained(&spread), [(&*words.join("\t"), "hidden sheet")]);
    let total = xlsx("", &row("", 1, &["Total due", "98,000"]), "", &[]);
    assert_eq!(unexplained(&total), [("Total due\t98,000", "white on white")]);
}

#[test]
fn shared_strings_keep_their_runs_and_escapes() {
    let strings =
        r#"<sst><si><r><t>_x0050_aid </t></r><r><rPr><color indexed="9"/></rPr><t>PROSE</t></r></si></sst>"#;
    let strings = [("sharedStrings", MAIN, "xl/strings.xml", strings)];
    let cell = |index| format!(r#"<row><c r="C7" t="s"><v>{index}</v></c></row>"#);
    let document = xlsx("", &cell(0), "", &strings);
    assert_eq!(text_of(&document, Field::Cell), format!("Costs\nPaid {PROSE}\n"));
    assert_eq!(how_hidden(&document), Some("white on white"));
    assert_eq!(document.segments()[0].place_at(20).unwrap().1.label.as_deref(), Some("Costs!C7"));

    let dangling = xlsx("", &cell(5), "", &strings);
    assert_eq!(
        (gap_reasons(&dangling), fields_with_prose(&dangling)),
        (vec![GapReason::Corrupt], vec![Field::Markup])
    );
}

#[test]
fn notes_margins_and_formulas_are_read() {
    let notes = r#"<comments><commentList><comment ref="A1"><text><t>PROSE</t></text></comment></commentList></comments>"#;
    let footer = "<headerFooter><oddFooter>&amp;L&amp;12PROSE</oddFooter></headerFooter>";
    let formula = r#"<row><c><f>N("PROSE")</f><v>0</v></c></row>"#;
    let document = xlsx("", formula, footer, &[("comments", SHEET, "xl/comments.xml", notes)]);
    assert_eq!(fields_with_prose(&document), [Field::Footer, Field::Comment, Field::Markup]);
}

#[test]
fn a_footer_has_its_own_colour_and_size() {
    let footer = |codes| {
        xlsx("", "", &format!("<headerFooter><oddFooter>{codes}PROSE</oddFooter></headerFooter>"), &[])
    };
    assert_eq!(how_hidden(&footer("&amp;C&amp;1&amp;KFFFFFF")), Some("white on white, 1 pt"));
    assert_eq!(how_hidden(&footer("&amp;L&amp;KFFFFFF&amp;R")), None);
}
