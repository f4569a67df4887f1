//! Builds compound files and their records for the tests.

use std::io::{Cursor, Write};
use std::path::Path;

pub fn compound(streams: &[(&str, &[u8])]) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    for (path, bytes) in streams {
        file.create_storage_all(Path::new(path).parent().unwrap()).unwrap();
        file.create_stream(path).unwrap().write_all(bytes).unwrap();
    }
    file.flush().unwrap();
    file.into_inner().into_inner()
}

pub fn shorts(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub fn longs(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub fn wide(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// Damages `streams[0]` in many ways. No damage may make the reader panic.
pub fn survives_damage(streams: &[(&str, &[u8])]) {
    let (name, whole) = streams[0];
    let cut = (0..whole.len()).step_by(31).map(|len| whole[..len].to_vec());
    let overwritten = (0..whole.len()).filter(|&at| whole[at] != 0).step_by(3).map(|at| {
        let mut damaged = whole.to_vec();
        damaged[at] = if at % 2 == 0 { 0xff } else { 0 };
        damaged
    });
    for damaged in cut.chain(overwritten) {
        let document =
            crate::extract::testing::read("a", compound(&[&[(name, &*damaged)], &streams[1..]].concat()));
        assert!(document.gaps().iter().all(|gap| !gap.detail.contains("parser failed")), "{damaged:?}");
    }
}
