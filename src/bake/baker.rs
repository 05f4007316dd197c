//! A project, with all that stays warm between its builds.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::atlas::{self, Warm};
use super::build;
use super::check;
use super::context::Context;
use super::device::Device;
use super::options::Options;
use super::pipeline;
use super::report::{Event, OnEvent, Report};
use super::snapshot::Snapshot;
use super::survey::{self, Survey};
use crate::cache::{Outputs, STATE_FOLDER, State, Store};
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
    /// By target. `None` unless more builds will follow.
    warm: Option<HashMap<String, Warm>>,
    last: Option<Snapshot>,
}

#[derive(Clone, Copy, PartialEq)]
enum Goal {
    Build,
    /// Build unless everything is as the last build left it.
    Refresh,
    Check,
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
            warm: None,
            last: None,
        }
    }

    /// Bakes what is out of date.
    pub fn build(&mut self, on_event: OnEvent) -> Report {
        self.run(Goal::Build, on_event).unwrap_or_default()
    }

    /// Builds, unless no file that the last refresh read or wrote has changed since. Frames stay in memory.
    pub fn refresh(&mut self, on_event: OnEvent) -> Option<Report> {
        self.warm.get_or_insert_default();
        self.run(Goal::Refresh, on_event)
    }

    /// Tells what is out of date, from the records alone. It changes nothing and opens no adapter.
    pub fn check(&mut self, on_event: OnEvent) -> Report {
        self.run(Goal::Check, on_event).unwrap_or_default()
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
        let (files, store) = (self.files(&state), Store::new(&state));
        let context = Context::new(&files, &store, false, &|_| ());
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

    fn run(&mut self, goal: Goal, on_event: OnEvent) -> Option<Report> {
        let started = Instant::now();
        let mut report = self.new_report();
        let state = match goal {
            Goal::Check => Ok(State::read_only(&self.state_folder(), &|| {
                on_event(Event::Waiting)
            })),
            _ => self.lock(on_event),
        };
        match state {
            Ok(state) => {
                let files = self.files(&state);
                let ran = self.run_locked(goal, &state, &files, on_event, &mut report);
                if let Some(stamps) = self
                    .stamps
                    .as_ref()
                    .and_then(|stamps| stamps.take_unsaved())
                {
                    state.save(STAMPS, stamps);
                }
                ran?;
                report.dependencies = files.dependencies();
            }
            Err(error) => {
                report.errors.push(error);
                report.dependencies = vec![self.manifest_name.clone()];
                self.skip_if_unchanged(goal, &Files::new(&self.root), &report)?;
                self.last = Some(Snapshot::new(&Files::new(&self.root), &report));
            }
        }
        report.adapter = self.device.finish_build();
        report.seconds = started.elapsed().as_secs_f64();
        Some(report)
    }

    /// `None` when a refresh finds nothing to do.
    fn run_locked(
        &mut self,
        goal: Goal,
        state: &State,
        files: &Files,
        on_event: OnEvent,
        report: &mut Report,
    ) -> Option<()> {
        let store = Store::new(state);
        let context = Context::new(files, &store, self.options.force, on_event);
        match Plan::load(files, &self.manifest_name, &self.options.targets) {
            Err(errors) => {
                report.reject(errors);
                self.skip_if_unchanged(goal, files, report)?;
                on_event(Event::Started);
            }
            Ok((manifest, plan)) => {
                let (plan, name) = (Arc::new(plan), self.manifest_name.clone());
                let folder = self.output_folder(&manifest);
                let survey = Survey::new(&context, &plan, self.options.targets.is_empty());
                self.skip_if_unchanged(goal, files, report)?;
                on_event(Event::Started);

                let outputs = Outputs::new(files, state, &name, &folder);
                if goal == Goal::Check {
                    check::check(&context, &outputs, survey, report);
                } else {
                    let in_use = build::build(
                        &context,
                        &outputs,
                        survey,
                        &mut self.device,
                        self.warm.as_mut(),
                        report,
                    );
                    store.trim(self.options.cache_size, &in_use);
                }
                (report.manifest, report.plan) = (Some(Arc::new(manifest)), Some(plan));
            }
        }
        report.warnings = std::mem::take(&mut lock(&context.warnings));
        if goal == Goal::Refresh {
            self.last = Some(Snapshot::new(files, report));
        }
        Some(())
    }

    fn skip_if_unchanged(&self, goal: Goal, files: &Files, report: &Report) -> Option<()> {
        let is_unchanged = |last: &Snapshot| last.still_holds(files, report);
        (goal != Goal::Refresh || !self.last.as_ref().is_some_and(is_unchanged)).then_some(())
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

    fn files(&mut self, state: &State) -> Files {
        let saved = || {
            state
                .load(STAMPS)
                .filter(|_| !self.options.force)
                .unwrap_or_default()
        };
        let stamps = self
            .stamps
            .get_or_insert_with(|| Arc::new(Stamps::from_bytes(&saved())));
        Files::with_stamps(&self.root, stamps.clone())
    }
}
