//! The maps that the models of a texture target share. Each model's own drawing fills one square of them.

use super::Piece;
use crate::diagnostic::Result;
use crate::export::model::shared_files;
use crate::export::{Composed, Exporter};
use crate::files::Digest;

pub fn compose(exporter: &Exporter, members: &[Piece]) -> Result<Composed<'static>> {
    let settings = members[0]
        .task
        .shared_settings()
        .expect("only shared models are members");
    let (mut squares, mut contents) = (Vec::new(), Vec::new());
    for member in members {
        // A preview of one model has no layout of the set.
        if let Some(cell) = member.task.cell.map(|cell| cell.at(exporter.resolution)) {
            squares.push((cell, &member.frames().frames[0]));
            contents.push(format!("{} {cell:?}", member.key));
        }
    }
    shared_files(exporter, Digest::of_parts(contents), &squares, settings)
}
