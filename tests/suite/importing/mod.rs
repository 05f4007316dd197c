//! Picture files as artists save them.
