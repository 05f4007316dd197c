//! The planes of a rendered model's frames: the steps that turn samples into each, and how they are put together.

use std::sync::{Arc, LazyLock};

use crate::effects::{Behaviour, Effect, Step};
use crate::keyframe::Keyed;
use crate::mesh::{Seams, Shot};
use crate::pixels::{Frame, Plane, RgbaImage, linear_to_srgb, srgb_to_linear, texels};
use crate::render::jobs::ViewJob;
use crate::shader::Value;

static RESOLVE: LazyLock<Arc<Effect>> = LazyLock::new(|| {
    Effect::own(
        "resolve",
        include_str!("shaders/resolve.wgsl"),
        Behaviour::PLAIN,
    )
});
static MAPS: LazyLock<Arc<Effect>> =
    LazyLock::new(|| Effect::own("maps", include_str!("shaders/maps.wgsl"), Behaviour::PLAIN));

/// Reads the shader that every view needs. A worker can do that while the device opens.
pub fn prepare_views() {
    RESOLVE.analysis();
}

/// Averages each pixel's samples. `radius` is the reach of its ambient occlusion, in pixels.
pub fn resolve_step(samples: u32, occlusion: f32, radius: f32) -> Step {
    let values = [("occlusion", occlusion), ("radius", radius)]
        .map(|(name, number)| (name.into(), Keyed::Fixed(Value::Number(number.into()))));
    Step {
        values: values
            .into_iter()
            .chain([(
                "samples".into(),
                Keyed::Fixed(Value::Choice(samples.to_string())),
            )])
            .collect(),
        ..Step::with_defaults(RESOLVE.clone())
    }
}

/// Reads the normals or the depths of the G-buffer.
pub fn gbuffer_step(map: Plane) -> Step {
    Step {
        values: [("map".into(), Keyed::Fixed(Value::Choice(map.name().into())))].into(),
        ..Step::with_defaults(MAPS.clone())
    }
}

/// Hardens the edges at which an isometric tile meets its neighbours. Only the planes that take effects have grown by `growth`.
pub fn close_seams(job: &ViewJob, shot: &Shot, frame: &mut Frame, growth: u32) {
    if !job.shots.has_seams {
        return;
    }
    let parts = job.shots.parts(&job.scene, shot.pose);
    let seams = Seams::new(&parts, shot.projection * shot.view, job.shots.size);
    seams.close(&mut frame.image, growth);
    for (plane, growth) in [
        (Plane::Albedo, growth),
        (Plane::Emissive, 0),
        (Plane::Opacity, 0),
    ] {
        if let Some(map) = frame.maps.get_mut(&plane) {
            seams.close(map, growth);
        }
    }
}

/// Gives every plane of a drawn frame the canvas that effects have grown by `growth`, and lays the ground's shadow under it.
pub fn finish(job: &ViewJob, frame: &mut Frame, growth: u32) {
    let cover = |image: &RgbaImage| {
        texels(image)
            .iter()
            .map(|pixel| f32::from(pixel[3]))
            .sum::<f32>()
    };
    // The fraction of the sprite's coverage that is left after its effects. The shadow fades by the same amount.
    let left = frame.maps.remove(&Plane::Opacity).map_or(1.0, |before| {
        (cover(&frame.image) / cover(&before).max(1.0)).min(1.0)
    });
    let image = std::mem::take(&mut frame.image);
    *frame = frame.grown(job.shots.size, growth, image);
    if let Some(emissive) = frame.maps.get_mut(&Plane::Emissive) {
        emissive
            .pixels_mut()
            .for_each(|pixel| pixel.0 = over_black(pixel.0, 1.0));
    }
    if let Some(shadow) = frame.maps.get_mut(&Plane::Shadow) {
        for (pixel, shadow) in frame.image.pixels_mut().zip(shadow.pixels_mut()) {
            shadow[3] = (f32::from(shadow[3]) * left).round() as u8;
            pixel.0 = over_black(
                pixel.0,
                f32::from(shadow[3]) / 255.0 * job.light.ground_shadow,
            );
        }
    }
    frame.maps.retain(|plane, _| job.maps.contains(plane));
}

fn over_black(pixel: [u8; 4], opacity: f32) -> [u8; 4] {
    if pixel[3] == 255 || opacity == 0.0 {
        return pixel;
    }
    let own = f32::from(pixel[3]) / 255.0;
    let alpha = own + opacity * (1.0 - own);
    let [red, green, blue, _] = pixel.map(|byte| {
        if byte == 0 {
            0.0
        } else {
            linear_to_srgb(srgb_to_linear(f32::from(byte) / 255.0) * own / alpha)
        }
    });
    Some([red, green, blue, alpha].map(|value| (value * 255.0).round() as u8))
        .filter(|pixel| pixel[3] > 0)
        .unwrap_or_default()
}
