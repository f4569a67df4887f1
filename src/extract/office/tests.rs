//! One text, one workbook and one presentation, each saved by LibreOffice in three formats.

use super::testing::gap_reasons;
use crate::exhibit::Field;
use crate::extract::testing::{read, text_of, unexplained};

const WHITE: (&str, &str) = ("This sentence is in white type.", "white on white");

/// Each file also has white headings on navy, which are in plain view, and one remark.
fn check(formats: [&str; 3], remark_field: Field, concealed: &[(&str, &str)]) {
    for format in formats {
        let path = format!("{}/testdata/formats/office/concealed.{format}", env!("CARGO_MANIFEST_DIR"));
        let bytes = std::fs::read(path).unwrap();
        let document = read("exhibit", bytes.clone());
        assert_eq!((&*document.format, gap_reasons(&document)), (format, vec![]));
        assert_eq!(unexplained(&document), concealed, "{format}");
        assert_eq!(text_of(&document, remark_field), "This remark is an ordinary one.\n", "{format}");
        assert!(document.segments()[0].text().contains("This white heading stands on a navy"), "{format}");
        assert_ne!(gap_reasons(&read("exhibit", &bytes[..bytes.len() * 3 / 4])), [], "{format} cut off");
    }
}

#[test]
fn texts_read_alike() {
    let vanished = ("This sentence is set to vanish.", "formatted as hidden text");
    check(["docx", "odt", "doc"], Field::Comment, &[WHITE, vanished]);
}

#[test]
fn workbooks_read_alike() {
    let row = ("This sentence is in a hidden row.", "hidden row");
    let sheet = ("This sentence is on a hidden sheet.", "hidden sheet");
    check(["xlsx", "ods", "xls"], Field::Comment, &[WHITE, row, sheet]);
}

#[test]
fn presentations_read_alike() {
    let concealed = [
        WHITE,
        ("This sentence is beside the slide.", "off the slide"),
        ("This sentence is under a rectangle.", "covered by a shape"),
        ("This sentence is on a hidden slide.", "hidden slide"),
    ];
    check(["pptx", "odp", "ppt"], Field::SpeakerNotes, &concealed);
}
