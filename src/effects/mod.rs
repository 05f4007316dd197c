//! The effects, and recipes of them, as plain data.

mod behaviour;
mod bloom;
mod built_in;
mod dissolve;
mod effect;
mod glow;
mod ink;
mod outline;
mod palette;
mod recipe;
mod shadow;
mod shine;
mod snow;
mod step;

pub use behaviour::{Behaviour, SkyVisibility, StepContext, Subject};
pub use effect::Effect;
pub use recipe::Recipe;
pub use step::Step;
