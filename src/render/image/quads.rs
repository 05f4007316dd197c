//! The shader of one pass over a batch of frames, and what it is told of each frame, which is a *quad*.

use std::fmt::Write;

use wgpu::{TextureFormat, TextureSampleType, TextureView};

use crate::diagnostic::Result;
use crate::effects::Step;
use crate::graph::{Function, Input, Parameters};
use crate::limits::PASS_INPUTS;
use crate::render::device::batch::{BatchTexture, Rect};
use crate::render::device::gpu::Gpu;
use crate::render::device::layouts::FIRST_INPUT_BINDING;
use crate::shader::interface::FrameInfo;
use crate::shader::linked_name;

const FRAME_TEXELS: usize = size_of::<FrameInfo>() / 16;

/// The functions to draw, each of which takes the result of the one before.
pub struct Shading<'a> {
    pub steps: &'a [Step],
    pub parameters: &'a Parameters,
    pub functions: &'a [Function],
    pub format: TextureFormat,
}

/// A texture that a pass reads.
#[derive(Clone, Copy)]
pub struct Slot<'a> {
    pub input: Input,
    pub texture: &'a BatchTexture,
    /// Whether each of its frames is centred on the canvas. Otherwise they start at the canvas's corner.
    pub is_on_canvas: bool,
    /// Whether it holds sRGB bytes with straight alpha.
    pub is_color: bool,
}

pub struct Quad<'a> {
    pub info: FrameInfo,
    pub moment: usize,
    /// Each with the index of this quad's frame in its texture, if it has one there.
    pub inputs: Vec<(Slot<'a>, Option<usize>)>,
}

impl Shading<'_> {
    pub fn label(&self) -> String {
        format!("{}: {:?}", self.steps[0].effect.name, self.functions)
    }
}

impl Slot<'_> {
    /// Whether one shader and one bind group serve both.
    fn is_like(&self, other: &Self) -> bool {
        let names_same = match (self.input, other.input) {
            (Input::Derived(one), Input::Derived(other)) => {
                (one.operation, one.plane) == (other.operation, other.plane)
            }
            (one, other) => one == other,
        };
        names_same
            && std::ptr::eq(self.texture, other.texture)
            && self.is_on_canvas == other.is_on_canvas
    }

    fn is_float(&self) -> bool {
        holds_floats(self.texture.texture.format())
    }
}

impl Quad<'_> {
    fn is_like(&self, other: &Self) -> bool {
        self.inputs.len() == other.inputs.len()
            && self
                .inputs
                .iter()
                .zip(&other.inputs)
                .all(|(one, other)| one.0.is_like(&other.0))
    }

    /// The texture of the quad's one floating-point input, or a blank.
    pub fn floats<'s>(&'s self, gpu: &'s Gpu) -> &'s TextureView {
        let found = self.inputs.iter().find(|(slot, _)| slot.is_float());
        found.map_or(&gpu.layouts.white, |(slot, _)| &slot.texture.view)
    }

    /// The texture for each unsigned integer input slot, or a blank.
    pub fn words<'s>(&'s self, gpu: &'s Gpu) -> impl Iterator<Item = &'s TextureView> {
        (0..PASS_INPUTS).map(|index| {
            let found = self.inputs.get(index).filter(|(slot, _)| !slot.is_float());
            found.map_or(&gpu.layouts.zeros, |(slot, _)| &slot.texture.view)
        })
    }

    /// The quad's data, in the order that `quad.wgsl` reads it. `drawn` is its rectangle, and `own` is for the entry point.
    pub fn texels(&self, drawn: Rect, own: [u32; 2]) -> impl Iterator<Item = [u32; 4]> {
        let inputs = self.inputs.iter().flat_map(|(slot, frame)| {
            let arguments = if let Input::Derived(request) = slot.input {
                request.arguments
            } else {
                [0.0; 4]
            };
            [
                frame.map_or([0; 4], |frame| slot.texture.rects[frame]),
                arguments.map(f32::to_bits),
            ]
        });
        let info: [[u32; 4]; FRAME_TEXELS] = bytemuck::cast(self.info);
        info.into_iter()
            .chain([drawn, [own[0], own[1], 0, 0]])
            .chain(inputs)
    }
}

fn holds_floats(format: TextureFormat) -> bool {
    format.sample_type(None, None) != Some(TextureSampleType::Uint)
}

/// The size of each quad, rounded up to a multiple of `step`.
pub fn sizes(gpu: &Gpu, quads: &[Quad], step: u32) -> Result<Vec<[u32; 2]>> {
    let size = |quad: &Quad| {
        let size = quad.info.size.map(|side| side.next_multiple_of(step));
        gpu.check_side(size[0].max(size[1])).map(|()| size)
    };
    quads.iter().map(size).collect()
}

/// Each quad with its place in `target`, in groups that can share a shader and its bindings.
pub fn groups<'q, 'a>(
    quads: &'q [Quad<'a>],
    target: &BatchTexture,
) -> Vec<Vec<(&'q Quad<'a>, Rect)>> {
    let mut groups: Vec<Vec<(&Quad, Rect)>> = Vec::new();
    for (quad, &drawn) in quads.iter().zip(&target.rects) {
        match groups.iter_mut().find(|group| group[0].0.is_like(quad)) {
            Some(group) => group.push((quad, drawn)),
            None => groups.push(vec![(quad, drawn)]),
        }
    }
    groups
}

/// `quad.wgsl`, the functions that the prelude leaves to an executor, and the `fn draw_texel` that an entry point calls.
pub fn wgsl(shading: &Shading, quad: &Quad) -> String {
    let (slots, info) = (
        Vec::from_iter(quad.inputs.iter().map(|&(slot, _)| slot)),
        &quad.info,
    );
    let quad_texels = FRAME_TEXELS + 2 + 2 * slots.len();
    let constants =
        format!("const FRAME_TEXELS = {FRAME_TEXELS}u; const QUAD_TEXELS = {quad_texels}u;\n");
    let call = shading
        .functions
        .iter()
        .fold(String::new(), |argument, function| match function {
            Function::Prelude(name) => format!("{name}({argument})"),
            Function::Own(step, name) => format!("{}({argument})", linked_name(*step, name)),
        });
    let (result, convert) = if holds_floats(shading.format) {
        ("vec4f", "encode_color")
    } else {
        ("vec4u", "bitcast<vec4u>")
    };
    // `shrink` and `samples` bound loops, so they are written as constants for the compiler to unroll. Blur passes do not
    // use `shrink`.
    let shrink = if shading.functions[0] == Function::Prelude("enter") {
        info.shrink
    } else {
        1
    };
    let draw = format!(
        "alias Texel = {result};
        fn draw_texel() -> Texel {{
            read_frame(); frame.shrink = {shrink}; frame.samples = {};
            let result = {call}; check_loops(); return {convert}(result);
        }}\n",
        info.samples
    );
    [
        &constants,
        include_str!("quad.wgsl"),
        &read_frame(),
        &host_functions(&slots),
        &draw,
    ]
    .concat()
}

fn read_frame() -> String {
    let mut text = String::from("fn read_frame() {\n");
    for field in FrameInfo::fields() {
        let length = field
            .wgsl_type
            .strip_prefix("vec")
            .and_then(|rest| rest[..1].parse().ok())
            .unwrap_or(1);
        let swizzle = &"xyzw"[field.offset % 16 / 4..][..length];
        let _ = writeln!(
            text,
            "frame.{} = bitcast<{}>(quad_texel({}u).{swizzle});",
            field.name,
            field.wgsl_type,
            field.offset / 16
        );
    }
    text + "}\n"
}

fn host_functions(slots: &[Slot]) -> String {
    let (mut textures, mut loads, mut derivations) = (String::new(), String::new(), String::new());
    for (index, slot) in slots.iter().enumerate() {
        let number = match slot.input {
            Input::Plane(plane) => plane.to_string(),
            Input::Derived(request) => {
                let (operation, plane) = (request.operation, request.plane);
                let _ = writeln!(
                    derivations,
                    "if operation == {operation} && plane == {plane} {{ best = nearer_input(best, {index}u, arguments); }}"
                );
                format!("PLANE_FIRST_DERIVED + {index}")
            }
        };
        let _ = writeln!(
            textures,
            "@group(0) @binding({}) var input{index}: texture_2d<u32>;",
            FIRST_INPUT_BINDING + index
        );
        let texel = match (slot.is_float(), slot.is_color) {
            (true, _) => "bitcast<vec4u>(textureLoad(source_texture, place.xy, 0))".into(),
            (_, true) => format!("decode_color(textureLoad(input{index}, place.xy, 0))"),
            _ => format!("textureLoad(input{index}, place.xy, 0)"),
        };
        let place = format!("input_place({index}u, at, {})", slot.is_on_canvas);
        let _ = writeln!(
            loads,
            "if plane == {number} {{ let place = {place}; words = select(vec4u(), {texel}, place.z == 1); }}"
        );
    }
    format!(
        "{textures}fn host_load(plane: i32, at: vec2i) -> vec4u {{\nvar words = vec4u();\n{loads}return words;\n}}
        fn host_derive(operation: i32, plane: i32, arguments: vec4f) -> Derived {{\nvar best = Derived(-1, arguments);\n{derivations}return best;\n}}\n"
    )
}
