//! Keeps the outputs current. Events are only a hint to look again.

mod follow;
mod interests;
mod memory;
mod message;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use crate::bake::{Baker, Event, InputState, OnEvent, Report};
use crate::files::{is_being_written, was_written_within};
use crate::manifest::paths::has_extension;
use follow::Follower;
use interests::{Hint, IS_INOTIFY};
use message::Message;

/// The wait for quiet after a save, which is enough for an editor's write, rename and delete. Only inotify tells that
/// a file has been closed, so elsewhere it must also outlast the gaps between writes.
const QUIET: Duration = Duration::from_millis(if IS_INOTIFY { 1 } else { 20 });
/// The wait while an input is still open for writing, is gone and may come back, or many files are changing.
const QUIET_WHEN_BUSY: Duration = Duration::from_millis(200);
/// More events than one save makes.
const MANY_EVENTS: usize = 64;
/// Steady changes hold a build back for no longer than this.
const LONGEST_WAIT: Duration = Duration::from_secs(2);
const SHORTEST_POLL: Duration = Duration::from_millis(300);
const LONGEST_POLL: Duration = Duration::from_secs(5);
/// The least wait before a write that failed, as on a full disk, is tried again.
const RETRY_WAIT: Duration = Duration::from_secs(2);
/// Polling rests this many times as long as a look takes, so a slow drive is not kept busy.
const POLL_REST: u32 = 10;

/// A file that does not read is taken for a slow save for no longer than this.
const LONGEST_SAVE: Duration = Duration::from_secs(60);

pub struct Watch {
    baker: Baker,
    /// `None` when polling.
    follower: Option<Follower>,
    sender: Sender<Message>,
    messages: Receiver<Message>,
    /// Who waits for the end of the next look.
    catching_up: Option<Sender<()>>,
}

/// Lets other threads use the baker between builds.
#[derive(Clone)]
pub struct Handle(Sender<Message>);

impl Handle {
    /// Runs `errand` on the baking thread and waits for its result. `None` if the watch has ended.
    pub fn with_baker<T: Send + 'static>(
        &self,
        errand: impl FnOnce(&mut Baker) -> T + Send + 'static,
    ) -> Option<T> {
        let (reply, result) = mpsc::channel();
        let errand = move |baker: &mut Baker| drop(reply.send(errand(baker)));
        self.0.send(Message::Errand(Box::new(errand))).ok()?;
        result.recv().ok()
    }

    /// Waits until all that has been saved by now is built and reported.
    pub fn catch_up(&self) {
        let (reply, end) = mpsc::channel();
        let _ = self.0.send(Message::CatchUp(reply));
        let _ = end.recv();
    }
}

impl Watch {
    pub fn new(mut baker: Baker, poll: bool) -> Self {
        let (sender, messages) = mpsc::channel();
        let waker = sender.clone();
        baker.encode_in_background(move || drop(waker.send(Message::Encoded)));
        Self {
            baker,
            follower: (!poll).then(|| Follower::new(sender.clone())),
            sender,
            messages,
            catching_up: None,
        }
    }

    pub fn handle(&self) -> Handle {
        Handle(self.sender.clone())
    }

    /// Builds, then builds again whenever something changes.
    pub fn run(mut self, on_event: OnEvent, mut on_report: impl FnMut(Arc<Report>)) -> ! {
        let mut last: Option<Arc<Report>> = None;
        let (mut retry_at, mut builds) = (None, 0);
        // A report that is held back for a save that may not have finished, and since when.
        let mut held: Option<(Report, Instant)> = None;
        loop {
            let started = Instant::now();
            let (waiting, since) = held.take().unzip();
            // To the listener, a build that follows one that is held back is the rest of it.
            let is_resumed = waiting.is_some();
            let on_build_event = |event: Event| {
                if !(is_resumed && matches!(event, Event::Started)) {
                    on_event(event);
                }
            };
            let mut report = self.baker.refresh(&on_build_event);
            let is_due = report.is_none() && retry_at.is_some_and(|time| time <= started);
            if let Some(last) = last.as_ref().filter(|_| is_due) {
                report = self.retry(last, &on_build_event);
            }
            if is_due || report.is_some() {
                let must_retry = report
                    .as_ref()
                    .or(last.as_deref())
                    .is_some_and(|report| report.has_io_error);
                retry_at = must_retry
                    .then(|| Instant::now() + RETRY_WAIT.max(started.elapsed() * POLL_REST));
            }
            let rest = if report.is_some() {
                Duration::ZERO
            } else {
                started.elapsed() * POLL_REST
            };
            if let Some((report, earlier)) = report.as_mut().zip(waiting.as_ref()) {
                report.absorb(earlier);
            }
            let since = since.unwrap_or(started);
            let mut report = report.or(waiting);
            held = report
                .take_if(|report| {
                    since.elapsed() < LONGEST_SAVE && self.awaits_save(report, started)
                })
                .map(|report| (report, since));
            if let Some(report) = report.map(Arc::new) {
                on_report(report.clone());
                if last.is_none() {
                    self.baker.prepare(&report);
                }
                last = Some(report);
                builds += 1;
                memory::release_freed(builds);
            }
            self.catching_up = None;
            // A change just before a folder was watched gave no event, so new watches call for another look.
            if !last
                .as_ref()
                .is_some_and(|report| self.follow(report, on_event))
            {
                let poll_at = (self.follower.is_none() || held.is_some())
                    .then(|| Instant::now() + rest.clamp(SHORTEST_POLL, LONGEST_POLL));
                // A recursive watch can lose a folder without a word, as after a rename under Wine.
                let check_at = (!IS_INOTIFY).then(|| Instant::now() + rest.max(LONGEST_POLL));
                self.wait(
                    [poll_at, check_at, retry_at].into_iter().flatten().min(),
                    on_event,
                );
            }
        }
    }

    /// Whether an input that failed may be half written. With inotify, a build waits for any save that began before it.
    fn awaits_save(&self, report: &Report, started: Instant) -> bool {
        let inputs = report.targets.iter().flat_map(|target| &target.inputs);
        let files = inputs.filter_map(|input| match &input.state {
            InputState::Failed(error) => Some(error.file.as_ref().unwrap_or(&input.path)),
            _ => None,
        });
        files
            .filter(|file| !is_text(file))
            .map(|file| report.root.join(file))
            .any(|path| match IS_INOTIFY && self.follower.is_some() {
                true => was_written_within(&path, started.elapsed() + QUIET),
                false => is_being_written(&path),
            })
    }

    /// Builds again without a word, and gives the report unless it only repeats the last one's errors.
    fn retry(&mut self, last: &Report, on_event: OnEvent) -> Option<Report> {
        let report = self.baker.retry(&|_| ());
        if report.errors().eq(last.errors()) {
            return None;
        }
        on_event(Event::Started);
        report
            .warnings
            .iter()
            .for_each(|warning| on_event(Event::Warning(warning)));
        Some(report)
    }

    /// Watches all that `report` depends on, and says whether any watch is new.
    fn follow(&mut self, report: &Report, on_event: OnEvent) -> bool {
        let followed = self
            .follower
            .as_mut()
            .map(|follower| follower.follow(report));
        followed.unwrap_or(Ok(false)).unwrap_or_else(|error| {
            self.fall_back_to_polling(&error, on_event);
            true
        })
    }

    fn fall_back_to_polling(&mut self, error: &notify::Error, on_event: OnEvent) {
        self.follower = None;
        on_event(Event::Warning(&follow::explain(error)));
    }

    /// Runs errands until it is time to look again.
    fn wait(&mut self, mut deadline: Option<Instant>, on_event: OnEvent) {
        let mut burst = Burst::default();
        while let Some(message) = self.next_message(deadline) {
            match (message, &mut self.follower) {
                (Message::Errand(errand), _) => errand(&mut self.baker),
                (Message::CatchUp(reply), _) => {
                    self.catching_up = Some(reply);
                    return;
                }
                (Message::Files(Ok(event)), Some(follower)) => {
                    for hint in follower.hints(&event) {
                        deadline = Some(burst.add(hint));
                    }
                }
                (Message::Files(Err(error)), Some(_)) => {
                    return self.fall_back_to_polling(&error, on_event);
                }
                (Message::Files(_), None) => {}
                (Message::Encoded, _) => {
                    deadline = deadline
                        .filter(|_| burst.began.is_some())
                        .or(Some(Instant::now()))
                }
            }
        }
    }

    fn next_message(&self, deadline: Option<Instant>) -> Option<Message> {
        match deadline {
            Some(deadline) => self
                .messages
                .recv_timeout(deadline.checked_duration_since(Instant::now())?)
                .ok(),
            None => self.messages.recv().ok(),
        }
    }
}

/// Text is saved at once, and a mistake in it should be told at once.
fn is_text(path: &str) -> bool {
    has_extension(path, &["toml", "wgsl"])
}

/// The hints that lead up to one build.
#[derive(Default)]
struct Burst {
    began: Option<Instant>,
    /// The hints about inputs, which leaves out the echo of our own writes.
    saves: usize,
    unsettled: HashSet<PathBuf>,
}

impl Burst {
    /// Returns when to build if no other hint comes.
    fn add(&mut self, hint: Hint) -> Instant {
        self.saves += usize::from(!matches!(hint, Hint::Other));
        match hint {
            Hint::Unsettled(path) => drop(self.unsettled.insert(path)),
            Hint::Settled(path) => drop(self.unsettled.remove(&path)),
            Hint::Other => {}
        }
        let is_busy = self.saves > MANY_EVENTS || !self.unsettled.is_empty();
        let now = Instant::now();
        let quiet = if is_busy { QUIET_WHEN_BUSY } else { QUIET };
        (now + quiet).min(*self.began.get_or_insert(now) + LONGEST_WAIT)
    }
}
