//! Walks the chunks of a PNG, JPEG, GIF or WebP file for its text, its frames and its end.

use std::io::Read;

use encoding_rs::WINDOWS_1252;
use flate2::bufread::ZlibDecoder;

use super::tiff::Tiff;
use crate::exhibit::limits::PICTURE_TEXT_BYTES;
use crate::extract::xmp;

#[derive(Default)]
pub struct Contents {
    pub texts: Vec<String>,
    pub frames: usize,
    pub inflated_bytes: u64,
}

impl Contents {
    /// `None` when the file is damaged or cut off. What came before is kept.
    pub fn read(&mut self, file: &[u8]) -> Option<()> {
        match file.first()? {
            0x89 => self.read_png(file.get(8..)?),
            0xff => self.read_jpeg(file),
            b'G' => self.read_gif(file),
            b'R' => self.read_webp(file.get(12..)?),
            _ => Some(()),
        }
    }

    fn read_png(&mut self, mut rest: &[u8]) -> Option<()> {
        loop {
            let length = u32::from_be_bytes(*take_array(&mut rest)?) as usize;
            let (kind, data) = (take_array::<4>(&mut rest)?, rest.split_off(..length)?);
            let _checksum = rest.split_off(..4)?;
            match kind {
                b"IEND" => return Some(()),
                b"fcTL" => self.frames += 1,
                b"eXIf" => self.add_exif(data),
                b"tEXt" => self.add_text(after_nul(data)?),
                b"zTXt" => self.add_packed_text(after_nul(data)?.get(1..)?)?,
                b"iTXt" => {
                    let ([packed, _], rest) = after_nul(data)?.split_first_chunk()?;
                    let text = after_nul(after_nul(rest)?)?;
                    if *packed == 0 { self.add_text(text) } else { self.add_packed_text(text)? }
                }
                _ => {}
            }
        }
    }

    fn read_jpeg(&mut self, mut rest: &[u8]) -> Option<()> {
        loop {
            rest = &rest[memchr::memchr(0xff, rest)? + 1..];
            let marker = *rest.first()?;
            match marker {
                0xd9 => return Some(()),
                // Padding, a byte of picture data, or a marker without a length.
                0xff | 0x00 | 0x01 | 0xd0..=0xd8 => continue,
                _ => {}
            }
            let &[_, high, low] = take_array(&mut rest)?;
            let data = rest.split_off(..usize::from(u16::from_be_bytes([high, low]).checked_sub(2)?))?;
            match marker {
                0xfe => self.add_text(data),
                0xe1 if data.starts_with(b"Exif") => self.add_exif(data),
                0xe1 if data.starts_with(b"http://ns.adobe.com/xap/") => self.add_text(after_nul(data)?),
                _ => {}
            }
        }
    }

    fn read_gif(&mut self, mut rest: &[u8]) -> Option<()> {
        let palette_bytes = |flags: u8| if flags & 0x80 == 0 { 0 } else { 6 << (flags & 7) };
        let header = take_array::<13>(&mut rest)?;
        rest.split_off(..palette_bytes(header[10]))?;
        loop {
            let is_comment = match rest.split_off_first()? {
                b';' => return Some(()),
                b'!' => *rest.split_off_first()? == 0xfe,
                b',' => {
                    self.frames += 1;
                    let descriptor = take_array::<9>(&mut rest)?;
                    rest.split_off(..=palette_bytes(descriptor[8]))?;
                    false
                }
                _ => return None,
            };
            let mut data = Vec::new();
            while let &length @ 1.. = rest.split_off_first()? {
                data.extend_from_slice(rest.split_off(..usize::from(length))?);
            }
            if is_comment {
                self.add_text(&data);
            }
        }
    }

    fn read_webp(&mut self, mut rest: &[u8]) -> Option<()> {
        while let Some(kind) = take_array::<4>(&mut rest) {
            let length = u32::from_le_bytes(*take_array(&mut rest)?) as usize;
            let data = rest.split_off(..length)?;
            let _padding = rest.split_off(..length % 2);
            match kind {
                b"ANMF" => self.frames += 1,
                b"EXIF" => self.add_exif(data),
                b"XMP " => self.add_text(data),
                _ => {}
            }
        }
        Some(())
    }

    fn add_exif(&mut self, data: &[u8]) {
        if let Some(tiff) = Tiff::new(data.strip_prefix(b"Exif\0\0").unwrap_or(data)) {
            self.texts.extend(tiff.texts(&tiff.pages().0).into_iter().map(|(text, _)| text));
        }
    }

    fn add_packed_text(&mut self, packed: &[u8]) -> Option<()> {
        let mut text = Vec::new();
        let size =
            ZlibDecoder::new(packed).take(PICTURE_TEXT_BYTES - self.inflated_bytes).read_to_end(&mut text);
        self.inflated_bytes += size.ok()? as u64;
        self.add_text(&text);
        (self.inflated_bytes < PICTURE_TEXT_BYTES).then_some(())
    }

    fn add_text(&mut self, bytes: &[u8]) {
        let text = str::from_utf8(bytes).map_or_else(|_| WINDOWS_1252.decode(bytes).0, Into::into);
        let text = text.trim_matches('\0');
        self.texts.push(if text.trim_start().starts_with('<') { xmp::text(text) } else { text.to_owned() });
    }
}

fn take_array<'a, const N: usize>(rest: &mut &'a [u8]) -> Option<&'a [u8; N]> {
    rest.split_off(..N)?.try_into().ok()
}

fn after_nul(bytes: &[u8]) -> Option<&[u8]> {
    Some(&bytes[memchr::memchr(0, bytes)? + 1..])
}
