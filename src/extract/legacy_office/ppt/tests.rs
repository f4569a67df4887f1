use super::*;
use crate::exhibit::GapReason;
use crate::extract::legacy_office::testing::{compound, longs, shorts, survives_damage, wide};
use crate::extract::office::testing::{PROSE, fields_with_prose, gap_reasons, how_hidden};
use crate::extract::testing::read;

const BLACK: u32 = 0xfe00_0000;
const WHITE: u32 = 0xfeff_ffff;

fn atom(kind: u16, instance: u16, body: &[u8]) -> Vec<u8> {
    [&shorts(&[instance << 4, kind]), &longs(&[body.len() as u32]), body].concat()
}

fn container(kind: u16, instance: u16, children: &[Vec<u8>]) -> Vec<u8> {
    let mut record = atom(kind, instance, &children.concat());
    record[0] |= 0xf;
    record
}

fn shape(left: u16, content: Vec<u8>) -> Vec<u8> {
    container(
        0xf004,
        0,
        &[atom(0xf00a, 1, &[0; 8]), atom(0xf010, 0, &shorts(&[0, left, left + 4000, 1000])), content],
    )
}

fn navy_rectangle() -> Vec<u8> {
    shape(0, atom(0xf00b, 1, &[shorts(&[0x181]), longs(&[0x80_0000])].concat()))
}

fn text(left: u16, size: u16, colour: u32) -> Vec<u8> {
    let len = PROSE.len() as u32 + 1;
    let style =
        [longs(&[len]), shorts(&[0]), longs(&[0, len, 3 << 17]), shorts(&[size]), longs(&[colour])].concat();
    shape(left, container(CLIENT_TEXT, 0, &[atom(4008, 0, PROSE.as_bytes()), atom(4001, 0, &style)]))
}

/// The two streams of a presentation with one slide, which has one page of notes.
fn streams(shapes: &[Vec<u8>], extra: Vec<u8>, notes: &[Vec<u8>]) -> [Vec<u8>; 2] {
    let list =
        |instance, at, id| container(LIST, instance, &[atom(LIST_ENTRY, 0, &longs(&[at, 0, 0, id, 0]))]);
    let size = atom(PRESENTATION_SETTINGS, 0, &longs(&[5760, 4320]));
    let root = container(1000, 0, &[size, list(SLIDES, 2, 256), list(NOTES, 3, 257)]);
    let settings = atom(SLIDE_SETTINGS, 0, &longs(&[0, 0, 0, 0, 257, 0]));
    let slide = container(1006, 0, &[settings, extra, container(DRAWING, 0, shapes)]);
    let notes = container(1008, 0, &[container(DRAWING, 0, notes)]);
    let offsets = longs(&[3 << 20 | 1, 0, root.len() as u32, (root.len() + slide.len()) as u32]);
    let mut stream = [root, slide, notes].concat();
    let directory_at = stream.len() as u32;
    stream.extend(atom(6002, 0, &offsets));
    let current_user = longs(&[0, 0, 0, 0, stream.len() as u32]);
    stream.extend(atom(4085, 0, &longs(&[0, 0, 0, directory_at, 1, 3, 0])));
    [stream, current_user]
}

fn ppt([stream, current_user]: [Vec<u8>; 2]) -> Document {
    read("a.ppt", compound(&[(STREAM, &stream), ("Current User", &current_user)]))
}

#[test]
fn text_is_judged_against_the_shapes_around_it() {
    for (shapes, expected) in [
        (vec![text(0, 18, BLACK)], None),
        (vec![text(0, 18, WHITE)], Some("white on white")),
        (vec![navy_rectangle(), text(0, 18, WHITE)], None),
        (vec![text(0, 18, BLACK), navy_rectangle()], Some("covered by a shape")),
        (vec![text(0, 1, BLACK)], Some("1 pt")),
        (vec![text(6000, 18, BLACK)], Some("off the slide")),
    ] {
        assert_eq!(how_hidden(&ppt(streams(&shapes, Vec::new(), &[]))), expected);
    }
    let hidden = atom(SHOW_SETTINGS, 0, &shorts(&[0, 0, 0, 0, 0, IS_HIDDEN]));
    assert_eq!(how_hidden(&ppt(streams(&[text(0, 18, BLACK)], hidden, &[]))), Some("hidden slide"));
}

#[test]
fn notes_comments_and_text_of_earlier_saves_are_read() {
    let comment = atom(TAG_DATA, 0, &container(COMMENT, 0, &[atom(STRING, 1, &wide(PROSE))]));
    let [mut stream, current_user] = streams(&[], comment, &[text(0, 12, BLACK)]);
    stream.extend(container(1006, 0, &[text(0, 18, BLACK)]));
    assert_eq!(
        fields_with_prose(&ppt([stream, current_user])),
        [Field::Comment, Field::SpeakerNotes, Field::Markup]
    );
}

#[test]
fn records_nested_too_deep_are_a_limit() {
    let deep = (0..OFFICE_XML_DEPTH).fold(Vec::new(), |inner, _| container(COMMENT, 0, &[inner]));
    assert_eq!(gap_reasons(&ppt(streams(&[], deep, &[]))), [GapReason::Limit]);
}

#[test]
fn damage_and_passwords_are_gaps() {
    let [stream, current_user] = streams(&[text(0, 18, BLACK)], Vec::new(), &[]);
    let cut_off = ppt([stream[..stream.len() - 40].to_vec(), current_user.clone()]);
    assert_eq!(
        (gap_reasons(&cut_off), fields_with_prose(&cut_off)),
        (vec![GapReason::Corrupt], vec![Field::Markup])
    );
    assert_eq!(
        gap_reasons(&ppt([stream.clone(), longs(&[0, 0, 0, 0xf3d1_c4df, 0])])),
        [GapReason::Encrypted]
    );
    survives_damage(&[(STREAM, &stream), ("Current User", &current_user)]);
}
