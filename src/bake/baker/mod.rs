//! The `Baker`: a project, and the state that is kept in memory between its builds.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::build::Memories;
use super::context::Context;
use super::draw::device::Device;
use super::encode::Background;

use super::build;
use super::check;
use super::encode::PreviewFormat;
use super::options::Options;
use super::preview::{Preview, Previewed};
use super::report::{Event, OnEvent, Report};
use super::shard::{self, Shard};
use super::sharing;
use super::snapshot::Snapshot;
use super::survey::task::needs_device;
use super::survey::{Survey, inspect, offered_names};
use crate::cache::{Outputs, STATE_FOLDER, Shared, State, Store};
use crate::diagnostic::{Diagnostic, Result};
use crate::effects::Effect;
use crate::files::{Files, Memo, lock};
use crate::manifest::Manifest;
use crate::plan::{Plan, Selection, Target};
use crate::render::Renderer;

const MEMOS: [&str; 2] = [State::STAMPS, State::FINDINGS];

/// Use a baker from one thread only. That thread is the one that draws on the device.
pub struct Baker {
    options: Options,
    /// The manifest's folder.
    root: PathBuf,
    manifest_name: String,
    device: Device,
    /// The memos that [`MEMOS`] names, once they are loaded.
    memos: Option<[Arc<Memo>; 2]>,
    shared: Option<Arc<Shared>>,
    /// `atlases`, `background` and `last` are used only by refreshes, each of which leaves them for the next.
    atlases: Memories,
    background: Option<Background>,
    last: Option<Snapshot>,
    /// Whether a refresh writes a quick PNG or WebP in place of a slow one until that is ready.
    pub(crate) writes_drafts: bool,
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
    /// How long to wait for a shared cache that makes no progress. A refresh waits least, since an artist is watching. A
    /// shard waits longest, since it has no other place for its results.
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
        let adapter = options.adapter.clone();
        Self {
            root: manifest.parent().unwrap_or(&manifest).to_owned(),
            manifest_name: manifest
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into(),
            device: Device::new(adapter.clone(), move || {
                Ok(Box::new(Renderer::open(adapter.as_deref())?))
            }),
            options,
            memos: None,
            shared: None,
            atlases: Memories::new(),
            background: None,
            last: None,
            writes_drafts: false,
        }
    }

    /// Bakes what is out of date.
    pub fn build(&mut self, on_event: OnEvent) -> Report {
        self.run(Goal::Build, on_event)
    }

    /// Builds, unless no file that the last refresh read or wrote has changed since. Frames stay in memory.
    pub fn refresh(&mut self, on_event: OnEvent) -> Option<Report> {
        if self.background.as_ref().is_some_and(Background::take_news) {
            self.last = None;
        }
        Some(self.run(Goal::Refresh, on_event)).filter(|report| !report.skipped)
    }

    /// Refreshes even if nothing has changed, because a write that failed may work now.
    pub fn retry(&mut self, on_event: OnEvent) -> Report {
        self.last = None;
        self.run(Goal::Refresh, on_event)
    }

    /// Makes refreshes run slow encoders in the background. `on_ready` is called when they finish, and the next refresh
    /// writes their files.
    pub fn encode_in_background(&mut self, on_ready: impl Fn() + Send + Sync + 'static) {
        self.background = Some(Background::new(on_ready));
    }

    /// Opens the device if a change to any input of `report` would need it, so that the next build need not wait.
    pub fn prepare(&mut self, report: &Report) {
        let targets = report.plan.iter().flat_map(|plan| &plan.targets);
        let mut inputs = targets.flat_map(|target| &target.inputs);
        if inputs.clone().any(needs_device) {
            self.device.prepare(inputs.any(|input| input.is_model()));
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
                        &Outputs::new(&files, &state, &self.manifest_name, &folder, &self.home()),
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

    /// Fills in the settings of a freshly planned target that depend on its files' contents. A build does this first too.
    pub(crate) fn inspect(&mut self, target: &mut Target) -> Result<()> {
        self.between_builds(None, |context, _| inspect(context, target))
    }

    /// Bakes an inspected target, and writes no output.
    pub(crate) fn preview(&mut self, preview: &Preview) -> Result<Previewed> {
        self.between_builds(Some(preview.format), |context, device| {
            preview.bake(context, device)
        })?
    }

    /// For each of `keys`, such as `clips`, the names in an inspected target's inputs that the key can choose from.
    pub(crate) fn names<const N: usize>(
        &mut self,
        target: &Target,
        keys: [&str; N],
    ) -> Result<[Vec<String>; N]> {
        self.between_builds(None, |context, _| {
            keys.map(|key| offered_names(context, target, key))
        })
    }

    fn between_builds<T>(
        &mut self,
        preview: Option<PreviewFormat>,
        work: impl FnOnce(&Context, &mut Device) -> T,
    ) -> Result<T> {
        let state = self.lock(&|_| ())?;
        let [stamps, findings] = self.memos(Some(&state));
        let (files, store) = (Files::with_stamps(&self.root, stamps), Store::new(&state));
        let mut context = Context::new(&files, &store, &findings, &|_| ());
        context.preview = preview;
        Ok(work(&context, &mut self.device))
    }

    fn run(&mut self, goal: Goal, on_event: OnEvent) -> Report {
        let started = Instant::now();
        // The threads start now, and read the manifest's effects while this one loads the state.
        rayon::spawn_broadcast(|_| ());
        if let Ok(text) = Files::new(&self.root).read_text(&self.manifest_name) {
            Effect::read_ahead(&text);
        }
        let _pause = self.background.as_ref().map(Background::pause);
        self.device.is_last_build = goal != Goal::Refresh;
        let mut report = self.new_report();
        let state = match goal {
            Goal::Check => Ok(State::read_only(&self.state_folder(), &|| {
                on_event(Event::Waiting)
            })),
            _ => self.lock(on_event),
        };
        let memos @ [stamps, _] = &self.memos(state.as_ref().ok());
        let files = Files::with_stamps(&self.root, stamps.clone());
        files.depend_on(&self.manifest_name);
        match &state {
            Ok(state) => self.run_locked(goal, state, &files, on_event, &mut report),
            Err(error) => {
                report.errors.push(error.clone());
                report.has_io_error = true;
                self.start(goal, &files, on_event, &mut report);
            }
        }

        for (name, memo) in MEMOS.into_iter().zip(memos) {
            if report.plan.is_some() && self.options.targets.is_empty() {
                memo.prune();
            }
            if let (Ok(state), Some(bytes)) = (&state, memo.take_unsaved()) {
                state.save(name, bytes);
            }
        }
        drop(state);
        if goal == Goal::Refresh && !report.skipped {
            self.last = Some(Snapshot::new(&files, &report));
        }
        report.dependencies = files.into_dependencies();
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
        let (manifest, mut errors) = match files.read_text(&self.manifest_name) {
            Ok(text) => Manifest::read(files, &self.manifest_name, &text),
            Err(error) => return self.reject(vec![error], goal, files, on_event, report),
        };
        let is_sound = errors.is_empty();
        let [_, findings] = self.memos(Some(state));
        let shared = is_sound.then(|| self.shared_cache(goal, &manifest));
        let shared = shared.and_then(|shared| shared.map_err(|error| errors.push(error)).ok()?);
        let (store, folder) = (Store::new(state), self.output_folder(&manifest));
        let outputs = Outputs::new(files, state, &self.manifest_name, &folder, &self.home());
        let mut context = Context::new(files, &store, &findings, on_event);
        (context.shared, context.force) = (shared.as_deref(), self.options.force);
        context.background = self.background.as_ref().filter(|_| goal == Goal::Refresh);
        context.writes_drafts = self.writes_drafts;

        let selection = Selection {
            targets: &self.options.targets,
            out_dir: self.options.out_dir.as_deref(),
        };
        // Planning takes one thread, so another reads the records meanwhile.
        let needs_records = is_sound && !matches!(goal, Goal::Shard(_));
        let (planned, mut folders) = (OnceLock::new(), Vec::new());
        let surveyed = rayon::in_place_scope(|scope| {
            if needs_records {
                scope.spawn(|_| {
                    folders =
                        build::open_folders(&outputs, &manifest, selection, goal != Goal::Check)
                });
            }
            let mut plan = Plan::new(files, &manifest, errors, selection)?;
            // On a worker, so that the short parallel loops do not each wait for one to wake.
            rayon::scope(|_| {
                for target in &mut plan.targets {
                    inspect(&context, target);
                }
                let plan = planned.get_or_init(|| Arc::new(plan));
                let is_whole = selection.targets.is_empty();
                Ok((plan, Survey::new(&context, plan, is_whole)))
            })
        });
        let (plan, survey) = match surveyed {
            Ok(surveyed) => surveyed,
            Err(errors) => return self.reject(errors, goal, files, on_event, report),
        };
        if !self.start(goal, files, on_event, report) {
            return;
        }

        plan.warnings
            .iter()
            .for_each(|warning| context.warn(warning.to_string()));
        match (goal, &shared) {
            (Goal::Check, _) => check::check(&context, &outputs, survey, folders, report),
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
                let atlases = (goal == Goal::Refresh).then_some(&mut self.atlases);
                let in_use = build::build(
                    &context,
                    &outputs,
                    (survey, folders),
                    &mut self.device,
                    atlases,
                    report,
                );
                if let Some(pages @ 1..) = context.background.map(Background::finish_build) {
                    on_event(Event::Encoding { pages });
                }
                // A watcher's uploads go on in the background.
                sharing::share(&context, state, &in_use, goal == Goal::Build);
                store.trim(self.options.cache_size, &in_use);
            }
        }
        report.warnings = std::mem::take(&mut lock(&context.warnings));
        (report.manifest, report.plan) = (Some(Arc::new(manifest)), Some(plan.clone()));
    }

    /// Ends a build that cannot come to any input.
    fn reject(
        &self,
        errors: Vec<Diagnostic>,
        goal: Goal,
        files: &Files,
        on_event: OnEvent,
        report: &mut Report,
    ) {
        report.reject(errors);
        self.start(goal, files, on_event, report);
    }

    /// Announces the build and returns true, unless it is a refresh that would only repeat the last one.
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

    /// The folder that `.fxbake` lies in, relative to the manifest.
    fn home(&self) -> String {
        self.options
            .out_dir
            .as_ref()
            .map(|folder| folder.to_string_lossy().into())
            .unwrap_or_default()
    }

    fn output_folder(&self, manifest: &Manifest) -> String {
        match &self.options.out_dir {
            Some(folder) => folder.to_string_lossy().into(),
            None => manifest.output.clone(),
        }
    }

    pub(crate) fn lock(&self, on_event: OnEvent) -> Result<State> {
        if let Some(folder) = &self.options.out_dir {
            std::fs::create_dir_all(folder).map_err(|error| {
                Diagnostic::new(format!("cannot make {}: {error}", folder.display()))
            })?;
        }
        State::lock(&self.state_folder(), &|| on_event(Event::Waiting))
    }

    fn memos(&mut self, state: Option<&State>) -> [Arc<Memo>; 2] {
        let state = state.filter(|_| !self.options.force);
        let load = |name| {
            let saved = state.and_then(|state| state.load(name));
            Arc::new(Memo::from_bytes(&saved.unwrap_or_default()))
        };
        self.memos.get_or_insert_with(|| MEMOS.map(load)).clone()
    }
}

#[cfg(test)]
mod tests;
