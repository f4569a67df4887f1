pub mod eml;
pub mod mbox;
pub mod msg;
pub mod pst;

pub fn sniff(_head: &[u8], _name: &str) -> Option<crate::extract::Format> {
    None
}
