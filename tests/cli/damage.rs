//! Seeded truncations and mutations of everything in `testdata`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::support::*;

/// `DAMAGED_FILES=10000 cargo test --release damage` is the long run.
const USUAL_COUNT: usize = 400;
/// These say how long they are, so a reader can tell that one was cut.
const SELF_DELIMITING: [&str; 23] = [
    "pdf", "docx", "xlsx", "pptx", "odt", "ods", "odp", "doc", "xls", "ppt", "msg", "pst", "rtf", "xml",
    "zip", "tar", "gz", "png", "tif", "jpg", "gif", "bmp", "webp",
];

fn samples() -> Vec<(PathBuf, Vec<u8>)> {
    let files =
        walkdir::WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata")).sort_by_file_name();
    let files = files.into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let samples = files.map(|entry| (entry.path().to_owned(), std::fs::read(entry.path()).unwrap()));
    samples.filter(|(_, bytes)| !bytes.is_empty()).collect()
}

#[test]
fn every_damaged_file_gets_a_record_and_no_cut_one_is_clean() {
    let count = std::env::var("DAMAGED_FILES").map_or(USUAL_COUNT, |count| count.parse().unwrap());
    let (matter, samples, mut runner) = (Matter::new(), samples(), TestRunner::deterministic());
    let damage = prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..12);
    let mut visibly_cut = HashSet::new();
    for (number, (path, original)) in samples.iter().cycle().take(count).enumerate() {
        let (changes, mut bytes) = (damage.new_tree(&mut runner).unwrap().current(), original.clone());
        let name = format!("{number}-{}", path.file_name().unwrap().display());
        if number / samples.len() % 3 == 0 {
            bytes.truncate(changes[0].0.index(bytes.len()));
            // The first bytes alone are just a short text, and the last may be padding.
            let lost_content = bytes.len() > 8 && bytes.len() < original.len() * 9 / 10;
            if lost_content && SELF_DELIMITING.iter().any(|extension| name.ends_with(extension)) {
                visibly_cut.insert(format!("in/{name}"));
            }
        } else {
            changes.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
        }
        matter.write(&format!("in/{name}"), bytes);
    }

    let records = matter.run("scan in --rules-only --no-ocr --format jsonl").lines();
    let files: Vec<_> = records.iter().filter(|record| record.get("member").is_none()).collect();
    assert_eq!(files.len(), count);
    assert!(!visibly_cut.is_empty());
    for record in files {
        let path = record["path"].as_str().unwrap();
        assert!(!visibly_cut.contains(path) || !items(&record["gaps"]).is_empty(), "{path} has no gap");
        let gaps = record["gaps"].to_string();
        assert!(
            !["crashed", "parser failed", "timeout"].iter().any(|sign| gaps.contains(sign)),
            "{path}: {gaps}"
        );
    }
}
