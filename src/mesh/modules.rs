//! Which ends of a modular kit's piece adjoin other pieces.

/// The tolerance within which a length counts as a whole number of modules, as a fraction of one module.
pub const SLACK: f32 = 0.02;

/// What lies past one end of the model.
#[derive(Clone, Copy, PartialEq)]
pub enum EdgeMode {
    Nothing,
    /// A neighbour that is taken to be the model's mirror image.
    Mirror,
    /// Another copy of the model.
    Repeat,
}

/// What lies past each end of a model that spans `low` to `high` on one axis. `period` is a module's size, or 0 for none. A
/// model that is a whole number of modules long repeats. Otherwise an end is mirrored if it lies on a boundary between
/// modules, which are centred on multiples of `period`.
pub fn edge_mode(low: f32, high: f32, period: f32) -> [EdgeMode; 2] {
    let is_whole = |modules: f32| (modules - modules.round()).abs() < SLACK;
    if period > 0.0 && high - low > period / 2.0 && is_whole((high - low) / period) {
        return [EdgeMode::Repeat; 2];
    }
    [low, high].map(|end| {
        if period > 0.0 && is_whole(end / period + 0.5) {
            EdgeMode::Mirror
        } else {
            EdgeMode::Nothing
        }
    })
}
