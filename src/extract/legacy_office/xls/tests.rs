use crate::exhibit::{Document, Field, GapReason};
use crate::extract::legacy_office::testing::{compound, longs, shorts, survives_damage, wide};
use crate::extract::office::testing::{PROSE, fields_with_prose, gap_reasons, how_hidden};
use crate::extract::testing::{read, text_of, unexplained};

fn record(kind: u16, parts: &[&[u8]]) -> Vec<u8> {
    let body = parts.concat();
    [shorts(&[kind, body.len() as u16]), body].concat()
}

fn string(text: &str) -> Vec<u8> {
    [&shorts(&[text.len() as u16]), &[0][..], text.as_bytes()].concat()
}

/// A one-sheet workbook. Its cell formats are plain, white, white on navy, blanked and tiny.
/// Its one shared string changes from bytes to UTF-16 where it runs into a continuation.
fn stream(state: u8, sheet: &[Vec<u8>]) -> Vec<u8> {
    let begin = record(0x809, &[&shorts(&[0x600, 5])]);
    let font = |height, colour| record(0x31, &[&shorts(&[height, 0, colour])]);
    let format = |font, number, pattern: u16| {
        record(0xe0, &[&shorts(&[font, number, 0, 0, 0, 0, 0, 0, pattern << 10, 18])])
    };
    let (head, tail) = PROSE.split_at(20);
    let globals = [
        begin.clone(),
        [font(200, 0x7fff), font(200, 9), font(20, 0x7fff)].concat(),
        record(0x41e, &[&shorts(&[164]), &string(";;;")]),
        [format(0, 0, 0), format(1, 0, 0), format(1, 0, 1), format(0, 164, 0), format(2, 0, 0)].concat(),
        record(0xfc, &[&longs(&[1, 1]), &shorts(&[PROSE.len() as u16]), &[0], head.as_bytes()]),
        record(0x3c, &[&[1], &wide(tail)]),
    ]
    .concat();
    let entry = |offset: usize| record(0x85, &[&longs(&[offset as u32]), &[state, 0, 5, 0], b"Costs"]);
    let end = record(0x0a, &[]);
    let entry = entry(globals.len() + entry(0).len() + end.len());
    [globals, entry, end.clone(), begin, sheet.concat(), end].concat()
}

fn xls(state: u8, sheet: &[Vec<u8>]) -> Document {
    read("a.xls", compound(&[("Workbook", &stream(state, sheet))]))
}

fn prose(format: u16) -> Vec<u8> {
    record(0xfd, &[&shorts(&[2, 1, format, 0, 0])])
}

#[test]
fn cell_formats_are_measured() {
    let expected = [None, Some("white on white"), None, Some("blanked by its number format"), Some("1 pt")];
    for (format, expected) in (0..).zip(expected) {
        assert_eq!(how_hidden(&xls(0, &[prose(format)])), expected);
    }
}

#[test]
fn sheets_rows_and_columns_hide_sentences() {
    for (state, layout, expected) in [
        (1, Vec::new(), "hidden sheet"),
        (2, Vec::new(), "very hidden sheet"),
        (0, record(0x208, &[&shorts(&[2, 0, 0, 255, 0, 0, 0x20, 0])]), "hidden row"),
        (0, record(0x7d, &[&shorts(&[1, 1, 2048, 0, 1])]), "hidden column"),
    ] {
        assert_eq!(how_hidden(&xls(state, &[layout, prose(0)])), Some(expected));
    }
}

#[test]
fn a_hidden_sheet_of_labels_and_numbers_is_ordinary() {
    let label = record(0x204, &[&shorts(&[0, 0, 0]), &string("Net thirty")]);
    let numbers = record(
        0xbd,
        &[&shorts(&[0, 1, 0]), &longs(&[30 << 2 | 2]), &shorts(&[0]), &longs(&[150 << 2 | 3]), &shorts(&[2])],
    );
    let document = xls(1, &[label, numbers]);
    assert_eq!(
        (text_of(&document, Field::Cell), unexplained(&document)),
        ("Costs\nNet thirty\t30\t1.5\n", vec![])
    );
}

#[test]
fn notes_and_margins_are_read() {
    let note = [
        record(0x5d, &[&shorts(&[0x15, 0x12, 0x19, 7])]),
        record(0x1b6, &[&shorts(&[0, 0, 0, 0, 0, PROSE.len() as u16, 0, 0, 0])]),
        record(0x3c, &[&[0], PROSE.as_bytes()]),
        record(0x1c, &[&shorts(&[0, 0, 0, 7]), &string("Ann")]),
    ];
    let document = xls(0, &[record(0x14, &[&string(&format!("&C{PROSE}"))]), prose(0), note.concat()]);
    assert_eq!(fields_with_prose(&document), [Field::Cell, Field::Header, Field::Comment]);
}

#[test]
fn damage_and_passwords_are_gaps() {
    let whole = stream(0, &[prose(0)]);
    let cut_off = read("a.xls", compound(&[("Workbook", &whole[..whole.len() - 4])]));
    assert_eq!(
        (gap_reasons(&cut_off), fields_with_prose(&cut_off)),
        (vec![GapReason::Corrupt], vec![Field::Cell])
    );
    let locked = [record(0x809, &[&shorts(&[0x600])]), record(0x2f, &[])].concat();
    assert_eq!(gap_reasons(&read("a.xls", compound(&[("Workbook", &locked)]))), [GapReason::Encrypted]);
    survives_damage(&[("Workbook", &whole)]);
}
