use crate::exhibit::{Document, Gap};
use crate::extract::{Context, Source};

pub fn sniff(_source: &mut Source) -> Option<crate::extract::Format> {
    None
}

pub fn read(_: Source, _: &mut Document, _: &mut Context) -> Result<(), Gap> {
    Err(Gap::unsupported("this format has no reader"))
}
