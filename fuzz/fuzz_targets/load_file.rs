//! A DAT, CSV or OPT, read beside the files that the sample production's rows name.
#![no_main]

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use docketscan::input::{LoadFiles, Origin, Selection};
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().expect("a temporary folder can be made"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../testdata/production/VOL001");
    let file = FOLDER.path().join(["a.dat", "a.csv", "a.opt"][bytes.len() % 3]);
    fs::write(&file, bytes).expect("the temporary folder is writable");
    let load_files = LoadFiles { files: vec![file.clone()], root: Some(root.clone()), fields: Vec::new() };
    let Ok(selection) = Selection::gather(&[], None, &load_files, &[]) else { return };

    let is_inside = |path: &PathBuf| {
        *path == file || path.strip_prefix(&root).is_ok_and(|rest| rest.iter().all(|step| step != ".."))
    };
    for produced in selection.inputs.iter().filter_map(|input| input.produced()) {
        produced.cells().expect("a row that was stored can be read back");
        for part in produced.parts() {
            assert!(!matches!(&part.file.origin, Origin::File(path) if !is_inside(path)));
        }
    }
});
