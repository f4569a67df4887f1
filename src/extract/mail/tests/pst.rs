use super::{PLANTED, utf16};
use crate::exhibit::{Field, GapReason};
use crate::extract::testing::{gap_reasons, read, read_all, text_of};

const NODE_PAGE_AT: usize = 1024;
const BLOCK_PAGE_AT: usize = 1536;

/// A Unicode PST without a cipher, with one page for each of its two B-trees.
struct Pst {
    bytes: Vec<u8>,
    blocks: Vec<[u64; 3]>,
}

fn numbers<const N: usize>(entries: &[[u64; N]]) -> Vec<u8> {
    entries.as_flattened().iter().flat_map(|number| number.to_le_bytes()).collect()
}

impl Pst {
    fn block(&mut self, data: &[u8], is_internal: bool) -> u64 {
        let id = 4 * (self.blocks.len() as u64 + 1) + 2 * u64::from(is_internal);
        self.blocks.push([id, self.bytes.len() as u64, data.len() as u64]);
        self.bytes.extend(data);
        id
    }

    /// A heap that holds these properties: an identifier, a type and a value each.
    fn properties(&mut self, properties: &[(u16, u16, Vec<u8>)]) -> u64 {
        let mut items = vec![vec![0xb5, 2, 6, 0, 0x40, 0, 0, 0], Vec::new()];
        for (id, kind, value) in properties {
            items.push(value.clone());
            let reference =
                if *kind == 3 { value.clone() } else { ((items.len() as u32) << 5).to_le_bytes().into() };
            items[1].extend([&id.to_le_bytes(), &kind.to_le_bytes(), &reference[..]].concat());
        }
        let mut heap = vec![0, 0, 0xec, 0xbc, 0x20, 0, 0, 0, 0, 0, 0, 0];
        let mut map = vec![items.len() as u16, 0, heap.len() as u16];
        for item in items {
            heap.extend(item);
            map.push(heap.len() as u16);
        }
        heap[..2].copy_from_slice(&map[map.len() - 1].to_le_bytes());
        heap.extend(map.iter().flat_map(|offset| offset.to_le_bytes()));
        self.block(&heap, false)
    }

    fn subnodes(&mut self, entries: &[[u64; 3]]) -> u64 {
        self.block(&[vec![2, 0, entries.len() as u8, 0, 0, 0, 0, 0], numbers(entries)].concat(), true)
    }

    fn write(&mut self, at: usize, bytes: &[u8]) {
        self.bytes[at..][..bytes.len()].copy_from_slice(bytes);
    }

    fn finish(mut self, nodes: &[[u64; 4]]) -> Vec<u8> {
        self.write(0, b"!BDN\0\0\0\0SM\x17\0");
        self.write(184, &numbers(&[[self.bytes.len() as u64]]));
        self.write(224, &numbers(&[[NODE_PAGE_AT as u64, 0, BLOCK_PAGE_AT as u64]]));
        self.write(NODE_PAGE_AT, &numbers(nodes));
        self.write(NODE_PAGE_AT + 488, &[nodes.len() as u8, 15, 32, 0]);
        self.write(BLOCK_PAGE_AT, &numbers(&self.blocks));
        self.write(BLOCK_PAGE_AT + 488, &[self.blocks.len() as u8, 20, 24, 0]);
        self.bytes
    }
}

/// An inbox with two messages. The first carries a file and a forwarded message.
fn mailbox() -> Vec<u8> {
    let mut pst = Pst { bytes: vec![0; 2048], blocks: Vec::new() };
    let inbox = pst.properties(&[(0x3001, 0x1f, utf16("Inbox"))]);
    let file = pst.properties(&[(0x3701, 0x102, b"attached".into()), (0x3707, 0x1f, utf16("a.txt"))]);
    let forwarded = pst.properties(&[(0x1000, 0x1f, utf16(PLANTED))]);
    let wrapper = pst.properties(&[(0x3701, 0x0d, vec![0x64, 0, 0, 0]), (0x3705, 3, vec![5, 0, 0, 0])]);
    let inside_wrapper = pst.subnodes(&[[0x64, forwarded, 0]]);
    let attachments = pst.subnodes(&[[0x25, file, 0], [0x45, wrapper, inside_wrapper]]);
    let first =
        pst.properties(&[(0x0037, 0x1f, utf16("\u{1}\u{5}Fw: Delivery")), (0x1000, 0x1f, utf16("one"))]);
    let second = pst.properties(&[(0x1000, 0x1e, b"two".into())]);
    pst.finish(&[[0x22, inbox, 0, 0], [0x24, first, attachments, 0x22], [0x44, second, 0, 0x22]])
}

#[test]
fn messages_attachments_and_forwarded_messages_are_members() {
    let documents = read_all("a.pst", mailbox());
    let bodies: Vec<_> = (documents.iter())
        .filter_map(|found| Some((found.member.as_deref()?, text_of(found, Field::Body).trim())))
        .collect();
    let expected = [
        ("Inbox/message-1/a.txt", "attached"),
        ("Inbox/message-1/attachment-2", PLANTED),
        ("Inbox/message-1", "one"),
        ("Inbox/message-2", "two"),
    ];
    assert_eq!(bodies, expected);
    assert_eq!(text_of(&documents[2], Field::Subject), "Fw: Delivery\n");
    assert!(documents.iter().all(|document| document.gaps().is_empty()));
}

#[test]
fn a_cut_off_mailbox_keeps_its_whole_messages() {
    let whole = mailbox();
    let documents = read_all("a.pst", &whole[..whole.len() - 1]);
    assert_eq!(text_of(&documents[2], Field::Body), "one\n");
    assert_eq!(documents[3..].iter().flat_map(gap_reasons).collect::<Vec<_>>(), [GapReason::Corrupt; 2]);
}

#[test]
fn variants_that_cannot_be_read_say_why() {
    for (at, value, reason) in [(10, 36, GapReason::Unsupported), (513, 0x10, GapReason::Encrypted)] {
        let mut bytes = mailbox();
        bytes[at] = value;
        assert_eq!(gap_reasons(&read("a.pst", bytes)), [reason]);
    }
}
