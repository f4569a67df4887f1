use crate::exhibit::{Document, Gap};
use crate::extract::{Context, Source};

pub fn read(_: Source, _: &mut Document, _: &mut Context) -> Result<(), Gap> {
    Err(Gap::unsupported("this format has no reader"))
}
