//! Tests of device loss, with a renderer that loses its device on demand.

use std::cell::Cell;
use std::rc::Rc;

use tempfile::TempDir;

use super::*;
use crate::bake::draw::Job;
use crate::bake::draw::device::Draws;
use crate::pixels::{Frames, RgbaImage};

#[derive(Default)]
struct Faults {
    openings: Cell<usize>,
    is_lost: Cell<bool>,
    fatal_side: Cell<u32>,
}

struct Fragile(Renderer, Rc<Faults>);

impl Draws for Fragile {
    fn adapter(&self) -> &str {
        self.0.adapter()
    }

    fn is_software(&self) -> bool {
        self.0.is_software()
    }

    fn is_lost(&self) -> bool {
        self.1.is_lost.get()
    }

    fn draw(&mut self, jobs: &[&Job]) -> Vec<Result<Frames>> {
        let is_fatal = |job: &&Job| matches!(job, Job::Picture(job) if job.source.frames[0].image.width() == self.1.fatal_side.get());
        self.1.is_lost.set(jobs.iter().any(is_fatal));
        self.0.draw(jobs)
    }
}

fn outlining_baker() -> (TempDir, Baker, Rc<Faults>) {
    let folder = tempfile::tempdir().unwrap();
    let manifest = folder.path().join("pipeline.toml");
    std::fs::write(
        &manifest,
        "[texture.icons]\ninput = '*.png'\nrecipe = [{ effect = 'outline' }]\n",
    )
    .unwrap();
    let (mut baker, faults) = (Baker::new(Options::new(manifest)), Rc::<Faults>::default());
    let shared = faults.clone();
    // The empty name matches any adapter. Naming an adapter makes pictures go to the device, and not to the processor.
    baker.device = Device::new(Some(String::new()), move || {
        shared.openings.update(|count| count + 1);
        shared.is_lost.set(false);
        Ok(Box::new(Fragile(Renderer::open(Some(""))?, shared.clone())))
    });
    (folder, baker, faults)
}

fn save_square(folder: &TempDir, name: &str, side: u32) {
    RgbaImage::from_pixel(side, side, [255; 4].into())
        .save(folder.path().join(format!("{name}.png")))
        .unwrap();
}

#[test]
fn a_lost_device_is_opened_again_and_no_input_fails() {
    let (folder, mut baker, faults) = outlining_baker();
    for side in [2, 3] {
        save_square(&folder, "a", side);
        let report = baker.refresh(&|_| ()).unwrap();
        assert_eq!((report.baked, report.errors().next()), (1, None));
        faults.is_lost.set(true);
    }
    assert_eq!(faults.openings.get(), 2);
}

#[test]
fn an_input_that_keeps_losing_the_device_fails_alone() {
    let (folder, mut baker, faults) = outlining_baker();
    for side in 1..=8 {
        save_square(&folder, &side.to_string(), side);
    }
    faults.fatal_side.set(3);
    let report = baker.build(&|_| ());
    let blamed: Vec<_> = report.errors().map(|error| error.file.as_deref()).collect();
    assert_eq!((report.baked, blamed), (7, vec![Some("3.png")]));
}

#[test]
fn a_device_opened_ahead_of_need_is_reported_only_once_it_is_used() {
    let (folder, mut baker, faults) = outlining_baker();
    save_square(&folder, "a", 2);
    let report = Baker::new(baker.options.clone()).build(&|_| ());
    baker.prepare(&report);
    assert_eq!(
        (baker.build(&|_| ()).adapter, faults.openings.get()),
        (None, 1)
    );
    save_square(&folder, "a", 3);
    let report = baker.build(&|_| ());
    assert!(report.baked == 1 && report.adapter.is_some() && faults.openings.get() == 1);
}
