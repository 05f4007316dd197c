//! A project, with all that stays warm between its builds.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::atlas::{self, Warm};
use super::context::Context;
use super::device::Device;
use super::options::Options;
use super::report::{Event, OnEvent, Report};
use super::shard::{self, Shard};
use super::snapshot::Snapshot;
use super::survey::{self, Survey};
use super::{build, check, pipeline, sharing, work};
use crate::cache::{Outputs, STATE_FOLDER, Shared, State, Store};
use crate::diagnostic::{Diagnostic, Result};
use crate::export::OutputFile;
use crate::files::{Files, Stamps, lock};
use crate::manifest::Manifest;
use crate::plan::{Input, Plan, Target};
use crate::settings::TargetKind;

/// The state file of the digests that metadata stands for.
const STAMPS: &str = "stamps";

/// Use it from one thread, which becomes the one that draws.
pub struct Baker {
    options: Options,
    /// The manifest's folder.
    root: PathBuf,
    manifest_name: String,
    device: Device,
    stamps: Option<Arc<Stamps>>,
    shared: Option<Arc<Shared>>,
    /// By target. It and `last` are kept only by refreshes.
    warm: HashMap<String, Warm>,
    last: Option<Snapshot>,
}

#[derive(Clone, Copy, PartialEq)]
enum Goal {
    Build,
    /// Build unless everything is as the last refresh left it.
    Refresh,
    Check,
    Shard(Shard),
}

impl Goal {
    /// How long to wait on a shared cache that makes no progress. An artist is waiting for a refresh,
    /// and a shard has no other place for its results.
    fn patience(self) -> Duration {
        Duration::from_secs(match self {
            Self::Refresh => 2,
            Self::Build | Self::Check => 5,
            Self::Shard(_) => 15,
        })
    }
}

impl Baker {
    pub fn new(mut options: Options) -> Self {
        let absolute = |path: &PathBuf| std::path::absolute(path).unwrap_or_else(|_| path.clone());
        let manifest = absolute(&options.manifest);
        options.out_dir = options.out_dir.as_ref().map(absolute);
        Self {
            root: manifest.parent().unwrap_or(&manifest).to_owned(),
            manifest_name: manifest
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into(),
            device: Device::new(options.adapter.clone()),
            options,
            stamps: None,
            shared: None,
            warm: HashMap::new(),
            last: None,
        }
    }

    /// Bakes what is out of date.
    pub fn build(&mut self, on_event: OnEvent) -> Report {
        self.run(Goal::Build, on_event)
    }

    /// Builds, unless no file that the last refresh read or wrote has changed since. Frames stay in memory.
    pub fn refresh(&mut self, on_event: OnEvent) -> Option<Report> {
        Some(self.run(Goal::Refresh, on_event)).filter(|report| !report.skipped)
    }

    /// Opens the device if a change to any input of `report` would need it, so that the next build need not wait.
    pub fn prepare(&mut self, report: &Report) {
        let targets = report.plan.iter().flat_map(|plan| &plan.targets);
        if targets
            .flat_map(|target| &target.inputs)
            .any(work::needs_device)
        {
            self.device.prepare();
        }
    }

    /// Tells what is out of date, from the records alone. It changes nothing and opens no adapter.
    pub fn check(&mut self, on_event: OnEvent) -> Report {
        self.run(Goal::Check, on_event)
    }

    /// Bakes one share of the inputs into the shared cache.
    pub fn shard(&mut self, shard: Shard, on_event: OnEvent) -> Report {
        self.run(Goal::Shard(shard), on_event)
    }

    /// Removes every output that this manifest's builds wrote, and the state.
    pub fn clean(&mut self, on_event: OnEvent) -> Report {
        let mut report = self.new_report();
        let files = Files::new(&self.root);
        let cleaned = self.lock(on_event).and_then(|state| {
            match Manifest::load(&files, &self.manifest_name) {
                Ok(manifest) => {
                    let folder = self.output_folder(&manifest);
                    build::clean(
                        &Outputs::new(&files, &state, &self.manifest_name, &folder),
                        &manifest,
                        &mut report,
                    );
                }
                Err(errors) => report.reject(errors),
            }
            if report.is_ok() {
                state.remove()
            } else {
                Ok(())
            }
        });
        report.errors.extend(cleaned.err());
        for warning in &report.warnings {
            on_event(Event::Warning(warning));
        }
        report
    }

    /// The files that `target` would give with `input` alone in it. Neither they nor the frames are stored.
    pub fn preview(&mut self, target: &Target, input: &Input) -> Result<Vec<OutputFile>> {
        let state = self.lock(&|_| ())?;
        let (files, store) = (self.files(Some(&state)), Store::new(&state));
        let context = Context::new(&files, &store, None, false, &|_| ());
        let task = survey::task(&context, target, input);
        let baked = Mutex::new(None);
        pipeline::bake(&context, &mut self.device, &[&task], &|_, result| {
            *lock(&baked) = Some(result)
        });
        self.device.finish_build();

        let product = lock(&baked)
            .take()
            .expect("every task is delivered")?
            .product;
        match &target.kind {
            TargetKind::Atlas(settings) => atlas::pack(
                &target.name,
                settings,
                [(input, &product)],
                &mut Default::default(),
            ),
            _ => Ok(product.files),
        }
    }

    fn run(&mut self, goal: Goal, on_event: OnEvent) -> Report {
        let started = Instant::now();
        self.device.is_last_build = goal != Goal::Refresh;
        let mut report = self.new_report();
        let state = match goal {
            Goal::Check => Ok(State::read_only(&self.state_folder(), &|| {
                on_event(Event::Waiting)
            })),
            _ => self.lock(on_event),
        };
        let files = self.files(state.as_ref().ok());
        files.depend_on(&self.manifest_name);
        match &state {
            Ok(state) => self.run_locked(goal, state, &files, on_event, &mut report),
            Err(error) => {
                report.errors.push(error.clone());
                self.start(goal, &files, on_event, &mut report);
            }
        }

        if let (Ok(state), Some(stamps)) = (
            state,
            self.stamps
                .as_ref()
                .and_then(|stamps| stamps.take_unsaved()),
        ) {
            state.save(STAMPS, stamps);
        }
        if goal == Goal::Refresh && !report.skipped {
            self.last = Some(Snapshot::new(&files, &report));
        }
        report.dependencies = files.dependencies();
        report.adapter = self.device.finish_build();
        report.seconds = started.elapsed().as_secs_f64();
        report
    }

    fn run_locked(
        &mut self,
        goal: Goal,
        state: &State,
        files: &Files,
        on_event: OnEvent,
        report: &mut Report,
    ) {
        let loaded = Plan::load(files, &self.manifest_name, &self.options.targets).and_then(
            |(manifest, plan)| {
                let shared = self
                    .shared_cache(goal, &manifest)
                    .map_err(|error| vec![error])?;
                Ok((manifest, plan, shared))
            },
        );
        let (manifest, plan, shared) = match loaded {
            Ok(loaded) => loaded,
            Err(errors) => {
                report.reject(errors);
                self.start(goal, files, on_event, report);
                return;
            }
        };
        let store = Store::new(state);
        let context = Context::new(
            files,
            &store,
            shared.as_deref(),
            self.options.force,
            on_event,
        );
        let survey = Survey::new(&context, &plan, self.options.targets.is_empty());
        if !self.start(goal, files, on_event, report) {
            return;
        }

        let folder = self.output_folder(&manifest);
        let outputs = Outputs::new(files, state, &self.manifest_name, &folder);
        match (goal, &shared) {
            (Goal::Check, _) => check::check(&context, &outputs, survey, report),
            (Goal::Shard(shard), Some(shared)) => {
                let in_use = shard::bake(
                    &context,
                    (shard, shared),
                    &outputs,
                    &survey,
                    &mut self.device,
                    report,
                );
                if report.is_ok() {
                    context.warn_about_shared_cache();
                }
                store.trim(self.options.cache_size, &in_use);
            }
            _ => {
                let warm = (goal == Goal::Refresh).then_some(&mut self.warm);
                let in_use =
                    build::build(&context, &outputs, survey, &mut self.device, warm, report);
                // A watcher's uploads go on in the background.
                sharing::share(&context, state, &in_use, goal == Goal::Build);
                store.trim(self.options.cache_size, &in_use);
            }
        }
        report.warnings = std::mem::take(&mut lock(&context.warnings));
        (report.manifest, report.plan) = (Some(Arc::new(manifest)), Some(Arc::new(plan)));
    }

    /// Announces the build, unless it is a refresh that would only repeat the last one.
    fn start(&self, goal: Goal, files: &Files, on_event: OnEvent, report: &mut Report) -> bool {
        report.skipped = goal == Goal::Refresh
            && self
                .last
                .as_ref()
                .is_some_and(|last| last.still_holds(files, report));
        if !report.skipped {
            on_event(Event::Started);
        }
        !report.skipped
    }

    fn shared_cache(&mut self, goal: Goal, manifest: &Manifest) -> Result<Option<Arc<Shared>>> {
        let address = sharing::address(&self.options, manifest, &self.root)?;
        if matches!(goal, Goal::Shard(_)) && (address.is_none() || self.options.cache_read_only) {
            let error = Diagnostic::new("a shard needs a shared cache that it may write to");
            return Err(error.hint("name one with --cache, and leave out --cache-read-only"));
        }
        if self.shared.as_ref().map(|shared| shared.address()) != address.as_ref() {
            self.shared = address.map(|address| {
                Arc::new(Shared::new(
                    address,
                    self.options.cache_read_only,
                    goal.patience(),
                ))
            });
        }
        Ok(self.shared.clone())
    }

    fn new_report(&self) -> Report {
        Report {
            root: self.root.clone(),
            ..Report::default()
        }
    }

    fn state_folder(&self) -> PathBuf {
        self.options
            .out_dir
            .as_ref()
            .unwrap_or(&self.root)
            .join(STATE_FOLDER)
    }

    fn output_folder(&self, manifest: &Manifest) -> String {
        match &self.options.out_dir {
            Some(folder) => folder.to_string_lossy().into(),
            None => manifest.output.clone(),
        }
    }

    fn lock(&self, on_event: OnEvent) -> Result<State> {
        if let Some(folder) = &self.options.out_dir {
            std::fs::create_dir_all(folder).map_err(|error| {
                Diagnostic::new(format!("cannot make {}: {error}", folder.display()))
            })?;
        }
        State::lock(&self.state_folder(), &|| on_event(Event::Waiting))
    }

    fn files(&mut self, state: Option<&State>) -> Files {
        let saved = || {
            state
                .filter(|_| !self.options.force)
                .and_then(|state| state.load(STAMPS))
                .unwrap_or_default()
        };
        let stamps = self
            .stamps
            .get_or_insert_with(|| Arc::new(Stamps::from_bytes(&saved())));
        Files::with_stamps(&self.root, stamps.clone())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use tempfile::TempDir;

    use super::*;
    use crate::pixels::RgbaImage;

    fn outlining_baker() -> (TempDir, Baker) {
        let folder = tempfile::tempdir().unwrap();
        let manifest = folder.path().join("pipeline.toml");
        let text = "[texture.icons]\ninput = '*.png'\nrecipe = [{ effect = 'outline' }]\n";
        std::fs::write(&manifest, text).unwrap();
        (folder, Baker::new(Options::new(manifest)))
    }

    fn save_square(folder: &TempDir, name: &str, side: u32) {
        let square = RgbaImage::from_pixel(side, side, [255; 4].into());
        square
            .save(folder.path().join(format!("{name}.png")))
            .unwrap();
    }

    #[test]
    fn a_lost_device_is_opened_again_and_no_input_fails() {
        let (folder, mut baker) = outlining_baker();
        let openings = AtomicUsize::new(0);
        let count_openings = |event: Event| {
            openings.fetch_add(
                matches!(event, Event::Adapter { .. }).into(),
                Ordering::Relaxed,
            );
        };

        for side in [2, 3] {
            save_square(&folder, "a", side);
            let report = baker.refresh(&count_openings).unwrap();
            assert_eq!((report.baked, report.errors().next()), (1, None));
            baker.device.open(&count_openings).unwrap().lose_device();
        }
        assert_eq!(openings.into_inner(), 2);
    }

    #[test]
    fn an_input_that_keeps_losing_the_device_fails_alone() {
        let (folder, mut baker) = outlining_baker();
        for side in 1..=8 {
            save_square(&folder, &side.to_string(), side);
        }
        baker.device.is_fatal = Some(|draw| draw.bytes() == 3 * 3 * 4);

        let report = baker.build(&|_| ());
        let blamed: Vec<_> = report.errors().map(|error| error.file.as_deref()).collect();
        assert_eq!((report.baked, blamed), (7, vec![Some("3.png")]));
    }

    #[test]
    fn a_device_opened_ahead_of_need_is_reported_only_once_it_is_used() {
        let (folder, mut baker) = outlining_baker();
        save_square(&folder, "a", 2);
        let report = Baker::new(baker.options.clone()).build(&|_| ());

        baker.prepare(&report);
        assert_eq!(baker.build(&|_| ()).adapter, None);
        // No device could be opened now.
        baker.device.choose("no such adapter");
        save_square(&folder, "a", 3);
        let report = baker.build(&|_| ());
        assert!(report.baked == 1 && report.adapter.is_some());
    }
}
