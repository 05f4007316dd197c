//! Where a table stands in the manifest, and where it has gone after an edit.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

/// The way from the top of the manifest: a key for each table and an index for each list.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Address(pub Vec<String>);

impl Address {
    pub fn join(&self, part: impl ToString) -> Self {
        Self([&self.0[..], &[part.to_string()]].concat())
    }

    /// Null where there is nothing.
    pub fn follow<'a>(&self, root: &'a Json) -> &'a Json {
        root.pointer(&self.pointer()).unwrap_or(&Json::Null)
    }

    pub(super) fn pointer(&self) -> String {
        let parts = self
            .0
            .iter()
            .map(|part| part.replace('~', "~0").replace('/', "~1"));
        parts.flat_map(|part| ["/".into(), part]).collect()
    }

    /// Each item of the list that is here, with its address. Anything else counts as a list of one.
    pub fn items<'a>(&self, root: &'a Json) -> Vec<(Self, &'a Json)> {
        match self.follow(root) {
            Json::Null => Vec::new(),
            Json::Array(items) => Vec::from_iter(
                items
                    .iter()
                    .enumerate()
                    .map(|(index, item)| (self.join(index), item)),
            ),
            one => vec![(self.clone(), one)],
        }
    }

    /// The address in `new` of what was here in `old`. `None` if it has gone, or cannot be told from another.
    pub fn moved<'a>(&self, mut old: &'a Json, mut new: &'a Json) -> Option<Self> {
        let (mut parts, mut moved) = (self.0.iter(), Self::default());
        loop {
            if old.is_array() || new.is_array() {
                let index = if old.is_array() {
                    parts.next()?.parse().ok()?
                } else {
                    0
                };
                let place = (*align(items(old), items(new), Start::End).get(index)?)?;
                moved.0.extend(new.is_array().then(|| place.to_string()));
                (old, new) = (&items(old)[index], &items(new)[place]);
            }
            let Some(part) = parts.next() else {
                return (identity(old) == identity(new)).then_some(moved);
            };
            let name = if new.get(part).is_some() {
                part
            } else {
                renamed(part, old, new)?
            };
            (old, new) = (old.get(part)?, &new[name]);
            moved.0.push(name.clone());
        }
    }
}

/// The new name of a target, recipe or variant: of the keys that `old` lacks, the one whose value is most like it.
fn renamed<'a>(name: &str, old: &Json, new: &'a Json) -> Option<&'a String> {
    let former = old.get(name)?;
    let added = new
        .as_object()?
        .iter()
        .filter(|(key, _)| old.get(key).is_none());
    let scored =
        added.map(|(key, value)| (usize::from(value == former) + likeness(former, value), key));
    let mut scored = Vec::from_iter(scored.filter(|(score, _)| *score > 0));
    scored.sort();
    let (best, key) = scored.pop()?;
    scored
        .last()
        .is_none_or(|(next, _)| *next < best)
        .then_some(key)
}

pub(super) fn items(json: &Json) -> &[Json] {
    json.as_array()
        .map_or(std::slice::from_ref(json), |items| items)
}

/// What makes a step, an entry or a picture format the one that it is.
fn identity(item: &Json) -> Option<&str> {
    ["effect", "path", "format"]
        .iter()
        .find_map(|key| item.get(key))
        .unwrap_or(item)
        .as_str()
}

/// From which end of a list equal items are paired first.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Start {
    Front,
    End,
}

/// The place in `new` of each item of `old`: where an equal one is, or else the one most like it.
pub(super) fn align(old: &[Json], new: &[Json], start: Start) -> Vec<Option<usize>> {
    let (mut places, mut taken) = (vec![None; old.len()], vec![false; new.len()]);
    let mut pair = |choose: &dyn Fn(usize, &[bool]) -> Option<usize>| {
        for (index, place) in places
            .iter_mut()
            .enumerate()
            .filter(|(_, place)| place.is_none())
        {
            *place = choose(index, &taken).inspect(|&found| taken[found] = true);
        }
    };
    let shift = |start| {
        if start == Start::End {
            new.len() as isize - old.len() as isize
        } else {
            0
        }
    };
    for shift in [start, Start::Front, Start::End].map(shift) {
        pair(&|index, taken| {
            index
                .checked_add_signed(shift)
                .filter(|&at| new.get(at) == Some(&old[index]) && !taken[at])
        });
    }
    pair(&|index, taken| (0..new.len()).find(|&at| !taken[at] && new[at] == old[index]));
    pair(&|index, taken| {
        let is_plain = |at: usize| !old[index].is_object() && !new[at].is_object();
        (0..new.len()).find(|&at| !taken[at] && is_plain(at))
    });

    let mut edited = Vec::new();
    for index in (0..old.len()).filter(|&index| places[index].is_none()) {
        let alike =
            (0..new.len()).filter(|&at| !taken[at] && identity(&new[at]) == identity(&old[index]));
        edited.extend(alike.map(|at| (likeness(&old[index], &new[at]), index, at)));
    }
    // The likest pairs go first. An item that two others fit equally well is left without a place.
    edited.sort();
    while let Some((score, index, at)) = edited.pop() {
        let is_rival = |&(_, other, place): &(usize, usize, usize)| other == index || place == at;
        if !edited.iter().any(|pair| is_rival(pair) && pair.0 == score) {
            places[index] = Some(at);
        }
        edited.retain(|pair| !is_rival(pair));
    }
    places
}

/// How many settings two tables share.
fn likeness(one: &Json, other: &Json) -> usize {
    let settings = one.as_object().into_iter().flatten();
    settings
        .filter(|(key, value)| other.get(key) == Some(value))
        .count()
}
