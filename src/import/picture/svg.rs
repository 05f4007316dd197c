//! SVG, which is drawn afresh at each size.

use std::sync::Arc;

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{self, ImageHrefResolver, ImageKind, Tree};

use super::decode::damaged;
use super::links::{Link, Linked};
use super::xml::{self, Document, Node};
use crate::diagnostic::{Diagnostic, Result, bail, contain_panic};
use crate::limits::{self, SVG_DEPTH};
use crate::pixels::RgbaImage;

const FORMAT: &str = "SVG";
/// How many SVGs may lie one inside another.
const MOST_NESTED: usize = 2;
const NAMESPACE: &str = "http://www.w3.org/2000/svg";

#[derive(Clone)]
pub struct Svg(Arc<Tree>);

/// The pictures that an SVG shows from other files.
pub fn links(path: &str, bytes: &[u8]) -> Result<Vec<Link>> {
    let text = String::from_utf8_lossy(bytes);
    let document = xml::parse(FORMAT, &text)?;
    check_drawable(&document)?;
    let hrefs = document.descendants().filter_map(picture_href);
    let files = hrefs.filter(|href| !href.trim_start().starts_with("data:"));
    files.map(|href| Link::inside_project(path, href)).collect()
}

fn href<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    let found = node
        .attributes()
        .find(|attribute| attribute.name() == "href");
    found.map(|attribute| attribute.value())
}

fn picture_href<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    let is_picture = matches!(node.tag_name().name(), "image" | "feImage") && is_shown(node);
    href(node).filter(|href| is_picture && !href.is_empty() && !href.starts_with('#'))
}

fn is_shown(node: Node) -> bool {
    let is_hidden = |node: Node| {
        let style = node.attribute("style").unwrap_or_default().replace(' ', "");
        let is_foreign = node
            .tag_name()
            .namespace()
            .is_some_and(|space| space != NAMESPACE);
        is_foreign || node.attribute("display") == Some("none") || style.contains("display:none")
    };
    !node.ancestors().any(is_hidden)
}

/// Refuses what would otherwise be left out in silence.
fn check_drawable(document: &Document) -> Result<()> {
    for node in document.descendants().filter(Node::is_element) {
        if node.ancestors().nth(SVG_DEPTH).is_some() {
            bail!("its elements are nested past the limit of {SVG_DEPTH}");
        }
        match (node.tag_name().name(), href(node)) {
            ("text" | "flowRoot", _) if is_shown(node) => {
                let texts = node.descendants().filter(Node::is_text);
                let words = String::from_iter(texts.filter_map(|text| text.text()));
                if let Some(word) = words.split_whitespace().next() {
                    let message = format!(
                        "it has text, such as `{word}`, and fonts differ from one machine to the next"
                    );
                    return Err(
                        Diagnostic::new(message).hint("convert the text to paths or outlines")
                    );
                }
            }
            ("use", Some(href))
                if !href.is_empty() && !href.trim().starts_with('#') && is_shown(node) =>
            {
                let message = format!("it uses a shape from another file, `{href}`");
                return Err(Diagnostic::new(message).hint("copy the shape into this file"));
            }
            _ => {}
        }
    }
    Ok(())
}

impl Svg {
    pub fn open(path: &str, bytes: &[u8], linked: Linked) -> Result<Self> {
        contain_panic("the picture is damaged", || {
            Self::open_at(0, path, bytes, linked)
        })
    }

    /// `depth` is how many other SVGs this one lies inside.
    fn open_at(depth: usize, path: &str, bytes: &[u8], linked: Linked) -> Result<Self> {
        if depth > MOST_NESTED {
            bail!("SVGs are nested past the limit of {MOST_NESTED}");
        }
        let text = String::from_utf8_lossy(bytes);
        let document = xml::parse(FORMAT, &text)?;
        check_drawable(&document)?;

        // usvg passes over a picture that it cannot load, so the first error is kept here.
        let failure = std::sync::OnceLock::new();
        let keep = |picture: Result<ImageKind>| picture.map_err(|error| failure.set(error)).ok();
        let from_file = |href: &str| linked.bytes(&Link::inside_project(path, href)?);
        let resolvers = usvg::Resolvers {
            image_href: ImageHrefResolver {
                resolve_data: Box::new(|_, data, _, _| keep(embedded(depth, &data))),
                resolve_string: Box::new(|href, _, _| {
                    keep(from_file(href).and_then(|bytes| embedded(depth, bytes)))
                }),
            },
        };
        let tree = Tree::from_xmltree(&document, &usvg::Options::default(), &resolvers);
        let svg = Self(Arc::new(tree.map_err(|error| damaged(FORMAT, error))?));
        if let Some(error) = failure.get() {
            bail!("a picture in it cannot be shown: {}", error.message);
        }
        let [width, height] = svg.size();
        limits::check_frames(width, height, 1)?;
        Ok(svg)
    }

    /// In whole pixels, at 96 to an inch.
    pub fn size(&self) -> [u32; 2] {
        let size = self.0.size();
        [size.width(), size.height()].map(|side| (side.round() as u32).max(1))
    }

    pub fn draw_whole(&self) -> Result<RgbaImage> {
        self.draw([0, 0], self.size(), self.size())
    }

    /// Draws the part of `size` at `corner`, both in the pixels of [`Svg::size`], into a picture of `new_size`.
    pub fn draw(&self, corner: [u32; 2], size: [u32; 2], new_size: [u32; 2]) -> Result<RgbaImage> {
        let (whole, exact) = (self.size(), self.0.size());
        let [zoom_x, zoom_y] = [0, 1].map(|axis| new_size[axis] as f32 / size[axis] as f32);
        let transform = Transform::from_scale(zoom_x, zoom_y)
            .pre_translate(-(corner[0] as f32), -(corner[1] as f32))
            .pre_scale(
                whole[0] as f32 / exact.width(),
                whole[1] as f32 / exact.height(),
            );
        let [width, height] = new_size;
        contain_panic("the picture is damaged", || {
            let mut pixmap = Pixmap::new(width, height).expect("its size is within the limits");
            resvg::render(&self.0, transform, &mut pixmap.as_mut());
            let image = RgbaImage::from_raw(width, height, pixmap.take_demultiplied());
            Ok(image.expect("it has four bytes a pixel"))
        })
    }
}

/// A picture inside an SVG. Our own decoders read it, so that it has their limits, checks and formats.
fn embedded(depth: usize, bytes: &[u8]) -> Result<ImageKind> {
    if bytes.trim_ascii_start().starts_with(b"<") {
        let inner = Svg::open_at(depth + 1, "", bytes, Linked::NONE)?;
        return Ok(ImageKind::SVG(Arc::unwrap_or_clone(inner.0)));
    }
    let image = super::still("", bytes)?;
    let mut png = std::io::Cursor::new(Vec::new());
    let written = image.write_to(&mut png, image::ImageFormat::Png);
    written.map_err(|error| Diagnostic::new(error.to_string()))?;
    Ok(ImageKind::PNG(Arc::new(png.into_inner())))
}
