//! Takes drawings down through the compose and encode stages, for one input or for the members of a target together.

use std::sync::Arc;

use super::compose::{self, Piece};
use super::context::Context;
use super::draw::Drawn;
use super::draw::drawing::Drawing;
use super::encode::{Bundle, encode};
use super::report::{Event, Stage};
use super::survey::task::{Task, is_redrawn};
use crate::cache::RecordEntry;
use crate::diagnostic::{Result, contain_panic};
use crate::export::sprites::AtlasMemory;
use crate::export::{Exporter, runtime};
use crate::plan::Target;

/// What one input gives its target.
#[derive(Clone, Default)]
pub struct Product {
    /// If the input is a member of an atlas or a shared set, its drawing at each resolution.
    pub drawings: Vec<Arc<Drawing>>,
    /// The input's own files.
    pub bundle: Bundle,
}

/// A product that this build made.
pub struct Baked {
    pub entry: RecordEntry,
    pub product: Product,
    /// Whether any of its drawings had to be drawn, because no cache had it.
    pub has_drawn: bool,
}

/// An input of an atlas, or a model of a shared set.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub task: &'a Task<'a>,
    pub entry: &'a RecordEntry,
    pub drawings: &'a [Arc<Drawing>],
}

impl Baked {
    /// Makes an input's own files, and caches them and its new drawings.
    pub fn new(context: &Context, task: &Task, drawn: Drawn) -> Result<Self> {
        let mut product = Product::default();
        for (index, (drawing, is_new)) in drawn.drawings.iter().enumerate() {
            let (exporter, key) = (exporter(task.target, index), drawn.entry.drawings[index]);
            let model = drawn
                .model
                .as_ref()
                .map(|model| (&*model.scene, &*model.layouts[index]));
            let encoded = compose::own_files(
                &exporter,
                Piece {
                    task,
                    drawing,
                    key,
                    model,
                    source: drawn.source.as_deref(),
                },
            )
            .and_then(|composed| {
                encode(context, composed, exporter.resolution, &mut product.bundle)
            });
            // Cache the drawing even if a later stage failed, so that fixing that stage's setting does not draw it again.
            if *is_new {
                // A page with bled colour has lost the RGB under clear pixels. It can stand in only for a redrawn input,
                // which has none.
                let copy = encoded.as_ref().ok().and_then(Option::as_ref);
                let copy = copy.filter(|copy| !copy.is_bled || is_redrawn(task.input));
                context.share(key, || drawing.encode(copy));
            }
            encoded?;
            product
                .drawings
                .extend(task.is_member().then(|| drawing.clone()));
        }
        if task.has_own_files() && !product.bundle.is_incomplete {
            context.share(drawn.entry.key, || product.bundle.encode());
        }
        product.bundle.notes.splice(..0, drawn.notes);
        Ok(Self {
            has_drawn: drawn.drawings.iter().any(|(_, is_new)| *is_new),
            entry: drawn.entry,
            product,
        })
    }

    pub fn announce(&self, context: &Context, task: &Task, stage: Stage, reason: &str) {
        let note = self.product.bundle.notes.join("; ");
        (context.on_event)(Event::Baked {
            target: &task.target.name,
            input: &task.input.name,
            path: &task.input.path,
            stage,
            reason,
            note: Some(&*note).filter(|note| !note.is_empty()),
        });
    }
}

/// Makes the files that `members` have in common. `has_all` says that none of the target's members is missing.
/// `memories`, one for each resolution, only saves time in the next call.
pub fn joint_files(
    context: &Context,
    target: &Target,
    members: &[Member],
    has_all: bool,
    memories: &mut Vec<AtlasMemory>,
) -> Result<Bundle> {
    let mut bundle = Bundle::default();
    memories.resize_with(target.delivery.resolutions.len(), AtlasMemory::default);
    for (index, memory) in memories
        .iter_mut()
        .enumerate()
        .filter(|_| !members.is_empty())
    {
        let exporter = exporter(target, index);
        let pieces: Vec<_> = members.iter().map(|member| member.piece(index)).collect();
        contain_panic("cannot put its inputs together", || {
            let composed = compose::joint_files(&exporter, &pieces, has_all, memory)?;
            encode(context, composed, exporter.resolution, &mut bundle)
        })?;
    }
    bundle
        .files
        .extend(runtime::shaders(&target.name, &target.played));
    Ok(bundle)
}

impl<'a> Member<'a> {
    /// Composes the member with no others, to find whether it is the cause of an error.
    pub fn compose_alone(&self) -> Result<()> {
        (0..self.drawings.len()).try_for_each(|index| {
            let (exporter, pieces) = (exporter(self.task.target, index), [self.piece(index)]);
            compose::joint_files(&exporter, &pieces, false, &mut AtlasMemory::default()).map(drop)
        })
    }

    fn piece(&self, resolution: usize) -> Piece<'a> {
        Piece {
            task: self.task,
            drawing: &self.drawings[resolution],
            key: self.entry.drawings[resolution],
            model: None,
            source: None,
        }
    }
}

fn exporter(target: &Target, resolution: usize) -> Exporter<'_> {
    Exporter {
        target: &target.name,
        delivery: &target.delivery,
        played: &target.played,
        resolution: target.delivery.resolutions[resolution],
    }
}
