//! The source code of a VBA module, which is stored compressed ([MS-OVBA] 2.4.1).

use encoding_rs::WINDOWS_1252;

use super::strings::text;
use crate::exhibit::{Document, Gap};
use crate::extract::bytes::Bytes;

/// Every module opens with `Attribute VB_Name`, after a signature, a chunk header and a flag byte.
const OPENING: &[u8] = b"\0Attribut";
const CHUNK_BYTES: usize = 4096;

/// The code in `stream` without its attribute lines, if the stream is a module.
pub fn source(stream: &[u8], document: &mut Document) -> Option<String> {
    let start = memchr::memmem::find(stream, OPENING)?.checked_sub(3).filter(|&at| stream[at] == 1)?;
    let mut rest = Bytes(&stream[start + 1..]);
    let mut code = Vec::new();
    while let Some(header) = rest.u16().filter(|&header| header != 0) {
        let unpack = |chunk: &[u8]| if header & 0x8000 == 0 { Some(chunk.to_vec()) } else { expand(chunk) };
        let Some(chunk) = rest.take(usize::from(header & 0xfff) + 1).and_then(unpack) else {
            document.add_gap(Gap::corrupt("a macro is damaged or cut off"));
            break;
        };
        code.extend(chunk);
    }
    let code = text(&code, WINDOWS_1252);
    Some(code.lines().filter(|line| !line.starts_with("Attribute VB_")).collect::<Vec<_>>().join("\n"))
}

fn expand(chunk: &[u8]) -> Option<Vec<u8>> {
    let mut out = Vec::new();
    let mut bytes = chunk.iter().copied();
    while let Some(flags) = bytes.next().filter(|_| out.len() < CHUNK_BYTES) {
        for bit in 0..8 {
            let Some(byte) = bytes.next() else { break };
            if flags >> bit & 1 == 0 {
                out.push(byte);
                continue;
            }
            // The further into the chunk, the more of a copy's bits give its distance.
            let token = usize::from(u16::from_le_bytes([byte, bytes.next()?]));
            let length_bits = 16 - out.len().next_power_of_two().ilog2().clamp(4, 12);
            let from = out.len().checked_sub((token >> length_bits) + 1)?;
            for at in from..from + (token & ((1 << length_bits) - 1)) + 3 {
                out.push(out[at]);
            }
        }
    }
    Some(out)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_and_copies_are_expanded_up_to_any_damage() {
        let chunk = b"\0Attribut\0e VB_X\n'\x04ab\x03\x08";
        for (ending, gaps) in [(&[0, 0, 0][..], 0), (&[9, 0xb0, 0], 1)] {
            let stream = [b"compiled\x01", &[chunk.len() as u8 - 1, 0xb0][..], chunk, ending].concat();
            let mut document = Document::default();
            assert_eq!(source(&stream, &mut document).unwrap(), "'abababab");
            assert_eq!(document.gaps().len(), gaps);
        }
    }
}
