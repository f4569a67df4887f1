use crate::exhibit::{Document, Gap};
use crate::extract::{Context, Source};

pub fn read_zip(_: Source, _: &mut Document, _: &mut Context) -> Result<(), Gap> {
    Err(Gap::unsupported("this format has no reader"))
}

pub fn read_tar(_: Source, _: &mut Document, _: &mut Context) -> Result<(), Gap> {
    Err(Gap::unsupported("this format has no reader"))
}

pub fn read_gz(_: Source, _: &mut Document, _: &mut Context) -> Result<(), Gap> {
    Err(Gap::unsupported("this format has no reader"))
}
