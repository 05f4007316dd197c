//! The structs and constants that Rust and WGSL share. Each is declared here, and its WGSL is generated.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec4};

use crate::limits::SKIES;
use crate::scene::EXTENSION_INPUTS;

pub struct Field {
    pub name: &'static str,
    pub wgsl_type: String,
    pub offset: usize,
}

trait WgslType {
    fn name() -> String;
}

macro_rules! wgsl_types {
    ($($rust:ty => $name:literal;)*) => {$(
        impl WgslType for $rust {
            fn name() -> String { $name.into() }
        }
    )*};
}

wgsl_types! {
    f32 => "f32";
    u32 => "u32";
    [f32; 2] => "vec2f";
    [f32; 3] => "vec3f";
    [f32; 4] => "vec4f";
    // Pixels are counted with signed numbers in shaders.
    i32 => "i32";
    [u32; 2] => "vec2i";
    [u32; 4] => "vec4i";
    Vec4 => "vec4f";
    Mat4 => "mat4x4f";
}

impl<const N: usize> WgslType for [Mat4; N] {
    fn name() -> String {
        format!("array<mat4x4f, {N}>")
    }
}

impl<const N: usize> WgslType for [Vec4; N] {
    fn name() -> String {
        format!("array<vec4f, {N}>")
    }
}

macro_rules! shared {
    (
        $($(#[$constant_doc:meta])* const $constant:ident: $kind:ty = $value:expr;)*
        structs { $($(#[$doc:meta])* struct $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* })* }
    ) => {
        $($(#[$constant_doc])* pub const $constant: $kind = $value;)*
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Pod, Zeroable)]
            #[repr(C)]
            pub struct $name { $($(#[$field_doc])* pub $field: $type,)* }

            impl Default for $name {
                fn default() -> Self {
                    Self::zeroed()
                }
            }

            impl $name {
                pub fn fields() -> Vec<Field> {
                    vec![$(Field {
                        name: stringify!($field),
                        wgsl_type: <$type as WgslType>::name(),
                        offset: std::mem::offset_of!(Self, $field),
                    }),*]
                }
            }
        )*

        /// Constants have no suffix, so that each fits whichever type a shader needs.
        pub(super) fn constants() -> String {
            [$(format!("const {} = {:?};\n", stringify!($constant), $constant)),*].concat()
        }

        pub(super) fn structs() -> String {
            [$(declare(stringify!($name), &$name::fields())),*].concat()
        }
    };
}

fn declare(name: &str, fields: &[Field]) -> String {
    let members = fields
        .iter()
        .map(|field| format!("{}: {},\n", field.name, field.wgsl_type));
    format!("struct {name} {{\n{}}}\n", String::from_iter(members))
}

shared! {
    /// A pattern's values are whole numbers below this.
    const PATTERN_LEVELS: usize = 16_384;
    /// A pattern's ranks are whole numbers below this.
    const RANK_LEVELS: u32 = 65_536;

    /// The height maps of one sky, each for one ray.
    const SKY_RAYS: u32 = 32;
    /// How many of them lie side by side in their texture.
    const SKY_COLUMNS: u32 = 8;
    /// The texels along each side of one.
    const SKY_SIDE: u32 = 512;
    /// The tangent of the widest angle between a ray and straight up.
    const SKY_SPREAD: f32 = 0.3;

    /// The nodes along each side of a brick of a deposit's grid.
    const BRICK_SIDE: u32 = 8;
    /// The cells of that grid beyond each side of the model.
    const DEPOSIT_MARGIN: u32 = 8;
    /// The largest number that it stores.
    const DEPOSIT_RANGE: f32 = 4.0;

    /// In [`FrameInfo::style`]: the art is pixel art, or a model that was rendered without antialiasing.
    const STYLE_HAS_HARD_EDGES: u32 = 1;
    /// An effect should add few colours to the art.
    const STYLE_HAS_PALETTE: u32 = 2;
    /// Partial alpha is only ever a partly covered pixel, and never glass.
    const STYLE_ALPHA_IS_COVERAGE: u32 = 4;
    const STYLE_IS_TILESET: u32 = 8;
    /// The picture is one of the art's maps, which the steps that move the art are moving too.
    const STYLE_IS_MAP: u32 = 16;
    const STYLE_IS_NORMAL_MAP: u32 = 32;

    /// In [`FrameInfo::flags`]: the picture is opaque, and its top continues its bottom.
    const FRAME_TILES_VERTICALLY: u32 = 1;
    /// Every pixel was opaque before the first step.
    const FRAME_SOURCE_WAS_OPAQUE: u32 = 2;
    /// The auxiliary plane holds a tileset's regions.
    const FRAME_HAS_REGIONS: u32 = 4;
    /// The auxiliary plane holds the picture's normal map.
    const FRAME_HAS_NORMALS: u32 = 8;

    /// The numbers by which a shader names a plane. This one is the step's input.
    const PLANE_SOURCE: u32 = 0;
    /// The art before any step.
    const PLANE_ORIGINAL: u32 = 1;
    /// A picture's normal map, a tileset's regions, or a rendered model's G-buffer.
    const PLANE_AUX: u32 = 2;
    /// For the parts of a blur or a distance transform: the result of the part before, and of the part before that one.
    const PLANE_PREVIOUS: u32 = 3;
    const PLANE_BEFORE_PREVIOUS: u32 = 4;
    /// For the stages that limit a step to its selection: the step's input, its mask, and that mask moved as the art has been.
    const PLANE_BEFORE_STEP: u32 = 5;
    const PLANE_MASK: u32 = 6;
    const PLANE_MOVED_MASK: u32 = 7;
    /// For a step with a selection: the selected part of its input, among whose pixels a pass is ranked.
    const PLANE_RANKED: u32 = 8;
    /// A shader's own passes count from here.
    const PLANE_FIRST_PASS: u32 = 16;
    /// The blurs and distance transforms that one pass asks for count from here.
    const PLANE_FIRST_DERIVED: u32 = 1 << 16;

    /// What `host_derive` can make of a plane.
    const DERIVE_BLUR: u32 = 0;
    const DERIVE_DISTANCE: u32 = 1;
    /// A distance transform that reaches further than this searches in strides of this many pixels.
    const DISTANCE_STRIDE: u32 = 8;

    /// The depth maps from which ambient occlusion is measured, each for one direction.
    const AO_MAPS: u32 = 64;
    const AO_COLUMNS: u32 = 16;
    const AO_SIDE: u32 = 256;
    /// The width of the texture in which a grid's cells lie one after another.
    const GRID_TEXTURE_WIDTH: u32 = 2048;
    /// An environment's maps lie one below the other: this many for rising roughness, then one of diffuse light.
    const ENVIRONMENT_LEVELS: u32 = 6;
    const ENVIRONMENT_SIDE: u32 = 64;
    /// How far a shadow on the ground blurs to each side, for each unit from what casts it.
    const SHADOW_SPREAD: f32 = 0.1;

    /// In [`MaterialInfo::flags`].
    const MATERIAL_MASKED: u32 = 1;
    const MATERIAL_BLENDED: u32 = 2;
    const MATERIAL_DOUBLE_SIDED: u32 = 4;
    const MATERIAL_UNLIT: u32 = 8;
    /// The maps of a material that are bound, each with a sampler.
    const MATERIAL_MAPS: usize = 6;
    /// Those of its extensions, which are the extension_inputs of one array.
    const MATERIAL_EXTENSION_INPUTS: usize = EXTENSION_INPUTS.len();

    structs {
        /// What one pass of an image effect knows of one frame. Places are in pixels of the step's canvas.
        struct FrameInfo {
            /// The left, top, right and bottom of what is visible in any frame of the art.
            art_bounds: [f32; 4],
            /// For a rendered model: clip z is `[0] * z + [1]`, and clip w is `[2] * z + [3]`.
            projection: [f32; 4],
            /// What a blur or a distance transform was asked for.
            arguments: [f32; 4],
            canvas: [u32; 2],
            /// The size of what this pass draws, which is less than the canvas if the pass is shrunk.
            size: [u32; 2],
            /// The size of a tileset's cell, or zeros.
            cell: [u32; 2],
            /// Where the auxiliary plane starts.
            aux_corner: [u32; 2],
            pivot: [f32; 2],
            /// The nearest and the farthest depth of a rendered model.
            depth_range: [f32; 2],
            time: f32,
            /// The greatest alpha of the step's input.
            peak_alpha: f32,
            /// 1 if a soft shadow or glow lies around a solid body in the step's input.
            has_haze: u32,
            /// A pixel's width in a rendered model's units, where clip w is 1.
            pixel_width: f32,
            resolution: f32,
            /// The step's reach, in pixels.
            reach: f32,
            /// How many pixels of the canvas each of this pass's own stands for, along a side.
            shrink: i32,
            /// The G-buffer's samples along each side of a pixel.
            samples: i32,
            /// The `STYLE_` bits, which are the same for all of a job's frames.
            style: u32,
            /// The side of one of the art's own pixels. It is more than 1 only for pixel art that has been enlarged.
            pixel_side: f32,
            /// The `FRAME_` bits.
            flags: u32,
            /// The pixels by which the canvas is larger than the art's on each side.
            growth: i32,
        }

        /// What a surface effect knows of the model, the camera and the light.
        struct SceneInfo {
            to_clip: Mat4,
            to_view: Mat4,
            /// From the world to each sky's own space, in which z is up and every height map spans -1 to 1.
            to_skies: [Mat4; SKIES],
            /// From the world to the cells of each sky's deposit.
            to_deposits: [Mat4; SKIES],
            /// Each deposit's size in bricks, and the width of its cells.
            deposit_grids: [Vec4; SKIES],
            /// Where each lies in their texture.
            deposit_corners: [Vec4; SKIES],
            /// From the world to a texel of the sun's depth map, and a depth.
            to_sun: Mat4,
            /// From view space.
            to_environment: Mat4,
            /// From clip space.
            clip_to_world: Mat4,
            /// Where the sun's depth map lies, the maps for ambient occlusion, this pass's result and its input.
            shadow_map_rect: [u32; 4],
            ao_maps: [u32; 4],
            drawn: [u32; 4],
            source: [u32; 4],
            /// The centre and the radius of a sphere around the posed model.
            bounding_sphere: Vec4,
            /// The corner of the grid for curvature, and the side of a cell.
            grid_corner: Vec4,
            grid_size: [u32; 4],
            /// The camera's position, or with w = 0 the direction towards it.
            eye: Vec4,
            /// In view space.
            sun_direction: Vec4,
            sun: Vec4,
            ambient: Vec4,
            /// Of the model's box at rest.
            center: Vec4,
            /// That box's sides, and the longest of them.
            extent: Vec4,
            time: f32,
            /// A pixel of the result, in the model's units.
            pixel_width: f32,
            /// A texel of the sun's depth map, in the model's units and as a depth.
            sun_texel: [f32; 2],
            /// The ground's height.
            ground: f32,
            /// The least step in depth between two surfaces that lie apart.
            depth_gap: f32,
            padding: [f32; 2],
        }

        /// A glTF material's factors.
        struct MaterialInfo {
            base_color: [f32; 4],
            emissive: [f32; 3],
            emissive_strength: f32,
            metallic: f32,
            roughness: f32,
            normal_scale: f32,
            occlusion_strength: f32,
            transmission: f32,
            cutoff: f32,
            flags: u32,
            /// Its place in the order of drawing, which decides between faces at the same depth.
            order: u32,
            /// A bit for each step of the recipe that passes it over.
            skipped_steps: [u32; 4],
            /// What its volume absorbs for each unit of thickness, and its reflectance when seen head-on.
            volume: Vec4,
            /// The factor of a glossiness map, or -1.
            glossiness: f32,
            padding: f32,
            more_padding: [f32; 2],
            /// Each layer's factor, and its map's place in the array or -1.
            extension_inputs: [Vec4; MATERIAL_EXTENSION_INPUTS],
            /// For each map and then each layer: the weights of both UV sets in u, their weights in v, and the offset.
            transforms: [Vec4; 3 * (MATERIAL_MAPS + MATERIAL_EXTENSION_INPUTS)],
        }
    }
}

#[cfg(test)]
mod tests {
    use wgpu::naga::TypeInner;

    use super::*;

    #[test]
    fn uniform_structs_are_laid_out_alike_in_both_languages() {
        let module = wgpu::naga::front::wgsl::parse_str(&structs()).unwrap();
        for (name, fields, size) in [
            ("FrameInfo", FrameInfo::fields(), size_of::<FrameInfo>()),
            ("SceneInfo", SceneInfo::fields(), size_of::<SceneInfo>()),
            (
                "MaterialInfo",
                MaterialInfo::fields(),
                size_of::<MaterialInfo>(),
            ),
        ] {
            let (_, declared) = module
                .types
                .iter()
                .find(|(_, declared)| declared.name.as_deref() == Some(name))
                .unwrap();
            let TypeInner::Struct { members, span } = &declared.inner else {
                panic!("{name} is no struct")
            };
            assert_eq!(*span as usize, size);
            assert!(
                members
                    .iter()
                    .map(|member| member.offset as usize)
                    .eq(fields.iter().map(|field| field.offset))
            );
        }
    }
}
