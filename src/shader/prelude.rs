//! The text that follows every effect's own.

use std::sync::LazyLock;

use super::interface;

/// All of the prelude that declarations need.
pub static TYPES: LazyLock<String> =
    LazyLock::new(|| interface::constants() + include_str!("prelude/types.wgsl"));

/// What every effect can call.
pub static PRELUDE: LazyLock<String> = LazyLock::new(|| {
    let functions = [
        include_str!("prelude/common.wgsl"),
        include_str!("prelude/image.wgsl"),
        include_str!("prelude/surface.wgsl"),
    ];
    [TYPES.clone(), interface::structs(), functions.concat()].concat()
});
