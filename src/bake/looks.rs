//! Recipes with their pictures decoded, once for all the inputs that use them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use rayon::prelude::*;

use crate::diagnostic::{Result, contain_panic};
use crate::effects::Recipe;
use crate::files::{Digest, Files};
use crate::import;
use crate::pixels::RgbaImage;
use crate::render::Look;

pub struct Looks {
    pictures: BTreeMap<String, Result<(Digest, Arc<RgbaImage>)>>,
    /// By the address of the recipe. Equal recipes have one look, so that their jobs are drawn together.
    looks: HashMap<usize, Result<Arc<Look>>>,
}

impl Looks {
    pub fn load<'a>(files: &Files, recipes: impl Iterator<Item = &'a Arc<Recipe>>) -> Self {
        let recipes: HashMap<_, _> = recipes
            .map(|recipe| (Arc::as_ptr(recipe).addr(), recipe))
            .collect();
        let paths: BTreeSet<_> = recipes
            .values()
            .flat_map(|recipe| recipe.pictures())
            .collect();
        let pictures = paths
            .into_par_iter()
            .map(|path| (path.to_owned(), decode(files, path)));
        let mut loaded = Self {
            pictures: pictures.collect(),
            looks: HashMap::new(),
        };

        let mut distinct = HashMap::new();
        for (address, recipe) in recipes {
            let look = distinct
                .entry(recipe.describe())
                .or_insert_with(|| loaded.make(recipe));
            loaded.looks.insert(address, look.clone());
        }
        loaded
    }

    /// The look of one of the recipes that were loaded.
    pub fn of(&self, recipe: &Arc<Recipe>) -> Result<Arc<Look>> {
        self.looks[&Arc::as_ptr(recipe).addr()].clone()
    }

    /// The digest of the bytes that a recipe's picture was decoded from.
    pub fn digest(&self, path: &str) -> Option<Digest> {
        Some(self.pictures.get(path)?.as_ref().ok()?.0)
    }

    fn make(&self, recipe: &Arc<Recipe>) -> Result<Arc<Look>> {
        let picture = |path: &str| Ok((path.to_owned(), self.pictures[path].clone()?.1));
        Ok(Arc::new(Look {
            recipe: recipe.clone(),
            pictures: recipe
                .pictures()
                .into_iter()
                .map(picture)
                .collect::<Result<_>>()?,
        }))
    }
}

fn decode(files: &Files, path: &str) -> Result<(Digest, Arc<RgbaImage>)> {
    let contents = files.read(path)?;
    let image = contain_panic("cannot decode the picture", || {
        import::picture::still(path, &contents.bytes)
    });
    Ok((
        contents.digest,
        Arc::new(image.map_err(|error| error.in_file(path))?),
    ))
}
