use super::file::Table;
use crate::exhibit::{Document, Field, GapReason};
use crate::extract::legacy_office::testing::{compound, longs, shorts, survives_damage, wide};
use crate::extract::office::testing::{PROSE, fields_with_prose, gap_reasons, how_hidden};
use crate::extract::testing::{read, read_all, text_of};

const WHITE: &[u8] = &[0x70, 0x68, 255, 255, 255, 0];
const IN_TABLE: &[u8] = &[0x16, 0x24, 1];
const TEXT_OFFSET: u32 = 2048;

/// A stretch of text, its own changes, and those of the paragraph that it ends.
type Run<'a> = (&'a str, &'a [u8], &'a [u8]);

/// The main and table streams of a document whose last `comment_len` characters are a comment.
fn streams(runs: &[Run], comment_len: u32) -> [Vec<u8>; 2] {
    let text: String = runs.iter().map(|(text, ..)| *text).collect();
    let mut bounds = vec![TEXT_OFFSET];
    runs.iter().for_each(|(text, ..)| bounds.push(bounds[bounds.len() - 1] + 2 * text.len() as u32));
    let page = |entry_len: usize, stored: &dyn Fn(&Run) -> Vec<u8>| {
        let mut page = longs(&bounds);
        let entries = page.len();
        page.resize(512, 0);
        for (index, run) in runs.iter().enumerate() {
            let at = 128 + 64 * index;
            page[entries + index * entry_len] = (at / 2) as u8;
            page[at..][..stored(run).len()].copy_from_slice(&stored(run));
        }
        page[511] = runs.len() as u8;
        page
    };
    // One character style, which is hidden.
    let styles = [shorts(&[4, 1, 10, 19, 0, 0xfff2, 0, 0, 0, 0, 0, 3]), vec![0x3c, 0x08, 0x81]].concat();
    let pieces =
        [vec![2], longs(&[16, 0, text.len() as u32]), shorts(&[0]), longs(&[TEXT_OFFSET]), shorts(&[0])]
            .concat();
    let (mut main, mut tables) = (shorts(&[0xa5ec]), Vec::new());
    main.resize(1024, 0);
    main[0x4c..0x60].copy_from_slice(&longs(&[text.len() as u32 - comment_len, 0, 0, 0, comment_len]));
    for (table, bytes) in [
        (Table::Styles, styles),
        (Table::Pieces, pieces),
        (Table::RunPages, longs(&[0, 0, 2])),
        (Table::ParagraphPages, longs(&[0, 0, 3])),
    ] {
        main[0x9a + 8 * table as usize..][..8]
            .copy_from_slice(&longs(&[tables.len() as u32, bytes.len() as u32]));
        tables.extend(bytes);
    }
    main.extend(page(1, &|(_, changes, _)| [&[changes.len() as u8], *changes].concat()));
    main.extend(page(13, &|(.., changes)| [&[0, 2 + changes.len() as u8 / 2, 1, 0], *changes].concat()));
    main.extend(wide(&text));
    [main, tables]
}

fn doc(runs: &[Run], comment_len: u32) -> Document {
    let [main, tables] = streams(runs, comment_len);
    read("a.doc", compound(&[("WordDocument", &main), ("0Table", &tables)]))
}

#[test]
fn run_formats_are_measured() {
    let on_black = [WHITE, &[0x0c, 0x2a, 1]].concat();
    for (changes, expected) in [
        (&[][..], None),
        (WHITE, Some("white on white")),
        (&on_black, None),
        (&[0x43, 0x4a, 2, 0], Some("1 pt")),
        (&[0x3c, 0x08, 1], Some("formatted as hidden text")),
        (&[0x30, 0x4a, 0, 0], Some("formatted as hidden text")),
        (&[0x30, 0x4a, 0, 0, 0x3c, 0x08, 0x81], None),
    ] {
        assert_eq!(
            how_hidden(&doc(&[("Terms. ", &[], &[]), (PROSE, changes, &[]), ("\r", &[], &[])], 0)),
            expected
        );
    }
}

#[test]
fn a_cell_is_filled_by_the_mark_that_ends_its_row() {
    let first_cell_navy =
        [IN_TABLE, &[0x17, 0x24, 1, 0x12, 0xd6, 10, 0, 0, 0, 255, 0, 0, 128, 0, 0, 0]].concat();
    let row = |cells: [&str; 2]| {
        let [first, second] = cells.map(|text| format!("{text}\u{7}"));
        doc(&[(&first, WHITE, IN_TABLE), (&second, WHITE, IN_TABLE), ("\u{7}", &[], &first_cell_navy)], 0)
    };
    assert_eq!(how_hidden(&row([PROSE, ""])), None);
    assert_eq!(how_hidden(&row(["Heading", PROSE])), Some("white on white"));
}

#[test]
fn comments_deletions_and_field_codes_have_their_own_fields() {
    let body = "Pay \u{13}REF term\u{14}soon\u{15}";
    let document = doc(
        &[(body, &[], &[]), ("never", &[0, 0x08, 1], &[]), ("\r", &[], &[]), (PROSE, &[], &[])],
        PROSE.len() as u32,
    );
    let texts = [Field::Body, Field::TrackedChange, Field::Markup].map(|field| text_of(&document, field));
    assert_eq!(texts, ["Pay soon\n", "never\n", "REF term\n"]);
    assert_eq!(fields_with_prose(&document), [Field::Comment]);
}

#[test]
fn embedded_objects_are_members() {
    let [main, tables] = streams(&[("See the attachment.\r", &[], &[])], 0);
    let file = compound(&[
        ("WordDocument", &main),
        ("0Table", &tables),
        ("ObjectPool/_1/CONTENTS", PROSE.as_bytes()),
    ]);
    let documents = read_all("a.doc", file);
    assert_eq!(
        (documents[0].member.as_deref(), fields_with_prose(&documents[0])),
        (Some("ObjectPool/_1/CONTENTS"), vec![Field::Body])
    );
}

#[test]
fn damage_is_a_gap() {
    let [main, tables] = streams(&[(PROSE, WHITE, IN_TABLE)], 0);
    let cut_off = compound(&[("WordDocument", &main[..main.len() - 2]), ("0Table", &tables)]);
    assert_eq!(gap_reasons(&read("a.doc", cut_off)), [GapReason::Corrupt]);
    survives_damage(&[("WordDocument", &main), ("0Table", &tables)]);
    survives_damage(&[("0Table", &tables), ("WordDocument", &main)]);
}
