//! The workbench: a page on loopback that shows the bakes and edits the manifest.

mod editor;
mod fields;
mod http;
mod inspect;
mod last_build;
mod permissions;
mod project;
mod routes;
mod secret;
mod server;
mod trial;
mod workbench;

pub use server::open;
