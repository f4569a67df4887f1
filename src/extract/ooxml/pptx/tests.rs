use crate::exhibit::{Document, Field, GapReason};
use crate::extract::office::testing::{fields_with_prose, gap_reasons, how_hidden, png};
use crate::extract::ooxml::testing::{Part, THEME, package, solid};
use crate::extract::testing::read;

const MAIN: &str = "ppt/presentation.xml";
const SLIDE: &str = "ppt/slide.xml";

fn pptx(attributes: &str, shapes: &str, master: &str, more: &[Part], files: &[(&str, &[u8])]) -> Document {
    let main = format!(
        r#"<p:presentation><p:sldIdLst><p:sldId id="256" r:id="{SLIDE}"/></p:sldIdLst><p:sldSz cx="9144000" cy="6858000"/></p:presentation>"#
    );
    let slide = format!("<p:sld {attributes}><p:cSld><p:spTree>{shapes}</p:spTree></p:cSld></p:sld>");
    let master = format!("<p:sldMaster>{master}</p:sldMaster>");
    let parts = [
        ("", "", MAIN, &*main),
        ("slide", MAIN, SLIDE, &slide),
        ("slideLayout", SLIDE, "ppt/layout.xml", "<p:sldLayout/>"),
        ("slideMaster", "ppt/layout.xml", "ppt/master.xml", &master),
        ("theme", "ppt/master.xml", "ppt/theme.xml", THEME),
    ];
    read("a.pptx", package(&[&parts, more].concat(), files))
}

fn place(left: i32) -> String {
    format!(r#"<a:xfrm><a:off x="{left}" y="0"/><a:ext cx="8000000" cy="6000000"/></a:xfrm>"#)
}

fn rectangle(colour: &str) -> String {
    format!("<p:sp><p:spPr>{}{}</p:spPr></p:sp>", place(0), solid(colour))
}

fn text(identity: &str, left: i32, ink: &str) -> String {
    let body = format!("<p:txBody><a:p><a:r><a:rPr>{ink}</a:rPr><a:t>PROSE</a:t></a:r></a:p></p:txBody>");
    format!("<p:sp><p:nvSpPr>{identity}</p:nvSpPr><p:spPr>{}</p:spPr>{body}</p:sp>", place(left))
}

#[test]
fn text_is_judged_against_the_shapes_around_it() {
    let white = text("", 0, r#"<a:solidFill><a:schemeClr val="bg1"/></a:solidFill>"#);
    let faint = r#"<a:solidFill><a:srgbClr val="000000"><a:alpha val="1000"/></a:srgbClr></a:solidFill>"#;
    let moved = r#"<a:xfrm><a:off x="-9000000" y="0"/><a:ext cx="9" cy="9"/><a:chOff x="0" y="0"/><a:chExt cx="9" cy="9"/></a:xfrm>"#;
    for (shapes, expected) in [
        (white.clone(), Some("white on white")),
        (rectangle("1F3864") + &white, None),
        (rectangle("1F3864") + &text("", 0, &solid("1F3864")), Some("#1f3864 on #1f3864")),
        (text("", 0, "") + &rectangle("FFFFFF"), Some("covered by a shape")),
        (text("", 0, faint), Some("1% opaque")),
        (text("", 9_200_000, ""), Some("off the slide")),
        (
            format!("<p:grpSp><p:grpSpPr>{moved}</p:grpSpPr>{}</p:grpSp>", text("", 0, "")),
            Some("off the slide"),
        ),
        (text(r#"<p:cNvPr hidden="1"/>"#, 0, ""), Some("hidden shape")),
    ] {
        assert_eq!(how_hidden(&pptx("", &shapes, "", &[], &[])), expected, "{shapes}");
    }
    assert_eq!(how_hidden(&pptx(r#"show="0""#, &text("", 0, ""), "", &[], &[])), Some("hidden slide"));
}

#[test]
fn the_master_lends_its_background_shapes_and_text_styles() {
    let (white, title) =
        (text("", 0, &solid("FFFFFF")), text(r#"<p:nvPr><p:ph type="title"/></p:nvPr>"#, 0, ""));
    let shapes = |shapes: &str| format!("<p:cSld><p:spTree>{shapes}</p:spTree></p:cSld>");
    let tiny_titles = r#"<p:txStyles><p:titleStyle><a:lvl1pPr><a:defRPr sz="100"/></a:lvl1pPr></p:titleStyle></p:txStyles>"#;
    for (slide, master, expected) in [
        (&*white, format!("<p:cSld><p:bg><p:bgPr>{}</p:bgPr></p:bg></p:cSld>", solid("000000")), None),
        (&white, shapes(&rectangle("1F3864")), None),
        (&title, tiny_titles.to_owned(), Some("1 pt")),
        ("", shapes(&white), Some("white on white")),
    ] {
        assert_eq!(how_hidden(&pptx("", slide, &master, &[], &[])), expected, "{master}");
    }
}

#[test]
fn notes_and_comments_belong_to_their_slide() {
    let notes = format!("<p:notes>{}</p:notes>", text("", 0, ""));
    let parts = [
        ("notesSlide", SLIDE, "ppt/notes.xml", &*notes),
        ("comments", SLIDE, "ppt/comments.xml", "<p:cmLst><p:cm><p:text>PROSE</p:text></p:cm></p:cmLst>"),
    ];
    let document = pptx("", "", "", &parts, &[]);
    assert_eq!(fields_with_prose(&document), [Field::Comment, Field::SpeakerNotes]);
    assert!(document.segments().iter().all(|segment| segment.places()[0].1.page == Some(1)));
}

#[test]
fn a_slide_that_is_one_picture_needs_ocr() {
    let picture = format!(
        r#"<p:pic><p:blipFill><a:blip r:embed="ppt/a.png"/></p:blipFill><p:spPr>{}</p:spPr></p:pic>"#,
        place(0)
    );
    let master = format!("<p:cSld><p:spTree>{}</p:spTree></p:cSld>", text("", 0, ""));
    let document =
        pptx("", &picture, &master, &[("image", SLIDE, "ppt/a.png", "")], &[("ppt/a.png", &png(640, 480))]);
    assert_eq!(gap_reasons(&document), [GapReason::NeedsOcr]);
}
