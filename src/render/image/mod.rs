//! Image effects.
//!
//! | Files | Job |
//! | --- | --- |
//! | `pictures` | Turns a job's pictures into a graph's sources, and the results into frames |
//! | `steps` | Finds a recipe's graph, and hands it to the processor or to a GPU |
//! | `maps` | Moves a frame's maps with its colours |
//! | `test_card` | Tests whether a recipe draws the same at times 0 and 1 |
//! | `planes`, `quads` | The GPU's executor: a graph's planes in turn, and the shader of one pass |
//! | `compute`, `raster` | The two ways to start that shader for each pixel |

mod compute;
pub mod maps;
pub mod pictures;
mod planes;
pub mod quads;
#[cfg(test)]
mod random_shader;
pub mod raster;
pub mod self_test;
pub mod steps;
pub mod test_card;
#[cfg(test)]
mod tests;
