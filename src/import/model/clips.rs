//! Animations.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::Budget;
use crate::diagnostic::{Result, bail};
use crate::scene::document::{list, parse, within};
use crate::scene::{Channel, Clip, Document, Interpolation, Node, Property};

#[derive(Default, Deserialize)]
#[serde(default)]
struct AnimationJson {
    channels: Vec<ChannelJson>,
    samplers: Vec<SamplerJson>,
}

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
    budget: &'a Budget,
    /// By accessor, as most channels share their times.
    numbers: HashMap<usize, Arc<[f32]>>,
}

pub fn read(document: &Document, nodes: &[Node], budget: &Budget) -> Result<Vec<Clip>> {
    let mut reader = Reader {
        document,
        nodes,
        budget,
        numbers: HashMap::new(),
    };
    let named = list(&document.json["animations"])
        .iter()
        .zip(names(&document.json));
    let clips = named.enumerate().map(|(index, (json, name))| {
        let channels = reader.channels(json).map_err(within("animations", index))?;
        Ok(Clip { name, channels })
    });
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
    fn channels(&mut self, json: &Value) -> Result<Vec<Channel>> {
        let json: AnimationJson = parse(json)?;
        let mut channels = Vec::new();
        for ChannelJson { sampler, target } in &json.channels {
            let Some(sampler) = json.samplers.get(*sampler) else {
                bail!("samplers[{sampler}] is named but does not exist");
            };
            channels.extend(self.channel(target, sampler)?);
        }
        Ok(channels)
    }

    /// `None` for a channel that moves no geometry.
    fn channel(&mut self, target: &TargetJson, sampler: &SamplerJson) -> Result<Option<Channel>> {
        let Some(index) = target.node else {
            return Ok(None);
        };
        let Some(node) = self.nodes.get(index) else {
            bail!("nodes[{index}] is named but does not exist");
        };
        let (property, width) = match target.path.as_str() {
            "translation" => (Property::Translation, 3),
            "rotation" => (Property::Rotation, 4),
            "scale" => (Property::Scale, 3),
            "weights" if !node.weights.is_empty() => (Property::Weights, node.weights.len()),
            _ => return Ok(None),
        };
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
                "accessors[{}] does not hold one {} for each of {} keys",
                sampler.output,
                target.path,
                times.len()
            );
        }
        Ok((!times.is_empty()).then_some(Channel {
            node: index,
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
