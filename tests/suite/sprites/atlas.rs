//! Reads the `json` format as an engine does.

use image::{RgbaImage, imageops};
use serde_json::Value;

use super::art::{crop, placed, visible};
use crate::support::Project;

pub struct Atlas {
    pub pages: Vec<Page>,
}

pub struct Page {
    pub data: Value,
    pub image: RgbaImage,
}

pub fn numbers<const N: usize>(object: &Value, keys: [&str; N]) -> [u32; N] {
    keys.map(|key| object[key].as_u64().unwrap() as u32)
}

impl Atlas {
    /// Builds the project, and reads its atlas `a`.
    #[track_caller]
    pub fn build(project: &Project) -> Self {
        project.build();
        Self::read(project, "output/a", "a")
    }

    pub fn read(project: &Project, folder: &str, name: &str) -> Self {
        let page = |file: &str| {
            let data = project.json(&format!("{folder}/{file}"));
            let image = project.image(&format!(
                "{folder}/{}",
                data["meta"]["image"].as_str().unwrap()
            ));
            assert_eq!(
                numbers(&data["meta"]["size"], ["w", "h"]),
                [image.width(), image.height()]
            );
            Page { data, image }
        };
        let mut pages = vec![page(&format!("{name}.json"))];
        let others = pages[0].data["meta"]["related_multi_packs"].clone();
        let others = others.as_array().into_iter().flatten();
        pages.extend(others.map(|file| page(file.as_str().unwrap())));
        Self { pages }
    }

    fn keys(&self, section: &str) -> Vec<&str> {
        let objects = self
            .pages
            .iter()
            .map(|page| page.data[section].as_object().unwrap());
        let mut keys: Vec<&str> = objects
            .flat_map(|object| object.keys().map(|key| &**key))
            .collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    pub fn frame_names(&self) -> Vec<&str> {
        self.keys("frames")
    }

    pub fn animation_names(&self) -> Vec<&str> {
        self.keys("animations")
    }

    #[track_caller]
    fn page_with(&self, section: &str, name: &str) -> &Page {
        let found = self
            .pages
            .iter()
            .find(|page| page.data[section].get(name).is_some());
        found.unwrap_or_else(|| panic!("no {name} among {:?}", self.keys(section)))
    }

    #[track_caller]
    pub fn data(&self, name: &str) -> &Value {
        &self.page_with("frames", name).data["frames"][name]
    }

    pub fn rect(&self, name: &str) -> [u32; 4] {
        numbers(&self.data(name)["frame"], ["x", "y", "w", "h"])
    }

    pub fn pivot(&self, name: &str) -> [f64; 2] {
        ["x", "y"].map(|axis| self.data(name)["anchor"][axis].as_f64().unwrap())
    }

    pub fn duration(&self, name: &str) -> f64 {
        self.data(name)["duration"].as_f64().unwrap()
    }

    /// A frame put back on its untrimmed canvas, without the colour of clear pixels.
    #[track_caller]
    pub fn frame(&self, name: &str) -> RgbaImage {
        let (page, data) = (&self.page_with("frames", name).image, self.data(name));
        let [x, y, width, height] = self.rect(name);
        let stored = match data["rotated"].as_bool().unwrap() {
            true => imageops::rotate270(&crop(page, [x, y, height, width])),
            false => crop(page, [x, y, width, height]),
        };
        let offset = numbers(&data["spriteSourceSize"], ["x", "y"]);
        visible(&placed(
            &stored,
            offset,
            numbers(&data["sourceSize"], ["w", "h"]),
        ))
    }

    /// An animation's frames, which must all be on its own page.
    #[track_caller]
    pub fn animation(&self, name: &str) -> Vec<&str> {
        let page = &self.page_with("animations", name).data;
        let frames = page["animations"][name].as_array().unwrap();
        let frames: Vec<&str> = frames.iter().map(|frame| frame.as_str().unwrap()).collect();
        assert!(
            frames
                .iter()
                .all(|frame| page["frames"].get(frame).is_some())
        );
        frames
    }

    /// The pictures of an animation, in the order that they play.
    pub fn played(&self, name: &str) -> Vec<RgbaImage> {
        self.animation(name)
            .into_iter()
            .map(|frame| self.frame(frame))
            .collect()
    }
}
