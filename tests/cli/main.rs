//! Tests that drive the binary as a user would. They share one executable to keep linking short.

mod accept;
mod bad_input;
mod canary;
mod damage;
mod eval;
mod fence;
mod html;
mod judge;
mod known;
mod limits;
mod manual;
mod mock_server;
mod model;
mod production;
mod properties;
mod query;
mod rules;
mod saved;
mod scan;
mod show;
mod support;
mod workers;
