//! Gives each model of a shared set its square, at one density for all.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::keys;
use super::task::Task;
use crate::bake::context::Context;
use crate::cache::RecordEntry;
use crate::diagnostic::{Diagnostic, Result, contain_panic};
use crate::files::Digest;
use crate::import;
use crate::import::model::Reading;
use crate::limits::{self, TEXTURE_SIZE};
use crate::mesh::Cell;
use crate::mesh::{self, DEFAULT_DENSITY, USUAL_COVER};
use crate::pack::{self, Rules};
use crate::plan::{Input, Source};
use crate::settings::TextureSettings;

/// In texels. Squares are aligned to this, so that no compression block or early mip level holds two models.
const UNIT: u32 = 8;
/// The density is rounded to this many steps per doubling, so that a small edit of one model leaves the other squares alone.
const DENSITY_STEPS: f32 = 12.0;

pub fn assign(context: &Context, tasks: &mut [Task]) {
    let Some(settings) = tasks.iter().find_map(Task::shared_settings) else {
        return;
    };
    let members = tasks.par_iter_mut().filter(|task| task.is_member());
    let measured =
        members.filter_map(
            |task| match area(context, task.input, task.wanted.as_ref().ok()?) {
                Ok(area) => Some((task, area)),
                Err(error) => {
                    task.wanted = Err(task.input.blame(error));
                    None
                }
            },
        );
    let (members, areas): (Vec<_>, Vec<_>) = measured.unzip();
    let cells = lay_out(&areas, settings);
    for (index, task) in members.into_iter().enumerate() {
        task.cell = cells.as_ref().map(|cells| cells[index]);
        task.wanted = entry_with_cell(task, areas.len()).map_err(|error| task.input.blame(error));
    }
}

/// The entry of one of `count` models, now that its square is known.
fn entry_with_cell(task: &Task, count: usize) -> Result<Arc<RecordEntry>> {
    let Some(cell) = task.cell else {
        let message = format!(
            "{count} models do not fit the shared set of `{}`",
            task.target.name
        );
        return Err(Diagnostic::new(message).hint("raise `size`"));
    };
    for &resolution in &task.target.delivery.resolutions {
        limits::check_texture_size(cell.at(resolution).page)
            .map_err(|error| error.hint("give the shared set a smaller `size`"))?;
    }
    let files = task.wanted.clone()?.files.to_vec();
    task.entry(files).map(Arc::new)
}

/// The area of a model's surface. It is cached under the digests of the model's files, so an unchanged model is not read.
fn area(context: &Context, input: &Input, entry: &RecordEntry) -> Result<f32> {
    let Source::Model(settings) = &input.source else {
        return Ok(0.0);
    };
    let key = |digests: Vec<Option<Digest>>| {
        keys::key(&[
            b"area",
            Digest::of_parts(digests.into_iter().flatten()).as_ref(),
        ])
    };
    if let Some(bytes) = context
        .recall(key(entry.files.iter().map(|(_, digest)| *digest).collect()))
        .and_then(|bytes| bytes.try_into().ok())
    {
        return Ok(f32::from_le_bytes(bytes));
    }
    let files: HashMap<_, _> = entry
        .files
        .iter()
        .map(|(path, _)| (path, context.files.read(path)))
        .collect();
    let read = |path: &str| {
        Ok(files
            .get(&context.locate(path)?)
            .cloned()
            .unwrap_or_else(|| context.files.read(path))?
            .bytes)
    };
    let path = &entry.files[0].0;
    let reading = Reading {
        settings,
        read: &read,
        warn: &drop,
        keeps_poses: false,
    };
    let area = contain_panic("cannot read it", || {
        mesh::surface_area(&import::model::scene(path, &read(path)?, &reading)?)
    })?;
    let digests = entry
        .files
        .iter()
        .map(|(path, _)| files[path].as_ref().ok().map(|file| file.digest));
    context.keep(key(digests.collect()), &area.to_le_bytes(), &[]);
    Ok(area)
}

fn lay_out(areas: &[f32], settings: &TextureSettings) -> Option<Vec<Cell>> {
    let units = (areas.iter().sum::<f32>() / USUAL_COVER).sqrt();
    let by_density = match settings.texels_per_unit {
        Some(density) => units * density,
        None => (units * DEFAULT_DENSITY).clamp(1024.0, 4096.0),
    };
    let page = settings
        .size
        .unwrap_or_else(|| (by_density.min(TEXTURE_SIZE as f32) as u32).next_power_of_two());
    let rules = Rules {
        max_size: page / UNIT,
        gap: 0,
        border: 0,
        power_of_two: false,
    };
    let densest = ((page as f32 / units).log2() * DENSITY_STEPS).floor() as i32;
    (densest - 4 * DENSITY_STEPS as i32..=densest)
        .rev()
        .filter(|_| rules.max_size > 0)
        .find_map(|step| {
            let side = |area: &f32| {
                (((area / USUAL_COVER).sqrt() * (step as f32 / DENSITY_STEPS).exp2()) as u32 / UNIT)
                    .max(2)
                    .min(rules.max_size)
            };
            let sizes = Vec::from_iter(areas.iter().map(|area| [side(area); 2]));
            let [packed] = pack::pack(&sizes, &vec![false; sizes.len()], &[], &rules)
                .try_into()
                .ok()?;
            Some(
                packed
                    .placements
                    .iter()
                    .map(|placement| Cell {
                        page,
                        position: placement.position.map(|at| at * UNIT),
                        side: sizes[placement.piece][0] * UNIT,
                    })
                    .collect(),
            )
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn squares_keep_apart_at_one_density_and_fill_most_of_the_set() {
        let areas = Vec::from_iter((1..40).map(|index| (index * index % 37 + 3) as f32));
        let cells = lay_out(
            &areas,
            &TextureSettings {
                size: Some(2048),
                ..TextureSettings::default()
            },
        )
        .unwrap();
        let density = |index: usize| cells[index].side as f32 / areas[index].sqrt();
        assert!((0..cells.len()).all(|index| (density(index) / density(0) - 1.0).abs() < 0.08));
        assert!(cells.iter().map(|cell| cell.side.pow(2)).sum::<u32>() > 2048 * 2048 * 3 / 4);
        for (index, one) in cells.iter().enumerate() {
            let is_apart = |other: &Cell| {
                (0..2).any(|axis| {
                    one.position[axis] + one.side <= other.position[axis]
                        || other.position[axis] + other.side <= one.position[axis]
                })
            };
            assert!(
                cells[..index].iter().all(is_apart)
                    && one.position.iter().all(|at| at + one.side <= 2048)
            );
        }
    }
}
