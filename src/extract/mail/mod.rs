//! Mail: Internet messages (EML, MBOX) and Outlook's items (MSG, PST, TNEF).

mod alternative;
mod body;
pub mod eml;
mod header;
mod line_ends;
mod mapi;
pub mod mbox;
mod mime;
pub mod msg;
pub mod pst;
mod smime;
mod sniff;
#[cfg(test)]
mod tests;
mod tnef;
mod uuencode;

pub use sniff::sniff;
