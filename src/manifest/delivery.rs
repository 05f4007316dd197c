//! Reading the values of the delivery keys.

use serde_json::{Value as Json, json};

use super::document::{Data, Node};
use super::keys::Key;
use super::reader::Reader;
use super::spelling::folded;
use crate::limits::RESOLUTIONS;
use crate::settings::{Codec, parse_bytes};
use crate::shader::{Bounds, Kind, Value};

const FACTORS: [f64; 2] = [0.01, 16.0];

impl Reader<'_> {
    pub(super) fn bytes(&mut self, name: &str, node: &Node) -> Option<Json> {
        let bytes = match &node.data {
            Data::Text(text) => parse_bytes(text),
            Data::Number(_) => parse_bytes(&node.description()),
            _ => None,
        };
        let message = format!("`{name}` must be a size such as \"400 kB\" or \"8 MiB\"");
        self.keep(
            bytes
                .map(Json::from)
                .ok_or_else(|| self.error(&node.span, message)),
        )
    }

    pub(super) fn resolutions(&mut self, node: &Node) -> Option<Json> {
        let kind = Kind::Number(Bounds {
            range: FACTORS,
            slider: FACTORS,
        });
        let mut factors = Vec::new();
        for item in node.items() {
            match self.value("resolutions", &kind, item) {
                Some(Value::Number(factor)) if factors.contains(&(factor as f32)) => {
                    self.report(&item.span, format!("`resolutions` has {factor} twice"))
                }
                Some(Value::Number(factor)) => factors.push(factor as f32),
                _ => {}
            }
        }
        if !(1..=RESOLUTIONS).contains(&node.items().len()) {
            self.errors.push(self.mismatch(
                "resolutions",
                &format!("from 1 to {RESOLUTIONS} factors"),
                node,
            ));
        }
        (!factors.is_empty()).then(|| json!(factors))
    }

    pub(super) fn images(&mut self, keys: &[Key], node: &Node) -> Option<Json> {
        let mut images: Vec<Json> = Vec::new();
        for item in node.items() {
            match self.image(keys, item) {
                Some(image)
                    if images
                        .iter()
                        .any(|other| other["format"] == image["format"]) =>
                {
                    self.report(
                        &item.span,
                        format!(
                            "`images` has {} twice, and both would be one file",
                            image["format"]
                        ),
                    );
                }
                image => images.extend(image),
            }
        }
        if node.items().is_empty() {
            self.report(&node.span, "with no `images` there is nothing to write");
        }
        (!images.is_empty()).then(|| images.into())
    }

    fn image(&mut self, keys: &[Key], node: &Node) -> Option<Json> {
        if node.is_table() && node.get("format").is_none() {
            self.report(&node.span, "this item of `images` has no `format`");
            return None;
        }
        let codec = self.codec(node.get("format").unwrap_or(node))?;
        let mut options = node.clone();
        if let Data::Table(fields) = &mut options.data {
            fields.retain(|field| field.key != "format");
        }
        let mut image = self.table(&options, &Vec::from_iter(keys), "an item of `images`", None);
        for field in options
            .fields()
            .iter()
            .filter(|field| image.contains_key(&field.key))
        {
            let traits = codec.traits();
            if !traits.options.contains(&&*field.key) {
                let takes = format!("`{}`", traits.options.join("`, `"));
                self.report(
                    &field.key_span,
                    format!("`{}` has no `{}`; it takes {takes}", traits.name, field.key),
                );
            } else if field.key == "dither" && options.get("colors").is_none() {
                self.report(&field.key_span, "`dither` needs `colors`, such as 256");
            } else if field.key == "block" && image["block"] == 7 {
                self.report(
                    &field.value.span,
                    "`block` must be 4, 5, 6 or 8, but this is 7",
                );
            }
        }
        image.insert("format".into(), codec.name().into());
        Some(image.into())
    }

    fn codec(&mut self, node: &Node) -> Option<Codec> {
        if node.text().is_some_and(|word| folded(word) == "jpg") {
            return Some(Codec::Jpeg);
        }
        let index = self.word(
            "images",
            &Vec::from_iter(Codec::all().map(Codec::name)),
            node,
        );
        Codec::all().nth(self.keep(index)?)
    }
}
