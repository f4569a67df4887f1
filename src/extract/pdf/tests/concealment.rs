use super::{LETTER, SECRET, Sample, picture, scan, secret, stream};
use crate::exhibit::Field;
use crate::extract::testing::unexplained;

const BOX: &str = "60 390 300 60 re f";
const STATES: &str = "/ExtGState<</Clear<</ca 0>>/Veil<</ca 0.94>>/Darken<</BM/Darken>>>>";

#[track_caller]
fn assert_concealed(sample: &Sample, how: &str) {
    let document = sample.read();
    assert_eq!(unexplained(&document), [(SECRET, how)], "{}", sample.content);
    assert_eq!(document.gaps(), []);
}

#[track_caller]
fn assert_ordinary(content: &str, stretches: usize) {
    let document = Sample::letter(content).read();
    assert_eq!(unexplained(&document), [], "{content}");
    assert_eq!(document.segments()[0].concealed().len(), stretches, "{content}");
}

#[test]
fn each_way_of_hiding_is_named() {
    let plain = secret("");
    let white_picture = picture(&["ff"], [60, 390, 300, 60]);
    let strips: String = (0..150).map(|i| format!("{} 390 2 30 re f ", 60 + 2 * i)).collect();
    for (content, how) in [
        (secret("1 g"), "white on white"),
        (secret("0 0 0 0 k"), "white on white"),
        (secret("1 g 1 G 2 Tr"), "white on white"),
        (format!("0 0 0.4 rg {BOX} {plain}"), "#000066 on #000066"),
        (format!("{BOX} {plain}"), "black on black"),
        (format!("{white_picture} {}", secret("1 g")), "white on white"),
        (secret("/F 0.8 Tf"), "0.8 pt"),
        (secret("/F 0 Tf"), "0 pt"),
        (secret("5 Tz"), "squashed to 5% of its width"),
        (secret("3 Tr"), "invisible render mode"),
        (secret("7 Tr"), "invisible render mode"),
        (secret("/Clear gs"), "0% opaque"),
        (secret("0 900 Td"), "off the page"),
        (format!("0 0 9 9 re W n {plain}"), "clipped out of view"),
        (format!("0 0 m 612 0 l 612 792 l 611 792 l 611 1 l 0 1 l W n {plain}"), "leaves no mark"),
        (format!("/Darken gs {BOX} {}", secret("1 g")), "leaves no mark"),
        (format!("{plain} 1 g {BOX}"), "covered by a shape"),
        (format!("{plain} 1 g {strips}"), "covered by a shape"),
        (format!("{plain} 1 g 0 380 m 600 380 l 200 600 l f"), "covered by a shape"),
        (format!("{plain} 1 G 20 w 60 404 m 400 404 l S"), "covered by a shape"),
        (format!("{plain} /Veil gs 1 g {BOX}"), "#f0f0f0 on white"),
        (format!("{plain} {white_picture}"), "covered by a picture"),
    ] {
        assert_concealed(&Sample { resources: STATES, ..Sample::letter(&content) }, how);
    }
}

#[test]
fn letters_piled_on_each_other_are_squashed() {
    let document = Sample::letter("BT /F 12 Tf 72 400 Td -6.5 Tc (openhanded) Tj ET").read();
    assert!(unexplained(&document)[0].1.starts_with("squashed"));
}

#[test]
fn a_glyph_that_draws_nothing_is_concealed() {
    let widths = "500 ".repeat(96);
    let font = format!(
        "<</Type/Font/Subtype/Type3/FontMatrix[.001 0 0 .001 0 0]/CharProcs<<>>\
         /Encoding/WinAnsiEncoding/FirstChar 32/LastChar 127/Widths[{widths}]>>"
    );
    assert_concealed(&Sample::letter(&secret("/G 12 Tf")).with(font), "leaves no mark");
}

#[test]
fn a_layer_that_is_off_is_read() {
    let sample = Sample {
        catalog: "/OCProperties<</OCGs[10 0 R]/D<</OFF[10 0 R]>>>>",
        resources: "/Properties<</L 10 0 R>>",
        ..Sample::letter(&format!("/OC /L BDC {} EMC", secret("")))
    };
    assert_concealed(&sample.with("<</Type/OCG>>"), "on a layer that is switched off");
}

#[test]
fn forms_that_viewers_leave_out_are_read() {
    let form = Sample { resources: "/XObject<</X 10 0 R>>", ..Sample::letter("/X Do") };
    assert_concealed(&form.with(stream("/Subtype/Form", &secret(""))), "in a form without a bounding box");

    let note = Sample {
        page: "/Annots[<</Subtype/Stamp/F 2/Rect[0 0 9 9]/AP<</N 10 0 R>>>>]",
        ..Sample::letter("")
    };
    assert_concealed(&note.with(stream("/BBox[0 0 612 792]", &secret(""))), "hidden annotation");
}

#[test]
fn replacement_text_is_concealed_only_when_it_differs() {
    let replaced = |text: &str| Sample::page(&format!("/Span <</ActualText ({text})>> BDC {LETTER} EMC"));
    assert_concealed(&replaced(SECRET), "replacement text that differs from what is drawn");
    let same = replaced("We enclose the signed lease and two riders for your files.").read();
    assert_eq!(same.text_of(Field::ActualText), "");
}

#[test]
fn an_invisible_total_is_concealed_though_it_orders_nothing() {
    let total = "BT /F 12 Tf 3 Tr 72 300 Td (Total due: $1,200) Tj ET";
    for backdrop in [String::new(), scan()] {
        let document = Sample::letter(&format!("{backdrop} {total}")).read();
        assert_eq!(unexplained(&document)[0].0, "Total due: $1,200");
    }
}

#[test]
fn the_area_is_in_shares_of_the_page_as_shown() {
    let area = |page| {
        let document = Sample { page, ..Sample::letter(&secret("1 g")) }.read();
        document.segments()[0].concealed()[0].concealment.area.unwrap().map(|share| (share * 100.0).round())
    };
    assert_eq!(area(""), [12.0, 48.0, 45.0, 50.0]);
    assert_eq!(area("/Rotate 90"), [50.0, 12.0, 52.0, 45.0]);
}

#[test]
fn text_that_shows_against_what_is_behind_it_is_visible() {
    let white = secret("1 g");
    assert_ordinary(&format!("{BOX} {white}"), 0);
    assert_ordinary(&format!("{} {white}", picture(&["2030"], [60, 390, 300, 60])), 0);
    assert_ordinary(&secret("1 g 2 Tr"), 0);
    assert_ordinary(&format!("{} 60 403 300 1 re f", secret("")), 0);
    assert_ordinary(&format!("{} 1 g 50 380 320 80 re 60 390 300 60 re f*", secret("")), 0);
}

#[test]
fn redactions_shadows_overflow_and_printers_marks_are_ordinary() {
    assert_ordinary(&format!("{} {BOX}", secret("")), 1);
    assert_ordinary(&format!("70 396 230 14 re f {}", secret("")), 1);
    assert_ordinary(&format!("{} {}", secret("1 g 0.5 0.5 Td"), secret("")), 1);
    assert_ordinary(&format!("60 390 140 30 re W n {}", secret("")), 1);
    assert_ordinary("BT /F 6 Tf 20 -20 Td (Annual_Report_v3.indd 14   3/2/21 4:15 PM) Tj ET", 1);
}

#[test]
fn an_ordinary_cause_is_no_cloak() {
    assert_concealed(&Sample::letter(&format!("{} {BOX}", secret("/F 1 Tf"))), "covered by a shape, 1 pt");
    let on_visible_text =
        format!("{} {LETTER} {}", picture(&["ff"], [0, 600, 612, 192]), secret("3 Tr 0 300 Td"));
    assert_concealed(&Sample::page(&on_visible_text), "invisible render mode");
    let slug = format!("BT /F 6 Tf 20 -20 Td (a.indd 4:15 {SECRET}) Tj ET");
    assert_eq!(unexplained(&Sample::letter(&slug).read()).len(), 1);
}

#[test]
fn an_ocr_layer_is_plain_text_where_the_scan_shows_ink() {
    let over = format!("{} BT 3 Tr ET {LETTER}", scan());
    let under = format!("{LETTER} {}", scan());
    for content in [&over, &under] {
        let document = Sample::page(content).read();
        assert!(document.text_of(Field::Body).starts_with("We enclose"));
        assert_eq!((document.segments()[0].concealed(), document.gaps()), (&[][..], &[][..]));
    }
    let extra = Sample::page(&format!("{over} {}", secret("0 -100 Td")));
    assert_concealed(&extra, "invisible render mode, where the page shows nothing");
}

#[test]
fn a_cover_is_found_among_more_shapes_than_are_indexed() {
    let shapes = format!("1 g {BOX} ").repeat(100);
    assert_concealed(
        &Sample::letter(&format!("q {shapes} Q {} 1 g {BOX}", secret(""))),
        "covered by a shape",
    );
}

#[test]
fn a_page_of_very_many_shapes_is_still_judged() {
    let shapes = "9 9 2 2 re f\n".repeat(100_000);
    assert_concealed(&Sample::letter(&format!("{} {shapes} 1 g {BOX}", secret(""))), "covered by a shape");
}

#[test]
fn text_in_a_pattern_or_mask_is_read_and_concealed_unless_it_has_room() {
    let resources = "/Pattern<</P 10 0 R>>/ExtGState<</M<</SMask<</S/Luminosity/G 10 0 R>>>>>>";
    let entries = "/Subtype/Form/PatternType 1/PaintType 1/TilingType 1/BBox[0 0 612 792]/XStep 612/YStep 792\
        /Group<</S/Transparency/CS/DeviceGray>>";
    for paint in ["/Pattern cs /P scn", "/M gs"] {
        let filled = |area| {
            Sample { resources, ..Sample::letter(&format!("{paint} {area} re f")) }
                .with(stream(entries, &secret("")))
        };
        assert_concealed(&filled("0 0 5 5"), "in a pattern or mask that is not shown");
        let watermarked = filled("0 0 612 600").read();
        assert!(watermarked.text_of(Field::Body).contains(SECRET));
        assert_eq!(unexplained(&watermarked), []);
    }
}

#[test]
fn a_layer_may_hide_by_its_usage_or_by_a_formula() {
    let layered = |layer| {
        let content = format!("/OC /L BDC {} EMC", secret(""));
        Sample { resources: "/Properties<</L 10 0 R>>", ..Sample::letter(&content) }.with(layer)
    };
    assert_concealed(&layered("<</Usage<</View<</ViewState/OFF>>>>>>"), "on a layer that is switched off");
    let printed = layered("<</Usage<</View<</ViewState/OFF>>/Print<</PrintState/ON>>>>>>");
    assert_eq!(unexplained(&printed.read()), []);
    assert_eq!(layered("<</Type/OCMD/VE[/Not 11 0 R]>>").read().gaps().len(), 1);
}

#[test]
fn a_sentence_in_one_glyph_is_squashed() {
    let units: String = SECRET.bytes().map(|byte| format!("00{byte:02x}")).collect();
    let map =
        format!("1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfchar <2e> <{units}> endbfchar");
    let sample = Sample::letter("BT /G 12 Tf 72 400 Td (.) Tj ET")
        .with("<</Type/Font/Subtype/Type1/BaseFont/Helvetica/ToUnicode 11 0 R>>");
    assert_concealed(&sample.with(stream("", &map)), "squashed to 2% of its width");
}

#[test]
fn a_text_box_or_field_without_room_is_hidden() {
    for entries in ["/Subtype/FreeText/Rect[900 0 1200 50]/Contents", "/Subtype/Widget/Rect[0 0 0 0]/V"] {
        let sample = Sample { page: "/Annots[10 0 R]", ..Sample::letter("") };
        assert_concealed(&sample.with(format!("<<{entries}({SECRET})>>")), "hidden annotation");
    }
}
