//! The one plain buffer of a `.glb`, with its views and accessors.

use serde_json::{Value, json};

use crate::diagnostic::{Result, bail};
use crate::limits;
use crate::scene::Component;

const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// What data is for. A buffer view may only serve one purpose.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Vertices,
    Indices,
    Keys,
    Other,
}

/// Elements of `width` numbers each.
#[derive(Clone)]
pub struct Column {
    pub width: usize,
    pub numbers: Vec<f32>,
}

impl Column {
    pub fn of<const N: usize>(elements: impl Iterator<Item = [f32; N]>) -> Self {
        Self {
            width: N,
            numbers: elements.flatten().collect(),
        }
    }

    pub fn count(&self) -> usize {
        self.numbers.len() / self.width
    }

    fn bounds(&self, pick: fn(f32, f32) -> f32) -> Value {
        let axis = |axis: usize| self.numbers.iter().skip(axis).step_by(self.width).copied();
        (0..self.width).map(|at| axis(at).reduce(pick)).collect()
    }
}

#[derive(Default)]
pub struct Binary {
    pub bytes: Vec<u8>,
    pub views: Vec<Value>,
    pub accessors: Vec<Value>,
    /// Where the last view starts, if it holds keys. Thousands of those share one.
    keys_start: Option<usize>,
}

impl Binary {
    /// Fails if `length` more bytes would make a file that could not be read back.
    pub fn check_room(&self, length: usize) -> Result<()> {
        // Each accessor also takes memory as JSON.
        let used = self.bytes.len() + 1024 * self.accessors.len();
        if used.saturating_add(length) as u64 > limits::FILE_BYTES {
            bail!(
                "the .glb would be past the limit of {} bytes",
                limits::FILE_BYTES
            );
        }
        Ok(())
    }

    /// Adds data, and gives the view that holds it and its offset there.
    pub fn add(&mut self, data: impl IntoIterator<Item = u8>, purpose: Purpose) -> (usize, usize) {
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        let offset = self.bytes.len();
        self.bytes.extend(data);
        let shared = self.keys_start.filter(|_| purpose == Purpose::Keys);
        if shared.is_some() {
            self.views.pop();
        }
        let start = shared.unwrap_or(offset);
        self.keys_start = (purpose == Purpose::Keys).then_some(start);
        let mut view =
            json!({"buffer": 0, "byteOffset": start, "byteLength": self.bytes.len() - start});
        match purpose {
            Purpose::Vertices => view["target"] = ARRAY_BUFFER.into(),
            Purpose::Indices => view["target"] = ELEMENT_ARRAY_BUFFER.into(),
            Purpose::Keys | Purpose::Other => {}
        }
        self.views.push(view);
        (self.views.len() - 1, offset - start)
    }

    /// `bounded` adds the `min` and `max` that positions and key times must have.
    pub fn floats(&mut self, column: &Column, purpose: Purpose, bounded: bool) -> usize {
        let data = column
            .numbers
            .iter()
            .flat_map(|number| number.to_le_bytes());
        let place = self.add(data, purpose);
        let index = self.accessor(place, Component::F32, column.width, column.count());
        if bounded {
            self.accessors[index]["min"] = column.bounds(f32::min);
            self.accessors[index]["max"] = column.bounds(f32::max);
        }
        index
    }

    pub fn booleans(&mut self, column: &Column) -> usize {
        let place = self.add(
            column.numbers.iter().map(|&number| u8::from(number != 0.0)),
            Purpose::Keys,
        );
        self.accessor(place, Component::U8, 1, column.count())
    }

    pub fn joints(&mut self, column: &Column) -> usize {
        let data = column
            .numbers
            .iter()
            .flat_map(|&joint| (joint as u16).to_le_bytes());
        let place = self.add(data, Purpose::Vertices);
        self.accessor(place, Component::U16, column.width, column.count())
    }

    pub fn indices(&mut self, indices: &[u32]) -> usize {
        // The highest value of a type restarts a strip, so it is no index.
        let short = indices.iter().all(|&index| index < u32::from(u16::MAX));
        let component = if short {
            Component::U16
        } else {
            Component::U32
        };
        let bytes = |index: &u32| index.to_le_bytes().into_iter().take(component.size());
        let place = self.add(indices.iter().flat_map(bytes), Purpose::Indices);
        self.accessor(place, component, 1, indices.len())
    }

    fn accessor(
        &mut self,
        place: (usize, usize),
        component: Component,
        width: usize,
        count: usize,
    ) -> usize {
        let shape = match width {
            1 => "SCALAR",
            2 => "VEC2",
            3 => "VEC3",
            4 => "VEC4",
            9 => "MAT3",
            _ => "MAT4",
        };
        self.accessors.push(json!({
            "bufferView": place.0,
            "byteOffset": place.1,
            "componentType": component as u32,
            "type": shape,
            "count": count,
        }));
        self.accessors.len() - 1
    }
}
