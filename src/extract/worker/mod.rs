//! Worker processes. A stack overflow or runaway allocation in a parser cannot be caught
//! in-process, so every format but plain text is read in a long-lived child of the same program.

mod child;
mod parent;
mod protocol;

pub use child::serve;
pub use parent::{WorkerCommand, Workers, out_of_time};
pub use protocol::{Content, PagePicture, Request};
