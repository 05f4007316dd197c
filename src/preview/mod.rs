//! The workbench: a page on loopback that shows the bakes and edits the manifest.

mod changes;
mod check;
mod editor;
mod fields;
mod http;
mod inspect;
mod last_build;
mod permissions;
mod project;
mod protocol;
mod queue;
mod routes;
mod scopes;
mod secret;
mod server;
mod starters;
#[cfg(test)]
mod tests;
mod trial;
mod typescript;
mod workbench;

pub use server::open;
