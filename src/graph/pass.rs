//! One plane's functions, lowered, with what their code proves: what they read, and what they depend on.

use std::mem::offset_of;

use wgpu::naga::Span;

use super::derived::Request;
use super::{Extent, Setup, Stage, Unbuilt};
use crate::dataflow::{
    self, Channel, Dataflow, Host, Id, LOOKUPS, Node, Op, SHORT_TABLE, Shader, Step, Uses, Varies,
    X, Y,
};
use crate::diagnostic::Diagnostic;
use crate::shader::interface::{FrameInfo, PLANE_FIRST_DERIVED, STYLE_ALPHA_IS_COVERAGE};
use crate::shader::linked_name;

/// A pass's uniforms are the words of a [`FrameInfo`], and then those of its stage's parameters.
const FRAME_WORDS: usize = size_of::<FrameInfo>() / 4;
const TIME: usize = offset_of!(FrameInfo, time) / 4;
const PEAK_ALPHA: usize = offset_of!(FrameInfo, peak_alpha) / 4;
const HAS_HAZE: usize = offset_of!(FrameInfo, has_haze) / 4;
const CANVAS: usize = offset_of!(FrameInfo, canvas) / 4;
const SIZE: usize = offset_of!(FrameInfo, size) / 4;

#[derive(Clone, Debug, PartialEq)]
pub enum Function {
    Prelude(&'static str),
    /// A function of one of the stage's steps.
    Own(usize, String),
}

/// A plane, as a shader names it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    /// One of the `PLANE_` numbers.
    Plane(u32),
    Derived(Request),
}

pub struct Read {
    pub input: Input,
    /// The number that [`Channel::input`] has for it.
    pub index: u8,
    /// A bit for each channel that is read.
    pub channels: u8,
}

pub struct Pass {
    pub flow: Dataflow,
    /// For each channel of the plane that is read, that channel's index and its value.
    pub results: Vec<(u8, Id)>,
    pub uses: Uses,
    pub reads: Vec<Read>,
    pub reads_lookups: bool,
    /// Whether it asks about the alpha of its stage's source, and whether it asks if that has haze.
    pub reads_summary: bool,
    pub reads_haze: bool,
    /// The members that do not depend on the frame.
    pub fixed: FrameInfo,
    /// The uniforms that it uses and that change over time.
    moving: Vec<usize>,
}

/// What a pass is lowered for.
pub struct Subject<'a> {
    pub setup: &'a Setup,
    pub stage: &'a Stage,
    pub functions: &'a [Function],
    pub channels: u8,
    pub extent: Extent,
    pub arguments: [f32; 4],
    /// Whether an input has this pass's own extent.
    pub is_aligned: &'a dyn Fn(Input) -> bool,
}

struct Bindings<'a> {
    subject: &'a Subject<'a>,
    /// The moment whose time and parameters are constants. Without one, those that change are uniforms.
    moment: Option<usize>,
    fixed: FrameInfo,
    /// The first has the index after [`LOOKUPS`].
    inputs: Vec<Input>,
    /// Whether a blur or a distance was asked for with arguments that are not known until there is a frame.
    has_unknown_request: bool,
}

impl Pass {
    /// The pass for one moment, or for all of them. `None` if that takes a pass for each moment.
    pub fn new(subject: &Subject, moment: Option<usize>) -> Result<Option<Self>, Unbuilt> {
        let Subject { setup, stage, .. } = *subject;
        let fixed = FrameInfo {
            arguments: subject.arguments,
            resolution: setup.resolution,
            reach: stage.steps[0].reach(&setup.times) as f32,
            shrink: subject.extent.shrink[0] as i32,
            samples: setup.samples.max(1) as i32,
            style: stage.style,
            pixel_side: setup.pixel_side.max(1) as f32,
            ..FrameInfo::default()
        };
        let mut bindings = Bindings {
            subject,
            moment,
            fixed,
            inputs: Vec::new(),
            has_unknown_request: false,
        };
        let lowered = dataflow::lower(&subject.shaders(), &mut bindings, setup.optimizations);
        let (flow, values) = match lowered {
            Err(_) if bindings.has_unknown_request && moment.is_none() => return Ok(None),
            Err(_) if bindings.has_unknown_request && setup.canvas.is_none() => {
                return Err(Unbuilt::NeedsCanvas);
            }
            Err(failure) => {
                return Err(Unbuilt::Error(stage.error_at(
                    failure.shader,
                    &failure.spans,
                    failure.message,
                )));
            }
            Ok(lowered) => lowered,
        };
        let results: Vec<(u8, Id)> = (0..)
            .zip(values)
            .filter(|(channel, _)| subject.channels >> channel & 1 != 0)
            .collect();
        let uses = Uses::of(&flow, &Vec::from_iter(results.iter().map(|&(_, id)| id)));

        let (mut channels, mut uniforms) = (vec![0; bindings.inputs.len() + 1], Vec::new());
        for node in uses.used().map(|id| flow.node(id)) {
            if let Some(Channel { input, index }) = node.channel() {
                channels[usize::from(input)] |= 1 << index;
            } else if let Node::Uniform(word) = node {
                uniforms.push(word as usize);
            }
        }
        let moving: Vec<usize> = uniforms
            .iter()
            .copied()
            .filter(|&word| word == TIME || word >= FRAME_WORDS)
            .collect();
        // A loop that a keyframed length bounds is several times faster when it is unrolled for each length.
        let has_loop = flow.steps.iter().any(|step| matches!(step, Step::Loop(..)));
        if has_loop && moment.is_none() && moving.iter().any(|&word| word != TIME) {
            return Ok(None);
        }
        let reads = (1..).zip(bindings.inputs).map(|(index, input)| Read {
            input,
            index,
            channels: channels[usize::from(index)],
        });
        Ok(Some(Self {
            reads: reads.filter(|read| read.channels != 0).collect(),
            reads_lookups: channels[usize::from(LOOKUPS)] != 0,
            reads_summary: uniforms.contains(&PEAK_ALPHA) || uniforms.contains(&HAS_HAZE),
            reads_haze: uniforms.contains(&HAS_HAZE),
            flow,
            results,
            uses,
            fixed,
            moving,
        }))
    }

    /// The values at a moment of all that it uses and that changes over time.
    pub(super) fn moving_values(&self, setup: &Setup, stage: &Stage, moment: usize) -> Vec<u32> {
        let value = |&word: &usize| match word {
            TIME => setup.times[moment].to_bits(),
            _ => stage.parameters.at(moment)[word - FRAME_WORDS],
        };
        self.moving.iter().map(value).collect()
    }
}

impl Subject<'_> {
    /// The functions, grouped by the module that they are called in. A step's module also holds the prelude.
    fn shaders(&self) -> Vec<Shader<'_>> {
        let shader = |step: usize| Shader {
            module: &self.stage.steps[step].effect.analysis().module,
            functions: Vec::new(),
        };
        let mut shaders = vec![shader(0)];
        for function in self.functions {
            let name = match function {
                Function::Prelude(name) => (*name).to_owned(),
                Function::Own(step, name) => {
                    shaders.extend((shaders.len()..=*step).map(shader));
                    linked_name(0, name)
                }
            };
            shaders
                .last_mut()
                .expect("there is a first")
                .functions
                .push(name);
        }
        shaders
    }
}

impl Stage {
    /// An error at the first of `spans` that lies in the text of a step's shader.
    pub fn error_at(&self, step: usize, spans: &[Span], message: String) -> Diagnostic {
        let effect = &self.steps[step].effect;
        let error = Diagnostic::new(message).in_file(&effect.name);
        match spans
            .iter()
            .find_map(|&span| effect.analysis().place(&effect.text, span))
        {
            Some(place) => error.at(&effect.text, place),
            None => error,
        }
    }
}

impl Bindings<'_> {
    fn frame_word(&self, word: usize) -> Node {
        let Subject {
            setup,
            stage,
            extent,
            ..
        } = *self.subject;
        let is_in =
            |offset: usize, length: usize| (offset / 4..offset / 4 + length).contains(&word);
        // From `resolution` to `pixel_side`.
        let is_fixed = is_in(offset_of!(FrameInfo, arguments), 4)
            || is_in(offset_of!(FrameInfo, resolution), 6);
        let canvas = setup
            .canvas
            .as_ref()
            .map(|(size, growths)| size.map(|side| side + 2 * growths[stage.first_step]));
        let is_coverage = stage.style & STYLE_ALPHA_IS_COVERAGE != 0;
        match (word, self.moment, canvas) {
            _ if is_fixed => {
                Node::Constant(bytemuck::cast_slice(bytemuck::bytes_of(&self.fixed))[word])
            }
            (TIME, Some(moment), _) => Node::Constant(setup.times[moment].to_bits()),
            (PEAK_ALPHA, ..) if is_coverage => Node::Constant(1f32.to_bits()),
            (HAS_HAZE, ..) if is_coverage => Node::Constant(0),
            (.., Some(canvas)) if is_in(4 * CANVAS, 2) => Node::Constant(canvas[word - CANVAS]),
            (.., Some(canvas)) if is_in(4 * SIZE, 2) => {
                Node::Constant(extent.of(canvas)[word - SIZE])
            }
            _ => Node::Uniform(word as u32),
        }
    }

    fn index_of(&mut self, input: Input) -> Result<usize, String> {
        if !self.inputs.contains(&input) {
            self.inputs.push(input);
        }
        // Many more than a pass may read are allowed here, since the code that loads them may turn out to be unused.
        let index = self
            .inputs
            .iter()
            .position(|&known| known == input)
            .filter(|&index| index < 31);
        index.ok_or_else(super::build::too_many_inputs)
    }

    fn load(&mut self, flow: &mut Dataflow, plane: Id, at: [Id; 2]) -> Result<Vec<Id>, String> {
        let plane = flow
            .constant(plane)
            .ok_or("which plane is read must be the same for every pixel")?;
        let derived = plane
            .checked_sub(PLANE_FIRST_DERIVED)
            .and_then(|index| self.inputs.get(index as usize).copied());
        let input = derived.unwrap_or(Input::Plane(plane));
        let (number, is_aligned) = (
            self.index_of(input)? as u8 + 1,
            (self.subject.is_aligned)(input),
        );
        Ok((0..4)
            .map(|index| {
                flow.load(
                    Channel {
                        input: number,
                        index,
                    },
                    at,
                    is_aligned,
                )
            })
            .collect())
    }

    fn lookup(&self, flow: &mut Dataflow, at: [Id; 2]) -> Vec<Id> {
        let lookups = &self.subject.stage.parameters.lookups;
        match at.map(|id| flow.constant(id)) {
            [Some(x), Some(y)] => lookups.texel([x, y]).map(|value| flow.float(value)).into(),
            // A ramp or a palette is one short row. The item after its end is the zero that lies outside the picture.
            [None, Some(y)] if lookups.size[0] < SHORT_TABLE as u32 => {
                let row = |channel: usize| {
                    (0..=lookups.size[0])
                        .map(|x| lookups.texel([x, y])[channel].to_bits())
                        .collect()
                };
                (0..4)
                    .map(|channel| flow.table(row(channel), at[0]))
                    .collect()
            }
            _ => (0..4)
                .map(|index| {
                    flow.load(
                        Channel {
                            input: LOOKUPS,
                            index,
                        },
                        at,
                        false,
                    )
                })
                .collect(),
        }
    }

    fn derive(&mut self, flow: &mut Dataflow, ids: &[Id]) -> Result<Vec<Id>, String> {
        let constants: Option<Vec<u32>> = ids.iter().map(|&id| flow.constant(id)).collect();
        let Some(&[operation, plane, a, b, c, d]) = constants.as_deref() else {
            self.has_unknown_request = ids.iter().all(|&id| flow.varies(id) == Varies::Never);
            return Err("a blur's radius, and a distance's range and brush, must be the same for every pixel; \
                they may depend on parameters, `pixel.time` and `pixel.size`"
                .into());
        };
        let arguments = [a, b, c, d].map(|bits| {
            Some(f32::from_bits(bits))
                .filter(|number| number.is_finite())
                .unwrap_or(0.0)
        });
        let index = self.index_of(Input::Derived(Request {
            operation,
            plane,
            arguments,
        }))?;
        let plane = flow.word(PLANE_FIRST_DERIVED + index as u32);
        Ok([plane]
            .into_iter()
            .chain(arguments.map(|number| flow.float(number)))
            .collect())
    }
}

impl Host for Bindings<'_> {
    fn global(&mut self, shader: usize, name: &str, word: usize) -> Option<Node> {
        let parameters = &self.subject.stage.parameters;
        match name {
            "here" => Some(Node::Coordinate(word as u8)),
            "frame" => Some(self.frame_word(word)),
            "params" => {
                let word = parameters.starts[shader] + word;
                Some(match self.moment {
                    None if parameters.moves(word) => Node::Uniform((FRAME_WORDS + word) as u32),
                    moment => Node::Constant(parameters.at(moment.unwrap_or(0))[word]),
                })
            }
            _ => None,
        }
    }

    fn constant(&self, shader: usize, name: &str) -> Option<u32> {
        let mut constants = self.subject.stage.parameters.constants[shader].iter();
        constants
            .find(|(own, _)| linked_name(0, own) == name)
            .map(|&(_, value)| value)
    }

    fn intrinsic(
        &mut self,
        flow: &mut Dataflow,
        name: &str,
        arguments: &[Id],
    ) -> Option<Result<Vec<Id>, String>> {
        match (name, arguments) {
            ("host_load", &[plane, x, y]) => Some(self.load(flow, plane, [x, y])),
            ("host_lookup", &[x, y]) => Some(Ok(self.lookup(flow, [x, y]))),
            ("host_derive", _) => Some(self.derive(flow, arguments)),
            _ => None,
        }
    }

    fn on_canvas(&mut self, flow: &mut Dataflow) -> Id {
        let [across, down] = [(X, SIZE), (Y, SIZE + 1)].map(|(coordinate, word)| {
            let side = flow.add(self.frame_word(word));
            flow.op2(Op::ULess, coordinate, side)
        });
        flow.op2(Op::And, across, down)
    }
}
