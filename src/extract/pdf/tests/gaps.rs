use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{SECRET, Sample, picture, scan, secret, stream};
use crate::exhibit::{Field, GapReason};
use crate::extract::testing::{gap_reasons, read, scans};
use crate::extract::{Ocr, OcrScope};

const STAMPS: &str = "BT /F 10 Tf 72 770 Td (Case 1:24-cv-00123 Document 14 Filed 03/02/24 Page 1 of 9) Tj \
                      300 -300 Td (RECEIVED BY THE CLERK) Tj 100 -450 Td (ACME-0004412) Tj ET";

#[test]
fn a_page_that_text_does_not_cover_needs_ocr() {
    let unmapped = "<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding<</Differences[97/g1/g2/g3/g4]>>>>";
    for sample in [
        Sample::page(&format!("{} {STAMPS}", scan())),
        Sample::page(&format!("{} {}", scan(), secret("1 g 0 -100 Td"))),
        Sample::page(&picture(&["00ff"], [72, 600, 200, 40])),
        Sample::page(&"100 100 m 101 105 105 105 106 100 c f ".repeat(500)),
        Sample::letter("BT /G 12 Tf 72 400 Td (abcd dcba abcd dcba) Tj ET").with(unmapped),
    ] {
        assert_eq!(gap_reasons(&sample.read()), [GapReason::NeedsOcr], "{}", sample.content);
    }
}

#[test]
fn a_logo_is_counted_and_a_blank_page_is_no_gap() {
    let letter = Sample::letter(&picture(&["00ff"], [72, 740, 80, 30]));
    assert_eq!((letter.read().pictures, letter.read().gaps()), (1, &[][..]));
    assert_eq!(scans(letter.bytes(), OcrScope::Scans), []);
    let logo = scans(letter.bytes(), OcrScope::All).remove(0).unwrap();
    assert_eq!(imagesize::blob_size(&logo).unwrap().width / 10, 80 * 300 / 72 / 10);
    assert_eq!(Sample::page(STAMPS).read().gaps(), []);
}

#[test]
fn a_scanned_page_is_rendered_so_that_ocr_reads_it() {
    let page = Sample::page(&format!("{} {}", picture(&["ff"], [0, 0, 612, 792]), secret("")));
    let strip = Sample { page: "/CropBox[0 370 360 440]", ..page };
    let image = scans(strip.bytes(), OcrScope::Scans).remove(0).unwrap();
    assert!((1499..=1500).contains(&imagesize::blob_size(&image).unwrap().width), "five inches at 300 dpi");
    if let Some(ocr) = Ocr::find(None).unwrap() {
        assert_eq!(ocr.recognise(&image).unwrap(), SECRET);
    }
}

#[test]
fn a_scan_that_cannot_be_decoded_is_not_a_blank_page() {
    let image = stream(
        "/Subtype/Image/Width 9/Height 9/ColorSpace/DeviceGray/BitsPerComponent 8/Filter/DCTDecode",
        "no",
    );
    let page =
        Sample { resources: "/XObject<</X 10 0 R>>", ..Sample::page("612 0 0 792 0 0 cm /X Do") }.with(image);
    assert_eq!(scans(page.bytes(), OcrScope::Scans).remove(0).unwrap_err().reason, GapReason::Corrupt);
}

#[test]
fn a_file_that_needs_a_password_is_encrypted() {
    let document = read("a.pdf", include_bytes!("../../../../testdata/formats/user-password.pdf"));
    assert_eq!(gap_reasons(&document), [GapReason::Encrypted]);
}

#[test]
fn a_cut_off_file_is_corrupt_and_keeps_its_text() {
    let whole = Sample::letter("").bytes();
    for last in ["%%EOF", "trailer", "2 0 obj"] {
        let document = read("a.pdf", &whole[..memchr::memmem::find(&whole, last.as_bytes()).unwrap()]);
        assert_eq!(gap_reasons(&document), [GapReason::Corrupt]);
        assert!(document.text_of(Field::Body).starts_with("We enclose"), "{last}");
    }
}

#[test]
fn what_the_interpreter_would_skip_is_a_gap() {
    let forms = |content| Sample {
        resources: "/XObject<</X 10 0 R>>/Properties<</L 10 0 R>>",
        ..Sample::letter(content)
    };
    let form = "/Subtype/Form/BBox[0 0 612 792]";
    for (sample, reason) in [
        (Sample::letter("(never closed"), GapReason::Corrupt),
        (forms("/X Do").with(stream(form, "(never closed")), GapReason::Corrupt),
        (
            forms("/X Do").with(stream(&format!("{form}/Filter/FlateDecode"), "x^not deflated")),
            GapReason::Corrupt,
        ),
        (forms("/X Do"), GapReason::Corrupt),
        (forms("/X Do").with(stream(&format!("{form}/Resources<<>>"), "/X Do")), GapReason::Corrupt),
        (Sample::letter("BT /Absent 9 Tf (caf\\351) Tj ET"), GapReason::Corrupt),
        (Sample::letter("BT /G 9 Tf (caf\\351) Tj ET").with("<</Subtype/Odd>>"), GapReason::Corrupt),
        (forms("/OC /L BDC EMC").with("<</Type/OCMD/P/AllOff>>"), GapReason::Unsupported),
    ] {
        let document = sample.read();
        assert_eq!(gap_reasons(&document).first(), Some(&reason), "{}", sample.content);
        assert!(document.text_of(Field::Body).starts_with("We enclose"));
    }
}

#[test]
fn a_missing_page_or_missing_contents_are_corrupt() {
    let source = String::from_utf8(Sample::letter("").bytes()).unwrap();
    for (whole, damaged) in [("/Count 1", "/Count 2"), ("/Contents 4", "/Contents 5")] {
        assert_eq!(gap_reasons(&read("a.pdf", source.replace(whole, damaged))), [GapReason::Corrupt]);
    }
}

#[test]
fn deep_or_circular_structures_do_not_overflow_the_stack() {
    let form = |next| {
        stream(&format!("/Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</X {next} 0 R>>>>"), "/X Do")
    };
    let nested =
        |objects| Sample { resources: "/XObject<</X 10 0 R>>", objects, ..Sample::letter("/X Do") }.read();
    assert_eq!(gap_reasons(&nested((11..80).map(form).collect())), [GapReason::Limit]);
    assert!(nested(vec![form(10), "[".repeat(2_000)]).text_of(Field::Body).starts_with("We enclose"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_text_matrix_loses_the_text(matrix in prop::array::uniform6(prop::sample::select(&[0.0, 1.0, -1.0, 0.001, 300.0, 1e9]))) {
        let matrix = matrix.map(|number: f64| number.to_string()).join(" ");
        let document = Sample::letter(&format!("BT /F 9 Tf {matrix} Tm (xyz) Tj ET 1 g 0 0 400 400 re f")).read();
        prop_assert_eq!(document.gaps(), []);
        prop_assert!("xyz".chars().all(|letter| document.text_of(Field::Body).contains(letter)));
    }
}
