use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::{PLANTED, utf16};
use crate::exhibit::{Document, Field, GapReason};
use crate::extract::testing::{gap_reasons, read, read_all, text_of, unexplained};

const SEEN: &str = "Only twelve of the forty pallets arrived on the first of May.";

fn multipart(subtype: &str, parts: &[&str]) -> String {
    let parts: String = parts.iter().map(|part| format!("--{subtype}\r\n{part}\r\n")).collect();
    format!("Content-Type: multipart/{subtype};\r\n boundary=\"{subtype}\"\r\n\r\n{parts}--{subtype}--\r\n")
}

fn encoded(headers: &str, bytes: &[u8]) -> String {
    format!("{headers}\nContent-Transfer-Encoding: base64\n\n{}", STANDARD.encode(bytes))
}

fn with_part(part: &str) -> Vec<Document> {
    read_all("mail.eml", multipart("mixed", &[&format!("\n{SEEN}"), part]))
}

/// A DER element.
fn der(tag: u8, content: &[&[u8]]) -> Vec<u8> {
    let content = content.concat();
    [vec![tag, 0x81, content.len() as u8], content].concat()
}

#[test]
fn headers_go_to_their_fields_without_the_noise() {
    let mail = format!(
        "Received: from a.example (10.0.0.1)\nDKIM-Signature: v=1; b=AAAA\nSubject: =?utf-8?q?Caf=C3=A9?=\n lunch\n\
         From: =?utf-8?b?Sm9zw6k=?= <j@a.example>\nX-Priority: 1\nReferences: {PLANTED}\n\nbody"
    );
    let document = read("mail.eml", mail);
    assert_eq!(text_of(&document, Field::Subject), "Café lunch\n");
    assert_eq!(text_of(&document, Field::DisplayName), "From: José <j@a.example>\n");
    assert_eq!(text_of(&document, Field::Metadata), format!("X-Priority: 1\nReferences: {PLANTED}\n"));
}

#[test]
fn sloppy_encodings_are_decoded() {
    for (headers, body) in [
        ("Content-Transfer-Encoding: Quoted-Printable", "a = b, caf=C3= \n=A9"),
        ("Content-Transfer-Encoding: base64", "YSA9IGIs*IGNh\nZsOp"),
        ("Content-Type: text/plain; charset=utf-7", "a = b, caf+AOk-"),
        ("Content-Type: multipart/mixed; boundary=absent", "a = b, café"),
    ] {
        assert_eq!(
            text_of(&read("a.txt", format!("{headers}\nSubject: =?utf-8?q?a?=\n\n{body}")), Field::Body),
            "a = b, café\n"
        );
    }
}

#[test]
fn a_passage_in_the_plain_alternative_only_is_concealed() {
    let html = format!("Content-Type: text/html\n\n<p>{SEEN}");
    let mail =
        |extra: &str| read("a.eml", multipart("alternative", &[&format!("\n{SEEN}\n\n{extra}"), &html]));
    assert_eq!(unexplained(&mail(PLANTED)), [(PLANTED, "only in the plain-text alternative")]);
    assert_eq!(unexplained(&mail("To see the pictures, open this message in your browser.")), []);
    assert_eq!(text_of(&mail(""), Field::HtmlBody).trim(), SEEN);
}

#[test]
fn text_around_the_parts_is_read() {
    let mail = multipart("mixed", &["no field here\n\nbody"]).replace("\r\n\r\n", "\n\nbefore\n") + "after";
    let document = read("a.eml", mail);
    assert_eq!(text_of(&document, Field::Metadata), "before\nafter\n");
    assert_eq!(text_of(&document, Field::Body), "no field here\nbody\n");
}

#[test]
fn a_footer_after_base64_is_read() {
    let document = read("a.eml", encoded("From: Ana", b"body") + "\nSent to the list");
    assert!(text_of(&document, Field::Body).starts_with("body"));
    assert_eq!(text_of(&document, Field::Metadata), "Sent to the list\n");
}

#[test]
fn attachments_nested_messages_and_other_parts_are_members() {
    for (part, member) in [
        (
            encoded("Content-Disposition: attachment; filename*=utf-8''%C3%A9.txt", PLANTED.as_bytes()),
            "é.txt",
        ),
        (format!("Content-Type: message/rfc822\n\nSubject: inner\n\n{PLANTED}"), "part-1.eml"),
        (format!("Content-Type: text/enriched\n\n{PLANTED}"), "part-1.enriched"),
        (format!("Content-Type: image/png\nContent-Disposition: inline\n\n{PLANTED}"), "part-1.png"),
        (encoded("Content-Type: text/plain", format!(r"{{\rtf1 {PLANTED}}}").as_bytes()), "part-1.plain"),
    ] {
        let documents = with_part(&part);
        assert_eq!(documents[0].member.as_deref(), Some(member));
        assert_eq!(text_of(&documents[0], Field::Body).trim(), PLANTED);
    }
}

#[test]
fn a_uuencoded_file_is_a_member() {
    let documents = with_part("\nbegin 644 cat.txt\n#0V%T\n`\nend\nafter");
    assert_eq!(
        (documents[0].member.as_deref(), text_of(&documents[0], Field::Body)),
        (Some("cat.txt"), "Cat")
    );
    assert!(text_of(&documents[1], Field::Body).ends_with("cat.txt\nend\nafter\n"));
}

#[test]
fn a_uuencoded_part_is_no_cloak() {
    let (headers, capitals) =
        ("Content-Type: application/pdf\nContent-Transfer-Encoding: X-UUENCODE", PLANTED.to_uppercase());
    let documents =
        with_part(&format!("{headers}\n\nbegin 644 a\n#0V%T\nend\nbegin 644 b\n{capitals}\nend\n{PLANTED}"));
    let body = text_of(&documents[2], Field::Body);
    assert_eq!(text_of(&documents[0], Field::Body), "Cat");
    assert!(body.contains(&capitals) && body.contains(PLANTED), "{body}");
}

#[test]
fn an_inline_picture_is_counted_and_an_attached_one_needs_ocr() {
    let picture = |how: &str| {
        let gif = b"GIF89a\x00\x04\x00\x04\x00\x00\x00;";
        with_part(&encoded(&format!("Content-Type: image/gif\nContent-Disposition: {how}"), gif))
    };
    assert_eq!(
        picture("inline").iter().map(|found| (found.pictures, found.gaps().len())).collect::<Vec<_>>(),
        [(1, 0)]
    );
    let shown = encoded("Content-Disposition: attachment\nContent-ID: <logo>", b"GIF89a");
    let html = "Content-Type: text/html\n\nHello <img src='cid:logo'>";
    assert_eq!(read("a.eml", multipart("mixed", &[html, &shown])).pictures, 1);
    assert_eq!(gap_reasons(&picture("attachment\nContent-ID: <scan>")[0]), [GapReason::NeedsOcr]);
}

#[test]
fn encryption_is_a_gap_and_a_signature_is_not() {
    let oid = |last: u8| der(6, &[b"\x2a\x86\x48\x86\xf7\x0d\x01\x07", &[last]]);
    let labelled = |headers: &str, kind: u8, content: &[u8]| {
        let signed =
            der(0x30, &[&der(2, &[&[1]]), &der(0x31, &[]), &der(0x30, &[&oid(1), content]), &der(0x31, &[])]);
        with_part(&encoded(headers, &der(0x30, &[&oid(kind), &der(0xa0, &[&signed])])))
    };
    let envelope = |kind, content: &[u8]| labelled("Content-Type: application/pkcs7-mime", kind, content);
    assert_eq!(
        gap_reasons(&labelled("Content-Type: text/plain; name=a.txt", 2, &[])[0]),
        [GapReason::Unsupported]
    );
    assert_eq!(envelope(2, &[]).iter().map(|found| found.gaps().len()).collect::<Vec<_>>(), [0]);
    let opaque = envelope(2, &der(0xa0, &[&der(4, &[b"Content-Type: text/plain\n\ninside"])]));
    assert_eq!(text_of(&opaque[0], Field::Body), "inside\n");
    assert_eq!(gap_reasons(envelope(3, &[]).last().unwrap()), [GapReason::Encrypted]);
    for headers in ["", "Content-Type: application/octet-stream\n"] {
        let documents = with_part(&format!("{headers}\n-----BEGIN PGP MESSAGE-----\n\nhQEMA"));
        assert_eq!(gap_reasons(documents.last().unwrap()), [GapReason::Encrypted]);
    }
}

#[test]
fn cut_off_and_too_deeply_nested_messages_are_gaps() {
    let cut = read("a.eml", multipart("mixed", &["\nkept"]).replace("--mixed--", ""));
    assert_eq!((text_of(&cut, Field::Body).trim(), gap_reasons(&cut)), ("kept", vec![GapReason::Corrupt]));
    let unclosed = multipart("mixed", &[&multipart("related", &["\nkept"])]).replace("--mixed--", "");
    assert_eq!(read("a.eml", unclosed).gaps(), []);
    let deep = (0..40).fold("\nlost".to_owned(), |inner, level| multipart(&format!("x{level}y"), &[&inner]));
    assert_eq!(gap_reasons(&read("a.eml", deep)), [GapReason::Limit]);
}

#[test]
fn a_mailbox_is_split_at_its_postmarks_only() {
    let message = |body: &str| format!("From a@b.example Mon Jun  1 04:28:28 2009\nSubject: s\n\n{body}\n");
    let documents = read_all("Inbox", message("From here on\n>From there") + &message("two"));
    let bodies: Vec<_> =
        documents.iter().map(|found| (&*found.format, text_of(found, Field::Body))).collect();
    assert_eq!(bodies, [("eml", "From here on\nFrom there\n"), ("eml", "two\n"), ("mbox", "")]);
}

#[test]
fn mail_is_told_by_content_and_extracted_text_stays_text() {
    let plain =
        "From: Ana\nMessage-ID: <1@a>\nContent-Type: text/plain\nContent-Transfer-Encoding: 7bit\n\nbody";
    assert_eq!([read("a.txt", plain).format, read("1.", plain).format], ["text", "eml"]);
    assert_eq!(read("memo", "From: Ana\nTo: Bo\nSubject: Lunch\n\nContent-Type: text/html").format, "text");
    assert_eq!(read("a.txt", "From 9:30 on the parties met.\nThey agreed.").format, "text");
    let mail = encoded("From: Ana", PLANTED.as_bytes());
    for bytes in [mail.clone().into_bytes(), utf16(&format!("\u{feff}{mail}"))] {
        assert_eq!(text_of(&read("a.txt", bytes), Field::Body).trim(), PLANTED);
    }
}
