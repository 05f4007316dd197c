//! XML, as SVG and Sparrow files hold it.

use resvg::usvg::roxmltree::ParsingOptions;
pub use resvg::usvg::roxmltree::{Document, Node};

use super::decode::damaged;
use crate::diagnostic::Result;

/// Entities may be declared in the file, as Illustrator does. None is ever fetched.
pub fn parse<'a>(format: &str, text: &'a str) -> Result<Document<'a>> {
    let options = ParsingOptions {
        allow_dtd: true,
        ..ParsingOptions::default()
    };
    let text = text.trim_start_matches('\u{feff}').trim_start();
    Document::parse_with_options(text, options).map_err(|error| damaged(format, error))
}
