//! Sparrow's and Starling's XML, which Adobe Animate and HaxeFlixel use too.

use super::sheet::{Page, Region, Sheet, frame_name};
use crate::diagnostic::{Diagnostic, Result};
use crate::import::picture::decode::damaged;
use crate::import::picture::xml::{self, Node};

const FORMAT: &str = "atlas's XML";

pub fn parse(path: &str, text: &str) -> Result<Sheet> {
    let document = xml::parse(FORMAT, text)?;
    let root = document.root_element();
    let regions = root
        .children()
        .filter(|node| node.has_tag_name("SubTexture"));
    let regions: Vec<Region> = regions.map(region).collect::<Result<_>>()?;
    if regions.is_empty() {
        let error = Diagnostic::new("it is not a packed atlas, as it has no `SubTexture`");
        return Err(error.hint("Sparrow's and Starling's XML is read"));
    }
    let mut page = Page::named(path, root.attribute("imagePath"));
    // No engine reads `imagePath`, so it is often stale. The picture with the data file's own name comes first.
    page.picture.candidates.rotate_right(1);
    Ok(Sheet {
        pages: vec![page],
        regions,
        ..Sheet::default()
    })
}

fn region(node: Node) -> Result<Region> {
    let name = frame_name(node.attribute("name").unwrap_or_default());
    let number = |key: &str| node.attribute(key)?.trim().parse::<f32>().ok();
    let pair = |first: &str, second: &str| Some([number(first)?, number(second)?]);
    let whole = |pair: [f32; 2]| pair.map(|number| number as u32);
    let (Some(corner), Some([width, height])) = (pair("x", "y"), pair("width", "height")) else {
        return Err(damaged(
            FORMAT,
            format!("`{name}` lacks its place or its size"),
        ));
    };
    let is_set = |key: &str| node.attribute(key) == Some("true");
    let mut region = Region {
        name,
        corner: whole(corner),
        size: whole(if is_set("rotated") {
            [height, width]
        } else {
            [width, height]
        }),
        quarter_turns: is_set("rotated").into(),
        is_flipped: ["flipX", "flipY"].map(is_set),
        offset: ["frameX", "frameY"].map(|key| -i64::from(number(key).unwrap_or(0.0) as i32)),
        ..Region::default()
    };
    region.set_source_size(pair("frameWidth", "frameHeight").map(whole));
    let share = |at: [f32; 2]| [0, 1].map(|axis| at[axis] / region.source_size[axis] as f32);
    region.pivot = pair("pivotX", "pivotY").map(share);
    Ok(region)
}
