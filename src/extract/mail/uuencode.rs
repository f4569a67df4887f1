//! Files that old mail programs wrote into the body, between `begin 644 name` and `end`.

use std::borrow::Cow;

use crate::extract::Format;
use crate::extract::embedded::Embedded;
use crate::extract::prose::has_prose;

const OPENING: &[u8] = b"begin ";

/// Whether a part is uuencoded as its `Content-Transfer-Encoding` says.
pub fn is_declared(encoding: &str, content: &[u8]) -> bool {
    encoding.to_ascii_lowercase().contains("uu")
        && Format::by_signature(content).is_none()
        && memchr::memmem::find(content, OPENING).is_some()
}

/// `text` without its encoded lines, and the files that they held.
pub fn extract(text: &str) -> (Cow<'_, str>, Vec<Embedded>) {
    if memchr::memmem::find(text.as_bytes(), OPENING).is_none() {
        return (text.into(), Vec::new());
    }
    let (mut kept, mut files) = (String::new(), Vec::new());
    let mut lines = text.split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        kept.push_str(line);
        let Some(name) = file_name(line) else { continue };
        let mut bytes = Vec::new();
        while let Some(decoded) = lines.peek().and_then(|line| decode_line(line)) {
            bytes.extend(decoded);
            // A sentence in capitals is a valid line too.
            kept.extend(lines.next().filter(|line| has_prose(line)));
        }
        if !bytes.is_empty() {
            files.push(Embedded { name: name.to_owned(), bytes });
        }
    }
    (kept.into(), files)
}

fn file_name(line: &str) -> Option<&str> {
    let (mode, name) = line.strip_prefix("begin ")?.split_once(' ')?;
    u16::from_str_radix(mode, 8).ok().map(|_| name.trim())
}

/// `None` unless the line is as long as its first character says.
fn decode_line(line: &str) -> Option<Vec<u8>> {
    let sextet = |byte: u8| (b' '..=b'`').contains(&byte).then(|| (byte - b' ') & 0x3f);
    let mut sextets = line.trim_end_matches(['\r', '\n']).bytes().map(sextet).collect::<Option<Vec<u8>>>()?;
    let count = usize::from(*sextets.first()?);
    let length = 1 + count.div_ceil(3) * 4;
    // Some encoders add a check character, and mail servers strip the blanks that stand for zeros.
    if sextets.len() > length + 1 {
        return None;
    }
    sextets.resize(length, 0);
    let bytes =
        sextets[1..].chunks(4).flat_map(|s| [s[0] << 2 | s[1] >> 4, s[1] << 4 | s[2] >> 2, s[2] << 6 | s[3]]);
    Some(bytes.take(count).collect())
}
