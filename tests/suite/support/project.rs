//! A temporary project, and runs of the binary in it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use image::RgbaImage;
use serde_json::Value;
use tempfile::TempDir;

pub struct Project {
    folder: TempDir,
}

impl Project {
    pub fn new(manifest: &str) -> Self {
        let project = Self {
            folder: TempDir::new().unwrap(),
        };
        project.write("pipeline.toml", manifest);
        project
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn write_png(&self, path: &str, image: &RgbaImage) {
        let mut bytes = std::io::Cursor::new(Vec::new());
        image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
        self.write(path, bytes.into_inner());
    }

    /// Copies a file, or everything below a folder, to `path`.
    pub fn copy_in(&self, source: &Path, path: &str) {
        if source.is_file() {
            return self.write(path, fs::read(source).unwrap());
        }
        for (name, bytes) in files_below(source) {
            self.write(&format!("{path}/{name}"), bytes);
        }
    }

    pub fn read(&self, path: &str) -> Vec<u8> {
        fs::read(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn text(&self, path: &str) -> String {
        String::from_utf8(self.read(path)).unwrap()
    }

    pub fn image(&self, path: &str) -> RgbaImage {
        image::load_from_memory(&self.read(path))
            .unwrap()
            .into_rgba8()
    }

    pub fn json(&self, path: &str) -> Value {
        serde_json::from_slice(&self.read(path)).unwrap()
    }

    /// Every file below the output folder, by its path there.
    pub fn outputs(&self) -> BTreeMap<String, Vec<u8>> {
        files_below(&self.path("output"))
    }

    /// The names of the outputs of one target, without its record.
    pub fn names(&self, target: &str) -> Vec<String> {
        files_below(&self.path(&format!("output/{target}")))
            .into_keys()
            .filter(|name| !name.starts_with('.'))
            .collect()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_fxbake"));
        command
            .args(args)
            .current_dir(self.folder.path())
            .env_remove("FXBAKE_CACHE");
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        self.command(args).output().unwrap().into()
    }

    /// Runs `build --json`, which must succeed.
    #[track_caller]
    pub fn build(&self) -> Run {
        let run = self.run(&["build", "--json"]);
        assert_eq!(run.status, Some(0), "{}", run.stderr);
        run
    }
}

fn files_below(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = walkdir::WalkDir::new(folder)
        .into_iter()
        .filter_map(Result::ok);
    entries
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| {
            let name = entry.path().strip_prefix(folder).unwrap().to_string_lossy();
            (name.replace('\\', "/"), fs::read(entry.path()).unwrap())
        })
        .collect()
}

pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        Self {
            status: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into(),
            stderr: String::from_utf8_lossy(&output.stderr).into(),
        }
    }
}

impl Run {
    /// The event that ends a `--json` build.
    pub fn finished(&self) -> Value {
        serde_json::from_str(self.stdout.lines().last().expect("no events")).unwrap()
    }

    /// The `--json` events of one kind.
    pub fn events(&self, kind: &str) -> Vec<Value> {
        let all = self
            .stdout
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap());
        all.filter(|event| event["event"] == kind).collect()
    }

    /// Checks the exit status, and that standard error has each of `words` and no panic.
    #[track_caller]
    pub fn assert_failed(&self, status: i32, words: &[&str]) {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        assert!(!self.stderr.contains("panicked"), "{}", self.stderr);
        for word in words {
            assert!(
                self.stderr.contains(word),
                "no {word:?} in:\n{}",
                self.stderr
            );
        }
    }
}
