//! Which ends of a modular kit's piece adjoin other pieces.

/// How near a length must be to a module's, as a share of that, to count as one.
pub const SLACK: f32 = 0.02;

/// What lies past one end of the model.
#[derive(Clone, Copy, PartialEq)]
pub enum EdgeMode {
    Nothing,
    /// A module like its own end.
    Mirror,
    /// Another of itself.
    Repeat,
}

/// For both ends of an axis. A side that lies half a module from a module's middle joins another.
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
