//! Reads the list that `--files-from` names.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use encoding_rs::Encoding;

/// The paths in a list: one a line or, as `find -print0` writes them, parted by NUL.
pub fn read(list: &Path) -> Result<Vec<PathBuf>> {
    let mut bytes = Vec::new();
    if list == Path::new("-") {
        io::stdin().read_to_end(&mut bytes)
    } else {
        fs::File::open(list).and_then(|mut file| file.read_to_end(&mut bytes))
    }
    .with_context(|| {
        format!("cannot read the file list {}; check the path after --files-from", list.display())
    })?;
    Ok(parse(bytes))
}

fn parse(mut bytes: Vec<u8>) -> Vec<PathBuf> {
    // PowerShell writes UTF-16. Without a byte order mark the bytes are names as the system has them.
    if let Some((encoding, _)) = Encoding::for_bom(&bytes) {
        bytes = encoding.decode(&bytes).0.into_owned().into_bytes();
    }
    let separators: &[u8] = if bytes.contains(&0) { b"\0" } else { b"\r\n" };
    bytes
        .split(|byte| separators.contains(byte))
        .filter(|name| !name.trim_ascii().is_empty())
        .map(path_of)
        .collect()
}

#[cfg(unix)]
fn path_of(name: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name).into()
}

#[cfg(not(unix))]
fn path_of(name: &[u8]) -> PathBuf {
    String::from_utf8_lossy(name).into_owned().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_from_any_shell_give_the_same_paths() {
        let utf16 = "\u{feff}a b.txt\r\né.pdf\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let lists = ["a b.txt\né.pdf", "\u{feff}a b.txt\r\n\r\né.pdf\r\n", "a b.txt\0é.pdf\0"].map(Vec::from);
        for list in lists.into_iter().chain([utf16]) {
            assert_eq!(parse(list), [Path::new("a b.txt"), Path::new("é.pdf")]);
        }
    }
}
