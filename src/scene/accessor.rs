//! Reads any glTF accessor, with every range checked once when it is opened.

use gltf::json::accessor::sparse::Sparse;
use gltf::json::validation::{Checked, USize64};
use gltf::json::{self, accessor::ComponentType};

use super::document::{Document, parse_item, within};
use crate::diagnostic::{Diagnostic, Result, bail};
use crate::limits;

/// Enough for an element of any type.
const ZEROS: [u8; 64] = [0; 64];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Component {
    I8 = 5120,
    U8 = 5121,
    I16 = 5122,
    U16 = 5123,
    U32 = 5125,
    F32 = 5126,
}

impl Component {
    fn of(kind: Checked<ComponentType>) -> Result<Self> {
        Ok(match kind {
            Checked::Valid(ComponentType::I8) => Self::I8,
            Checked::Valid(ComponentType::U8) => Self::U8,
            Checked::Valid(ComponentType::I16) => Self::I16,
            Checked::Valid(ComponentType::U16) => Self::U16,
            Checked::Valid(ComponentType::U32) => Self::U32,
            Checked::Valid(ComponentType::F32) => Self::F32,
            Checked::Invalid => bail!("its `componentType` is unknown"),
        })
    }

    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// The stored value that stands for 1 in a normalized accessor.
    pub fn unit(self) -> f32 {
        match self {
            Self::I8 => 127.0,
            Self::U8 => 255.0,
            Self::I16 => 32767.0,
            Self::U16 => 65535.0,
            Self::U32 | Self::F32 => 1.0,
        }
    }

    fn decode(self, bytes: &[u8]) -> f64 {
        match self {
            Self::I8 => (bytes[0] as i8).into(),
            Self::U8 => bytes[0].into(),
            Self::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
            Self::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        }
    }
}

pub struct Accessor<'a> {
    pub count: usize,
    /// The components of one element.
    pub width: usize,
    pub component: Component,
    pub normalized: bool,
    /// Empty for an accessor with no buffer view, which is all zeros.
    data: &'a [u8],
    stride: usize,
    /// Replaced elements, sorted by index.
    sparse: Vec<(usize, &'a [u8])>,
}

impl Document {
    pub fn accessor(&self, index: usize) -> Result<Accessor<'_>> {
        let described = parse_item(&self.json, "accessors", index)?;
        Accessor::open(self, &described).map_err(within("accessors", index))
    }
}

impl<'a> Accessor<'a> {
    fn open(document: &'a Document, described: &json::Accessor) -> Result<Self> {
        let Checked::Valid(shape) = described.type_ else {
            bail!("its `type` is unknown");
        };
        let count = size(described.count);
        if count > 3 * limits::TRIANGLES {
            bail!(
                "{count} elements are past the limit of {} triangles",
                limits::TRIANGLES
            );
        }
        let mut accessor = Self {
            count,
            width: shape.multiplicity(),
            component: Component::of(unwrapped(described.component_type, |kind| kind.0))?,
            normalized: described.normalized,
            data: &[],
            stride: 0,
            sparse: Vec::new(),
        };
        let element = accessor.element_size();
        if let Some(view) = described.buffer_view.filter(|_| count > 0) {
            let view = document.view(view.value())?;
            accessor.stride = view.stride.unwrap_or(0).max(element);
            let length = accessor.stride.saturating_mul(count - 1);
            let offset = described.byte_offset.unwrap_or_default();
            accessor.data = stretch(&view.bytes, offset, length.saturating_add(element))?;
        }
        if let Some(sparse) = &described.sparse {
            accessor.sparse = replaced_elements(document, sparse, element)?;
        }
        Ok(accessor)
    }

    fn element_size(&self) -> usize {
        self.width * self.component.size()
    }

    /// The stored bytes of an element, whose index must be below `count`.
    pub fn element(&self, index: usize) -> &[u8] {
        match self.sparse.binary_search_by_key(&index, |entry| entry.0) {
            Ok(found) => self.sparse[found].1,
            Err(_) if self.data.is_empty() => &ZEROS[..self.element_size()],
            Err(_) => &self.data[index * self.stride..][..self.element_size()],
        }
    }

    /// An element's components, scaled if they are normalized.
    pub fn numbers(&self, index: usize) -> impl Iterator<Item = f32> {
        let components = self.element(index).chunks_exact(self.component.size());
        components.map(|bytes| {
            let stored = self.component.decode(bytes) as f32;
            if self.normalized && self.component != Component::F32 {
                (stored / self.component.unit()).max(-1.0)
            } else {
                stored
            }
        })
    }

    /// An element, with `fill` for the components that it lacks or that are not finite.
    pub fn read<const N: usize>(&self, index: usize, fill: [f32; N]) -> [f32; N] {
        let mut element = fill;
        for (slot, number) in element.iter_mut().zip(self.numbers(index)) {
            if number.is_finite() {
                *slot = number;
            }
        }
        element
    }

    /// Every component of every element.
    pub fn all_numbers(&self) -> Vec<f32> {
        let mut numbers = Vec::with_capacity(self.count * self.width);
        (0..self.count).for_each(|index| numbers.extend(self.numbers(index)));
        numbers
    }

    /// The elements as vertex indices. A negative one is too large for any mesh.
    pub fn indices(&self) -> Vec<u32> {
        let index = |at| u32::try_from(self.component.decode(self.element(at)) as i64);
        (0..self.count)
            .map(|at| index(at).unwrap_or(u32::MAX))
            .collect()
    }
}

fn replaced_elements<'a>(
    document: &'a Document,
    sparse: &Sparse,
    element: usize,
) -> Result<Vec<(usize, &'a [u8])>> {
    let items = |view: usize, offset, item: usize| {
        let length = size(sparse.count).saturating_mul(item);
        stretch(&document.view(view)?.bytes, offset, length).map(|bytes| bytes.chunks_exact(item))
    };
    let (indices, values) = (&sparse.indices, &sparse.values);
    let component = Component::of(unwrapped(indices.component_type, |kind| kind.0))?;
    let indices = items(
        indices.buffer_view.value(),
        indices.byte_offset,
        component.size(),
    )?;
    let values = items(values.buffer_view.value(), values.byte_offset, element)?;
    let indices = indices.map(|bytes| component.decode(bytes) as usize);
    let mut replaced: Vec<_> = indices.zip(values).collect();
    replaced.sort_by_key(|entry| entry.0);
    Ok(replaced)
}

fn stretch(view: &[u8], offset: USize64, length: usize) -> Result<&[u8]> {
    let rest = view.get(size(offset)..);
    rest.and_then(|rest| rest.get(..length))
        .ok_or_else(|| Diagnostic::new("it runs past the end of its buffer view"))
}

fn size(number: USize64) -> usize {
    number.0.try_into().unwrap_or(usize::MAX)
}

fn unwrapped<T>(checked: Checked<T>, inner: fn(T) -> ComponentType) -> Checked<ComponentType> {
    match checked {
        Checked::Valid(kind) => Checked::Valid(inner(kind)),
        Checked::Invalid => Checked::Invalid,
    }
}
