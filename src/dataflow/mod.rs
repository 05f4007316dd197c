//! A WGSL function as a flat list of scalar operations. Needs no device.
//!
//! [`lower`] runs naga's IR on symbolic values: calls are inlined, constants folded, counted loops unrolled, and branches
//! become masks. `graph` reads from the result what a pass loads and whether it changes over time, and `cpu` runs it.
//!
//! A *lane* is one pixel's place in a vector, and a *tile* the block of pixels that share each instruction.

mod clear;
mod control;
mod flow;
mod lowering;
mod math;
mod op;
mod tables;
mod uses;
mod value;

pub use flow::{
    ALL, Channel, Dataflow, Fold, Id, LOOKUPS, Node, Optimizations, Step, Varies, X, Y, ZERO,
};
pub use lowering::{Host, Shader, lower};
pub use op::{Op, ROUNDER, greater, lesser, polynomial};
pub use uses::Uses;

/// A table of up to this many items is read with shuffles, which is several times faster than a load for each lane.
pub const SHORT_TABLE: usize = 64;
