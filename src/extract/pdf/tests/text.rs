use super::{SECRET, Sample, secret, stream};
use crate::exhibit::Field;
use crate::extract::pdf_page_picture;
use crate::extract::testing::{read, read_all, unexplained};

fn body(text_operations: &str) -> String {
    Sample::page(&format!("BT /F 10 Tf 72 700 Td {text_operations} ET"))
        .read()
        .text_of(Field::Body)
        .to_owned()
}

#[test]
fn spaces_and_lines_come_from_positions() {
    assert_eq!(body("[(pa)30(y)-280(to)-20(day)] TJ 0 -12 Td (please) Tj"), "pay today\nplease\n");
    assert_eq!(body("3 Tc (widely spaced words) Tj"), "widely spaced words\n");
    assert_eq!(body("2 Tr (drawn twice) Tj"), "drawn twice\n");
    assert_eq!(body("[(b)550(bo)550(old)] TJ"), "bold\n");
}

#[test]
fn words_drawn_out_of_order_are_read_in_place() {
    assert_eq!(body("40 0 Td (three) Tj -40 0 Td (one) Tj 20 0 Td (two) Tj"), "one two three\n");
    assert_eq!(body("(third) Tj 0 12 Td (second) Tj 0 12 Td (first) Tj"), "first\nsecond\nthird\n");
}

#[test]
fn right_to_left_text_is_read_in_spelling_order() {
    let font = "<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding<</Differences[97/uni05D0/uni05D1/uni05D2]>>\
                /FirstChar 32/LastChar 99/FontDescriptor<</MissingWidth 600>>/Widths[600]>>";
    let document = Sample::page("BT /G 10 Tf 72 700 Td (cb ba) Tj ET").with(font).read();
    assert_eq!(document.text_of(Field::Body), "\u{5d0}\u{5d1} \u{5d1}\u{5d2}\n");
}

#[test]
fn text_beside_the_pages_goes_to_its_own_field() {
    for (object, field) in [
        (format!("<</Subtype/Text/Rect[0 0 9 9]/Contents({SECRET})>>"), Field::Annotation),
        (format!("<</Subtype/Text/Rect[0 0 9 9]/RC(<p>{SECRET}</p>)>>"), Field::Annotation),
        (format!("<</FT/Tx/T(remarks)/V({SECRET})>>"), Field::FormValue),
        (format!("<</FT/Ch/Opt[[(a)({SECRET})]]>>"), Field::FormValue),
        ("<</XFA[(datasets) 11 0 R]>>".to_owned(), Field::FormValue),
        (format!("<</S/Figure/Alt({SECRET})>>"), Field::AltText),
        (format!("<</K[<</S/Span/ActualText({SECRET})>>]>>"), Field::ActualText),
        (format!("<</A<</S/JavaScript/JS(// {SECRET})>>>>"), Field::Markup),
        (format!("<</S/URI/URI({SECRET})>>"), Field::Markup),
        (format!("<</Title({SECRET})>>"), Field::Metadata),
        ("<</Metadata 11 0 R>>".to_owned(), Field::Metadata),
    ] {
        let document = Sample::letter("").with(&object).with(stream("", &format!("<a>{SECRET}</a>"))).read();
        assert!(document.text_of(field).contains(SECRET), "{object}");
        assert_eq!(unexplained(&document), []);
    }
}

#[test]
fn a_hidden_note_is_concealed_and_has_its_page() {
    let note = format!("<</Subtype/Text/F 2/Rect[0 0 9 9]/Contents({SECRET})>>");
    let document = Sample { page: "/Annots[10 0 R]", ..Sample::letter("") }.with(note).read();
    assert_eq!(unexplained(&document), [(SECRET, "hidden annotation")]);
    assert_eq!(document.segments()[1].places()[0].1.page, Some(1));
}

#[test]
fn custom_properties_are_read_in_any_encoding() {
    let mut sample = Sample::letter("");
    sample.objects = vec!["null".to_owned(); 9];
    let document = sample.with("<</Client<feff00c40062>/Matter(\\215Lee\\216)>>").read();
    assert_eq!(document.text_of(Field::Metadata), "Äb\n“Lee”\n");
}

#[test]
fn single_bytes_added_to_a_utf16_string_are_read_as_such() {
    let document = Sample::letter("").with("<</Title(\\376\\377\\000A; edited in a tool by us)>>").read();
    assert_eq!(document.text_of(Field::Metadata), "A; edited in a tool by us\n");
}

#[test]
fn an_embedded_file_is_a_member() {
    let sample = Sample::letter("")
        .with("<</F(note.txt)/EF<</F 11 0 R>>>>")
        .with(stream("/Type/EmbeddedFile", SECRET));
    let documents = read_all("sample.pdf", sample.bytes());
    assert_eq!(documents.len(), 2);
    assert_eq!(
        (documents[0].member.as_deref(), documents[0].text_of(Field::Body)),
        (Some("note.txt"), SECRET)
    );
}

#[test]
fn a_file_with_only_an_owner_password_is_read() {
    let document = read("a.pdf", include_bytes!("../../../../testdata/formats/owner-password.pdf"));
    assert_eq!((document.text_of(Field::Body).trim(), document.gaps()), (SECRET, &[][..]));
}

#[test]
fn a_page_picture_has_the_width_asked_for() {
    let bytes = Sample::letter(&secret("")).bytes();
    let size = imagesize::blob_size(&pdf_page_picture(bytes.clone(), 1, 306).unwrap()).unwrap();
    assert_eq!((size.width, size.height), (306, 396));
    assert!(pdf_page_picture(bytes, 2, 306).is_err());
}
