//! What a target costs a game, and whether that is within its `budget`.

use crate::cache::{Record, Size};
use crate::diagnostic::Diagnostic;
use crate::plan::Target;
use crate::settings::format_bytes;

/// How many of the largest inputs a budget error lists.
const LARGEST_NAMED: usize = 5;

/// The sum over the target's inputs, for each picture format and resolution.
pub fn sizes(record: &Record) -> Vec<Size> {
    let mut sums: Vec<Size> = Vec::new();
    for size in record.entries().flat_map(|entry| &entry.sizes) {
        size.add_to(&mut sums);
    }
    sums
}

type Measure = fn(&Size) -> u64;

/// An error for each picture format and resolution that is over a limit. `sums` are the target's [`sizes`].
pub fn check(target: &Target, sums: &[Size], record: &Record) -> Vec<Diagnostic> {
    let budget = target.delivery.budget;
    let measures: [(_, _, Measure); 2] = [
        ("download", budget.download, |size| size.download),
        ("video_memory", budget.video_memory, |size| {
            size.video_memory
        }),
    ];
    let mut errors = Vec::new();
    for (sum, (key, limit, measure)) in sums
        .iter()
        .flat_map(|sum| measures.map(|measure| (sum, measure)))
    {
        let Some(limit) = limit.filter(|&limit| measure(sum) > limit) else {
            continue;
        };
        let own = record.inputs.values().filter_map(|entry| {
            Some((
                &entry.files.first()?.0,
                measure(entry.sizes.iter().find(|size| size.is_same_set(sum))?),
            ))
        });
        let shares = sum
            .largest
            .iter()
            .map(|(path, share)| (path, (measure(sum) as f64 * f64::from(*share)) as u64));
        let mut largest: Vec<_> = own.chain(shares).collect();
        largest.sort_by_key(|&(_, bytes)| std::cmp::Reverse(bytes));
        let largest: Vec<_> = largest
            .iter()
            .take(LARGEST_NAMED)
            .map(|(path, bytes)| format!("{path} ({})", format_bytes(*bytes)))
            .collect();
        let message = format!(
            "target `{}` is over its `{key}` budget of {}: as `{}` at resolution {} it takes {}; the largest inputs are {}",
            target.name,
            format_bytes(limit),
            sum.image,
            sum.resolution,
            format_bytes(measure(sum)),
            largest.join(", ")
        );
        errors.push(target.blame(Diagnostic::new(message).about("budget")));
    }
    errors
}
