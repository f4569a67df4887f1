use crate::exhibit::{Document, Field, GapReason};
use crate::extract::office::testing::{PROSE, fields_with_prose, gap_reasons, how_hidden, zip};
use crate::extract::testing::{read, text_of};

const STYLES: &str = r##"<office:document-styles><office:styles>
    <style:style style:family="paragraph" style:name="Pale"><style:text-properties fo:color="#ffffff"/></style:style>
    <style:style style:family="paragraph" style:name="Child" style:parent-style-name="Pale"/>
    <style:style style:family="paragraph" style:name="Auto">
        <style:text-properties style:use-window-font-color="true" loext:opacity="0%"/></style:style>
    <style:style style:family="text" style:name="Gone"><style:text-properties text:display="none"/></style:style>
    <style:style style:family="text" style:name="Tiny"><style:text-properties fo:font-size="5%"/></style:style>
    <style:style style:family="table-cell" style:name="Navy"><style:table-cell-properties fo:background-color="#000080"/></style:style>
    <style:style style:family="table-cell" style:name="Blank" style:data-style-name="N1"/><number:text-style style:name="N1"/>
    <style:style style:family="table" style:name="Off"><style:table-properties table:display="false"/></style:style>
    <style:style style:family="graphic" style:name="Navy"><style:graphic-properties draw:fill="solid" draw:fill-color="#000080"/></style:style>
    <style:style style:family="drawing-page" style:name="Off"><style:drawing-page-properties presentation:visibility="hidden"/></style:style>
    </office:styles><office:master-styles><style:master-page style:name="Main">
    <style:footer><text:p>Page footer</text:p></style:footer></style:master-page></office:master-styles></office:document-styles>"##;

/// A document of the given kind. `PROSE` in the body stands for the usual sentence.
fn odf(kind: &str, body: &str) -> Document {
    let body = body.replace("PROSE", PROSE);
    let content = format!(
        "<office:document-content><office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    );
    let mimetype = format!("application/vnd.oasis.opendocument.{kind}");
    read("a", zip(&[("mimetype", &*mimetype), ("content.xml", &content), ("styles.xml", STYLES)]))
}

#[test]
fn text_is_judged_through_its_styles() {
    for (body, expected) in [
        (r#"<text:p text:style-name="Auto">PROSE</text:p>"#, None),
        (r#"<text:p text:style-name="Child">PROSE</text:p>"#, Some("white on white")),
        (
            r#"<table:table-cell table:style-name="Navy"><text:p text:style-name="Pale">PROSE</text:p></table:table-cell>"#,
            None,
        ),
        (
            r#"<text:p><text:span text:style-name="Gone">PROSE</text:span></text:p>"#,
            Some("formatted as hidden text"),
        ),
        (r#"<text:p><text:span text:style-name="Tiny">PROSE</text:span></text:p>"#, Some("0.6 pt")),
        (
            r#"<text:p><text:hidden-text text:string-value="PROSE"/></text:p>"#,
            Some("formatted as hidden text"),
        ),
        (
            r#"<text:section text:display="none"><text:p>PROSE</text:p></text:section>"#,
            Some("hidden section"),
        ),
        (
            r#"<draw:frame svg:x="90cm" svg:width="9cm" svg:height="2cm"><text:p>PROSE</text:p></draw:frame>"#,
            Some("off the page"),
        ),
    ] {
        assert_eq!(how_hidden(&odf("text", body)), expected, "{body}");
    }
}

#[test]
fn text_outside_the_body_is_labelled_by_origin() {
    let body = r#"<text:tracked-changes><text:deletion><text:p>ninety</text:p></text:deletion></text:tracked-changes>
        <text:p>Pay in <text:change-start/>thirty<text:change-end/><office:annotation><text:p>PROSE</text:p></office:annotation><text:s/>days.<text:note><text:p>PROSE</text:p></text:note><draw:frame><svg:desc>PROSE</svg:desc><text:p>PROSE</text:p></draw:frame></text:p>"#;
    let document = odf("text", body);
    assert_eq!(text_of(&document, Field::Body), "Pay in thirty days.\n");
    assert_eq!(
        text_of(&document, Field::TrackedChange).split_whitespace().collect::<Vec<_>>(),
        ["ninety", "thirty"]
    );
    assert_eq!(text_of(&document, Field::Footer), "Page footer\n");
    assert_eq!(
        fields_with_prose(&document),
        [Field::Footnote, Field::TextBox, Field::Comment, Field::AltText]
    );
}

fn sheet(table: &str, column: &str, row: &str, cell: &str) -> Document {
    let cell = format!(
        r#"<table:table-cell office:value-type="string" {cell}><text:p>PROSE</text:p></table:table-cell>"#
    );
    let rows = format!("<table:table-column {column}/><table:table-row {row}>{cell}</table:table-row>");
    odf("spreadsheet", &format!("<table:table {table}>{rows}</table:table>"))
}

#[test]
fn sheets_hide_sentences_in_four_ways() {
    let collapsed = r#"table:visibility="collapse""#;
    assert_eq!(how_hidden(&sheet("", "", "", "")), None);
    assert_eq!(how_hidden(&sheet(r#"table:style-name="Off""#, "", "", "")), Some("hidden sheet"));
    assert_eq!(how_hidden(&sheet("", collapsed, "", "")), Some("hidden column"));
    assert_eq!(how_hidden(&sheet("", "", collapsed, "")), Some("hidden row"));
    assert_eq!(
        how_hidden(&sheet("", "", "", r#"table:style-name="Blank""#)),
        Some("blanked by its number format")
    );
}

#[test]
fn huge_repeat_counts_are_a_limit_and_are_not_expanded() {
    let document = sheet(
        "",
        "",
        r#"table:number-rows-repeated="99999999999""#,
        r#"table:number-columns-repeated="16000""#,
    );
    assert_eq!(
        (gap_reasons(&document), text_of(&document, Field::Cell).trim()),
        (vec![GapReason::Limit], PROSE)
    );
}

#[test]
fn slides_are_judged_by_their_shapes() {
    let text = |left, style| {
        format!(
            r#"<draw:frame svg:x="{left}cm" svg:width="9cm" svg:height="3cm"><text:p text:style-name="{style}">PROSE</text:p></draw:frame>"#
        )
    };
    let banner = r#"<draw:rect draw:style-name="Navy" svg:width="20cm" svg:height="5cm"/>"#;
    for (style, shapes, expected) in [
        ("", text(0, "Pale"), Some("white on white")),
        ("", banner.to_owned() + &text(0, "Pale"), None),
        ("", text(0, "") + banner, Some("covered by a shape")),
        ("", text(-20, ""), Some("off the slide")),
        ("Off", text(0, ""), Some("hidden slide")),
    ] {
        let page = format!(
            r#"<draw:page draw:style-name="{style}" draw:master-page-name="Main">{shapes}</draw:page>"#
        );
        assert_eq!(how_hidden(&odf("presentation", &page)), expected, "{page}");
    }
    let notes = format!("<draw:page><presentation:notes>{}</presentation:notes></draw:page>", text(0, ""));
    assert_eq!(fields_with_prose(&odf("presentation", &notes)), [Field::SpeakerNotes]);
}

#[test]
fn a_password_is_an_encrypted_gap() {
    let manifest = "<manifest><file-entry><encryption-data/></file-entry></manifest>";
    let file =
        zip(&[("mimetype", "application/vnd.oasis.opendocument.text"), ("META-INF/manifest.xml", manifest)]);
    assert_eq!(gap_reasons(&read("a.odt", file)), [GapReason::Encrypted]);
}
