//! The table of built-in effects.

use super::behaviour::{Behaviour, Form};
use super::{bloom, dissolve, glow, ink, motion, outline, palette, shadow, shine, snow};

const LIGHTING: Behaviour = Behaviour {
    needs_camera: true,
    ..Behaviour::PLAIN
};
const GLASS: Behaviour = Behaviour {
    max_peel_layers: |values| {
        values
            .get("layers")
            .map(|_| values.number("layers") as usize)
    },
    ..LIGHTING
};

const TINT: Behaviour = Behaviour {
    form_on_meshes: |_| Form::ImageIfLast,
    ..Behaviour::PLAIN
};
/// Through a camera these change the lit picture, and in a texture the base colour.
const RECOLORING: Behaviour = Behaviour {
    form_on_meshes: |_| Form::AlwaysImage,
    ..Behaviour::KEEPS_OPACITY
};

#[rustfmt::skip]
pub const BUILT_IN: [(&str, &str, Behaviour); 22] = [
    ("outline", include_str!("outline.wgsl"), outline::BEHAVIOUR),
    ("dissolve", include_str!("dissolve.wgsl"), dissolve::BEHAVIOUR),
    ("snow", concat!(include_str!("snow.wgsl"), include_str!("snow_picture.wgsl")), snow::BEHAVIOUR),
    ("ink", include_str!("ink.wgsl"), ink::BEHAVIOUR),
    ("glass", include_str!("glass.wgsl"), GLASS),
    ("rim", include_str!("rim.wgsl"), LIGHTING),
    ("toon", include_str!("toon.wgsl"), LIGHTING),
    ("tint", include_str!("tint.wgsl"), TINT),
    ("fill", include_str!("fill.wgsl"), RECOLORING),
    ("adjust", include_str!("adjust.wgsl"), RECOLORING),
    ("palette", include_str!("palette.wgsl"), palette::BEHAVIOUR),
    ("shadow", include_str!("shadow.wgsl"), shadow::BEHAVIOUR),
    ("glow", include_str!("glow.wgsl"), glow::BEHAVIOUR),
    ("shine", include_str!("shine.wgsl"), shine::BEHAVIOUR),
    ("bloom", include_str!("bloom.wgsl"), bloom::BEHAVIOUR),
    ("vignette", include_str!("vignette.wgsl"), Behaviour::KEEPS_OPACITY),
    ("colorize", include_str!("colorize.wgsl"), RECOLORING),
    ("blur", include_str!("blur.wgsl"), Behaviour::PLAIN),
    ("transform", include_str!("transform.wgsl"), motion::TRANSFORM),
    ("wave", include_str!("wave.wgsl"), motion::WAVE),
    ("shatter", include_str!("shatter.wgsl"), motion::SHATTER),
    ("flames", include_str!("flames.wgsl"), motion::FLAMES),
];
