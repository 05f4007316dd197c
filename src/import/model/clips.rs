//! Animations.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::budget::Budget;
use crate::diagnostic::{Result, bail};
use crate::scene::document::{ANIMATION_POINTER, POSE, item, list, parse, pointer_of, within};
use crate::scene::{
    Channel, Clip, Document, Interpolation, Material, MaterialProperty, Node, Property,
};

#[derive(Deserialize)]
struct ChannelJson {
    sampler: usize,
    target: TargetJson,
}

#[derive(Deserialize)]
struct TargetJson {
    node: Option<usize>,
    path: String,
}

#[derive(Deserialize)]
struct SamplerJson {
    input: usize,
    output: usize,
    interpolation: Option<String>,
}

struct Reader<'a> {
    document: &'a Document,
    nodes: &'a [Node],
    materials: &'a [Material],
    budget: &'a Budget,
    /// By accessor, as most channels share their times.
    numbers: HashMap<usize, Arc<[f32]>>,
}

pub fn read(
    document: &Document,
    nodes: &[Node],
    materials: &[Material],
    budget: &Budget,
) -> Result<Vec<Clip>> {
    let mut reader = Reader {
        document,
        nodes,
        materials,
        budget,
        numbers: HashMap::new(),
    };
    let named = list(&document.json["animations"])
        .iter()
        .zip(names(&document.json));
    let clips = named
        .enumerate()
        .map(|(index, (json, name))| reader.clip(name, json).map_err(within("animations", index)));
    clips.collect()
}

/// A name of its own for each animation.
pub fn names(json: &Value) -> Vec<String> {
    let mut taken = HashSet::new();
    let name = |(index, animation): (usize, &Value)| {
        let given = animation["name"].as_str().filter(|name| !name.is_empty());
        let mut name = given.map_or_else(|| format!("animation_{index}"), str::to_owned);
        while !taken.insert(name.clone()) {
            name = format!("{name}_{index}");
        }
        name
    };
    list(&json["animations"])
        .iter()
        .enumerate()
        .map(name)
        .collect()
}

impl Reader<'_> {
    fn clip(&mut self, name: String, json: &Value) -> Result<Clip> {
        let mut clip = Clip {
            name,
            channels: Vec::new(),
            unplayed: Vec::new(),
            is_pose: json[POSE] == true,
            retarget: None,
        };
        for channel in list(&json["channels"]) {
            let ChannelJson { sampler, target } = parse(channel)?;
            let Some(sampler) = json["samplers"].get(sampler) else {
                bail!("samplers[{sampler}] is named but does not exist")
            };
            let targets = match (target.node, pointer_of(channel)) {
                (Some(node), _) => self.targets("nodes", node, &format!("/{}", target.path))?,
                (None, Some((kind, index, rest))) => self.targets(kind, index, rest)?,
                (None, None) => Vec::new(),
            };
            let pointer = channel["target"]["extensions"][ANIMATION_POINTER]["pointer"].as_str();
            clip.unplayed
                .extend(pointer.filter(|_| targets.is_empty()).map(str::to_owned));
            for moved in targets {
                clip.channels
                    .extend(self.channel(moved, &target.path, &parse(sampler)?)?);
            }
        }
        Ok(clip)
    }

    /// What a pointer into an item of a top-level array moves: each index, property and number of values.
    fn targets(
        &self,
        kind: &str,
        index: usize,
        pointer: &str,
    ) -> Result<Vec<(usize, Property, usize)>> {
        let of_node = |index: usize| {
            let weights = self.nodes[index].weights.len();
            let (property, width) = match pointer {
                "/translation" => (Property::Translation, 3),
                "/rotation" => (Property::Rotation, 4),
                "/scale" => (Property::Scale, 3),
                "/weights" => (Property::Weights, weights),
                "/extensions/KHR_node_visibility/visible" => (Property::Visible, 1),
                _ => (
                    Property::Weight(
                        pointer
                            .strip_prefix("/weights/")?
                            .parse()
                            .ok()
                            .filter(|&at| at < weights)?,
                    ),
                    1,
                ),
            };
            (width > 0).then_some((index, property, width))
        };
        if matches!(kind, "nodes" | "meshes" | "materials") {
            item(&self.document.json, kind, index)?;
        }
        Ok(match kind {
            "nodes" => Vec::from_iter(of_node(index)),
            "meshes" if pointer.starts_with("/weights") => {
                let follows = |&node: &usize| {
                    self.nodes[node].mesh == Some(index)
                        && self.document.json["nodes"][node]["weights"].is_null()
                };
                (0..self.nodes.len())
                    .filter(follows)
                    .filter_map(of_node)
                    .collect()
            }
            "materials" => {
                let sized = |property| {
                    (
                        index,
                        Property::Material(property),
                        self.materials[index].clone().numbers_mut(property).len(),
                    )
                };
                Vec::from_iter(
                    MaterialProperty::of_pointer(pointer)
                        .map(sized)
                        .filter(|(.., width)| *width > 0),
                )
            }
            _ => Vec::new(),
        })
    }

    /// `None` for a channel with no keys.
    fn channel(
        &mut self,
        (target, property, width): (usize, Property, usize),
        path: &str,
        sampler: &SamplerJson,
    ) -> Result<Option<Channel>> {
        let (interpolation, per_key) = match sampler.interpolation.as_deref() {
            None | Some("LINEAR") => (Interpolation::Linear, 1),
            Some("STEP") => (Interpolation::Step, 1),
            Some("CUBICSPLINE") => (Interpolation::CubicSpline, 3),
            Some(other) => bail!("the interpolation `{other}` is unknown"),
        };
        let (times, values) = (self.numbers(sampler.input)?, self.numbers(sampler.output)?);
        if !times.is_sorted() {
            bail!("the times in accessors[{}] run backwards", sampler.input);
        }
        if values.len() != times.len() * width * per_key {
            bail!(
                "accessors[{}] does not hold one {path} for each of {} keys",
                sampler.output,
                times.len()
            );
        }
        Ok((!times.is_empty()).then_some(Channel {
            target,
            property,
            interpolation,
            times,
            values,
        }))
    }

    fn numbers(&mut self, index: usize) -> Result<Arc<[f32]>> {
        if let Some(known) = self.numbers.get(&index) {
            return Ok(known.clone());
        }
        let accessor = self.document.accessor(index)?;
        self.budget.spend(accessor.count, accessor.width)?;
        let numbers: Arc<[f32]> = accessor.all_numbers().into();
        if !numbers.iter().all(|number| number.is_finite()) {
            bail!("accessors[{index}] holds a key that is NaN or infinite");
        }
        self.numbers.insert(index, numbers.clone());
        Ok(numbers)
    }
}
