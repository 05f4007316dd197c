//! Sees that an edit builds before it is written.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value as Json;

use super::last_build::LastBuild;
use super::permissions::texts;
use super::project::Project;
use super::scopes::written_key;
use super::trial::on_baker;
use crate::bake::{Preview, PreviewFormat};
use crate::diagnostic::Result;
use crate::manifest::spelling::composed;
use crate::manifest::{WrittenTarget, values_of};
use crate::watch::Handle;

/// Bakes every target that differs between the two texts. The results go into the cache, where the next build finds them.
/// The inputs that failed in the `last` build are at fault already, and an edit may be what mends them.
pub fn check(
    project: &Project,
    baker: &Handle,
    last: &LastBuild,
    before: &str,
    after: &str,
) -> Result<()> {
    let (manifest, targets) = project.plan(after, &[])?;
    let (old, new) = (values_of(before).unwrap_or_default(), manifest.values());
    for (mut target, written) in targets.into_iter().zip(&manifest.targets) {
        if meaning(&old, written) == meaning(&new, written) {
            continue;
        }
        let (failed, hint) = (
            last.failed(&target.name),
            format!("target `{}` would fail", target.name),
        );
        let format = PreviewFormat {
            through: None,
            engine: target.delivery.engine(),
            premultiply: false,
            has_mips: false,
            is_kept: true,
        };
        let baked = on_baker(baker, move |baker| {
            baker.inspect(&mut target)?;
            baker.preview(&Preview {
                target,
                format,
                is_whole: true,
                last_good: HashMap::new(),
            })
        });
        let error = match baked {
            Ok((_, errors)) => {
                let mut new = errors
                    .into_iter()
                    .filter(|(name, _)| !failed.contains(name));
                new.next().map(|(_, error)| error)
            }
            Err(error) => Some(error).filter(|_| failed.is_empty()),
        };
        if let Some(error) = error {
            return Err(error.hint(hint));
        }
    }
    Ok(())
}

/// A target's table, and every recipe that it may name.
fn meaning<'a>(root: &'a Json, target: &WrittenTarget) -> (&'a Json, BTreeMap<String, &'a Json>) {
    let (family, all) = (&root[target.family.name()], &root["recipes"]);
    let table = &family[written_key(family, &target.name)];
    let (mut names, mut recipes) = (texts(table), BTreeMap::new());
    while let Some(name) = names.pop() {
        let recipe = &all[written_key(all, name)];
        if recipes.insert(composed(name), recipe).is_none() {
            names.extend(texts(recipe));
        }
    }
    (table, recipes)
}
