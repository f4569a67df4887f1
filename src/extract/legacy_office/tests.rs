use super::testing::{compound, longs, shorts};
use crate::exhibit::{Field, GapReason};
use crate::extract::office::testing::{PROSE, fields_with_prose, gap_reasons};
use crate::extract::testing::{read, read_all};

#[test]
fn a_packaged_file_is_a_member() {
    let native = [
        &longs(&[0]),
        &b"\x02\0note.txt\0C:\\note.txt\0"[..],
        &longs(&[0, 0, PROSE.len() as u32]),
        PROSE.as_bytes(),
    ];
    let documents = read_all("a.bin", compound(&[("\u{1}Ole10Native", &native.concat())]));
    assert_eq!(
        (documents[0].member.as_deref(), fields_with_prose(&documents[0])),
        (Some("note.txt"), vec![Field::Body])
    );
    assert!(documents.iter().all(|document| document.gaps().is_empty()));
}

#[test]
fn a_locked_package_is_encrypted() {
    assert_eq!(
        gap_reasons(&read("a.docx", compound(&[("EncryptedPackage", b"secret")]))),
        [GapReason::Encrypted]
    );
}

#[test]
fn an_unknown_or_cut_off_file_is_a_gap_whose_prose_is_still_scanned() {
    let file = compound(&[("Drawing", PROSE.as_bytes())]);
    let unknown = read("a.vsd", file.clone());
    assert_eq!(
        (gap_reasons(&unknown), fields_with_prose(&unknown)),
        (vec![GapReason::Unsupported], vec![Field::Markup])
    );
    assert_eq!(gap_reasons(&read("a.doc", &file[..600])), [GapReason::Corrupt]);
}

#[test]
fn properties_are_metadata() {
    let header = [shorts(&[0xfffe; 12]), longs(&[1, 0, 0, 0, 0, 48])].concat();
    let stream = [header, longs(&[0, 1, 6, 16, 0x1e, PROSE.len() as u32]), PROSE.into()].concat();
    assert_eq!(
        fields_with_prose(&read("a", compound(&[("\u{5}SummaryInformation", &stream)]))),
        [Field::Metadata]
    );
}

#[test]
fn a_file_in_any_stream_is_a_member() {
    let file = compound(&[("VBA/dir", b""), ("Package", br"{\rtf1 inner}")]);
    let documents = read_all("a.bin", file);
    assert_eq!((documents[0].member.as_deref(), &*documents[0].format), (Some("Package"), "rtf"));
}

#[test]
fn a_stream_is_not_taken_for_read_because_its_name_looks_alike() {
    let file = compound(&[("Package", b"text"), ("\u{1}Package", PROSE.as_bytes())]);
    assert_eq!(fields_with_prose(&read("a.bin", file)), [Field::Markup]);
}
