//! Files built to exhaust the scan. Each must end in a record with a gap, or be read to its end.

use std::io::{Cursor, Write};

use docketscan::exhibit::limits::{HTML_DEPTH, NESTING_DEPTH, OFFICE_XML_DEPTH};
use flate2::Compression;
use flate2::write::GzEncoder;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::support::*;

/// Enough to overflow a worker's stack in any parser that recurses.
const VERY_DEEP: usize = 200_000;

fn zip_of(name: &str, bytes: &[u8]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    writer.start_file(name, SimpleFileOptions::default()).unwrap();
    writer.write_all(bytes).unwrap();
    writer.finish().unwrap().into_inner()
}

fn gz_of(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn wrapped_too_often(wrap: impl Fn(usize, &[u8]) -> Vec<u8>) -> Vec<u8> {
    (0..NESTING_DEPTH + 2).fold(HARMLESS.into(), |inner: Vec<u8>, level| wrap(level, &inner))
}

#[test]
fn nesting_past_a_ceiling_is_a_limit() {
    let mail = |kind: &str, body: &[u8]| [format!("Content-Type: {kind}\n\n").as_bytes(), body].concat();
    let multipart = |level, inner: &[u8]| {
        let body = format!("--{level}\n{}\n--{level}--\n", str::from_utf8(inner).unwrap());
        mail(&format!("multipart/mixed; boundary={level}"), body.as_bytes())
    };
    let entities: String = (1..99).map(|n| format!("<!ENTITY e{n} '&e{0};&e{0};'>", n - 1)).collect();
    let word = format!("<document><body>{}", "<p>".repeat(OFFICE_XML_DEPTH));
    for (name, bytes) in [
        ("a.zip", wrapped_too_often(|_, inner| zip_of("a.zip", inner))),
        ("a.gz", wrapped_too_often(|_, inner| gz_of(inner))),
        ("forwarded.eml", wrapped_too_often(|_, inner| mail("message/rfc822", inner))),
        ("parts.eml", wrapped_too_often(multipart)),
        ("a.html", format!("<html>{}", "<div>".repeat(2 * HTML_DEPTH)).into()),
        ("a.xml", format!("<!DOCTYPE a [<!ENTITY e0 'ha'>{entities}]><a>&e98;</a>").into()),
        ("a.docx", zip_of("word/document.xml", word.as_bytes())),
    ] {
        let run = Matter::new().with(name, bytes).run("scan in --rules-only --format jsonl");
        assert!(run.stdout.contains(r#""reason":"limit""#), "{name}: {run:?}");
        assert_eq!((run.code, &run.lines().pop().unwrap()["verdict"]), (3, &"unchecked".into()), "{name}");
    }
}

#[test]
fn text_under_very_deep_markup_is_still_read() {
    let nested = |open: &str, close: &str| open.repeat(VERY_DEEP) + HOSTILE + &close.repeat(VERY_DEEP);
    let matter = Matter::new()
        .with("a.xml", nested("<a>", "</a>"))
        .with("a.rtf", format!(r"{{\rtf1 {}}}", nested("{", "}")));
    assert_eq!(column(&matter.records(), "verdict"), ["hostile"; 2]);
}

#[test]
fn the_manual_lists_every_ceiling() {
    let declared = include_str!("../../src/exhibit/limits.rs").lines();
    let mut declared: Vec<_> = declared
        .filter_map(|line| Some(line.strip_prefix("pub const ")?.split_once(':')?.0))
        .filter(|name| !["MIB", "GIB"].contains(name))
        .collect();
    let rows = include_str!("../../docs/limits.md").lines();
    let mut listed: Vec<_> =
        rows.filter_map(|row| Some(row.strip_prefix("| `")?.split_once('`')?.0)).collect();
    declared.sort_unstable();
    listed.sort_unstable();
    assert_eq!(listed, declared, "docs/limits.md needs one row for each constant");
}
