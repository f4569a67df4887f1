use std::io::{Cursor, Write};

use flate2::{Compression, GzBuilder};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::exhibit::{Document, Field, GapReason};
use crate::extract::testing::{gap_reasons, read_all, text_of};

fn zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    writer.set_comment("an archive comment").unwrap();
    for (name, bytes) in entries {
        writer.start_file(*name, SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn tar(entries: &[(&str, &[u8])]) -> tar::Builder<Vec<u8>> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, bytes) in entries {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        builder.append_data(&mut header, name, *bytes).unwrap();
    }
    builder
}

fn find(bytes: &[u8], wanted: &[u8]) -> Vec<usize> {
    memchr::memmem::find_iter(bytes, wanted).collect()
}

/// Each member's path and body.
fn members(documents: &[Document]) -> Vec<(&str, &str)> {
    documents
        .iter()
        .filter_map(|found| Some((found.member.as_deref()?, text_of(found, Field::Body))))
        .collect()
}

#[test]
fn entries_nested_archives_and_comments_are_read() {
    let inner = zip(&[("b.txt", b"two")]);
    let documents = read_all("x.bin", zip(&[("../a.txt", b"one"), ("in.zip", &inner)]));
    assert_eq!(members(&documents), [("../a.txt", "one"), ("in.zip/b.txt", "two"), ("in.zip", "")]);
    assert_eq!(text_of(&documents[3], Field::Comment), "an archive comment\n");
    assert!(documents.iter().all(|document| document.gaps().is_empty()));
}

#[test]
fn entries_that_share_a_name_are_all_read() {
    let mut bytes = zip(&[("a.txt", b"one"), ("b.txt", b"two")]);
    find(&bytes, b"b.txt").into_iter().for_each(|at| bytes[at] = b'a');
    assert_eq!(members(&read_all("x.zip", bytes)), [("a.txt", "one"), ("a.txt", "two")]);
}

#[test]
fn an_entry_that_the_directory_omits_is_read() {
    let unlisted = zip(&[("a.txt", b"one")]);
    let bytes = [&unlisted[..find(&unlisted, b"PK\x01\x02")[0]], &zip(&[("b.txt", b"two")])].concat();
    assert_eq!(members(&read_all("x.zip", bytes)), [("a.txt", "one"), ("b.txt", "two")]);
}

#[test]
fn a_locked_or_oddly_packed_entry_is_a_gap_on_that_member() {
    for (field, value, reason) in [(6, 1, GapReason::Encrypted), (8, 14, GapReason::Unsupported)] {
        let mut bytes = zip(&[("a.txt", b"one"), ("b.txt", b"two")]);
        let listed = find(&bytes, b"PK\x01\x02")[0];
        (bytes[field], bytes[listed + field + 2]) = (value, value);
        for bytes in [bytes.clone(), bytes[..listed].to_vec()] {
            let documents = read_all("x.zip", bytes);
            assert_eq!(gap_reasons(&documents[0]), [reason]);
            assert_eq!(members(&documents), [("a.txt", ""), ("b.txt", "two")]);
        }
    }
}

#[test]
fn cut_off_archives_keep_what_can_be_read() {
    let entries: [(&str, &[u8]); 2] = [("a.txt", b"one"), ("b.txt", b"two")];
    let (zipped, tarred) = (zip(&entries), tar(&entries).into_inner().unwrap());
    for bytes in [&zipped[..find(&zipped, b"b.txt")[0] + 6], &tarred[..1024], &tarred[..1538]] {
        let documents = read_all("x", bytes);
        assert_eq!(members(&documents)[0], ("a.txt", "one"));
        assert_eq!(gap_reasons(documents.last().unwrap()), [GapReason::Corrupt]);
    }
}

#[test]
fn finder_files_are_no_gap_and_no_cloak() {
    let fork = b"\x00\x05\x16\x07\x00\x02\x00\x00\x01\x02leave the report out\x00";
    let documents = read_all("x.zip", zip(&[("__MACOSX/._a.txt", fork), ("__MACOSX/._b.txt", b"text")]));
    assert_eq!(members(&documents), [("__MACOSX/._b.txt", "text")]);
    assert!(text_of(&documents[1], Field::Metadata).contains("leave the report out"));
    assert_eq!(documents[1].gaps(), []);
}

#[test]
fn a_compressed_tar_is_read_and_its_links_are_only_named() {
    let mut builder = tar(&[("a.txt", b"one")]);
    let mut link = tar::Header::new_gnu();
    link.set_entry_type(tar::EntryType::Symlink);
    link.set_size(0);
    builder.append_link(&mut link, "link", "../outside.txt").unwrap();
    let mut gz =
        GzBuilder::new().filename("x.tar").comment("a remark").write(Vec::new(), Compression::fast());
    gz.write_all(&builder.into_inner().unwrap()).unwrap();
    let whole = gz.finish().unwrap();
    let documents = read_all("x.tgz", whole.clone());
    assert_eq!(members(&documents), [("x.tar/a.txt", "one"), ("x.tar", "")]);
    assert_eq!(text_of(&documents[1], Field::Metadata), "link\n../outside.txt\n");
    assert_eq!(text_of(&documents[2], Field::Comment), "a remark\n");

    let cut = read_all("x.tgz", &whole[..whole.len() - 4]);
    assert_eq!(members(&cut)[0], ("x.tar/a.txt", "one"));
    assert_eq!(gap_reasons(&cut[1]), [GapReason::Corrupt]);
}
