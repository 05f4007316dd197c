//! Image effects, over batches of frames.

pub mod cpu_chain;
pub mod frame_input;
pub mod image_chain;
pub mod image_step;
pub mod pending;
pub mod pictures;
pub mod ranks;
pub mod self_test;
