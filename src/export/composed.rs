//! What the compose stage gives: pages that are still to be encoded, and the data files that describe them.

use std::sync::Arc;

use super::encode::{Encoding, Page};
use super::model::Glb;
use crate::diagnostic::Result;
use crate::files::Digest;
use crate::listing::Listing;
use crate::settings::ImageFormat;

/// One output, named relative to its target's folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutputFile {
    pub name: String,
    pub bytes: Arc<Vec<u8>>,
    /// For an encoded page, the key under which the cache already has these bytes.
    pub page: Option<Digest>,
}

/// The outputs of one input, or of a whole atlas or shared set, at one resolution.
#[derive(Default)]
pub struct Composed<'a> {
    pub sets: Vec<FileSet<'a>>,
    /// Files that belong to no picture format and count towards no budget, such as a flipbook's GIF.
    pub other_files: Vec<OutputFile>,
    /// A copy target's file, with what the index says of it.
    pub copy: Option<(OutputFile, Option<Listing>)>,
    /// The inputs that take most of an atlas's area, each with its share.
    pub largest_inputs: Vec<(String, f32)>,
    /// Where each frame lies on the first page of every set, if that page holds the frames whole.
    /// The cache then keeps the page alone, and no second copy of the frames.
    pub frame_positions: Vec<[u32; 2]>,
}

/// The files of one picture format. They are written together, once all of the pictures are encoded.
pub struct FileSet<'a> {
    pub image: ImageFormat,
    pub pictures: Vec<Picture<'a>>,
    /// The data files that a game loads.
    pub data: Vec<OutputFile>,
    /// Files that only an editor reads, such as Unity's `.meta`.
    pub editor_files: Vec<OutputFile>,
    pub container: Option<Container<'a>>,
    /// What the pictures take on a GPU, without those inside the container.
    pub video_memory: u64,
    /// What the index says of these files.
    pub listings: Vec<Listing>,
}

/// A page, and the file that it is to become.
pub struct Picture<'a> {
    pub name: String,
    pub page: Arc<Page<'a>>,
    pub encoding: Encoding,
    /// False for a loose copy of a map that games load from the `.glb`. Such a copy counts towards no budget.
    pub is_loaded: bool,
    /// The input's own file, if the page may have come through unchanged. It is written if it is the smaller.
    pub source: Option<&'a [u8]>,
}

/// A `.glb`, which has pictures inside, and so can be written only after they are encoded.
pub struct Container<'a> {
    pub name: String,
    pub pictures: Vec<Picture<'a>>,
    pub write: WriteContainer<'a>,
}

/// Takes the encoded pictures, in their order.
pub type WriteContainer<'a> = Box<dyn FnOnce(Vec<OutputFile>) -> Result<Glb> + 'a>;

impl OutputFile {
    pub fn new(name: String, bytes: impl Into<Vec<u8>>) -> Self {
        Self {
            name,
            bytes: Arc::new(bytes.into()),
            page: None,
        }
    }
}

impl FileSet<'_> {
    pub fn new(image: ImageFormat) -> Self {
        Self {
            image,
            pictures: Vec::new(),
            data: Vec::new(),
            editor_files: Vec::new(),
            container: None,
            video_memory: 0,
            listings: Vec::new(),
        }
    }
}

impl<'a> From<Vec<FileSet<'a>>> for Composed<'a> {
    fn from(sets: Vec<FileSet<'a>>) -> Self {
        Self {
            sets,
            ..Self::default()
        }
    }
}
