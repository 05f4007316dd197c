//! Baking one machine's share of the inputs into the shared cache.

use std::collections::{BTreeMap, HashSet};
use std::str::FromStr;
use std::sync::Mutex;

use super::context::Context;
use super::draw::device::Device;
use super::draw::pipeline;
use super::report::{InputState, Report, Stage, TargetReport};
use super::survey::Survey;
use super::survey::task::Task;
use crate::cache::{Outputs, Shared};
use crate::diagnostic::Result;
use crate::files::{Digest, lock};

const MOST_SHARDS: usize = 1024;

/// Shard `number` of `count`, counting from 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let shard = text.split_once('/').and_then(|(number, count)| {
            let (number, count) = (number.trim().parse().ok()?, count.trim().parse().ok()?);
            ((1..=count).contains(&number) && count <= MOST_SHARDS)
                .then_some(Self { number, count })
        });
        shard.ok_or_else(|| {
            format!("give K/N, such as 2/3, with K from 1 to N and N at most {MOST_SHARDS}")
        })
    }
}

/// Bakes the shard's inputs that the shared cache lacks, and writes no output. Returns their cache entries.
pub fn bake(
    context: &Context,
    (shard, shared): (Shard, &Shared),
    outputs: &Outputs,
    survey: &Survey,
    device: &mut Device,
    report: &mut Report,
) -> HashSet<Digest> {
    let tasks: Vec<_> = survey.targets.iter().flat_map(|(_, tasks)| tasks).collect();
    let owners = owners(
        tasks.iter().map(|task| {
            (
                (&*task.target.name, task.input.is_model()),
                &*task.input.name,
            )
        }),
        shard.count,
    );
    let is_ours = |owner: &usize| owner + 1 == shard.number;
    let ours: Vec<_> = tasks
        .iter()
        .zip(&owners)
        .filter(|(_, owner)| is_ours(owner))
        .map(|(task, _)| *task)
        .collect();

    let results = store(context, shared, &ours, device);
    shared.finish_uploads();
    let keys = results
        .iter()
        .flatten()
        .flat_map(|(keys, _)| keys)
        .copied()
        .collect();
    let mut states = results.into_iter().map(|result| match result {
        Ok((keys, state)) if keys.iter().all(|&key| shared.holds(key)) => state,
        Ok(_) => InputState::Failed(shared.upload_error().into()),
        Err(error) => InputState::Failed(error.into()),
    });

    let mut states = owners.iter().map(|owner| {
        is_ours(owner)
            .then(|| states.next())
            .flatten()
            .unwrap_or(InputState::Skipped)
    });
    for (target, _) in &survey.targets {
        report.add(TargetReport::without_outputs(
            outputs.path_of(&target.name),
            target,
            states.by_ref(),
        ));
    }
    keys
}

/// Bakes and starts to upload each task's result, unless the shared cache has an undamaged copy. Returns each task's cache
/// keys and state.
fn store(
    context: &Context,
    shared: &Shared,
    tasks: &[&Task],
    device: &mut Device,
) -> Vec<Result<(Vec<Digest>, InputState)>> {
    let keys: Vec<Result<Vec<Digest>>> = tasks
        .iter()
        .map(|task| Ok(task.result_keys(task.wanted.as_ref().map_err(Clone::clone)?)))
        .collect();
    if !context.force {
        context.download(keys.iter().flatten().flat_map(|keys| keys.iter().copied()));
    }
    let mut missing = Vec::new();
    for (index, keys) in keys.iter().enumerate().filter(|_| !shared.is_down()) {
        let lacking: Vec<Digest> = keys
            .iter()
            .flat_map(|keys| keys.iter().copied())
            .filter(|&key| !shared.holds(key))
            .collect();
        let is_whole = |&key: &Digest| {
            !context.force
                && if tasks[index]
                    .wanted
                    .as_ref()
                    .is_ok_and(|entry| entry.key != key)
                {
                    context.store.get(key).is_some()
                } else {
                    context.bundle(key).is_some()
                }
        };
        if lacking.iter().all(is_whole) {
            lacking
                .into_iter()
                .for_each(|key| shared.upload(key, context.store));
        } else {
            missing.push(index);
        }
    }
    let results = Mutex::new(Vec::from_iter(
        keys.into_iter().map(|keys| Ok((keys?, InputState::Cached))),
    ));
    let missing_tasks: Vec<_> = missing.iter().map(|&index| tasks[index]).collect();
    pipeline::bake(context, device, &missing_tasks, &|position, baked| {
        let task = missing_tasks[position];
        let result = baked.map(|baked| {
            baked.announce(
                context,
                task,
                if baked.has_drawn {
                    Stage::Draw
                } else {
                    Stage::Compose
                },
                "it is not in the shared cache",
            );
            let keys = task.result_keys(&baked.entry);
            // Baking uploads only the drawings that it made, and some resolutions may have come from the local cache.
            keys.iter()
                .filter(|_| keys.len() > 1)
                .for_each(|&key| shared.upload(key, context.store));
            (keys, InputState::Baked)
        });
        lock(&results)[missing[position]] = result;
    });
    std::mem::take(&mut lock(&results))
}

/// Assigns each input to a shard, counting from 0. An input is given as its group, whose members cost about the same, and
/// its name.
///
/// Each input ranks the shards by a hash of its name and takes the first with room. So the shards' shares of a group
/// differ by one input at most, every machine finds the same shares, and a new input moves few others.
fn owners<'a, Group: Ord>(
    inputs: impl Iterator<Item = (Group, &'a str)>,
    count: usize,
) -> Vec<usize> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    let mut owners = Vec::new();
    for (index, (group, name)) in inputs.enumerate() {
        groups
            .entry(group)
            .or_default()
            .push((Digest::of(name), index));
        owners.push(0);
    }
    let mut next_extra = 0;
    for mut members in groups.into_values() {
        let mut room = vec![members.len() / count; count];
        for _ in 0..members.len() % count {
            room[next_extra] += 1;
            next_extra = (next_extra + 1) % count;
        }
        members.sort();
        for (name, index) in members {
            let rank =
                |shard: &usize| Digest::of_parts([name.as_ref(), &(*shard as u32).to_le_bytes()]);
            let shard = (0..count).filter(|&shard| room[shard] > 0).min_by_key(rank);
            owners[index] = shard.expect("there is room for every member");
            room[owners[index]] -= 1;
        }
    }
    owners
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(count: usize) -> Vec<String> {
        (0..count).map(|index| format!("sprite_{index}")).collect()
    }

    #[test]
    fn shares_differ_by_one_at_most_in_all_and_in_each_group() {
        let names = names(47);
        let owners = owners(
            names
                .iter()
                .enumerate()
                .map(|(index, name)| (index / 10, &**name)),
            4,
        );
        for owners in owners.chunks(10).chain([&owners[..]]) {
            let shares =
                [0, 1, 2, 3].map(|shard| owners.iter().filter(|&&owner| owner == shard).count());
            assert!(
                shares.iter().max().unwrap() - shares.iter().min().unwrap() <= 1,
                "{shares:?}"
            );
        }
    }

    #[test]
    fn a_new_input_moves_few_others() {
        let names = names(301);
        let [before, after] =
            [1, 0].map(|first| owners(names[first..].iter().map(|name| ((), &**name)), 3));
        let moved = before
            .iter()
            .zip(&after[1..])
            .filter(|(before, after)| before != after)
            .count();
        assert!(moved <= 5, "{moved}");
    }

    #[test]
    fn a_shard_is_counted_from_one() {
        assert_eq!(
            "3/3".parse(),
            Ok(Shard {
                number: 3,
                count: 3
            })
        );
        for wrong in ["0/3", "4/3", "1/0", "1", "a/b", "1/100000"] {
            assert!(wrong.parse::<Shard>().is_err(), "{wrong}");
        }
    }
}
