//! Makes exhibit text safe to put in a prompt: markers, tags, defusing and stripping.

mod defuse;
mod edits;
mod markers;
mod quoted;

pub use edits::{ChangeKind, Edits};
pub use markers::{Markers, inert};
pub use quoted::{Change, Quoted};
