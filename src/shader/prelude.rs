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
        include_str!("prelude/blur.wgsl"),
        include_str!("prelude/distance.wgsl"),
        include_str!("prelude/geometry.wgsl"),
        include_str!("prelude/motion.wgsl"),
        include_str!("prelude/surface.wgsl"),
    ];
    [TYPES.clone(), interface::structs(), functions.concat()].concat()
});

/// The functions through which image effects reach their planes, for a shader that has no planes. An executor provides the real ones.
pub const WITHOUT_PLANES: &str = "
fn host_load(plane: i32, at: vec2i) -> vec4u { return vec4u(); }
fn host_derive(operation: i32, plane: i32, arguments: vec4f) -> Derived { return Derived(); }
";
