//! A glTF document that grows item by item.

use std::collections::BTreeMap;

use bytemuck::Pod;
use gltf::json::accessor::{FLOAT, UNSIGNED_BYTE, UNSIGNED_INT, UNSIGNED_SHORT};
use serde_json::{Value, json};

use crate::diagnostic::Result;
use crate::import::model::budget::Budget;
use crate::scene::Document;
use crate::scene::document::{Bytes, append, list};

pub struct Builder<'a> {
    pub document: Document,
    budget: &'a Budget,
}

/// A number that an accessor can hold.
pub trait Component: Pod {
    const CODE: u32;
}

impl Component for f32 {
    const CODE: u32 = FLOAT;
}

impl Component for u8 {
    const CODE: u32 = UNSIGNED_BYTE;
}

impl Component for u16 {
    const CODE: u32 = UNSIGNED_SHORT;
}

impl Component for u32 {
    const CODE: u32 = UNSIGNED_INT;
}

impl<'a> Builder<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        let document = Document {
            json: json!({ "asset": { "version": "2.0" }, "scene": 0 }),
            views: Vec::new(),
            pictures: BTreeMap::new(),
        };
        Self { document, budget }
    }

    /// Adds to a top-level array, and gives the item's index there.
    pub fn push(&mut self, kind: &str, item: Value) -> usize {
        append(&mut self.document.json[kind], item)
    }

    pub fn uses(&mut self, extension: &str) {
        if !list(&self.document.json["extensionsUsed"]).contains(&extension.into()) {
            self.push("extensionsUsed", extension.into());
        }
    }

    /// An accessor whose elements have `width` of `numbers` each.
    pub fn accessor<T: Component>(&mut self, numbers: &[T], width: usize) -> usize {
        let view = (self.document).add_view(Bytes::new(bytemuck::cast_slice::<T, u8>(numbers)));
        let kind = match width {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{width}"),
        };
        let count = numbers.len() / width;
        let json =
            json!({ "bufferView": view, "componentType": T::CODE, "count": count, "type": kind });
        self.push("accessors", json)
    }

    /// The same with its least and greatest values, which glTF wants of positions and times.
    pub fn bounded_accessor(&mut self, numbers: &[f32], width: usize) -> usize {
        let index = self.accessor(numbers, width);
        let bound = |pick: fn(f32, f32) -> f32| {
            let of_axis = |axis| numbers[axis..].iter().step_by(width).copied().reduce(pick);
            json!(Vec::from_iter((0..width).map(of_axis)))
        };
        let accessor = &mut self.document.json["accessors"][index];
        (accessor["min"], accessor["max"]) = (bound(f32::min), bound(f32::max));
        index
    }

    /// Counts numbers that are about to be made.
    pub fn spend(&self, count: usize, width: usize) -> Result<()> {
        self.budget.spend(count, width)
    }

    pub fn finish(self) -> Document {
        self.document
    }
}

pub fn vector(ufbx::Vec3 { x, y, z }: ufbx::Vec3) -> [f32; 3] {
    [x as f32, y as f32, z as f32]
}

pub fn quaternion(ufbx::Quat { x, y, z, w }: ufbx::Quat) -> [f32; 4] {
    [x as f32, y as f32, z as f32, w as f32]
}
