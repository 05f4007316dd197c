//! Recipes with their pictures and palettes decoded, once for all the inputs that use them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use rayon::prelude::*;

use crate::diagnostic::{Diagnostic, Result, contain_panic};
use crate::effects::Recipe;
use crate::files::{Contents, Digest, Files};
use crate::import::picture::{palette, still};
use crate::manifest::paths::{PALETTE_EXTENSIONS, has_extension};
use crate::pixels::{Color, RgbaImage};
use crate::render::LoadedRecipe;

const REMEMBERED_RECIPES: usize = 8;

pub struct Recipes {
    files: BTreeMap<String, Result<(Digest, Decoded)>>,
    /// By the address of the recipe. Equal recipes are loaded as one, so that their jobs are drawn together.
    loaded: HashMap<usize, Result<Arc<LoadedRecipe>>>,
}

/// The recipes of earlier builds, the latest last. Each keeps its graphs, which take longer to build than a sprite takes to draw.
#[derive(Default)]
pub struct RecipeMemory(Vec<(Identity, Arc<LoadedRecipe>)>);

/// All that a loaded recipe depends on.
#[derive(PartialEq)]
struct Identity {
    facts: Vec<(String, String)>,
    files: Vec<Option<Digest>>,
    /// Its errors cite these.
    places: Vec<Option<Diagnostic>>,
}

impl RecipeMemory {
    fn find_or(
        &mut self,
        identity: Identity,
        load: impl FnOnce() -> Result<Arc<LoadedRecipe>>,
    ) -> Result<Arc<LoadedRecipe>> {
        let known = self.0.iter().position(|(own, _)| *own == identity);
        let loaded = known.map_or_else(load, |index| Ok(self.0.remove(index).1))?;
        self.0
            .drain(..self.0.len().saturating_sub(REMEMBERED_RECIPES - 1));
        self.0.push((identity, loaded.clone()));
        Ok(loaded)
    }
}

#[derive(Clone)]
enum Decoded {
    Picture(Arc<RgbaImage>),
    Palette(Vec<Color>),
}

impl Recipes {
    pub fn load<'a>(
        files: &Files,
        recipes: impl Iterator<Item = &'a Arc<Recipe>>,
        memory: &mut RecipeMemory,
    ) -> Self {
        let recipes: HashMap<_, _> = recipes
            .map(|recipe| (Arc::as_ptr(recipe).addr(), recipe))
            .collect();
        let paths: BTreeSet<_> = recipes.values().flat_map(|recipe| recipe.files()).collect();
        let decoded = paths.into_par_iter().map(|path| {
            (
                path.to_owned(),
                files
                    .read(path)
                    .and_then(|contents| decode(path, &contents)),
            )
        });
        let mut all = Self {
            files: decoded.collect(),
            loaded: HashMap::new(),
        };
        let mut distinct = HashMap::new();
        for (address, recipe) in recipes {
            // Errors in a recipe's files and selections cite its lines in the manifest, so such recipes are merged only if
            // those match.
            let lines: Vec<_> = recipe
                .all_steps()
                .map(|step| {
                    step.place
                        .as_ref()
                        .and_then(|place| place.line())
                        .filter(|_| !recipe.files().is_empty() || step.selection.is_some())
                })
                .collect();
            let loaded = distinct
                .entry((recipe.describe(), lines))
                .or_insert_with_key(|(facts, _)| {
                    let identity = Identity {
                        facts: facts.clone(),
                        files: recipe.files().iter().map(|path| all.digest(path)).collect(),
                        places: recipe.all_steps().map(|step| step.place.clone()).collect(),
                    };
                    memory.find_or(identity, || all.resolve(recipe))
                })
                .clone();
            all.loaded.insert(address, loaded);
        }
        all
    }

    /// Analyses the recipes' shaders ahead of need.
    pub fn analyse(&self) {
        for step in self
            .loaded
            .values()
            .flatten()
            .flat_map(|loaded| &loaded.recipe.steps)
        {
            step.effect.analysis();
        }
    }

    /// One of the recipes that were loaded.
    pub fn of(&self, recipe: &Arc<Recipe>) -> Result<Arc<LoadedRecipe>> {
        self.loaded[&Arc::as_ptr(recipe).addr()].clone()
    }

    /// The digest of the bytes that a recipe's file was decoded from.
    pub fn digest(&self, path: &str) -> Option<Digest> {
        Some(self.files.get(path)?.as_ref().ok()?.0)
    }

    fn resolve(&self, recipe: &Recipe) -> Result<Arc<LoadedRecipe>> {
        let recipe = recipe.with_palettes(|path| match self.files[path].clone()?.1 {
            Decoded::Palette(colors) => Ok(colors),
            Decoded::Picture(image) => {
                palette::of_picture(&image).map_err(|error| error.in_file(path))
            }
        })?;
        let mut pictures = BTreeMap::new();
        for path in recipe.files() {
            if let Decoded::Picture(image) = self.files[path].clone()?.1 {
                pictures.insert(path.to_owned(), image);
            }
        }
        Ok(Arc::new(LoadedRecipe::new(recipe, pictures)))
    }
}

fn decode(path: &str, contents: &Contents) -> Result<(Digest, Decoded)> {
    let decoded = contain_panic("cannot decode the picture", || {
        match has_extension(path, &PALETTE_EXTENSIONS) {
            true => palette::of_file(&contents.bytes).map(Decoded::Palette),
            false => Ok(Decoded::Picture(Arc::new(still(path, &contents.bytes)?))),
        }
    });
    Ok((
        contents.digest,
        decoded.map_err(|error| error.in_file(path))?,
    ))
}
