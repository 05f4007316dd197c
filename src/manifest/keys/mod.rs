//! Every key of the manifest, declared once for the reader, the schema and the manual.
//! A key has the name of its field in [`crate::settings`], and takes its default from there.

mod delivery;
mod inputs;
mod selectors;
mod shape;
mod targets;

pub use delivery::DELIVERY;
pub use inputs::{ENTRY, FRAMES, MODEL, PICTURE, SPRITE, VIEW};
pub use selectors::SELECTORS;
pub use shape::{Family, Key, PIVOT_WORDS, Shape};
pub use targets::{DEFAULT_OUTPUT, ROOT, TARGET, VARIANT};

pub fn root_keys() -> Vec<&'static Key> {
    let pivot = FRAMES.iter().filter(|key| key.name == "pivot");
    ROOT.iter().chain(&*DELIVERY).chain(pivot).collect()
}

impl Family {
    /// The keys that only this kind of target has.
    pub fn own_keys(self) -> &'static [Key] {
        match self {
            Self::Atlas => &targets::ATLAS,
            Self::Texture => &targets::TEXTURE,
            Self::Flipbook => &targets::FLIPBOOK,
            Self::Copy => &[],
        }
    }

    pub fn target_keys(self) -> Vec<&'static Key> {
        distinct(
            TARGET
                .iter()
                .chain(self.own_keys())
                .chain(&*DELIVERY)
                .chain(self.file_keys())
                .filter(|key| self.takes(key.name)),
        )
    }

    /// An atlas is one thing, but each input of another target has files, and so settings, of its own.
    pub fn entry_keys(self) -> Vec<&'static Key> {
        let own_keys = self
            .own_keys()
            .iter()
            .filter(|key| self != Self::Atlas || matches!(key.name, "trim" | "variants"));
        let keys = ENTRY.iter().chain(own_keys).chain(self.file_keys());
        distinct(keys.filter(|key| self.takes(key.name)))
    }

    /// Of the keys that all other kinds share, a copy has only those that shape no pixels. A flipbook's effects are its frames.
    fn takes(self, key: &str) -> bool {
        match self {
            Self::Copy => matches!(key, "input" | "path" | "name" | "budget" | "index"),
            Self::Flipbook => key != "runtime",
            Self::Atlas | Self::Texture => true,
        }
    }

    fn file_keys(self) -> impl Iterator<Item = &'static Key> {
        let view_keys = VIEW.iter().filter(move |_| self != Self::Texture);
        let sprite_keys = SPRITE.iter().filter(move |_| self == Self::Atlas);
        FRAMES
            .iter()
            .chain(&*PICTURE)
            .chain(sprite_keys)
            .chain(&*MODEL)
            .chain(view_keys)
    }
}

/// Keeps the first key of each name: a flipbook's own `fps` and `loop` stand in for its files'.
fn distinct(keys: impl Iterator<Item = &'static Key>) -> Vec<&'static Key> {
    let mut seen = std::collections::HashSet::new();
    keys.filter(|key| seen.insert(key.name)).collect()
}
