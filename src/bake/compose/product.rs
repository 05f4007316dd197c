//! What an input gives its target, from its drawings: those themselves for an atlas, and otherwise finished files.

use std::sync::Arc;

use super::bundle::Bundle;
use crate::bake::context::Context;
use crate::bake::draw::Drawn;
use crate::bake::draw::drawing::{Copies, Drawing};
use crate::bake::encode::encoder::CachedEncoder;
use crate::bake::report::{Event, Stage};
use crate::bake::survey::task::{Task, needs_device};
use crate::cache::RecordEntry;
use crate::diagnostic::Result;
use crate::export::model::{self, BakedModel};
use crate::export::{Export, Exporter, sprites};
use crate::plan::Source;
use crate::settings::TargetKind;

#[derive(Default)]
pub struct Product {
    /// For an atlas, one for each resolution.
    pub drawings: Vec<Arc<Drawing>>,
    /// For any other target.
    pub bundle: Bundle,
}

pub struct Baked {
    pub entry: RecordEntry,
    pub product: Product,
    /// Whether a drawing was in no cache.
    pub has_drawn: bool,
    /// Whether a page was in none.
    pub has_encoded: bool,
    notes: Vec<String>,
}

impl Baked {
    /// Runs the stages after drawing that this input has to itself, and caches what is new.
    pub fn new(context: &Context, task: &Task, mut drawn: Drawn) -> Result<Self> {
        let encoder = CachedEncoder::new(context);
        let (mut product, mut notes) = (Product::default(), std::mem::take(&mut drawn.notes));
        for (index, (drawing, is_new)) in drawn.drawings.iter().enumerate() {
            let exporter = encoder.exporter(task.target, task.target.delivery.resolutions[index]);
            let exported = export(task, &exporter, &drawn, index);
            if *is_new {
                // Only where the device has drawn are a sprite's clear pixels known to be all zeros.
                let are_bled = drawn.model.is_none() && needs_device(task.input);
                let is_exact = are_bled || matches!(task.target.kind, TargetKind::Texture(_));
                let planes = exported
                    .as_ref()
                    .ok()
                    .filter(|_| is_exact)
                    .map_or(&[][..], |(export, _)| &export.copies);
                context.share(drawn.entry.drawings[index], || {
                    drawing.encode(&Copies { planes, are_bled })
                });
            }
            let (export, more) = exported?;
            product.bundle.add(export);
            product
                .drawings
                .extend(task.is_composed_with_others().then(|| drawing.clone()));
            notes.extend(more.into_iter().filter(|_| index == 0));
        }
        if !task.is_in_atlas() && !product.bundle.is_incomplete {
            context.share(drawn.entry.key, || product.bundle.encode());
        }
        let has_drawn = drawn.drawings.iter().any(|(_, is_new)| *is_new);
        Ok(Self {
            entry: drawn.entry,
            product,
            has_drawn,
            has_encoded: encoder.has_encoded(),
            notes,
        })
    }

    pub fn announce(&self, context: &Context, task: &Task, stage: Stage, reason: &str) {
        let (input, note) = (task.input, self.notes.join("; "));
        let note = Some(&*note).filter(|note| !note.is_empty());
        (context.on_event)(Event::Baked {
            target: &task.target.name,
            input: &input.name,
            path: &input.path,
            stage,
            reason,
            note,
        });
    }
}

/// The files of one resolution, and what people should know of them.
fn export(
    task: &Task,
    exporter: &Exporter,
    drawn: &Drawn,
    index: usize,
) -> Result<(Export, Vec<String>)> {
    let (input, key) = (task.input, drawn.entry.drawings[index]);
    let frames = || &*drawn.drawings[index].0.variants[0].1;
    let export = match (&*input.kind, &input.source, &drawn.model) {
        (TargetKind::Texture(settings), _, Some(laid_out)) => {
            let model = BakedModel {
                scene: &laid_out.scene,
                layout: &laid_out.layouts[index],
                settings,
                drawing: key,
                sets: &frames().frames,
                cell: task.cell.map(|cell| cell.at(exporter.resolution)),
            };
            return model::files(exporter, &input.name, &model);
        }
        (TargetKind::Texture(_), Source::Picture(settings), _) => sprites::picture(
            exporter,
            &input.name,
            (key, frames()),
            settings,
            needs_device(input),
        )?,
        (TargetKind::Flipbook(settings), ..) => {
            sprites::flipbook(exporter, &input.name, (key, frames()), settings)?
        }
        _ => Export::default(),
    };
    Ok((export, Vec::new()))
}
