//! Builds a graph from its result backwards, so that it has only the planes, channels and moments that something reads.

use std::collections::{BTreeMap, HashMap};

use super::derived::Request;
use super::lookups::Pictures;

use super::pass::{Function, Input, Pass, Subject};
use super::source::Given;
use super::stages::stages;
use super::{Extent, Graph, Kind, Plane, Setup, Stage, Unbuilt, Version, Wire};
use crate::diagnostic::Diagnostic;
use crate::effects::Step;
use crate::limits::PASS_INPUTS;
use crate::shader;
use crate::shader::interface::{
    PLANE_AUX, PLANE_BEFORE_PREVIOUS, PLANE_FIRST_PASS, PLANE_ORIGINAL, PLANE_PREVIOUS,
    PLANE_RANKED,
};

/// Names a plane. Each plane sorts after all that it reads.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Name {
    Given(Given),
    InStage(usize, Slot),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Slot {
    /// Of the stage's source.
    Summary,
    /// One of the planes that belong to one of the `PLANE_` numbers.
    Numbered(u32, Form),
    Result,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Pass,
    Ranks,
    /// A part of a blur or a distance transform. `request` counts those of the same plane and operation at one moment.
    Part {
        operation: u32,
        request: usize,
        position: usize,
    },
}

/// What later planes read of a plane.
#[derive(Default)]
struct Demand {
    channels: u8,
    /// By moment, with the request that the plane is then part of.
    moments: BTreeMap<usize, Option<Request>>,
}

/// A plane at one moment, before equal moments are joined.
#[derive(Default)]
struct Draft {
    version: Version,
    inputs: Vec<Name>,
    summary: Option<Name>,
}

struct Builder<'a> {
    setup: &'a Setup,
    stages: &'a [Stage],
    pending: BTreeMap<Name, Demand>,
    /// By stage, plane, operation and moment.
    requests: HashMap<(usize, u32, u32, usize), Vec<Request>>,
}

impl From<Wire> for Name {
    fn from(wire: Wire) -> Self {
        match wire {
            Wire::Given(given) => Self::Given(given),
            Wire::Stage(stage) => Self::InStage(stage, Slot::Result),
        }
    }
}

impl From<Diagnostic> for Unbuilt {
    fn from(error: Diagnostic) -> Self {
        Self::Error(error)
    }
}

pub fn too_many_inputs() -> String {
    format!(
        "one function is limited to reading {PASS_INPUTS} planes: the source, the original, passes, and each distinct blur and distance"
    )
}

impl Graph {
    /// `steps` must not be empty.
    pub fn new(steps: &[Step], pictures: &Pictures, setup: Setup) -> Result<Self, Unbuilt> {
        let stages = stages(steps, pictures, &setup)?;
        let mut builder = Builder {
            setup: &setup,
            stages: &stages,
            pending: BTreeMap::new(),
            requests: HashMap::new(),
        };
        for moment in 0..setup.times.len() {
            builder.demand(
                Name::InStage(stages.len() - 1, Slot::Result),
                0b1111,
                moment,
                None,
            );
        }
        let mut drafted = Vec::new();
        while let Some((name, demand)) = builder.pending.pop_last() {
            drafted.push((name, builder.draft(name, &demand)?));
        }
        let names: Vec<Name> = drafted.iter().rev().map(|&(name, _)| name).collect();
        let mut graph = Self {
            setup,
            stages,
            planes: Vec::new(),
        };
        for (_, (plane, drafts)) in drafted.into_iter().rev() {
            graph.add(plane, drafts, &names);
        }
        Ok(graph)
    }

    /// Gives a plane one version for each distinct combination of its pass, its moving values and its inputs' versions.
    fn add(&mut self, mut plane: Plane, drafts: Vec<Draft>, names: &[Name]) {
        let index = |name: &Name| names.binary_search(name).expect("every input is drafted");
        let mut known = HashMap::new();
        for Draft {
            version,
            inputs,
            summary,
        } in drafts
        {
            let moment = version.moment;
            let version = Version {
                inputs: inputs.iter().map(index).collect(),
                summary: summary.as_ref().map(index),
                ..version
            };
            // Over time, a pattern is ranked on one frame alone, so its ranks do not change when only the picture does.
            let counted = if plane.kind == Kind::Ranks {
                &version.inputs[..1]
            } else {
                &version.inputs[..]
            };
            let inputs = counted
                .iter()
                .chain(&version.summary)
                .map(|&input| (input, self.planes[input].version_at[moment]));
            let values = plane.stage.zip(plane.passes.get(version.pass));
            let values = values
                .map(|(stage, pass)| pass.moving_values(&self.setup, &self.stages[stage], moment));
            let apart = (!self.setup.optimizations.share_moments).then_some(moment);
            let key = (version.pass, Vec::from_iter(inputs), values, apart);
            plane.version_at[moment] = Some(*known.entry(key).or_insert_with(|| {
                plane.versions.push(version);
                plane.versions.len() - 1
            }));
        }
        self.planes.push(plane);
    }
}

impl Builder<'_> {
    fn demand(&mut self, name: Name, channels: u8, moment: usize, request: Option<Request>) {
        let demand = self.pending.entry(name).or_default();
        demand.channels |= channels;
        demand.moments.insert(moment, request);
    }

    fn source_of(&self, stage: usize) -> Name {
        self.stages[stage].wires[0].1.into()
    }

    /// The shader's own pass that has one of the `PLANE_` numbers.
    fn pass_of(&self, stage: usize, plane: u32) -> Option<&shader::Pass> {
        let passes = &self.stages[stage].steps[0].effect.analysis().passes;
        passes.get(plane.checked_sub(PLANE_FIRST_PASS)? as usize)
    }

    /// The plane that a stage's shader means by a number, and its extent.
    fn numbered(&self, stage: usize, plane: u32) -> Option<(Name, Option<Extent>)> {
        let wired = self.stages[stage]
            .wires
            .iter()
            .find(|(number, _)| *number == plane);
        Some(match plane {
            _ if let Some(&(_, wire)) = wired => (wire.into(), Some(Extent::CANVAS)),
            PLANE_ORIGINAL => (Name::Given(Given::Art), Some(Extent::CANVAS)),
            PLANE_AUX => (Name::Given(Given::Aux), None),
            _ => {
                let pass = self.pass_of(stage, plane)?;
                let form = if pass.is_ranked {
                    Form::Ranks
                } else {
                    Form::Pass
                };
                (
                    Name::InStage(stage, Slot::Numbered(plane, form)),
                    Some(Extent {
                        shrink: [pass.shrink; 2],
                        margin: 0,
                    }),
                )
            }
        })
    }

    /// The plane that an input of `reader` is, and its extent. `own` is the request that the reader is part of.
    /// A derived plane's name has the request 0, whichever it will have.
    fn resolve(
        &self,
        reader: Name,
        own: Option<Request>,
        input: Input,
    ) -> Option<(Name, Option<Extent>)> {
        let Name::InStage(stage, slot) = reader else {
            return None;
        };
        let part = |request: Request, number: usize, part: &super::derived::Part| {
            let form = Form::Part {
                operation: request.operation,
                request: number,
                position: part.position,
            };
            (
                Name::InStage(stage, Slot::Numbered(request.plane, form)),
                Some(part.extent),
            )
        };
        match (input, own, slot) {
            (Input::Derived(request), ..) => self.numbered(stage, request.plane).and(Some(part(
                request,
                0,
                request.parts().last()?,
            ))),
            (
                Input::Plane(back @ (PLANE_PREVIOUS | PLANE_BEFORE_PREVIOUS)),
                Some(own),
                Slot::Numbered(
                    _,
                    Form::Part {
                        request, position, ..
                    },
                ),
            ) => {
                let parts = own.parts();
                let mut earlier = parts.iter().rev().filter(|part| part.position < position);
                match earlier.nth(usize::from(back == PLANE_BEFORE_PREVIOUS)) {
                    Some(earlier) => Some(part(own, request, earlier)),
                    None => self.numbered(stage, own.plane),
                }
            }
            (Input::Plane(plane), ..) => self.numbered(stage, plane),
        }
    }

    fn draft(&mut self, name: Name, demand: &Demand) -> Result<(Plane, Vec<Draft>), Unbuilt> {
        let (kind, stage) = match name {
            Name::Given(given) => (Kind::Given(given), None),
            Name::InStage(stage, Slot::Summary) => (Kind::Summary, Some(stage)),
            Name::InStage(stage, Slot::Numbered(_, Form::Ranks)) => (Kind::Ranks, Some(stage)),
            Name::InStage(stage, slot) => {
                let request = demand.moments.values().find_map(|&request| request);
                (
                    Kind::Drawn(self.functions(stage, slot, request)),
                    Some(stage),
                )
            }
        };
        let version_at = vec![None; self.setup.times.len()];
        let mut plane = Plane {
            kind,
            stage,
            channels: demand.channels,
            passes: Vec::new(),
            versions: Vec::new(),
            version_at,
        };
        let (mut drafts, mut lowered) = (Vec::new(), HashMap::new());
        for (&moment, &request) in &demand.moments {
            let reading = |inputs: Vec<(Name, u8)>, this: &mut Self| {
                inputs
                    .iter()
                    .for_each(|&(input, channels)| this.demand(input, channels, moment, None));
                let inputs = inputs.into_iter().map(|(input, _)| input).collect();
                Draft {
                    version: Version {
                        moment,
                        ..Version::default()
                    },
                    inputs,
                    summary: None,
                }
            };
            const RED: u8 = 0b0001;
            const ALPHA: u8 = 0b1000;
            drafts.push(match name {
                Name::Given(_) => reading(Vec::new(), self),
                Name::InStage(stage, Slot::Summary) => {
                    reading(vec![(self.source_of(stage), ALPHA)], self)
                }
                Name::InStage(stage, Slot::Numbered(number, Form::Ranks)) => {
                    let pattern = Name::InStage(stage, Slot::Numbered(number, Form::Pass));
                    let ranked = self
                        .numbered(stage, PLANE_RANKED)
                        .map_or(self.source_of(stage), |(name, _)| name);
                    reading(vec![(pattern, RED), (ranked, ALPHA)], self)
                }
                Name::InStage(stage, slot) => {
                    let version =
                        self.lower(stage, slot, (moment, request), &mut plane, &mut lowered)?;
                    self.connect(stage, name, request, &plane.passes[version.pass], version)?
                }
            });
        }
        Ok((plane, drafts))
    }

    fn functions(&self, stage: usize, slot: Slot, request: Option<Request>) -> Vec<Function> {
        use Function::{Own, Prelude};
        match (slot, request) {
            (Slot::Numbered(_, Form::Part { position, .. }), Some(request)) => {
                let parts = request.parts().into_iter();
                parts
                    .filter(|part| part.position == position)
                    .map(|part| Prelude(part.function))
                    .collect()
            }
            (Slot::Numbered(plane, _), _) => {
                let pass = self
                    .pass_of(stage, plane)
                    .expect("only a pass is drawn under its own number");
                vec![Prelude("enter"), Own(0, pass.name.clone())]
            }
            _ => {
                let step = |step| {
                    [
                        Prelude(if step == 0 { "enter" } else { "enter_with" }),
                        Own(step, "image".into()),
                        Prelude("leave"),
                    ]
                };
                (0..self.stages[stage].steps.len()).flat_map(step).collect()
            }
        }
    }

    /// Finds or makes the pass that a plane runs at a moment. `lowered` remembers what has been tried.
    fn lower(
        &self,
        stage: usize,
        slot: Slot,
        (moment, request): (usize, Option<Request>),
        plane: &mut Plane,
        lowered: &mut HashMap<([u32; 4], Option<usize>), Option<usize>>,
    ) -> Result<Version, Unbuilt> {
        let Kind::Drawn(functions) = &plane.kind else {
            unreachable!("the caller has checked")
        };
        let extent = match (slot, request) {
            (Slot::Numbered(_, Form::Part { position, .. }), Some(request)) => request
                .parts()
                .iter()
                .find(|part| part.position == position)
                .map(|part| part.extent),
            (Slot::Numbered(plane, _), _) => {
                self.numbered(stage, plane).and_then(|(_, extent)| extent)
            }
            _ => None,
        };
        let (extent, arguments) = (
            extent.unwrap_or_default(),
            request.map_or([0.0; 4], |request| request.arguments),
        );
        let is_aligned = |input| {
            self.resolve(Name::InStage(stage, slot), request, input)
                .is_some_and(|(_, other)| other == Some(extent))
        };
        let subject = Subject {
            setup: self.setup,
            stage: &self.stages[stage],
            functions,
            channels: plane.channels,
            extent,
            arguments,
            is_aligned: &is_aligned,
        };
        for fixed_moment in [None, Some(moment)] {
            let key = (arguments.map(f32::to_bits), fixed_moment);
            if let std::collections::hash_map::Entry::Vacant(entry) = lowered.entry(key) {
                let pass = Pass::new(&subject, fixed_moment)?;
                entry.insert(pass.is_some().then_some(plane.passes.len()));
                plane.passes.extend(pass);
            }
            if let Some(pass) = lowered[&key] {
                return Ok(Version {
                    moment,
                    pass,
                    extent,
                    ..Version::default()
                });
            }
        }
        unreachable!("a pass for one moment is always made")
    }

    /// Demands all that a pass reads at the moment of `version`.
    fn connect(
        &mut self,
        stage: usize,
        name: Name,
        own: Option<Request>,
        pass: &Pass,
        version: Version,
    ) -> Result<Draft, Diagnostic> {
        let (moment, mut inputs) = (version.moment, Vec::new());
        if pass.reads.len() > PASS_INPUTS {
            return Err(self.error_in(name, too_many_inputs()));
        }
        for read in &pass.reads {
            let earlier = self
                .resolve(name, own, read.input)
                .map(|(input, _)| input)
                .filter(|&input| input < name);
            let mut input = earlier.ok_or_else(|| {
                self.error_in(name, "a pass can read only the passes above it".into())
            })?;
            let mut request = None;
            if let Name::InStage(
                _,
                Slot::Numbered(
                    _,
                    Form::Part {
                        request: number, ..
                    },
                ),
            ) = &mut input
            {
                request = own;
                if let Input::Derived(wanted) = read.input {
                    let known = self
                        .requests
                        .entry((stage, wanted.plane, wanted.operation, moment))
                        .or_default();
                    *number = known
                        .iter()
                        .position(|&other| other == wanted)
                        .unwrap_or(known.len());
                    known.extend((*number == known.len()).then_some(wanted));
                    request = Some(wanted);
                }
            }
            self.demand(input, read.channels, moment, request);
            inputs.push(input);
        }
        let summary = pass
            .reads_summary
            .then_some(Name::InStage(stage, Slot::Summary));
        summary.inspect(|&summary| self.demand(summary, 0, moment, None));
        Ok(Draft {
            version,
            inputs,
            summary,
        })
    }

    /// An error that points at the function which draws a plane.
    fn error_in(&self, name: Name, message: String) -> Diagnostic {
        let error = Diagnostic::new(message);
        let Name::InStage(stage, slot) = name else {
            return error;
        };
        let effect = &self.stages[stage].steps[0].effect;
        let place = match slot {
            Slot::Numbered(plane, _) => self.pass_of(stage, plane).map(|pass| pass.place.clone()),
            _ => effect
                .text
                .find("fn image")
                .map(|start| start..start + "fn image".len()),
        };
        error
            .in_file(&effect.name)
            .at(&effect.text, place.unwrap_or_default())
    }
}
