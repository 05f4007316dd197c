//! Draws one frame of a stack of layers.

use super::blend::{self, Mode, Pixel};
use super::patch::{Area, Mask, Patch};
use super::{Layer, Role};
use crate::diagnostic::Result;
use crate::pixels::RgbaImage;

/// The pixels of a file's layers on one frame, which stay compressed until they are asked for.
pub trait Cels {
    /// Where a layer that is not a group has pixels.
    fn area(&self, layer: usize) -> Area;

    /// Those pixels, of which only the ones in `wanted` are needed.
    fn picture(&self, layer: usize, wanted: Area) -> Result<Patch>;

    /// Lays a pixel over another, by the arithmetic of the program that made the file.
    fn blend(layer: &Layer, backdrop: Pixel, source: Pixel, opacity: u8) -> Pixel;

    fn opacity(&self, _layer: usize) -> u8 {
        255
    }

    fn mask(&self, _layer: usize) -> Result<Option<Mask>> {
        Ok(None)
    }

    /// How many layers up or down it is drawn on this frame.
    fn z_index(&self, _layer: usize) -> i16 {
        0
    }
}

pub fn paint(
    layers: &[Layer],
    shown: &[bool],
    size: [u32; 2],
    cels: &impl Cels,
) -> Result<RgbaImage> {
    let mut children = vec![Vec::new(); layers.len() + 1];
    for (index, layer) in layers.iter().enumerate() {
        children[layer.parent.unwrap_or(layers.len())].push(index);
    }
    let painter = Painter {
        layers,
        shown,
        children,
        cels,
    };
    let mut canvas = Patch::clear(Area::new([0, 0], size));
    painter.draw_children(layers.len(), &mut canvas)?;
    Ok(canvas.into_image())
}

struct Painter<'a, C> {
    layers: &'a [Layer],
    shown: &'a [bool],
    /// Of each layer from the bottom up, and last of the whole file.
    children: Vec<Vec<usize>>,
    cels: &'a C,
}

/// A layer, and the shown layers that are clipped to it.
struct Unit {
    base: usize,
    clipped: Vec<usize>,
}

impl<C: Cels> Painter<'_, C> {
    fn draw_children(&self, group: usize, canvas: &mut Patch) -> Result<()> {
        let mut units = Vec::new();
        self.collect_units(group, &mut units)?;
        units.sort_by_key(|unit| {
            let z_index = i64::from(self.cels.z_index(unit.base));
            (unit.base as i64 + z_index, z_index)
        });
        units.iter().try_for_each(|unit| self.draw(unit, canvas))
    }

    /// A group that does nothing to its children gives way to them, so that a z-index can cross its bounds.
    fn collect_units(&self, group: usize, units: &mut Vec<Unit>) -> Result<()> {
        let is_clipped = |_: &usize, next: &usize| self.layers[*next].is_clipped;
        for run in self.children[group].chunk_by(is_clipped) {
            let (base, layer) = (run[0], &self.layers[run[0]]);
            if !self.shown[base] {
                continue;
            }
            let clipped = Vec::from_iter(run[1..].iter().copied().filter(|&at| self.shown[at]));
            if layer.role == Role::PassThrough
                && (layer.opacity, layer.fill, clipped.len()) == (255, 255, 0)
                && self.cels.mask(base)?.is_none()
            {
                self.collect_units(base, units)?;
            } else {
                units.push(Unit { base, clipped });
            }
        }
        Ok(())
    }

    fn area(&self, index: usize) -> Area {
        if self.layers[index].role == Role::Picture {
            return self.cels.area(index);
        }
        let shown = self.children[index].iter().filter(|&&at| self.shown[at]);
        shown
            .map(|&at| self.area(at))
            .fold(Area::default(), Area::union)
    }

    fn draw(&self, Unit { base, clipped }: &Unit, canvas: &mut Patch) -> Result<()> {
        let (layer, area) = (&self.layers[*base], self.area(*base).overlap(canvas.area));
        if area.is_empty() {
            return Ok(());
        }
        if self.blends_through(*base) {
            return self.draw_through(*base, clipped, area, canvas);
        }
        let mut patch = self.alone(*base, area)?;
        if !clipped.is_empty() {
            self.draw_clipped(clipped, &mut patch)?;
        }
        let opacity = blend::multiply(layer.opacity.into(), self.cels.opacity(*base).into()) as u8;
        let is_plain = layer.mode == Mode::Normal && (opacity, layer.fill) == (255, 255);
        canvas.merge(&patch, |backdrop, source| match source[3] {
            0 => {}
            255 if is_plain => *backdrop = source,
            _ => *backdrop = C::blend(layer, *backdrop, source, opacity),
        });
        Ok(())
    }

    /// Whether it is a group that passes the blend mode of some layer in it on to what lies below.
    fn blends_through(&self, group: usize) -> bool {
        let blends = |&child: &usize| {
            let layer = &self.layers[child];
            self.shown[child]
                && !layer.is_clipped
                && (layer.mode != Mode::Normal || self.blends_through(child))
        };
        self.layers[group].role == Role::PassThrough && self.children[group].iter().any(blends)
    }

    /// A layer's own pixels, or its children's on a clear ground, through its mask.
    fn alone(&self, index: usize, area: Area) -> Result<Patch> {
        let mut patch = if self.layers[index].role == Role::Picture {
            self.cels.picture(index, area)?
        } else {
            let mut ground = Patch::clear(area);
            self.draw_children(index, &mut ground)?;
            ground
        };
        if let Some(mask) = self.cels.mask(index)? {
            mask.apply(&mut patch);
        }
        Ok(patch)
    }

    /// Clipped layers change the colours of their base, and leave its shape.
    fn draw_clipped(&self, clipped: &[usize], base: &mut Patch) -> Result<()> {
        let mut colors = base.clone();
        colors.pixels.iter_mut().for_each(|pixel| pixel[3] = 255);
        for &layer in clipped {
            let unit = Unit {
                base: layer,
                clipped: Vec::new(),
            };
            self.draw(&unit, &mut colors)?;
        }
        base.merge(&colors, |base, color| {
            base[..3].copy_from_slice(&color[..3])
        });
        Ok(())
    }

    /// Draws a group's children straight onto the canvas, as far as the group's opacity and mask let them through.
    fn draw_through(
        &self,
        group: usize,
        clipped: &[usize],
        area: Area,
        canvas: &mut Patch,
    ) -> Result<()> {
        let mut drawn = Patch::clear(area);
        drawn.merge(canvas, |drawn, backdrop| *drawn = backdrop);
        self.draw_children(group, &mut drawn)?;
        if !clipped.is_empty() {
            let (mut painted, mut shape) = (drawn.clone(), Patch::clear(area));
            self.draw_clipped(clipped, &mut painted)?;
            self.draw_children(group, &mut shape)?;
            for ((drawn, painted), shape) in
                (drawn.pixels.iter_mut().zip(painted.pixels)).zip(shape.pixels)
            {
                *drawn = blend::cross_fade(*drawn, painted, shape[3]);
            }
        }
        let Layer { opacity, fill, .. } = self.layers[group];
        let share = blend::multiply(opacity.into(), fill.into()) as u8;
        let mut shares = Patch::from_fn(area, |_, _| [share; 4]);
        if let Some(mask) = self.cels.mask(group)? {
            mask.apply(&mut shares);
        }
        for y in area.top..area.bottom {
            let (row, own_row) = (canvas.area.span(area, y), area.span(area, y));
            for (backdrop, at) in canvas.pixels[row].iter_mut().zip(own_row) {
                *backdrop = blend::cross_fade(*backdrop, drawn.pixels[at], shares.pixels[at][3]);
            }
        }
        Ok(())
    }
}
