//! A mailbox of Internet messages. One message is held at a time.

use std::io::{BufRead, BufReader, Read};

use encoding_rs::Encoding;
use sha2::{Digest, Sha256};

use super::eml::read_message;
use super::line_ends::{TELLING_BYTES, are_bare_returns, with_line_feeds};
use super::sniff::is_postmark;
use crate::exhibit::limits::{DOCUMENT_BYTES, MIB};
use crate::exhibit::{Document, Gap};
use crate::extract::{Context, Format, Source, charset};

const BUFFER_BYTES: usize = 256 * 1024;

pub fn read(mut source: Source, _: &mut Document, context: &mut Context) -> Result<(), Gap> {
    if source.peek(TELLING_BYTES, |head| Encoding::for_bom(head).is_some() || are_bare_returns(head))? {
        source = with_line_feeds(&charset::without_bom(source.into_bytes()?)).into_owned().into();
    }
    let mut mailbox = BufReader::with_capacity(BUFFER_BYTES, source);
    let mut message = Vec::new();
    let (mut number, mut is_cut) = (0, false);
    loop {
        let start = message.len();
        let read =
            (&mut mailbox).take(DOCUMENT_BYTES).read_until(b'\n', &mut message).map_err(Gap::unreadable)?;
        let line = &message[start..];
        if read == 0 || (is_postmark(line) && !message[..start].trim_ascii_start().is_empty()) {
            number += 1;
            read_member(number, &message[..start], std::mem::take(&mut is_cut), context)?;
            if read == 0 {
                return Ok(());
            }
            message.drain(..start);
        } else if is_cut || message.len() as u64 > DOCUMENT_BYTES {
            is_cut = true;
            message.truncate(start);
        } else if is_escaped(line) {
            message.remove(start);
        }
    }
}

/// Whether a `>` was put before the line so that it would not pass for a postmark.
fn is_escaped(line: &[u8]) -> bool {
    let quotes = line.iter().take_while(|&&byte| byte == b'>').count();
    quotes > 0 && line[quotes..].starts_with(b"From ")
}

fn read_member(number: u64, message: &[u8], is_cut: bool, context: &mut Context) -> Result<(), Gap> {
    context.member_with(&format!("message-{number}"), |document, context| {
        document.format = Format::Eml.to_string();
        if is_cut {
            document.add_gap(Gap::limit(format!("only its first {} MiB were read", DOCUMENT_BYTES / MIB)));
        } else {
            document.sha256 = Some(hex::encode(Sha256::digest(message)));
        }
        read_message(message, document, context)
    })
}
