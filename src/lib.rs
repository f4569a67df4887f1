//! Finds instructions planted for an AI in legal exhibits.
//!
//! Data flows one way, and each module imports only from those before it: [`exhibit`], [`input`],
//! [`extract`], [`fold`], [`quote`], [`detect`], [`store`], [`scan`], [`report`], [`fence`], [`eval`], [`cli`].

pub mod cli;
pub mod detect;
pub mod eval;
pub mod exhibit;
pub mod extract;
pub mod fence;
pub mod fold;
pub mod input;
pub mod quote;
pub mod report;
pub mod scan;
pub mod store;
