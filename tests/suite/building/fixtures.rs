//! Small projects, the clean build to compare them with, and a running binary.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Cursor};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use image::RgbaImage;
use serde_json::{Value, json};

use crate::support::gltf::{Gltf, Mesh};
use crate::support::{Project, Random, Run};

/// An atlas and a texture target of the same pictures. With no recipe they need no adapter.
pub const PLAIN: &str = "[atlas.sheet]\ninput = 'input'\n[texture.loose]\ninput = 'input'\n";
pub const OUTLINED: &str =
    "[atlas.sheet]\ninput = 'input'\nrecipe = [{ effect = 'outline', width = 2 }]\n";
pub const MODEL: &str = "[atlas.sheet]\ninput = 'input/box.gltf'\ncamera = { size = 16 }\n";
pub const RECORD: &str = "output/sheet/.fxbake-record";

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub type Tree = BTreeMap<String, Vec<u8>>;

/// A picture of noise, which no compression makes small.
pub fn noise(seed: u64, side: u32) -> Vec<u8> {
    let mut random = Random(seed);
    let picture = RgbaImage::from_fn(side, side, |_, _| {
        (random.bits() as u32 | 0xff00_0000).to_le_bytes().into()
    });
    let mut bytes = Cursor::new(Vec::new());
    picture
        .write_to(&mut bytes, image::ImageFormat::Png)
        .unwrap();
    bytes.into_inner()
}

pub fn sprite(seed: u64) -> Vec<u8> {
    noise(seed, 4 + seed as u32 % 5)
}

/// A project with the sprites `a`, `b` and `sub/c`.
pub fn project(manifest: &str) -> Project {
    let project = Project::new(manifest);
    for (seed, name) in ["a", "b", "sub/c"].into_iter().enumerate() {
        project.write(&format!("input/{name}.png"), sprite(seed as u64));
    }
    project
}

pub fn built(manifest: &str) -> Project {
    let project = project(manifest);
    project.build();
    project
}

pub fn add_sprites(project: &Project, folder: &str, count: u64) {
    for seed in 0..count {
        project.write(&format!("{folder}/s{seed}x.png"), sprite(100 + seed));
    }
}

/// `box.gltf`, and its `box.bin` for a box of this height. It also names `paint.png`.
pub fn model(height: f32) -> (String, Vec<u8>) {
    let material = json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}});
    let stretch = glam::Affine3A::from_scale([1.0, height, 1.0].into());
    let mut json = Gltf::of(&Mesh::cube(), material.clone()).finished_json();
    json["buffers"][0]["uri"] = "box.bin".into();
    json["images"] = json!([{"uri": "paint.png"}]);
    json["textures"] = json!([{"source": 0}]);
    (
        format!("{json:#}"),
        Gltf::of(&Mesh::cube().moved(stretch), material).binary,
    )
}

pub fn add_model(project: &Project) {
    let (json, binary) = model(1.0);
    project.write("input/box.gltf", json);
    project.write("input/box.bin", binary);
    project.write("input/paint.png", sprite(7));
}

/// Another checkout: the manifest and those of `folders` that exist.
pub fn checkout(project: &Project, folders: &[&str]) -> Project {
    let copy = Project::new("");
    for path in folders.iter().chain(&["pipeline.toml"]) {
        copy.copy_in(&project.path(path), path);
    }
    copy
}

pub fn clean_outputs(project: &Project) -> Tree {
    let clean = checkout(project, &["input"]);
    clean.build();
    clean.outputs()
}

/// The names of the files that are not the same in both.
pub fn differences<'a>(one: &'a Tree, other: &'a Tree) -> Vec<&'a str> {
    let names = one
        .keys()
        .chain(other.keys().filter(|name| !one.contains_key(*name)));
    names
        .filter(|name| one.get(*name) != other.get(*name))
        .map(String::as_str)
        .collect()
}

#[track_caller]
pub fn assert_clean(project: &Project) {
    assert_eq!(
        differences(&project.outputs(), &clean_outputs(project)),
        [""; 0]
    );
}

/// Baked, cached, failed and written.
pub fn counts(run: &Run) -> [u64; 4] {
    let finished = run.finished();
    ["baked", "cached", "failed", "written"].map(|count| finished[count].as_u64().unwrap())
}

/// Runs `build --json` with more arguments. It must succeed.
#[track_caller]
pub fn build_with(project: &Project, arguments: &[&str]) -> Run {
    let run = project.run(&[&["build", "--json"], arguments].concat());
    assert_eq!(run.status, Some(0), "{}", run.stderr);
    run
}

pub fn remove(project: &Project, path: &str) {
    let path = project.path(path);
    fs::remove_file(&path)
        .or_else(|_| fs::remove_dir_all(&path))
        .unwrap();
}

pub fn rename(project: &Project, from: &str, to: &str) {
    fs::create_dir_all(project.path(to).parent().unwrap()).unwrap();
    // Windows refuses while the watcher is reading the file, and editors try again.
    let started = std::time::Instant::now();
    while let Err(error) = fs::rename(project.path(from), project.path(to)) {
        assert!(cfg!(windows) && started.elapsed() < PATIENCE, "{error}");
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
}

pub fn edit_manifest(project: &Project, from: &str, to: &str) {
    let text = String::from_utf8(project.read("pipeline.toml")).unwrap();
    assert!(text.contains(from));
    project.write("pipeline.toml", text.replace(from, to));
}

/// Changes a pixel of a BMP, keeping the file's size and modification time.
pub fn edit_stealthily(project: &Project, path: &str) {
    let modified = fs::metadata(project.path(path))
        .unwrap()
        .modified()
        .unwrap();
    let mut bytes = project.read(path);
    *bytes.iter_mut().nth_back(2).unwrap() ^= 0xff;
    project.write(path, bytes);
    let file = fs::File::options()
        .write(true)
        .open(project.path(path))
        .unwrap();
    file.set_modified(modified).unwrap();
}

pub fn add_bitmap(project: &Project, path: &str) {
    image::load_from_memory(&sprite(0))
        .unwrap()
        .save(project.path(path))
        .unwrap();
}

/// The binary, running with `--json`. It is killed when this is dropped.
pub struct Running {
    pub child: Child,
    events: Receiver<Value>,
}

impl Running {
    pub fn start(project: &Project, arguments: &[&str]) -> Self {
        Self::spawn(project.command(arguments))
    }

    pub fn spawn(mut command: Command) -> Self {
        let mut child = command
            .arg("--json")
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let (sender, events) = mpsc::channel();
        std::thread::spawn(move || {
            let mut events = lines.map_while(|line| serde_json::from_str(&line.ok()?).ok());
            events.try_for_each(|event: Value| sender.send(event))
        });
        Self { child, events }
    }

    /// `None` once the process has ended.
    #[track_caller]
    pub fn next_event(&self) -> Option<Value> {
        let event = self.events.recv_timeout(PATIENCE);
        assert_ne!(
            event,
            Err(mpsc::RecvTimeoutError::Timeout),
            "the event never came"
        );
        event.ok()
    }

    #[track_caller]
    pub fn wait_for(&self, name: &str) -> Value {
        loop {
            let event = self.next_event().expect("the process ended");
            if event["event"] == name {
                return event;
            }
        }
    }

    /// Waits for a build to end with the outputs equal to a clean build's. Gives the number that failed on the way.
    #[track_caller]
    pub fn wait_until_clean(&self, project: &Project) -> usize {
        let (clean, mut failures) = (clean_outputs(project), 0);
        loop {
            if self.wait_for("finished")["failed"] != 0 {
                failures += 1;
            } else if holds(project, &clean) {
                return failures;
            }
        }
    }

    #[cfg(target_os = "linux")]
    pub fn unread_events(&self) -> Vec<Value> {
        self.events.try_iter().collect()
    }

    pub fn status(&mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }
}

/// Compares without failing on a file that a later build renames meanwhile.
fn holds(project: &Project, expected: &Tree) -> bool {
    let entries = walkdir::WalkDir::new(project.path("output"))
        .into_iter()
        .flatten();
    let is_there = |(name, bytes): (&String, &Vec<u8>)| {
        fs::read(project.path("output").join(name)).ok().as_ref() == Some(bytes)
    };
    entries.filter(|entry| entry.file_type().is_file()).count() == expected.len()
        && expected.iter().all(is_there)
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[cfg(unix)]
pub fn signal(child: &Child, name: &str) {
    let script = format!("kill -{name} {}", child.id());
    assert!(
        Command::new("sh")
            .args(["-c", &script])
            .status()
            .unwrap()
            .success()
    );
}
