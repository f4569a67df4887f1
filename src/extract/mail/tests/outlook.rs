use std::io::{Cursor, Write};
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::{PLANTED, utf16};
use crate::exhibit::{Field, GapReason};
use crate::extract::testing::{gap_reasons, read, read_all, text_of, unexplained};

const ATTACHMENT: &str = "__attach_version1.0_#00000000";

/// An MSG with these values, each under its storage and its tag.
fn msg(values: &[(&str, &str, Vec<u8>)]) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    file.create_stream("__properties_version1.0").unwrap().write_all(&[0; 32]).unwrap();
    for (storage, tag, bytes) in values {
        let storage = Path::new("/").join(storage);
        file.create_storage_all(&storage).unwrap();
        file.create_stream(storage.join(format!("__substg1.0_{tag}"))).unwrap().write_all(bytes).unwrap();
    }
    file.into_inner().into_inner()
}

fn with_rtf_body(rtf: &str) -> Vec<u8> {
    msg(&[("", "0037001F", utf16("Delivery")), ("", "10090102", compressed_rtf::compress_rtf(rtf).unwrap())])
}

#[test]
fn a_body_that_is_only_compressed_rtf_is_read() {
    let document =
        read("a.dat", with_rtf_body(&format!(r"{{\rtf1 Twelve pallets arrived.{{\v {PLANTED}}}}}")));
    assert_eq!((&*document.format, document.gaps()), ("msg", &[][..]));
    assert!(text_of(&document, Field::HtmlBody).starts_with("Twelve pallets arrived."));
    assert_eq!(unexplained(&document), [(PLANTED, "marked as hidden")]);
}

#[test]
fn html_wrapped_in_compressed_rtf_is_judged_as_html() {
    let rtf = r"{\rtf1\ansi\fromhtml1{\fonttbl{\f0 Arial;}}{\*\htmltag64 <style>.x\{display:none\}</style><p>}
\htmlrtf{\b\htmlrtf0 Caf\'e9\htmlrtf\par}\htmlrtf0{\*\htmltag64 <p class=x>}@@\htmlrtf only in the rich text\htmlrtf0}";
    let document = read("a.msg", with_rtf_body(&rtf.replace("@@", PLANTED)));
    assert!(text_of(&document, Field::HtmlBody).starts_with("Café\n"));
    assert_eq!(unexplained(&document), [(PLANTED, "display: none")]);
    assert_eq!(text_of(&document, Field::Markup), "only in the rich text\n");
}

#[test]
fn each_property_has_its_field() {
    for (storage, tag, bytes, field) in [
        ("", "0037001F", utf16(PLANTED), Field::Subject),
        ("", "0C1A001E", PLANTED.into(), Field::DisplayName),
        ("__recip_version1.0_#00000000", "3001001F", utf16(PLANTED), Field::DisplayName),
        ("", "1000001F", utf16(PLANTED), Field::Body),
        ("", "10130102", format!("<p>{PLANTED}").into(), Field::HtmlBody),
        ("", "007D001F", utf16(&format!("X-Note: {PLANTED}\r\n")), Field::Metadata),
        ("", "8001101F-00000000", utf16(PLANTED), Field::Metadata),
    ] {
        assert!(text_of(&read("a.msg", msg(&[(storage, tag, bytes)])), field).contains(PLANTED), "{tag}");
    }
}

#[test]
fn attached_files_and_messages_are_members() {
    let inner = format!("{ATTACHMENT}/__substg1.0_3701000D");
    for content in [(ATTACHMENT, "37010102", PLANTED.into()), (&*inner, "1000001F", utf16(PLANTED))] {
        let documents = read_all("a.msg", msg(&[(ATTACHMENT, "3707001F", utf16("note")), content]));
        assert_eq!(
            (documents[0].member.as_deref(), text_of(&documents[0], Field::Body).trim()),
            (Some("note"), PLANTED)
        );
    }
}

#[test]
fn an_attachment_with_two_contents_gives_both() {
    let inner = format!("{ATTACHMENT}/__substg1.0_3701000D");
    let documents =
        read_all("a.msg", msg(&[(ATTACHMENT, "37010102", "one".into()), (&inner, "1000001F", utf16("two"))]));
    assert_eq!([0, 1].map(|index| text_of(&documents[index], Field::Body)), ["one", "two\n"]);
}

#[test]
fn a_damaged_rich_text_body_is_a_gap_beside_the_plain_one() {
    let document = read("a.msg", msg(&[("", "1000001F", utf16("kept")), ("", "10090102", vec![7; 40])]));
    assert_eq!(
        (text_of(&document, Field::Body), gap_reasons(&document)),
        ("kept\n", vec![GapReason::Corrupt])
    );
}

#[test]
fn winmail_dat_gives_its_body_and_attachments_or_a_gap() {
    let attribute = |id: u16, data: &[u8]| {
        [&[1][..], &id.to_le_bytes(), &[0, 0], &(data.len() as u32).to_le_bytes(), data, &[0, 0]].concat()
    };
    let html = b"\x01\0\0\0\x02\x01\x13\x10\x01\0\0\0\x07\0\0\0<p>body\0";
    let attributes = [(0x9003, &html[..]), (0x9002, b""), (0x8010, b"a.txt\0"), (0x800f, PLANTED.as_bytes())];
    let tnef = [b"\x78\x9f\x3e\x22\0\0".to_vec(), attributes.map(|(id, data)| attribute(id, data)).concat()]
        .concat();
    let mail = |tnef: &[u8]| {
        let headers = "Content-Type: application/ms-tnef\nContent-Transfer-Encoding: base64";
        read_all("a.eml", format!("{headers}\n\n{}", STANDARD.encode(tnef)))
    };
    let documents = mail(&tnef);
    assert_eq!(
        (documents[0].member.as_deref(), text_of(&documents[0], Field::Body)),
        (Some("a.txt"), PLANTED)
    );
    assert_eq!(text_of(&documents[1], Field::HtmlBody).trim(), "body");
    assert_eq!(gap_reasons(&mail(&tnef[..tnef.len() - 9])[0]), [GapReason::Corrupt]);
}
