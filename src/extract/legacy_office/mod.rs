use crate::exhibit::{Document, Gap};
use crate::extract::{Context, Source};

pub fn sniff(_source: &mut Source) -> Option<crate::extract::Format> {
    None
}

pub fn read_doc(_: Source, _: &mut Document, _: &mut Context) -> Result<(), Gap> {
    Err(Gap::unsupported("this format has no reader"))
}

pub fn read_xls(_: Source, _: &mut Document, _: &mut Context) -> Result<(), Gap> {
    Err(Gap::unsupported("this format has no reader"))
}

pub fn read_ppt(_: Source, _: &mut Document, _: &mut Context) -> Result<(), Gap> {
    Err(Gap::unsupported("this format has no reader"))
}

pub fn read_ole(_: Source, _: &mut Document, _: &mut Context) -> Result<(), Gap> {
    Err(Gap::unsupported("this format has no reader"))
}
