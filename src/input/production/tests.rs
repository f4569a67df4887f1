use std::fs;

use tempfile::TempDir;

use super::listing::is_path;
use super::rows::Dialect;
use super::*;

#[test]
fn quotes_may_be_absent_doubled_or_stray() {
    let dat = Dialect { delimiter: '\u{14}', quote: Some('þ') };
    assert_eq!(dat.cells("þaþ\u{14}\u{14}þþ\u{14}b\u{14}það þú þþþ"), ["a", "", "", "b", "að þú þ"]);
    let csv = Dialect { delimiter: ',', quote: Some('"') };
    assert_eq!(csv.cells(r#""a,""b""", "c","Ann" <a@b>,"#), [r#"a,"b""#, "c", "Ann <a@b>", ""]);
}

#[test]
fn a_text_cell_is_told_from_a_path() {
    for path in
        [r"TEXT\001\A1.txt", r".\My Text\A 1.TXT", "A1.txt", r"..\..\x", "/etc/hosts", r"C:\a b", "a b/c.txt"]
    {
        assert!(is_path(path), "{path}");
    }
    for text in
        ["N/A", "Call me.", "See the notes in minutes.txt", "https://example.com/a.txt", r"a\b®c\d.txt"]
    {
        assert!(!is_path(text), "{text}");
    }
}

#[test]
fn the_root_is_above_a_data_folder_only_where_the_documents_are() {
    let folder = TempDir::new().unwrap();
    let made = ["a/DATA", "a/TEXT", "b/data/TEXT", "b/Images", "c/data", "c/Private", "d/Vol", "d/TEXT"];
    made.iter().for_each(|path| fs::create_dir_all(folder.path().join(path)).unwrap());
    for (home, root) in [("a/DATA", "a"), ("b/data", "b/data"), ("c/data", "c/data"), ("d/Vol", "d/Vol")] {
        assert_eq!(usual_root(&folder.path().join(home).join("v.dat")), folder.path().join(root));
    }
}
