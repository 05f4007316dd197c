//! A graph's passes as programs, and how each of its planes is kept.

use super::convert;
use super::plane::{Layout, Plane};
use super::program::Program;
use super::unchecked::Vectors;
use crate::graph::{Extent, Graph, Kind, Texels};

pub struct Compiled {
    pub(super) vectors: Vectors,
    pub(super) planes: Vec<Keeping>,
    /// For each stage whose passes load from its lookups.
    pub(super) lookups: Vec<Plane>,
    /// About how many rows beyond its own a band must draw of the first plane.
    pub(super) overlap: usize,
}

#[derive(Default)]
pub(super) struct Keeping {
    /// One for each of the plane's passes.
    pub programs: Vec<Program>,
    pub border: [usize; 2],
    /// Whether all of it is kept at once even for a large picture. Otherwise each band draws the rows that it needs.
    pub is_whole: bool,
    /// Whether several frames of one source read the same version.
    pub is_reread: bool,
}

impl Compiled {
    pub fn new(graph: &Graph) -> Self {
        let vectors = Vectors::detect(graph.setup.optimizations.wide_vectors);
        let (mut planes, mut overlap) = (Vec::<Keeping>::new(), 0);
        let mut lookups: Vec<Plane> = graph.stages.iter().map(|_| Plane::default()).collect();
        for plane in &graph.planes {
            let programs: Vec<Program> = plane
                .passes
                .iter()
                .map(|pass| Program::new(pass, vectors))
                .collect();
            let is_drawn = matches!(plane.kind, Kind::Drawn(_));
            let mut own_overlap = 0;
            for version in &plane.versions {
                for (read, &index) in version.inputs.iter().enumerate() {
                    let (input, keeping) = (&graph.planes[index], &mut planes[index]);
                    let is_given = matches!(input.kind, Kind::Given(_));
                    let Some(footprints) = programs
                        .get(version.pass)
                        .map(|program| &program.footprints[read])
                    else {
                        keeping.is_whole |= !is_given;
                        continue;
                    };
                    for (border, footprint) in keeping.border.iter_mut().zip(footprints) {
                        let offsets = footprint.offsets.into_iter().flatten();
                        *border = offsets
                            .map(|offset| offset.unsigned_abs() as usize)
                            .fold(*border, usize::max);
                    }
                    // Only the scaling of a blur is known to read rows that lie near its own.
                    let is_blur = |extent: Extent| extent.margin > 0;
                    let scales = is_blur(version.extent)
                        || input
                            .version(version.moment)
                            .is_some_and(|version| is_blur(version.extent));
                    let reads_far = footprints[1].is_unbounded
                        || (!footprints[1].addresses.is_empty() && !scales);
                    let outlasts_reader = input.versions.len() < plane.versions.len();
                    keeping.is_whole |= reads_far || (outlasts_reader && !is_given);
                    keeping.is_reread |= outlasts_reader;
                    own_overlap =
                        own_overlap.max(keeping.border[1] * version.extent.shrink[1] as usize);
                }
            }
            overlap += own_overlap;
            if let Some(stage) = plane.stage.filter(|&stage| {
                lookups[stage].words.is_empty()
                    && plane.passes.iter().any(|pass| pass.reads_lookups)
            }) {
                lookups[stage] = lookup_plane(vectors, graph, stage);
            }
            planes.push(Keeping {
                programs,
                border: [0; 2],
                is_whole: !is_drawn && !matches!(plane.kind, Kind::Given(_)),
                is_reread: false,
            });
        }
        Self {
            vectors,
            planes,
            lookups,
            overlap,
        }
    }
}

fn lookup_plane(vectors: Vectors, graph: &Graph, stage: usize) -> Plane {
    let lookups = &graph.stages[stage].parameters.lookups;
    let layout = Layout {
        size: lookups.size.map(|side| side as i32),
        channels: 0b1111,
        ..Layout::default()
    };
    let words = lookups
        .texels
        .as_flattened()
        .iter()
        .map(|half| half.to_f32().to_bits())
        .collect();
    let mut plane = Plane::default();
    plane.prepare(layout, 0..layout.tiles()[1]);
    convert::load(
        vectors,
        &Texels::Words {
            size: lookups.size,
            words,
        },
        &mut plane,
    );
    plane
}
