//! A `TileSet` whose one source is a sheet in the artist's own grid, so that a painted map outlasts every build.

use super::text::{Canvas, header};
use crate::pixels::TileGrid;

pub struct TileSet {
    pub grid: TileGrid,
    /// For each cell, row by row, whether it shows anything.
    pub is_used: Vec<bool>,
}

impl TileSet {
    pub fn resource(&self, canvas: &Canvas) -> String {
        let TileGrid {
            columns,
            cell: [width, height],
            margin,
            spacing,
            ..
        } = self.grid;
        let used = (0..).zip(&self.is_used).filter(|(_, is_used)| **is_used);
        let tiles: String = used
            .map(|(cell, _)| format!("{}:{}/0 = 0\n", cell % columns, cell / columns))
            .collect();
        format!(
            "{}{}{}
[sub_resource type=\"TileSetAtlasSource\" id=\"tiles\"]
texture = {}
margins = Vector2i({margin}, {margin})
separation = Vector2i({spacing}, {spacing})
texture_region_size = Vector2i({width}, {height})
{tiles}
[resource]
tile_size = Vector2i({width}, {height})
sources/0 = SubResource(\"tiles\")
",
            header("TileSet"),
            canvas.externals(0),
            canvas.sub_resource(0).unwrap_or_default(),
            canvas.reference(0)
        )
    }
}
