//! Finished files, and their entry in a cache. That entry only names the encoded pages, which have entries of their own.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::bake::chunks;
use crate::cache::Size;
use crate::export::OutputFile;
use crate::files::Digest;
use crate::listing::Listing;

#[derive(Clone, Default)]
pub struct Bundle {
    pub files: Vec<OutputFile>,
    pub sizes: Vec<Size>,
    pub listings: Vec<Listing>,
    /// Whether a picture format is left out until its encoder is done.
    pub is_incomplete: bool,
    /// Whether any page had to be encoded, because no cache had it.
    pub has_encoded: bool,
    /// Notes for the user on what the baker decided or had to leave out.
    pub notes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Index {
    files: Vec<(String, Option<Digest>)>,
    sizes: Vec<Size>,
    listings: Vec<Listing>,
}

impl Bundle {
    /// Adds a copy target's file. It counts towards the download size, and not towards video memory.
    pub(super) fn add_copy(&mut self, file: OutputFile, listing: Option<Listing>) {
        self.sizes.push(Size {
            image: "copy".into(),
            resolution: 1.0,
            download: file.bytes.len() as u64,
            video_memory: 0,
            largest: Vec::new(),
        });
        self.files.push(file);
        self.listings.extend(listing);
    }

    /// The cache entry, and the keys of the pages that it names.
    pub fn encode(&self) -> (Vec<u8>, Vec<Digest>) {
        let index = Index {
            files: self
                .files
                .iter()
                .map(|file| (file.name.clone(), file.page))
                .collect(),
            sizes: self.sizes.clone(),
            listings: self.listings.clone(),
        };
        let inline = self
            .files
            .iter()
            .filter(|file| file.page.is_none())
            .map(|file| &**file.bytes);
        (
            chunks::write(&index, inline),
            self.files.iter().filter_map(|file| file.page).collect(),
        )
    }

    pub fn decode(bytes: &[u8], read_page: impl Fn(Digest) -> Option<Vec<u8>>) -> Option<Self> {
        let (
            Index {
                files,
                sizes,
                listings,
            },
            mut chunks,
        ) = chunks::read(bytes)?;
        let file = |(name, page): (String, Option<Digest>)| {
            let bytes = page.map_or_else(|| chunks.next().map(Vec::from), &read_page)?;
            Some(OutputFile {
                name,
                bytes: Arc::new(bytes),
                page,
            })
        };
        Some(Self {
            files: files.into_iter().map(file).collect::<Option<_>>()?,
            sizes,
            listings,
            ..Self::default()
        })
    }
}
