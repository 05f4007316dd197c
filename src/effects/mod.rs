//! The effects, and recipes of them, as plain data.

mod behaviour;
mod bloom;
mod bloom_cpu;
mod built_in;
mod dissolve;
mod dissolve_cpu;
mod effect;
mod glow;
mod ink;
mod outline;
mod outline_cpu;
mod palette;
mod recipe;
mod shadow;
mod shine;
mod snow;
mod step;

pub use behaviour::{Behaviour, CpuKernel, FrameFacts, Pass, SkyVisibility, StepContext, Subject};
pub use effect::Effect;
pub use recipe::Recipe;
pub use step::Step;
