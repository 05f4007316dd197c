//! Image effects.
//!
//! | Files | Job |
//! | --- | --- |
//! | `pictures` | A job of pictures into a graph's sources, and the results into frames |
//! | `steps` | Finds a recipe's graph, and hands it to the processor or to a GPU |
//! | `planes`, `quads` | The GPU's executor: a graph's planes in turn, and the draw of one pass |

pub mod pictures;
mod planes;
pub mod quads;
#[cfg(test)]
mod random_shader;
pub mod self_test;
pub mod steps;
#[cfg(test)]
mod tests;
