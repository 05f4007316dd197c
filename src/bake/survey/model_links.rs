//! Finds the textures and material libraries that FBX and OBJ files name, so that they are in the inputs' keys.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use crate::bake::context::Context;
use crate::files::{RECORD_NAME, lock};
use crate::import::model::{self, Link, Role};
use crate::import::picture;
use crate::manifest::paths::{PICTURE_EXTENSIONS, has_extension, join, split, tidy};
use crate::manifest::spelling::folded;
use crate::plan::names::closest_glob;
use crate::plan::{Input, Source};
use crate::scene::file_stem;
use crate::settings::ViewSettings;

/// The folders to search, nearest first, as (levels up from the model's folder, levels down from there).
#[rustfmt::skip]
const RINGS: [(usize, usize); 8] = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (2, 0), (2, 1)];

pub fn follow(context: &Context, inputs: &mut [Input]) {
    let finder = Finder {
        context,
        listings: Mutex::default(),
    };
    inputs.par_iter_mut().for_each(|input| {
        let Source::Model(view) = &mut input.source else {
            return;
        };
        let gear = view.attach.iter().map(|attachment| &attachment.path);
        let models = gear
            .chain([&input.path])
            .filter(|path| model::is_converted(path));
        let links = BTreeMap::from_iter(models.map(|path| (path.clone(), finder.all(path, view))));
        if !links.is_empty() {
            Arc::make_mut(view).links = links;
        }
    });
}

struct Finder<'a> {
    context: &'a Context<'a>,
    listings: Mutex<HashMap<String, Arc<Listing>>>,
}

#[derive(Default)]
struct Listing {
    folders: Vec<String>,
    /// The paths of the folder's files, keyed by case-folded name without the extension.
    files: HashMap<String, Vec<String>>,
}

impl Finder<'_> {
    /// Maps each path as the file `owner` spells it to the file that was found. The importer reports those that are missing.
    fn all(&self, owner: &str, view: &ViewSettings) -> BTreeMap<String, String> {
        let links = self.context.files.digest(owner).and_then(|digest| {
            (self.context).remember("links", owner, digest, |bytes| model::links(owner, bytes))
        });
        let mut found = BTreeMap::new();
        for Link { written, role } in links.unwrap_or_default() {
            let is_replaced = matches!(&role, Role::BaseColor(material) if closest_glob(&view.textures, material).is_some());
            if is_replaced || found.contains_key(&written) {
                continue;
            }
            let mut path = self.find(owner, &written, role != Role::Library);
            if role == Role::Library {
                // An OBJ and its `.mtl` are often renamed together without updating the `mtllib` line.
                path = path.or_else(|| self.at(owner, &format!("{}.mtl", file_stem(owner))));
                let library = path.as_ref().filter(|path| !model::is_converted(path));
                found.extend(library.iter().flat_map(|path| self.all(path, view)));
            }
            found.extend(path.map(|path| (written, path)));
        }
        found
    }

    /// The file at a path from the folder of `owner`.
    fn at(&self, owner: &str, relative: &str) -> Option<String> {
        let path = tidy(&join(split(owner).0, relative));
        let path = self.context.locate(&path).ok()?;
        self.context.files.depend_on(&path);
        self.context
            .files
            .root()
            .join(&path)
            .is_file()
            .then_some(path)
    }

    /// Finds the file that `owner` refers to as `written`. A picture may be found in another format, since asset packs
    /// often ship a PNG of the PSD that their models name.
    fn find(&self, owner: &str, written: &str, is_picture: bool) -> Option<String> {
        let written = tidy(written);
        let name = split(&written).1;
        let is_readable = !is_picture || has_extension(name, &PICTURE_EXTENSIONS);
        let is_same = |path: &str| is_readable && folded(split(path).1) == folded(name);
        let is_export = |path: &str| is_picture && has_extension(path, &PICTURE_EXTENSIONS);
        let found =
            (is_readable && !picture::is_absolute(&written)).then(|| self.at(owner, &written));
        let found = (found.flatten())
            .or_else(|| self.nearest(owner, &written, &is_same))
            .or_else(|| self.nearest(owner, &written, &is_export));
        if found.is_none() {
            // Depend on the surrounding folder, since the file may later appear in a new subfolder.
            let near = [1, 0]
                .into_iter()
                .filter_map(|up| above(split(owner).0, up));
            let mut near = near.filter(|folder| *folder != ".");
            near.next()
                .inspect(|folder| self.context.files.depend_on(folder));
        }
        found
    }

    /// The nearest file that has the stem of `written` and `fits`. A tie goes to the one whose folder names best match `written`.
    fn nearest(&self, owner: &str, written: &str, fits: &dyn Fn(&str) -> bool) -> Option<String> {
        let (stem, files) = (folded(file_stem(written)), self.context.files);
        let likeness = |path: &String| {
            let pairs = split(path).0.rsplit('/').zip(split(written).0.rsplit('/'));
            pairs
                .take_while(|(ours, theirs)| folded(ours) == folded(theirs))
                .count()
        };
        RINGS.iter().find_map(|&(up, down)| {
            let mut folders = vec![above(split(owner).0, up)?.to_owned()];
            for _ in 0..down {
                let inner = folders.iter().map(|folder| self.listing(folder));
                folders = inner.flat_map(|listing| listing.folders.clone()).collect();
            }
            let mut found = Vec::new();
            for folder in folders {
                files.depend_on(&join(&folder, split(written).1));
                let listing = self.listing(&folder);
                let namesakes = listing.files.get(&stem).into_iter().flatten();
                found.extend(namesakes.filter(|path| fits(path)).cloned());
            }
            let best = found.iter().map(likeness).max()?;
            found.retain(|path| likeness(path) == best);
            found.sort_by_key(|path| (!has_extension(path, &["png"]), path.clone()));
            let is_rival = |other: &&String| {
                split(other).0 != split(&found[0]).0 && files.digest(other) != files.digest(&found[0])
            };
            if let Some(rival) = found.iter().find(is_rival) {
                self.context.warn(format!(
                    "{owner}: `{}` is taken to be {}, but could be {rival}; set `textures`, or put the right file beside the model",
                    split(written).1,
                    found[0]
                ));
            }
            Some(found.swap_remove(0))
        })
    }

    /// Lists a folder, cached. Hidden entries and targets' output folders are skipped, since they hold no sources.
    fn listing(&self, folder: &str) -> Arc<Listing> {
        let list = || {
            let (mut listing, place) = (Listing::default(), self.context.files.root().join(folder));
            let is_output = place.join(RECORD_NAME).exists();
            let entries = fs::read_dir(&place).into_iter().flatten().flatten();
            for entry in entries.filter(|_| !is_output) {
                let name = entry.file_name().to_string_lossy().into_owned();
                let path = join(folder, &name);
                match entry.path().is_dir() {
                    _ if name.starts_with('.') => {}
                    true => listing.folders.push(path),
                    false => listing
                        .files
                        .entry(folded(file_stem(&name)))
                        .or_default()
                        .push(path),
                }
            }
            Arc::new(listing)
        };
        lock(&self.listings)
            .entry(folder.into())
            .or_insert_with(list)
            .clone()
    }
}

/// The folder `steps` levels above `folder`. `None` if that would climb past the manifest's folder or the start of the path.
fn above(folder: &str, steps: usize) -> Option<&str> {
    (0..steps).try_fold(folder, |folder, _| {
        let (parent, name) = split(folder);
        (!matches!(name, "." | ".." | "") && !parent.ends_with("..") && parent != "/")
            .then_some(parent)
    })
}
