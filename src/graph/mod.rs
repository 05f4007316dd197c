//! A recipe's image steps as plain data, which `cpu` and `render` both run. Needs no device.
//!
//! A *plane* is one picture on the way from the art to the result: a step's result, a pass, part of a blur. A *stage* is
//! a step together with the pointwise steps that are fused to it. A *moment* is an index into the times at which a job's
//! frames lie. A plane has a *version* for each distinct result over those moments, so whatever does not change over
//! time is drawn once. What a pass reads, and whether it changes, is proved from its code.

mod build;
mod derived;
mod lookups;
mod parameters;
mod pass;
mod ranks;
mod source;
mod stages;

pub use lookups::Pictures;
pub use parameters::Parameters;
pub use pass::{Function, Input, Pass};
pub use ranks::{RankTables, Ranks};
pub use source::{Alphas, FrameSpec, Given, Source, Texels, masks_of};

use crate::dataflow::Optimizations;
use crate::diagnostic::Diagnostic;
use crate::effects::Step;
use crate::pixels::AlphaSummary;
use crate::shader::interface::{FRAME_TILES_VERTICALLY, FrameInfo};

/// What a graph is built for, beside its steps.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Setup {
    pub times: Vec<f32>,
    /// The `STYLE_` bits.
    pub style: u32,
    pub resolution: f32,
    /// See [`StepContext::pixel_side`](crate::effects::StepContext::pixel_side).
    pub pixel_side: u32,
    /// The G-buffer's samples along each side of a pixel.
    pub samples: u32,
    /// The art's size and [`Source::growths`]. They are set only for a shader whose blur's radius depends on them.
    pub canvas: Option<([u32; 2], Vec<u32>)>,
    pub optimizations: Optimizations,
}

pub enum Unbuilt {
    /// The graph must be built again with [`Setup::canvas`].
    NeedsCanvas,
    Error(Diagnostic),
}

pub struct Graph {
    pub setup: Setup,
    pub stages: Vec<Stage>,
    /// Each comes after all that it reads, and the last is the result.
    pub planes: Vec<Plane>,
}

pub struct Stage {
    pub steps: Vec<Step>,
    /// The index of its first step in the recipe. Only that step can grow the canvas.
    pub first_step: usize,
    /// What its shader reads by the `PLANE_` numbers that differ between stages. The first is its source.
    pub wires: Vec<(u32, Wire)>,
    pub parameters: Parameters,
    /// The `STYLE_` bits, as they hold for its source.
    pub style: u32,
}

/// A picture that goes into a stage.
#[derive(Clone, Copy)]
pub enum Wire {
    Given(Given),
    /// The result of an earlier stage.
    Stage(usize),
}

pub struct Plane {
    pub kind: Kind,
    /// The stage whose canvas it lies on. A plane that is given has none.
    pub stage: Option<usize>,
    /// A bit for each of its four channels that is read.
    pub channels: u8,
    /// The distinct programs that its versions run.
    pub passes: Vec<Pass>,
    pub versions: Vec<Version>,
    /// For each moment. `None` where nothing reads the plane.
    pub version_at: Vec<Option<usize>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Given(Given),
    /// Drawn by calling each function with the result of the one before.
    Drawn(Vec<Function>),
    /// The ranks of its first input, among the pixels that are visible in its second.
    Ranks,
    /// Not a picture, but the [`AlphaSummary`] of its input.
    Summary,
}

#[derive(Clone, Debug, Default)]
pub struct Version {
    /// The first moment that has it, whose time and parameters it is drawn with.
    pub moment: usize,
    /// An index into [`Plane::passes`], for a plane that is drawn.
    pub pass: usize,
    /// The planes that it reads. For a plane that is drawn there is one for each of [`Pass::reads`].
    pub inputs: Vec<usize>,
    /// The plane that summarises the stage's source, if the pass asks about that source's alpha.
    pub summary: Option<usize>,
    pub extent: Extent,
}

/// A plane's size, in terms of its stage's canvas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// How many pixels of the canvas each of its own stands for.
    pub shrink: [u32; 2],
    /// The pixels that are added on both sides of an axis that is shrunk.
    pub margin: u32,
}

impl Default for Extent {
    fn default() -> Self {
        Self::CANVAS
    }
}

impl Extent {
    pub const CANVAS: Self = Self {
        shrink: [1, 1],
        margin: 0,
    };

    pub fn of(self, canvas: [u32; 2]) -> [u32; 2] {
        [0, 1].map(|axis| match self.shrink[axis] {
            1 => canvas[axis],
            shrink => canvas[axis].div_ceil(shrink) + 2 * self.margin,
        })
    }
}

impl Plane {
    pub fn version(&self, moment: usize) -> Option<&Version> {
        self.version_at[moment].map(|index| &self.versions[index])
    }

    /// Whether it is centred on the canvas at the canvas's scale. Any other plane is read in pixels of its own.
    pub fn is_on_canvas(&self, version: &Version) -> bool {
        version.extent == Extent::CANVAS && self.kind != Kind::Given(Given::Aux)
    }
}

impl Graph {
    pub fn result(&self) -> usize {
        self.planes.len() - 1
    }

    /// Whether some pass asks if the plane that a summary is made of has haze, which takes longer to find than its peak.
    pub fn needs_haze(&self, summary: usize) -> bool {
        let asks = |plane: &Plane| {
            let mut versions = plane.versions.iter();
            versions.any(|version| {
                version.summary == Some(summary) && plane.passes[version.pass].reads_haze
            })
        };
        self.planes.iter().any(asks)
    }

    /// The pixels by which a plane's canvas is larger than the art on each side.
    pub fn growth(&self, plane: usize, source: &Source) -> u32 {
        self.planes[plane]
            .stage
            .map_or(0, |stage| source.growths[self.stages[stage].first_step])
    }

    pub fn canvas(&self, plane: usize, source: &Source) -> [u32; 2] {
        source
            .size()
            .map(|side| side + 2 * self.growth(plane, source))
    }

    /// What a version of a drawn plane is told of a source.
    pub fn frame_info(
        &self,
        plane: usize,
        version: &Version,
        source: &Source,
        alpha: AlphaSummary,
    ) -> FrameInfo {
        let (growth, canvas) = (self.growth(plane, source), self.canvas(plane, source));
        let (own, fixed) = (&source.info, &self.planes[plane].passes[version.pass].fixed);
        FrameInfo {
            art_bounds: own.art_bounds.map(|side| side + growth as f32),
            projection: own.projection,
            canvas,
            size: version.extent.of(canvas),
            cell: own.cell,
            aux_corner: own.aux_corner.map(|start| start + growth),
            pivot: own.pivot.map(|along| along + growth as f32),
            depth_range: own.depth_range,
            time: self.setup.times[version.moment],
            peak_alpha: f32::from(alpha.peak) / 255.0,
            has_haze: alpha.has_haze.into(),
            pixel_width: own.pixel_width,
            growth: growth as i32,
            flags: if growth == 0 {
                own.flags
            } else {
                own.flags & !FRAME_TILES_VERTICALLY
            },
            ..*fixed
        }
    }
}
