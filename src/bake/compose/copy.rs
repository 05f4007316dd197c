//! A copy target: each input's own file, as it is.

use super::Piece;
use crate::export::{Composed, Exporter, OutputFile, index};
use crate::listing::{Asset, Listing};

pub fn compose(exporter: &Exporter, piece: Piece) -> Composed<'static> {
    let name = &piece.task.input.name;
    let bytes = piece.source.expect("the draw stage keeps a copy's file");
    let listing = exporter.delivery.index.then(|| Listing {
        pages: index::named_pages(name, bytes),
        ..Listing::new(Asset::File, name, name.clone())
    });
    Composed {
        copy: Some((OutputFile::new(name.clone(), bytes), listing)),
        ..Composed::default()
    }
}
