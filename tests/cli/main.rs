//! Tests that drive the binary as a user would. They share one executable to keep linking short.

mod accept;
mod bad_input;
mod fence;
mod manual;
mod properties;
mod query;
mod saved;
mod scan;
mod show;
mod support;
