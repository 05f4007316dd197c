//! A seeded model test: after any history, a build equals a clean one. `FXBAKE_STEPS` and `FXBAKE_SEED` set the run.

use std::fs;
use std::time::Duration;

use super::fixtures::*;
use crate::support::{Project, Random};

const NAMES: [&str; 7] = ["b", "run_1", "run_2", "run_10", "sub/c", "sub/deep/d", "é"];
/// Someone else's file among the outputs.
const FOREIGN: &str = "loose/sub/notes.txt";

struct History {
    project: Project,
    random: Random,
    /// The input that is corrupt, if one is.
    broken: Option<String>,
}

impl History {
    fn chance(&mut self, one_in: u32) -> bool {
        self.random.below(one_in) == 0
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.random.below(items.len() as u32) as usize].clone()
    }

    fn any_input(&mut self) -> String {
        format!("input/art/{}.png", self.pick(&NAMES))
    }

    /// Few seeds, so that earlier contents come back.
    fn any_sprite(&mut self) -> Vec<u8> {
        sprite(self.random.below(12).into())
    }

    fn write_manifest(&mut self) {
        let recipe = match self.random.below(8) {
            width @ 1..=2 => format!("[{{ effect = 'outline', width = {width} }}]"),
            _ => "[]".into(),
        };
        let (name, size) = (self.pick(&["sheet", "pages"]), self.pick(&[16, 32, 256]));
        let formats = self.pick(&["'json'", "'json', 'libgdx'"]);
        let mut text = format!(
            "[atlas.{name}]\ninput = 'input/art'\nmax_size = {size}\nformats = [{formats}]\nrecipe = {recipe}\n"
        );
        text += self.pick(&[
            "",
            "",
            "split = 'folder'\n",
            "maps = ['normal']\n",
            "variants = { hit = { recipe = [{ effect = 'shine' }], frames = 2 } }\n",
        ]);
        text += match self.random.below(10) {
            0 => "",
            1 => {
                "[flipbook.loose]\ninput = 'input/art'\nframes = 2\nrecipe = [{ effect = 'dissolve' }]\n"
            }
            2 => "[atlas.loose]\ninput = ['input/art', 'input/box.gltf']\ncamera = { size = 8 }\n",
            _ => "[texture.loose]\ninput = 'input/art'\n",
        };
        let delivery = self.pick(&[
            "",
            "",
            "",
            "images = ['png', 'bc7']",
            "images = [{ format = 'png', colors = 8 }]",
            "resolutions = [1, 0.5]",
            "engine = 'unreal'",
        ]);
        let mips = if size == 256 && self.chance(3) {
            "mipmaps = true"
        } else {
            ""
        };
        self.project
            .write("pipeline.toml", format!("{delivery}\n{mips}\n{text}"));
    }

    fn edit_sources(&mut self) {
        let (path, other, bytes) = (self.any_input(), self.any_input(), self.any_sprite());
        let exists = self.project.path(&path).exists();
        match self.random.below(10) {
            0..=1 => self.write_manifest(),
            2..=3 if exists => remove(&self.project, &path),
            4 if exists => rename(&self.project, &path, &other),
            5 => self.project.write(
                "input/box.bin",
                model(1.0 / (1 + self.random.below(3)) as f32).1,
            ),
            _ => self.project.write(&path, bytes),
        }
    }

    fn damage_state(&mut self) {
        let entries = walkdir::WalkDir::new(self.project.path(".fxbake")).sort_by_file_name();
        let paths: Vec<_> = entries
            .into_iter()
            .flatten()
            .map(|entry| entry.into_path())
            .collect();
        let path = if self.chance(3) {
            paths[0].clone()
        } else {
            self.pick(&paths)
        };
        fs::write(&path, "damage")
            .or_else(|_| fs::remove_dir_all(&path))
            .unwrap();
    }

    fn damage_output(&mut self) {
        let names: Vec<_> = self
            .project
            .outputs()
            .into_keys()
            .filter(|name| name != FOREIGN)
            .collect();
        let path = format!("output/{}", self.pick(&names));
        if self.chance(2) {
            remove(&self.project, &path)
        } else {
            self.project.write(&path, "edited")
        }
    }

    fn kill_a_build(&mut self) {
        let build = Running::start(&self.project, &["build"]);
        for _ in 0..=self.random.below(5) {
            build.next_event();
        }
        std::thread::sleep(Duration::from_micros(self.random.below(1500).into()));
    }

    /// Leaves a corrupt input through one build, which must fail.
    fn break_an_input(&mut self) {
        let path = self.any_input();
        self.project.write(&path, &sprite(3)[..50]);
        self.project.run(&["build"]).assert_failed(1, &[&path]);
        self.broken = Some(path);
    }

    fn step(&mut self) {
        if self.chance(8) {
            self.damage_output();
        } else {
            for _ in 0..=self.random.below(3) {
                self.edit_sources();
                match self.random.below(12) {
                    0..=3 => self.kill_a_build(),
                    4 if self.project.path(".fxbake").exists() => self.damage_state(),
                    _ => {}
                }
            }
            if self.chance(8) {
                self.break_an_input();
            }
        }
        if let Some(path) = self.broken.take() {
            let bytes = self.any_sprite();
            self.project.write(&path, bytes);
        }
        let rival = self
            .chance(5)
            .then(|| Running::start(&self.project, &["build"]));
        self.project.build();
        assert!(rival.is_none_or(|mut rival| rival.status() == Some(0)));
    }
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

#[test]
fn after_random_edits_kills_and_second_builds_the_outputs_equal_a_clean_build() {
    let seed = setting("FXBAKE_SEED", 1);
    let mut history = History {
        project: Project::new(""),
        random: Random(seed),
        broken: None,
    };
    history.write_manifest();
    add_model(&history.project);
    history.project.write("input/art/a.png", sprite(0));
    history.project.write(&format!("output/{FOREIGN}"), "mine");
    history.project.build();

    for step in 0..setting("FXBAKE_STEPS", 30) {
        history.step();
        let mut expected = clean_outputs(&history.project);
        expected.insert(FOREIGN.into(), b"mine".into());
        assert_eq!(
            differences(&history.project.outputs(), &expected),
            [""; 0],
            "seed {seed}, step {step}"
        );
    }
}
