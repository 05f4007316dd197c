//! Baking many inputs at once: decode on rayon, draw on the calling thread, encode on rayon.
//! Where there is no GPU, a picture never meets the device: one worker decodes it, runs its effects and encodes it.
//! With a software adapter a second thread draws models too, on a device of its own.
//!
//! No worker ever waits. Whoever frees memory or a core starts the next decode, within a budget of bytes.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use rayon::Scope;
use rayon::prelude::*;

use super::device::Device;
use super::recipes::Recipes;
use super::retries::Retries;
use super::{Job, Loaded, is_within_limits, load};
use crate::bake::context::Context;
use crate::bake::product::Baked;
use crate::bake::report::{Event, OnEvent};
use crate::bake::survey::task::{Task, needs_device};
use crate::diagnostic::{Diagnostic, Result, contain_panic};
use crate::files::{Files, lock};
use crate::pixels::Frames;
use crate::render;

/// A batch of pictures takes the memory budget divided by this, so that workers can store one batch while the next is drawn.
const BATCHES_IN_BUDGET: usize = 12;
/// How long the device waits for a fuller batch.
const BATCH_PATIENCE: Duration = Duration::from_millis(30);
/// The memory for inputs between decoding and writing: this much for each core, within the bounds below.
const BYTES_PER_CORE: usize = 32 << 20;
const LEAST_BYTES: usize = 96 << 20;
const MOST_BYTES: usize = 384 << 20;
/// The memory reserved for a model until it is decoded and its real size is known.
const MODEL_BYTES: usize = 32 << 20;
/// A model that needs more memory than this is left to the first device, so that two large ones are never drawn at once.
const SECOND_DEVICE_BYTES: usize = 64 << 20;

/// Takes the index of a task and its result, on a worker.
pub type Deliver<'a> = &'a (dyn Fn(usize, Result<Baked>) + Sync);

struct Pipeline<'a> {
    context: &'a Context<'a>,
    tasks: &'a [&'a Task<'a>],
    recipes: Recipes,
    deliver: Deliver<'a>,
    /// It may be set after the first pictures are queued for the device, since finding that there is no GPU takes time.
    are_pictures_on_cpu: AtomicBool,
    queue: Mutex<Queue>,
    changed: Condvar,
}

#[derive(Default)]
struct Queue {
    waiting: VecDeque<usize>,
    decoding: usize,
    ready: VecDeque<(Ticket, Loaded)>,
    ready_bytes: usize,
    held_bytes: usize,
    unfinished: usize,
    retries: Retries,
}

/// A task on its way through, with the memory counted against it.
#[derive(Clone, Copy)]
struct Ticket {
    index: usize,
    bytes: usize,
}

fn budget() -> usize {
    (rayon::current_num_threads() * BYTES_PER_CORE).clamp(LEAST_BYTES, MOST_BYTES)
}

fn batch_bytes() -> usize {
    budget() / BATCHES_IN_BUDGET
}

/// Bakes every task, and returns when all are delivered.
pub fn bake(context: &Context, device: &mut Device, tasks: &[&Task], deliver: Deliver) {
    if tasks.is_empty() {
        return;
    }
    let lacks_drawing = |task: &&&Task| {
        context.force
            || task
                .wanted
                .iter()
                .flat_map(|entry| &*entry.drawings)
                .any(|&key| !context.store.has(key))
    };
    let undrawn: Vec<_> = tasks.par_iter().filter(lacks_drawing).collect();
    if !undrawn.is_empty() {
        (context.on_event)(Event::Baking {
            inputs: undrawn.len(),
        });
    }
    let recipes = tasks
        .iter()
        .flat_map(|task| task.input.variants())
        .map(|variant| &variant.recipe);
    let pipeline = Pipeline {
        context,
        tasks,
        recipes: Recipes::load(context.files, recipes, &mut device.recipes),
        deliver,
        are_pictures_on_cpu: device.is_cpu_certain().into(),
        queue: Mutex::new(Queue {
            waiting: starting_order(context.files, tasks).into(),
            unfinished: tasks.len(),
            ..Queue::default()
        }),
        changed: Condvar::new(),
    };
    rayon::in_place_scope(|scope| {
        pipeline.update(scope, |_| ());
        let needs_drawing = |is_model: bool| {
            let mut tasks = undrawn
                .iter()
                .filter(|task| task.input.is_model() == is_model);
            tasks.any(|task| needs_device(task.input) && is_within_limits(context, task))
        };
        let (has_pictures, has_models) = (needs_drawing(false), needs_drawing(true));
        if has_pictures || has_models {
            scope.spawn(|_| pipeline.recipes.analyse());
        }
        let is_on_cpu = has_pictures && device.leaves_pictures_to_cpu(context.on_event);
        pipeline
            .are_pictures_on_cpu
            .fetch_or(is_on_cpu, Ordering::Relaxed);
        if has_models || (has_pictures && !is_on_cpu) {
            // Open the device while the first inputs decode. An error is ignored here, and reported when each input is drawn.
            let _ = device.open(context.on_event);
        }
        let has_models_to_share =
            undrawn.len() > 1 && undrawn.iter().any(|task| task.input.is_model());
        let pipeline = &pipeline;
        let second = device.second().filter(|_| has_models_to_share);
        let helper = second.map(|second| move || pipeline.draw_models(scope, &mut second()));
        render::with_helpers(helper, || {
            while let Some(batch) = pipeline.next_batch() {
                pipeline.draw(scope, device, batch, context.on_event);
                if lock(&pipeline.queue).is_all_drawn() {
                    device.finish_drawing();
                }
            }
        });
    });
}

/// The indices of `tasks`, with each target's largest files first. No core is then left alone with a large input at the end,
/// and the small inputs reuse the large ones' memory. Targets keep their order, since an atlas holds its frames until its last input.
fn starting_order(files: &Files, tasks: &[&Task]) -> Vec<usize> {
    let mut order = Vec::from_iter(0..tasks.len());
    order
        .par_chunk_by_mut(|&one, &next| std::ptr::eq(tasks[one].target, tasks[next].target))
        .for_each(|own| {
            own.par_sort_by_cached_key(|&index| Reverse(files.length(&tasks[index].input.path)))
        });
    order
}

impl Queue {
    fn is_all_drawn(&self) -> bool {
        self.waiting.is_empty() && self.decoding == 0 && self.ready.is_empty()
    }
}

impl Pipeline<'_> {
    /// Changes the queue, then starts as many decodes as there are cores and memory for.
    fn update<'s>(&'s self, scope: &Scope<'s>, change: impl FnOnce(&mut Queue)) {
        let mut queue = lock(&self.queue);
        change(&mut queue);
        while queue.decoding < rayon::current_num_threads()
            && queue.held_bytes < budget()
            && let Some(index) = queue.waiting.pop_front()
        {
            let bytes = if self.tasks[index].input.is_model() {
                MODEL_BYTES
            } else {
                0
            };
            queue.decoding += 1;
            queue.held_bytes += bytes;
            scope.spawn(move |scope| self.decode(scope, Ticket { index, bytes }));
        }
        if queue.is_all_drawn() || self.has_batch(&queue) || queue.ready.len() == 1 {
            self.changed.notify_all();
        }
    }

    fn decode<'s>(&'s self, scope: &Scope<'s>, reserved: Ticket) {
        let task = self.tasks[reserved.index];
        let loaded = contain_panic("cannot read it", || load(self.context, &self.recipes, task));
        let bytes = loaded.as_ref().map_or(0, Loaded::bytes);
        let ticket = Ticket { bytes, ..reserved };
        let mut for_device = Some(loaded);
        let for_worker = for_device.take_if(|loaded| {
            !loaded
                .as_ref()
                .is_ok_and(|loaded| self.is_for_device(ticket, loaded))
        });
        if let Some(Ok(loaded)) = &for_device {
            let pictures = loaded.jobs().filter_map(Job::as_picture);
            // A panic is ignored here: it will happen again, and be reported, when the picture is drawn.
            let _ = contain_panic("", || {
                pictures.for_each(render::prepare_picture);
                Ok(())
            });
        }
        // Effects on the processor count as decoding, so that no more inputs are in hand than there are cores.
        let drawn = for_worker.map(|loaded| self.draw_on_cpu(ticket, loaded));

        self.update(scope, |queue| {
            queue.decoding -= 1;
            queue.held_bytes = queue.held_bytes - reserved.bytes + bytes;
            if let Some(Ok(loaded)) = for_device {
                queue.ready_bytes += bytes;
                queue.ready.push_back((ticket, loaded));
            }
        });
        if let Some(drawn) = drawn {
            self.finish(scope, ticket, drawn);
        }
    }

    fn is_for_device(&self, ticket: Ticket, loaded: &Loaded) -> bool {
        let is_on_cpu = !self.tasks[ticket.index].input.is_model()
            && self.are_pictures_on_cpu.load(Ordering::Relaxed);
        !is_on_cpu && loaded.jobs().next().is_some()
    }

    /// Runs the jobs of an input that is not for the device, if it has any.
    fn draw_on_cpu(&self, ticket: Ticket, loaded: Result<Loaded>) -> Result<(Loaded, Vec<Frames>)> {
        let drawn = loaded.and_then(|loaded| {
            let pictures = loaded
                .jobs()
                .filter_map(Job::as_picture)
                .map(render::on_cpu);
            let results = contain_panic("cannot run its effects", || pictures.collect())?;
            Ok((loaded, results))
        });
        self.blame_input(ticket, drawn)
    }

    /// The second device's loop: draws the models that the first has not yet taken. If `device` cannot be opened, the first
    /// device draws them all.
    fn draw_models<'s>(&'s self, scope: &Scope<'s>, device: &mut Device) {
        let is_wanted = |(ticket, _): &(Ticket, Loaded)| {
            self.tasks[ticket.index].input.is_model() && ticket.bytes <= SECOND_DEVICE_BYTES
        };
        while device.open(&|_| ()).is_ok() {
            let idle =
                |queue: &mut Queue| !queue.is_all_drawn() && !queue.ready.iter().any(is_wanted);
            let mut queue = self
                .changed
                .wait_while(lock(&self.queue), idle)
                .unwrap_or_else(PoisonError::into_inner);
            let Some(model) = queue
                .ready
                .iter()
                .position(is_wanted)
                .and_then(|index| queue.ready.remove(index))
            else {
                return;
            };
            queue.ready_bytes -= model.0.bytes;
            drop(queue);
            self.draw(scope, device, vec![model], &|_| ());
        }
    }

    fn has_batch(&self, queue: &Queue) -> bool {
        let will_free_memory = queue.held_bytes > queue.ready_bytes;
        let may_grow = queue.decoding > 0 || (will_free_memory && !queue.waiting.is_empty());
        queue.ready.front().is_some_and(|(ticket, _)| {
            queue.ready_bytes >= batch_bytes()
                || !may_grow
                || self.tasks[ticket.index].input.is_model()
        })
    }

    /// Waits for the next batch: one model, one retried task or several pictures. Returns `None` when every task is
    /// finished, and an empty batch if the second device took the model.
    fn next_batch(&self) -> Option<Vec<(Ticket, Loaded)>> {
        let idle = |queue: &mut Queue| queue.ready.is_empty() && queue.unfinished > 0;
        let queue = self
            .changed
            .wait_while(lock(&self.queue), idle)
            .unwrap_or_else(PoisonError::into_inner);
        if queue.unfinished == 0 {
            return None;
        }
        let filling = self
            .changed
            .wait_timeout_while(queue, BATCH_PATIENCE, |queue| !self.has_batch(queue));
        let (mut queue, _) = filling.unwrap_or_else(PoisonError::into_inner);

        // Pictures with the same recipe and context share draw calls, so move those that match the first to the front.
        let likeness = |(_, loaded): &(Ticket, Loaded)| {
            loaded
                .jobs()
                .find_map(Job::as_picture)
                .map(|job| (Arc::as_ptr(&job.recipe), job.context))
        };
        if let Some(first) = queue.ready.front().and_then(likeness)
            && queue.ready_bytes > batch_bytes()
        {
            queue
                .ready
                .make_contiguous()
                .sort_by_key(|ready| likeness(ready) != Some(first));
        }
        let can_share = |(ticket, _): &&(Ticket, Loaded)| {
            !self.tasks[ticket.index].input.is_model() && !queue.retries.is_second_try(ticket.index)
        };
        let (mut count, mut bytes) = (0, 0);
        for (ticket, _) in queue.ready.iter().take_while(can_share) {
            if bytes >= batch_bytes() {
                break;
            }
            (count, bytes) = (count + 1, bytes + ticket.bytes);
        }
        let count = count.max(1).min(queue.ready.len());
        let batch: Vec<_> = queue.ready.drain(..count).collect();
        queue.ready_bytes -= batch.iter().map(|(ticket, _)| ticket.bytes).sum::<usize>();
        Some(batch)
    }

    /// Fails the tasks whose recipe keeps losing the device, and returns the rest of the batch.
    fn fail_given_up<'s>(
        &'s self,
        scope: &Scope<'s>,
        mut batch: Vec<(Ticket, Loaded)>,
    ) -> Vec<(Ticket, Loaded)> {
        let is_given_up = |(_, loaded): &mut (_, Loaded)| {
            lock(&self.queue)
                .retries
                .has_given_up(loaded.entry.method.id)
        };
        for (ticket, _) in batch.extract_if(.., is_given_up) {
            let error = Diagnostic::new(
                "not drawn, because other inputs with this recipe keep losing the adapter",
            );
            scope.spawn(move |scope| self.finish(scope, ticket, Err(error)));
        }
        batch
    }

    /// When the device fails, each task gets one more try on a new one.
    fn draw<'s>(
        &'s self,
        scope: &Scope<'s>,
        device: &mut Device,
        batch: Vec<(Ticket, Loaded)>,
        on_event: OnEvent,
    ) {
        let mut batch = self.fail_given_up(scope, batch);
        for (ticket, loaded) in
            batch.extract_if(.., |(ticket, loaded)| !self.is_for_device(*ticket, loaded))
        {
            scope.spawn(move |scope| {
                self.finish(scope, ticket, self.draw_on_cpu(ticket, Ok(loaded)))
            });
        }
        if batch.is_empty() {
            return;
        }
        let opened = device.open(on_event).is_ok();
        let mut results = device
            .draw(
                &Vec::from_iter(batch.iter().flat_map(|(_, loaded)| loaded.jobs())),
                on_event,
            )
            .map(Vec::into_iter);

        for (ticket, loaded) in batch {
            let drawn = match &mut results {
                Ok(results) => {
                    let own: Vec<_> = results.take(loaded.jobs().count()).collect();
                    self.blame_input(ticket, own.into_iter().collect())
                }
                Err(_)
                    if opened
                        && lock(&self.queue)
                            .retries
                            .note_loss(ticket.index, loaded.entry.method.id) =>
                {
                    self.update(scope, |queue| {
                        queue.held_bytes -= ticket.bytes;
                        queue.waiting.push_back(ticket.index);
                    });
                    continue;
                }
                Err(error) if opened => self.blame_input(ticket, Err(error.clone())),
                Err(error) => Err(error.clone()),
            };
            scope
                .spawn(move |scope| self.finish(scope, ticket, drawn.map(|drawn| (loaded, drawn))));
        }
    }

    fn finish<'s>(
        &'s self,
        scope: &Scope<'s>,
        ticket: Ticket,
        drawn: Result<(Loaded, Vec<Frames>)>,
    ) {
        let task = self.tasks[ticket.index];
        let baked = drawn.and_then(|(loaded, results)| {
            self.blame_input(
                ticket,
                contain_panic("cannot export it", || {
                    Baked::new(self.context, task, loaded.finish(task.input, results)?)
                }),
            )
        });
        // If `deliver` panics, the task must still be counted as finished, or the build would hang in place of showing the panic.
        let delivered = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            (self.deliver)(ticket.index, baked)
        }));
        self.update(scope, |queue| {
            queue.held_bytes -= ticket.bytes;
            queue.unfinished -= 1;
        });
        delivered.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    }

    fn blame_input<T>(&self, ticket: Ticket, result: Result<T>) -> Result<T> {
        result.map_err(|error| self.tasks[ticket.index].input.blame(error))
    }
}
