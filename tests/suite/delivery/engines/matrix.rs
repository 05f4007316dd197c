//! One project with an atlas for every picture format and pair of settings that the manifest accepts for an engine.

use std::collections::HashSet;

use image::imageops;
use serde_json::{Value, json};

use super::super::*;
use crate::sprites::art::{WHITE, crop, solid};
use crate::sprites::atlas::Atlas;
use crate::support::Project;

/// Each item of `images`, and the least decibels at which its frames must be drawn.
const IMAGES: [(&str, &str, f64); 11] = [
    ("png", "", 48.0),
    ("png", ", colors = 256", 36.0),
    ("webp", "", 48.0),
    ("webp", ", quality = 90", 33.0),
    ("jpeg", "", 30.0),
    ("bc7", "", 33.0),
    ("basis", "", 33.0),
    ("astc", "", 33.0),
    ("astc", ", block = 5", 30.0),
    ("astc", ", block = 6", 30.0),
    ("astc", ", block = 8", 28.0),
];
const HALF: &str = "resolutions = [0.5]";
const MIPS: &str = "mipmaps = true";
const PREMULTIPLY: &str = "premultiply = true";
const NORMALS: &str = "maps = ['normal']";
const ROTATE: &str = "rotate = true";
const NEAREST: &str = "filter = 'nearest'";
const PAIRED: [&str; 5] = [HALF, MIPS, PREMULTIPLY, NORMALS, ROTATE];
const ALONE: [&str; 2] = [NEAREST, "power_of_two = true"];

const BLOBS: [[u32; 2]; 5] = [[48, 16], [16, 48], [40, 40], [48, 24], [24, 48]];
/// The stripes are drawn at their size, shrunk and enlarged.
const STRIPE_ZOOMS: [f64; 3] = [1.0, 0.25, 2.0];
const STRIPE_SIDE: u32 = 16;
const PIVOT: [f64; 2] = [0.25, 0.75];
/// Each frame is drawn at the top left of a cell of this side. An atlas has a row of such cells.
const CELL: u32 = 48;
const ROW: u32 = CELL * (BLOBS.len() + STRIPE_ZOOMS.len()) as u32;
const COLUMNS: u32 = 5;
const GREY: [u8; 4] = [128, 128, 128, 255];

pub struct Case {
    target: String,
    image: usize,
    keys: Vec<&'static str>,
}

pub struct Matrix {
    pub project: Project,
    pub cases: Vec<Case>,
}

impl Case {
    pub fn codec(&self) -> &str {
        IMAGES[self.image].0
    }

    fn has(&self, key: &str) -> bool {
        self.keys.contains(&key)
    }

    fn resolution(&self) -> f64 {
        if self.has(HALF) { 0.5 } else { 1.0 }
    }

    fn stem(&self, target: &str) -> String {
        target.to_owned() + if self.has(HALF) { "@0.5x" } else { "" }
    }

    /// The folder of its art, which is also the name of the plain atlas that it must look like.
    fn art(&self) -> &str {
        if self.codec() == "jpeg" {
            "opaque"
        } else {
            "soft"
        }
    }

    /// One line of the manifest, so that an error's line tells its case.
    fn line(&self) -> String {
        let (target, (codec, option, _)) = (&self.target, IMAGES[self.image]);
        let filter = (!self.has(NEAREST)).then_some("filter = 'smooth'");
        format!(
            "atlas.{target} = {{ input = [{{ path = '{}', name = '{target}_{{name}}' }}], images = [{{ format = '{codec}'{option} }}], \
             max_size = 128, padding = 56, animate = false, pivot = {PIVOT:?}, {} }}\n",
            self.art(),
            Vec::from_iter(self.keys.iter().copied().chain(filter)).join(", ")
        )
    }

    fn job(&self, [left, top]: [u32; 2]) -> Value {
        let blobs = (0..)
            .zip(BLOBS)
            .map(|(index, size)| (format!("blob{index}"), size, 1.0));
        let stripes = STRIPE_ZOOMS.map(|zoom| ("stripes".to_owned(), [STRIPE_SIDE; 2], zoom));
        let draws = (0..)
            .zip(blobs.chain(stripes))
            .map(|(cell, (name, size, zoom))| {
                let zoom = zoom * self.resolution();
                let pivot = [0, 1].map(|axis| PIVOT[axis] * f64::from(size[axis]) * zoom);
                let (x, y) = (
                    f64::from(left + cell * CELL) + pivot[0],
                    f64::from(top) + pivot[1],
                );
                json!({ "frame": format!("{}_{name}", self.target), "x": x, "y": y, "zoom": zoom })
            });
        json!({
            "folder": format!("output/{}", self.target),
            "stem": self.stem(&self.target),
            "image": self.codec(),
            "resolution": self.resolution(),
            "premultiplied": self.has(PREMULTIPLY),
            "normals": self.has(NORMALS),
            "mips": self.has(MIPS),
            "draws": draws.collect::<Value>(),
        })
    }

    /// What is wrong with the row of cells that an engine drew.
    fn fault(&self, project: &Project, row: &RgbaImage) -> Option<String> {
        let plain = Atlas::read(
            project,
            &format!("output/{}", self.art()),
            &self.stem(self.art()),
        );
        for index in 0..BLOBS.len() as u32 {
            let frame = plain.frame(&format!("blob{index}"));
            let mut wanted = solid(CELL, CELL, GREY);
            imageops::overlay(&mut wanted, &frame, 0, 0);
            let found = crop(row, [index * CELL, 0, CELL, CELL]);
            let quality = psnr(&found, &wanted);
            if quality < IMAGES[self.image].2 {
                return Some(format!("blob {index} is at {quality:.1} dB"));
            }
        }
        // At half the resolution the stripes have already merged.
        let stripes =
            |zoom: u32, x: u32| i32::from(row[((BLOBS.len() as u32 + zoom) * CELL + x, 2)][1]);
        let (shrunk, step) = (stripes(1, 2), (stripes(2, 10) - stripes(0, 5)).abs());
        if self.has(HALF) {
            None
        } else if self.has(MIPS) && !(100..210).contains(&shrunk) {
            Some(format!(
                "the shrunk stripes are {shrunk}, so it has no mips"
            ))
        } else if self.has(NEAREST) != (step < 8) {
            Some(format!(
                "the enlarged stripes are off by {step}, so the filter is wrong"
            ))
        } else {
            None
        }
    }
}

fn every_case() -> Vec<Case> {
    let mut settings = vec![Vec::new()];
    settings.extend(PAIRED.iter().chain(&ALONE).map(|&key| vec![key]));
    for (at, &one) in PAIRED.iter().enumerate() {
        settings.extend(PAIRED[at + 1..].iter().map(|&other| vec![one, other]));
    }
    let all =
        (0..IMAGES.len()).flat_map(|image| settings.iter().map(move |keys| (image, keys.clone())));
    let case = |(number, (image, keys))| Case {
        target: format!("t{number}"),
        image,
        keys,
    };
    all.enumerate().map(case).collect()
}

fn write_art(project: &Project) {
    for (index, size) in (0..).zip(BLOBS) {
        let mut soft = blob(size, index);
        // A mistake in blending shows only where the art is translucent.
        soft.pixels_mut()
            .for_each(|pixel| pixel[3] = pixel[3].min(160));
        let mut opaque = solid(size[0], size[1], [90, 110, 120, 255]);
        imageops::overlay(&mut opaque, &soft, 0, 0);
        opaque.pixels_mut().for_each(|pixel| pixel[3] = 255);
        project.write_png(&format!("soft/blob{index}.png"), &soft);
        project.write_png(&format!("opaque/blob{index}.png"), &opaque);
    }
    // Drawn at a quarter of the size with no mips, only the black columns are sampled.
    let stripe = |x, _| {
        Rgba(if matches!(x % 4, 1 | 2) {
            [0, 0, 0, 255]
        } else {
            WHITE
        })
    };
    for folder in ["soft", "opaque"] {
        project.write_png(
            &format!("{folder}/stripes.png"),
            &RgbaImage::from_fn(STRIPE_SIDE, STRIPE_SIDE, stripe),
        );
    }
}

fn corner(index: u32) -> [u32; 2] {
    [index % COLUMNS * ROW, index / COLUMNS * CELL]
}

impl Matrix {
    /// Bakes every case that the manifest accepts, and lists what to draw in `job.json`.
    pub fn bake(engine: &str) -> Self {
        let (project, mut cases) = (Project::new(""), every_case());
        write_art(&project);
        let manifest = |cases: &[Case]| {
            let lines = cases.iter().map(|case| {
                case.line()
                    .replacen("{ input", &format!("{{ engine = '{engine}', input"), 1)
            });
            lines.collect::<String>()
        };
        project.write("pipeline.toml", manifest(&cases));
        let errors = project.run(&["build", "--check", "--json"]).events("error");
        let refused: HashSet<_> = errors
            .iter()
            .map(|error| error["line"].as_u64().unwrap())
            .collect();
        let mut lines = 1..;
        cases.retain(|_| !refused.contains(&lines.next().unwrap()));

        let plain = |art| {
            format!(
                "atlas.{art} = {{ input = '{art}', animate = false, filter = 'smooth', resolutions = [1, 0.5] }}\n"
            )
        };
        project.write(
            "pipeline.toml",
            manifest(&cases) + &plain("soft") + &plain("opaque"),
        );
        project.build();
        let atlases = (0..)
            .zip(&cases)
            .map(|(index, case)| case.job(corner(index)));
        let size = [COLUMNS * ROW, (cases.len() as u32).div_ceil(COLUMNS) * CELL];
        let job = json!({ "size": size, "atlases": atlases.collect::<Value>() });
        project.write("job.json", job.to_string());
        Self { project, cases }
    }

    /// Guards against a test that passes because its atlases are too plain.
    pub fn assert_varied(&self) {
        let outputs = self.project.outputs();
        let has_second_page = |case: &Case| {
            let start = format!("{0}/{0}-1", case.target);
            outputs
                .range(start.clone()..)
                .next()
                .is_some_and(|(name, _)| name.starts_with(&start))
        };
        assert!(self.cases.iter().all(has_second_page));
        let is_turned =
            |bytes: &Vec<u8>| String::from_utf8_lossy(bytes).contains("\"rotated\":true");
        assert_eq!(
            outputs.values().any(is_turned),
            self.cases.iter().any(|case| case.has(ROTATE))
        );
    }

    /// Checks `drawn.png`, in which an engine drew the job over grey.
    pub fn assert_drawn(&self) {
        let drawn = self.project.image("drawn.png");
        let faults = (0..).zip(&self.cases).filter_map(|(index, case)| {
            let [left, top] = corner(index);
            let fault = case.fault(&self.project, &crop(&drawn, [left, top, ROW, CELL]))?;
            let (codec, option, _) = IMAGES[case.image];
            Some(format!(
                "{} ({codec}{option}, {:?}): {fault}\n",
                case.target, case.keys
            ))
        });
        let faults: String = faults.collect();
        assert!(faults.is_empty(), "{faults}");
    }
}
