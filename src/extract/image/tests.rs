use super::tiff::Tiff;
use crate::exhibit::limits::PICTURE_TEXT_BYTES;
use crate::exhibit::{Field, GapReason};
use crate::extract::OcrScope;
use crate::extract::testing::{gap_reasons, read, scans};

/// A little-endian TIFF whose pages are one strip each, described by their pixels.
fn tiff(pages: &[&str]) -> Vec<u8> {
    let mut file = b"II*\0".to_vec();
    for pixels in pages {
        let (at, size) = (file.len() as u32 + 4, pixels.len() as u32);
        file.extend((at + size).to_le_bytes());
        file.extend(pixels.as_bytes());
        let entries =
            [(256, 4, 1, size), (257, 4, 1, 1), (270, 2, size, at), (273, 4, 1, at), (279, 4, 1, size)];
        file.extend((entries.len() as u16).to_le_bytes());
        for (tag, kind, count, value) in entries {
            file.extend([tag | kind << 16, count, value].into_iter().flat_map(u32::to_le_bytes));
        }
    }
    file.extend([0; 4]);
    file
}

fn png(frames: u32) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 1, 1);
    encoder.add_text_chunk("Title".into(), "plain".into()).unwrap();
    encoder.add_ztxt_chunk("Comment".into(), "packed".into()).unwrap();
    encoder.add_itxt_chunk("XML:com.adobe.xmp".into(), "<a>größer</a>".into()).unwrap();
    encoder.set_animated(frames, 0).unwrap();
    let mut writer = encoder.write_header().unwrap();
    (0..frames).for_each(|_| writer.write_image_data(&[0]).unwrap());
    writer.finish().unwrap();
    file
}

fn jpeg() -> Vec<u8> {
    let exif = [&b"Exif\0\0"[..], &tiff(&["described"])].concat();
    let length = (exif.len() as u16 + 2).to_be_bytes();
    [&b"\xff\xd8\xff\xe1"[..], &length, &exif, b"\xff\xfe\0\x08remark\xff\xda\0\x02\x12\xff\0\xff\xd9"]
        .concat()
}

fn gif(frames: usize) -> Vec<u8> {
    let frame = b",\0\0\0\0\x01\0\x01\0\0\x02\x01x\0".repeat(frames);
    [&b"GIF89a\x01\0\x01\0\0\0\0!\xfe\x06remark\0"[..], &frame, b";"].concat()
}

const WEBP: &[u8] = b"RIFF\x16\0\0\0WEBPXMP \x0a\0\0\0<a>tag</a>";

#[test]
fn every_page_of_a_tiff_becomes_a_file_of_its_own() {
    let pages = ["first page", "second page", "third page"];
    assert_eq!(read("a.tif", tiff(&pages)).gaps()[0].detail, "pages 1-3");
    let files = scans(tiff(&pages), OcrScope::Scans);
    assert_eq!(files.len(), pages.len());
    for (file, pixels) in files.into_iter().zip(pages) {
        let file = file.unwrap();
        assert_eq!(Tiff::new(&file).unwrap().pages().0.len(), 1);
        assert_eq!(imagesize::blob_size(&file).unwrap().width, pixels.len());
        assert_eq!(memchr::memmem::find_iter(&file, pixels.as_bytes()).count(), 2, "description and strip");
    }
}

#[test]
fn text_that_expands_too_far_is_a_limit() {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 1, 1);
    encoder.add_ztxt_chunk("Comment".into(), "a".repeat(PICTURE_TEXT_BYTES as usize)).unwrap();
    encoder.write_header().unwrap().write_image_data(&[0]).unwrap();
    assert!(gap_reasons(&read("a.png", file)).contains(&GapReason::Limit));
}

#[test]
fn a_tiff_whose_pages_loop_is_corrupt() {
    let mut file = tiff(&["first page"]);
    let end = file.len() - 4;
    file.copy_within(4..8, end);
    assert_eq!(gap_reasons(&read("a.tif", file)), [GapReason::NeedsOcr, GapReason::Corrupt]);
}

#[test]
fn metadata_is_read_and_the_pixels_await_ocr() {
    for (file, text) in [
        (png(1), "plain\npacked\ngrößer\n"),
        (jpeg(), "described\nremark\n"),
        (gif(1), "remark\n"),
        (WEBP.to_vec(), "tag\n"),
        (tiff(&["described"]), "described\n"),
    ] {
        let document = read("picture", file);
        assert_eq!(document.text_of(Field::Metadata), text);
        assert_eq!(gap_reasons(&document), [GapReason::NeedsOcr]);
    }
}

#[test]
fn a_cut_off_picture_is_corrupt() {
    for file in [png(1), jpeg(), gif(1), WEBP.to_vec(), tiff(&["first page", "second page"])] {
        let document = read("picture", &file[..file.len() - 2]);
        assert_eq!(gap_reasons(&document), [GapReason::NeedsOcr, GapReason::Corrupt], "{}", document.format);
    }
}

#[test]
fn the_later_frames_of_an_animation_are_a_gap() {
    for file in [png(2), gif(2)] {
        assert!(gap_reasons(&read("picture", file)).contains(&GapReason::Unsupported));
    }
}
