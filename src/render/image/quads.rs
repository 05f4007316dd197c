//! One draw of a pass over a batch of frames.
//!
//! Each frame is an instanced quad. What its shader is told lies in a texture, which needs no storage buffer, since OpenGL 3.3 has none.

use std::fmt::Write;

use wgpu::{BindingResource, TextureFormat, TextureSampleType};

use crate::diagnostic::Result;
use crate::effects::Step;
use crate::graph::{Function, Input, Parameters};
use crate::limits::PASS_INPUTS;
use crate::render::device::batch::{BatchTexture, Rect};
use crate::render::device::gpu::Gpu;
use crate::render::device::layouts::{FIRST_INPUT_BINDING, bind_group};
use crate::render::device::pipelines::PipelineDescription;
use crate::render::device::program::Program;
use crate::render::device::render_targets::RenderTargets;
use crate::shader::interface::FrameInfo;
use crate::shader::linked_name;

const FRAME_TEXELS: usize = size_of::<FrameInfo>() / 16;
/// The width of the texture of quads.
const QUAD_ROW: usize = 1024;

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

    /// In the order that `quad.wgsl` reads them.
    fn texels(&self, drawn: Rect, [width, height]: [u32; 2]) -> impl Iterator<Item = [u32; 4]> {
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
            .chain([drawn, [width, height, 0, 0]])
            .chain(inputs)
    }
}

fn holds_floats(format: TextureFormat) -> bool {
    format.sample_type(None, None) != Some(TextureSampleType::Uint)
}

/// Draws to a new texture, with a frame of [`FrameInfo::size`] for each quad.
pub fn draw(gpu: &Gpu, shading: &Shading, quads: &[Quad]) -> Result<BatchTexture> {
    let label = format!("{}: {:?}", shading.steps[0].effect.name, shading.functions);
    // Derivatives are taken within blocks of 2 x 2, so each frame starts on such a block.
    let sizes: Vec<[u32; 2]> = quads
        .iter()
        .map(|quad| quad.info.size.map(|side| side.next_multiple_of(2)))
        .collect();
    sizes
        .iter()
        .try_for_each(|size| gpu.check_side(size[0].max(size[1])))?;
    let mut target = BatchTexture::new(gpu, &label, shading.format, &sizes);
    for (rect, quad) in target.rects.iter_mut().zip(quads) {
        rect[2..].copy_from_slice(&quad.info.size);
    }
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (index, quad) in quads.iter().enumerate() {
        match groups
            .iter_mut()
            .find(|group| quads[group[0]].is_like(quad))
        {
            Some(group) => group.push(index),
            None => groups.push(vec![index]),
        }
    }
    for (order, mut group) in groups.into_iter().enumerate() {
        group.sort_by_key(|&index| quads[index].moment);
        let placed: Vec<_> = group
            .iter()
            .map(|&index| (&quads[index], target.rects[index]))
            .collect();
        let targets = RenderTargets {
            colors: &[&target],
            keeps_first: order > 0,
            ..RenderTargets::default()
        };
        draw_alike(gpu, shading, &placed, &targets, &label)?;
    }
    Ok(target)
}

fn draw_alike(
    gpu: &Gpu,
    shading: &Shading,
    quads: &[(&Quad, Rect)],
    targets: &RenderTargets,
    label: &str,
) -> Result<()> {
    let first = quads[0].0;
    let slots: Vec<Slot> = first.inputs.iter().map(|&(slot, _)| slot).collect();
    let program = Program::new(
        gpu,
        shading.steps,
        shading.parameters,
        &entry_points(shading, &slots, &first.info),
        first.info.resolution,
    )?;
    let pipeline = program.pipeline(PipelineDescription {
        vertex: "vs_quad",
        fragment: Some("fs_quad"),
        targets: vec![shading.format],
        reads_planes: true,
        ..PipelineDescription::default()
    })?;

    let mut texels: Vec<[u32; 4]> = quads
        .iter()
        .flat_map(|&(quad, drawn)| quad.texels(drawn, targets.colors[0].size()))
        .collect();
    texels.resize(texels.len().next_multiple_of(QUAD_ROW), [0; 4]);
    let size = [QUAD_ROW as u32, (texels.len() / QUAD_ROW) as u32];
    let infos = BatchTexture::upload(
        gpu,
        "quads",
        TextureFormat::Rgba32Uint,
        &[(size, bytemuck::cast_slice(&texels))],
    );

    let layouts = &gpu.layouts;
    let floats = slots
        .iter()
        .find(|slot| slot.is_float())
        .map_or(&layouts.white, |slot| &slot.texture.view);
    let words = |index: usize| {
        slots
            .get(index)
            .filter(|slot| !slot.is_float())
            .map_or(&layouts.zeros, |slot| &slot.texture.view)
    };
    let views = [&program.lookups.view, floats, &infos.view]
        .into_iter()
        .chain((0..PASS_INPUTS).map(words));
    let resources =
        std::iter::once(program.uniforms.resource()).chain(views.map(BindingResource::TextureView));
    let group = bind_group(&gpu.device, "planes", &layouts.planes, resources);
    targets.draw(gpu, label, |pass, _| {
        program.start(pass);
        let mut start = 0;
        for run in quads
            .chunk_by(|one, next| program.offset(one.0.moment) == program.offset(next.0.moment))
        {
            pass.set_bind_group(0, &group, &[program.offset(run[0].0.moment)]);
            pipeline.set(pass);
            pass.draw(0..6, start..start + run.len() as u32);
            start += run.len() as u32;
        }
    });
    Ok(())
}

/// `quad.wgsl`, with the functions that the prelude leaves to an executor, and the fragment shader.
fn entry_points(shading: &Shading, slots: &[Slot], info: &FrameInfo) -> String {
    let quad_texels = FRAME_TEXELS + 2 + 2 * slots.len();
    let constants = format!(
        "const FRAME_TEXELS = {FRAME_TEXELS}u; const QUAD_TEXELS = {quad_texels}u; const QUAD_ROW = {QUAD_ROW}u;\n"
    );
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
    // These two bound loops, which a compiler can then unroll. The parts of a blur do not use the first.
    let shrink = if shading.functions[0] == Function::Prelude("enter") {
        info.shrink
    } else {
        1
    };
    let fragment = format!(
        "@fragment fn fs_quad(in: QuadVertex) -> @location(0) {result} {{
            begin_quad(in); frame.shrink = {shrink}; frame.samples = {};
            let result = {call}; check_loops(); return {convert}(result);
        }}\n",
        info.samples
    );
    [
        &constants,
        include_str!("quad.wgsl"),
        &read_frame(),
        &host_functions(slots),
        &fragment,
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
