//! Finds instructions planted for an AI in legal exhibits.

pub mod detect;
pub mod exhibit;
pub mod extract;
pub mod fold;
