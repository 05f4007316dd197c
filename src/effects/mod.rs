//! The effects, and recipes of them, as plain data.

mod behaviour;
mod bloom;
mod built_in;
mod caps;
mod dissolve;
mod effect;
mod glow;
mod ink;
mod motion;
mod outline;
mod palette;
mod recipe;
mod runtime;
mod selection;
mod shadow;
mod shine;
mod snow;
mod step;

pub use behaviour::{Behaviour, Canvas, Fall, SkyVisibility, StepContext, Subject};
pub use caps::{CAP_MATERIAL, CapShape, Measures};
pub use effect::Effect;
pub use recipe::Recipe;
pub use runtime::{RAY_STEP, Runtime, Surface};
pub use selection::{Mixing, SELECTION_KEYS, Selection, Selectors};
pub use step::{Step, growths};
