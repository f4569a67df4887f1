//! Plain text of any extension.

use super::{Context, Source};
use crate::exhibit::{Document, Field, Gap, Segment};
pub use crate::input::decode;

pub fn read(source: Source, document: &mut Document, _: &mut Context) -> Result<(), Gap> {
    *document.field(Field::Body) = Segment::new(Field::Body, decode(source.into_bytes()?)?);
    Ok(())
}
