//! The parts of a recipe that run on a picture's original pixels, before any resizing: selection masks and palette swaps.

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Result, bail};
use crate::effects::{Selection, Selectors, StepContext};
use crate::import::picture::Picture;
use crate::pixels::{Frames, RgbaImage, Style, Timeline, linear_to_srgb, srgb_to_linear};
use crate::render::{LoadedRecipe, PictureJob, on_cpu};

/// Gives each frame a map for each of the recipe's selections. `effects/selection/mix.wgsl` says what such a map holds.
pub fn add_masks(picture: &mut Picture, recipe: &LoadedRecipe) -> Result<()> {
    for (step, judge) in recipe.judges() {
        let Some(selection) = &step.selection else {
            continue;
        };
        let mut masks = drawn_with(picture, judge)?;
        limit_to_places(&mut masks, picture, selection, recipe)
            .map_err(|error| step.blame(error))?;
        for (frame, mask) in picture.frames.frames.iter_mut().zip(masks) {
            frame.maps.insert(selection.plane(), mask);
        }
    }
    Ok(())
}

/// Runs steps that only change colours.
pub fn recolor(picture: &mut Picture, recipe: &Arc<LoadedRecipe>) -> Result<()> {
    let images = drawn_with(picture, recipe)?;
    for (frame, image) in picture.frames.frames.iter_mut().zip(images) {
        frame.image = image;
    }
    Ok(())
}

fn drawn_with(picture: &Picture, recipe: &Arc<LoadedRecipe>) -> Result<Vec<RgbaImage>> {
    let art_bounds = picture.bounds().map(|side| side as f32);
    drawn_on_cpu(picture.frames.clone(), picture.style, art_bounds, recipe)
}

/// Runs a recipe on each frame, on the processor and with no animation over time.
pub fn drawn_on_cpu(
    source: Frames,
    style: Style,
    art_bounds: [f32; 4],
    recipe: &Arc<LoadedRecipe>,
) -> Result<Vec<RgbaImage>> {
    let mut timeline = Timeline::default();
    for (index, frame) in source.frames.iter().enumerate() {
        timeline.push(frame.without_planes(), index);
    }
    let Frames { frames, .. } = on_cpu(&PictureJob {
        source: Arc::new(source),
        timeline,
        recipe: recipe.clone(),
        context: StepContext {
            style,
            resolution: 1.0,
            ..StepContext::default()
        },
        shows_normals: false,
        cell: None,
        regions: None,
        art_bounds,
    })?;
    Ok(frames.into_iter().map(|frame| frame.image).collect())
}

/// Applies the `cells` and `picture` selectors, by multiplying them into each mask's green channel, its weight by position.
fn limit_to_places(
    masks: &mut [RgbaImage],
    picture: &Picture,
    selection: &Selection,
    recipe: &LoadedRecipe,
) -> Result<()> {
    for ((key, table), is_picked) in selection.tables().into_iter().zip([true, false]) {
        check_cells(key, table, picture)?;
        for (index, mask) in masks.iter_mut().enumerate() {
            let is_among = |ranges: &Vec<[u32; 2]>| {
                ranges.iter().any(|&[one, other]| {
                    (one.min(other)..=one.max(other)).contains(&(index as u32))
                })
            };
            if table
                .cells
                .as_ref()
                .is_some_and(|ranges| is_among(ranges) != is_picked)
            {
                mask.pixels_mut().for_each(|pixel| pixel[1] = 0);
            }
            let Some((path, image)) = table
                .picture
                .as_ref()
                .and_then(|path| recipe.pictures.get_key_value(path))
            else {
                continue;
            };
            let [left, top] = corner_in(image, picture, index).map_err(|sizes| {
                let (width, height) = image.dimensions();
                Diagnostic::new(format!(
                    "`{key}.picture` names {path}, of {width} x {height} pixels, but {sizes}"
                ))
            })?;
            for (x, y, pixel) in mask.enumerate_pixels_mut() {
                let white = whiteness(image[(left + x, top + y)].0);
                let weight = if is_picked { white } else { 1.0 - white };
                if weight < 1.0 {
                    pixel[1] =
                        (linear_to_srgb(srgb_to_linear(f32::from(pixel[1]) / 255.0) * weight)
                            * 255.0)
                            .round() as u8;
                }
            }
        }
    }
    Ok(())
}

fn check_cells(key: &str, table: &Selectors, picture: &Picture) -> Result<()> {
    let count = picture.frames.frames.len();
    match table.cells.iter().flatten().flatten().max() {
        Some(_) if picture.sheet.is_none() => {
            bail!("`{key}.cells` picks cells of a sheet, but this input has no `cell`")
        }
        Some(&last) if last as usize >= count => bail!(
            "`{key}.cells` has {last}, but the sheet's cells are 0 to {}",
            count - 1
        ),
        _ => Ok(()),
    }
}

/// The top left corner of a frame within a selector's `image`, which must be the size of that frame or of its whole sheet.
/// The error describes the sizes that would fit.
fn corner_in(image: &RgbaImage, picture: &Picture, index: usize) -> Result<[u32; 2], String> {
    let (size, [width, height]): ([u32; 2], _) = (
        image.dimensions().into(),
        picture.frames.frames[index].size(),
    );
    match &picture.sheet {
        _ if size == [width, height] => Ok([0, 0]),
        Some(sheet) if size == sheet.size() => Ok(sheet.corner(index)),
        Some(sheet) => Err(format!(
            "the sheet is {} x {} and a cell {width} x {height}",
            sheet.size()[0],
            sheet.size()[1]
        )),
        None => Err(format!("the input is {width} x {height}")),
    }
}

/// Luma times alpha, from 0 to 1. It uses the sRGB values as stored, so mid grey gives 0.5. Transparent pixels give 0.
pub fn whiteness([red, green, blue, alpha]: [u8; 4]) -> f32 {
    let level = 54 * u32::from(red) + 183 * u32::from(green) + 19 * u32::from(blue);
    (level * u32::from(alpha)) as f32 / (256.0 * 255.0 * 255.0)
}
