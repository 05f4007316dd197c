//! The manifest, inputs and the commands that help to write them.
