//! A recipe's image steps, ready to run on either executor.

use std::sync::{Arc, Mutex, OnceLock};

use super::planes;
use crate::cpu::{self, Compiled};
use crate::diagnostic::Result;
use crate::effects::{Canvas, Step, StepContext, growths};
use crate::files::lock;
use crate::graph::{FrameSpec, Graph, Setup, Unbuilt};
use crate::limits;
use crate::pixels::{Plane, RgbaImage};
use crate::render::LoadedRecipe;
use crate::render::device::gpu::Gpu;
use crate::shader::interface::{
    STYLE_HAS_HARD_EDGES, STYLE_HAS_PALETTE, STYLE_IS_MAP, STYLE_IS_NORMAL_MAP, STYLE_IS_TILESET,
};

/// What runs image effects. The machine or `--adapter` chooses it, and never the recipe.
#[derive(Clone, Copy)]
pub enum Executor<'a> {
    Cpu,
    Gpu(&'a Gpu),
}

/// The graphs of one recipe, each built once for all the inputs that need it.
#[derive(Default)]
pub struct Graphs(Mutex<Vec<(StepContext, Setup, Arc<Built>)>>);

/// `None` in place of a graph that must be built for each size of canvas.
type Built = OnceLock<Result<Option<(Graph, OnceLock<Compiled>)>>>;

pub struct ImageSteps<'a> {
    recipe: &'a LoadedRecipe,
    context: StepContext,
    steps: &'a [Step],
    setup: Setup,
}

impl<'a> ImageSteps<'a> {
    /// `steps` are those of `recipe`, prepared for `context`. That context's own `STYLE_` bits are added to `setup`.
    pub fn new(
        recipe: &'a LoadedRecipe,
        context: StepContext,
        steps: &'a [Step],
        mut setup: Setup,
    ) -> Self {
        let style = [
            (STYLE_HAS_HARD_EDGES, context.style.has_hard_edges),
            (STYLE_HAS_PALETTE, context.style.has_palette),
            (STYLE_IS_TILESET, context.is_tileset),
        ];
        setup.style |= style
            .iter()
            .map(|&(bit, is_set)| bit * u32::from(is_set))
            .sum::<u32>();
        setup.resolution = context.resolution;
        setup.pixel_side = context.pixel_side;
        Self {
            recipe,
            context,
            steps,
            setup,
        }
    }

    /// For each step, the pixels by which it and the steps before it grow the canvas on each side.
    pub fn growths(&self, canvases: &[Canvas]) -> Vec<u32> {
        match self.context.is_tileset {
            true => vec![0; self.steps.len()],
            false => growths(self.steps, &self.setup.times, canvases),
        }
    }

    /// The indices of the steps that move the art, and those steps.
    pub fn movers(&self) -> (Vec<usize>, Vec<Step>) {
        self.steps
            .iter()
            .cloned()
            .enumerate()
            .filter(|(_, step)| step.effect.moves)
            .unzip()
    }

    pub fn moves_art(&self) -> bool {
        self.steps.iter().any(|step| step.effect.moves)
    }

    /// `movers` alone, ready to run on a map.
    pub fn for_map(&self, movers: &'a [Step], plane: Plane) -> Self {
        let style = self.setup.style
            | STYLE_IS_MAP
            | (STYLE_IS_NORMAL_MAP * u32::from(plane == Plane::Normal));
        Self {
            steps: movers,
            setup: Setup {
                style,
                ..self.setup.clone()
            },
            ..*self
        }
    }

    /// Whether any pass ranks a pattern. The frames of a run then share their ranks, so it matters which is drawn first.
    pub fn has_ranks(&self) -> bool {
        self.steps
            .iter()
            .flat_map(|step| &step.effect.analysis().passes)
            .any(|pass| pass.is_ranked)
    }

    /// Whether any step reads a rendered model's G-buffer.
    pub fn reads_geometry(&self) -> bool {
        self.steps
            .iter()
            .any(|step| step.effect.image().calls("geometry"))
    }

    /// The pictures of `frames`, in order. Frames of one source should be neighbours.
    pub fn run(&self, executor: Executor, frames: &[FrameSpec]) -> Result<Vec<RgbaImage>> {
        if let Some(pictures) = self.run_with(self.setup.clone(), executor, frames)? {
            return Ok(pictures);
        }
        let canvas = |frame: &FrameSpec| (frame.source.size(), frame.source.growths.to_vec());
        let mut pictures = Vec::new();
        for alike in frames.chunk_by(|one, next| canvas(one) == canvas(next)) {
            let setup = Setup {
                canvas: Some(canvas(&alike[0])),
                ..self.setup.clone()
            };
            pictures.extend(
                self.run_with(setup, executor, alike)?
                    .expect("the canvas is known"),
            );
        }
        Ok(pictures)
    }

    /// Builds the graph ahead of need. An error comes again from [`ImageSteps::run`].
    pub fn prepare(&self) {
        let entry = self.recipe.graphs.entry(self.context, &self.setup);
        let _ = self.built(&entry, self.setup.clone());
    }

    fn built<'b>(
        &self,
        entry: &'b Built,
        setup: Setup,
    ) -> Result<Option<&'b (Graph, OnceLock<Compiled>)>> {
        let build = || match Graph::new(self.steps, &self.recipe.pictures, setup) {
            Ok(graph) => Ok(Some((graph, OnceLock::new()))),
            Err(Unbuilt::NeedsCanvas) => Ok(None),
            Err(Unbuilt::Error(error)) => Err(error),
        };
        entry
            .get_or_init(build)
            .as_ref()
            .map(Option::as_ref)
            .map_err(Clone::clone)
    }

    fn run_with(
        &self,
        setup: Setup,
        executor: Executor,
        frames: &[FrameSpec],
    ) -> Result<Option<Vec<RgbaImage>>> {
        let entry = self.recipe.graphs.entry(self.context, &setup);
        let Some((graph, compiled)) = self.built(&entry, setup)? else {
            return Ok(None);
        };
        let pictures = match executor {
            Executor::Cpu => cpu::run(graph, compiled.get_or_init(|| Compiled::new(graph)), frames),
            Executor::Gpu(gpu) => planes::run(gpu, graph, frames),
        };
        pictures.map(Some)
    }
}

impl Graphs {
    fn entry(&self, context: StepContext, setup: &Setup) -> Arc<Built> {
        let mut graphs = lock(&self.0);
        let known = graphs
            .iter()
            .position(|(own_context, own_setup, _)| (*own_context, own_setup) == (context, setup));
        let index = known.unwrap_or_else(|| {
            graphs.push((context, setup.clone(), Arc::default()));
            graphs.len() - 1
        });
        graphs[index].2.clone()
    }
}

/// Refuses `count` frames of `size` that would be past a limit once they have grown.
pub fn check_growth(size: [u32; 2], growth: u32, count: usize) -> Result<()> {
    let [width, height] = size.map(|side| side + 2 * growth);
    limits::check_frames(width, height, count)?;
    limits::check_effect_area([width, height])
}
