//! The blend modes of the W3C's "Compositing and Blending", and those that Aseprite and Photoshop add.
//! Both programs blend the stored values, and not linear light.

use glam::Vec3;

pub type Pixel = [u8; 4];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Normal,
    Multiply,
    Screen,
    Overlay,
    Darken,
    Lighten,
    ColorDodge,
    ColorBurn,
    HardLight,
    SoftLight,
    Difference,
    Exclusion,
    Hue,
    Saturation,
    Color,
    Luminosity,
    Addition,
    Subtract,
    Divide,
    LinearBurn,
    VividLight,
    LinearLight,
    PinLight,
    HardMix,
    DarkerColor,
    LighterColor,
}

/// Photoshop's arithmetic, which is the W3C's but for `fill`.
pub fn as_photoshop(mode: Mode, backdrop: Pixel, source: Pixel, opacity: u8, fill: u8) -> Pixel {
    let unit = |byte: u8| f32::from(byte) / 255.0;
    let (behind, cover) = (unit(backdrop[3]), unit(source[3]) * unit(opacity));
    // In these modes a lower fill moves the source towards the colour that changes nothing, where other modes fade it.
    let neutral = match mode {
        Mode::ColorDodge | Mode::Addition | Mode::Difference => Some(0),
        Mode::ColorBurn | Mode::LinearBurn => Some(255),
        Mode::VividLight | Mode::LinearLight => Some(128),
        _ => None,
    };
    let (mixed, mixed_cover) = match neutral {
        _ if mode == Mode::Normal => (source, cover * unit(fill)),
        Some(neutral) => (
            mix(mode, backdrop, fade([neutral; 4], source, fill.into())),
            cover,
        ),
        None => (mix(mode, backdrop, source), cover * unit(fill)),
    };
    weighted([
        (source, cover * unit(fill) * (1.0 - behind)),
        (mixed, mixed_cover * behind),
        (backdrop, (1.0 - mixed_cover) * behind),
    ])
}

/// `share` of the way from one pixel to another, each counting as far as it is visible.
pub fn cross_fade(from: Pixel, to: Pixel, share: u8) -> Pixel {
    let weight = |pixel: Pixel, share: u8| f32::from(pixel[3]) * f32::from(share) / (255.0 * 255.0);
    weighted([(from, weight(from, 255 - share)), (to, weight(to, share))])
}

/// The mean of some colours, each of which covers a share of the pixel.
fn weighted<const N: usize>(parts: [(Pixel, f32); N]) -> Pixel {
    let (mut sum, mut alpha) = (Vec3::ZERO, 0.0);
    for ([red, green, blue, _], share) in parts {
        sum += Vec3::new(red.into(), green.into(), blue.into()) * share;
        alpha += share;
    }
    let pixel = (sum / alpha.max(f32::MIN_POSITIVE)).extend(255.0 * alpha) + 0.5;
    pixel.to_array().map(|value| value as u8)
}

/// Aseprite's arithmetic, to the last bit.
pub fn as_aseprite(mode: Mode, backdrop: Pixel, source: Pixel, opacity: u8) -> Pixel {
    let cover = multiply(source[3].into(), opacity.into());
    let plain = over(backdrop, source, cover);
    if mode == Mode::Normal || backdrop[3] == 0 {
        return plain;
    }
    // A mode shows only as far as there is a backdrop for it to work on.
    let blended = over(backdrop, mix(mode, backdrop, source), cover);
    let behind = i32::from(backdrop[3]);
    fade(
        fade(plain, blended, behind),
        blended,
        multiply(behind, cover),
    )
}

/// `a * b / 255`, rounded.
pub fn multiply(a: i32, b: i32) -> i32 {
    let product = a * b + 128;
    (product + (product >> 8)) >> 8
}

/// Lays the colour of `source`, with an alpha of `cover`, over `backdrop`.
fn over(backdrop: Pixel, source: Pixel, cover: i32) -> Pixel {
    let behind = i32::from(backdrop[3]);
    if behind == 0 || cover == 255 {
        return [source[0], source[1], source[2], cover as u8];
    }
    let alpha = cover + behind - multiply(behind, cover);
    let channel = |at: usize| {
        let (from, to) = (i32::from(backdrop[at]), i32::from(source[at]));
        (from + (to - from) * cover / alpha) as u8
    };
    [channel(0), channel(1), channel(2), alpha as u8]
}

fn fade(from: Pixel, to: Pixel, share: i32) -> Pixel {
    std::array::from_fn(|at| {
        let (from, to) = (i32::from(from[at]), i32::from(to[at]));
        (from + multiply(to - from, share)) as u8
    })
}

/// The colour that a mode makes of two opaque ones.
fn mix(mode: Mode, backdrop: Pixel, source: Pixel) -> Pixel {
    let unit = |pixel: Pixel| [0, 1, 2].map(|at| f64::from(pixel[at]) / 255.0);
    let (back, front) = (unit(backdrop), unit(source));
    let (color, light) = match mode {
        Mode::Hue => (with_saturation(front, saturation(back)), back),
        Mode::Saturation => (with_saturation(back, saturation(front)), back),
        Mode::Color => (front, back),
        Mode::Luminosity => (back, front),
        Mode::DarkerColor | Mode::LighterColor => {
            let is_darker = luminosity(front) < luminosity(back);
            let shows = is_darker == (mode == Mode::DarkerColor);
            return if shows { source } else { backdrop };
        }
        _ => {
            return std::array::from_fn(|at| {
                channel(mode, backdrop[at].into(), source[at].into()) as u8
            });
        }
    };
    let [red, green, blue] =
        with_luminosity(color, luminosity(light)).map(|value| (255.0 * value) as u8);
    [red, green, blue, 255]
}

fn channel(mode: Mode, back: i32, front: i32) -> i32 {
    let divide = |a: i32, b: i32| match a {
        0 => 0,
        _ if a >= b => 255,
        _ => (a * 255 + b / 2) / b,
    };
    match mode {
        Mode::Multiply => multiply(back, front),
        Mode::Screen => back + front - multiply(back, front),
        Mode::Overlay => channel(Mode::HardLight, front, back),
        Mode::Darken => back.min(front),
        Mode::Lighten => back.max(front),
        Mode::ColorDodge => divide(back, 255 - front),
        Mode::ColorBurn => 255 - divide(255 - back, front),
        Mode::HardLight if front < 128 => multiply(back, 2 * front),
        Mode::HardLight => channel(Mode::Screen, back, 2 * front - 255),
        Mode::SoftLight => {
            (soft_light(f64::from(back) / 255.0, f64::from(front) / 255.0) * 255.0).round() as i32
        }
        Mode::Difference => (back - front).abs(),
        Mode::Exclusion => back + front - 2 * multiply(back, front),
        Mode::Addition => (back + front).min(255),
        Mode::Subtract => (back - front).max(0),
        Mode::Divide => divide(back, front),
        Mode::LinearBurn => (back + front - 255).max(0),
        Mode::VividLight if matches!(front, 0 | 255) => front,
        Mode::VividLight if front < 128 => channel(Mode::ColorBurn, back, 2 * front),
        Mode::VividLight => channel(Mode::ColorDodge, back, 2 * front - 255),
        Mode::LinearLight => (back + 2 * front - 256).clamp(0, 255),
        Mode::PinLight => back.clamp(2 * front - 255, 2 * front),
        Mode::HardMix => 255 * i32::from(back + front + i32::from(back >= 128) > 255),
        // The rest do not work on one channel at a time.
        _ => front,
    }
}

fn soft_light(back: f64, front: f64) -> f64 {
    let reach = match back {
        _ if front <= 0.5 => back * (1.0 - back),
        ..=0.25 => ((16.0 * back - 12.0) * back + 4.0) * back - back,
        _ => back.sqrt() - back,
    };
    back + (2.0 * front - 1.0) * reach
}

fn luminosity([red, green, blue]: [f64; 3]) -> f64 {
    0.3 * red + 0.59 * green + 0.11 * blue
}

fn extremes([red, green, blue]: [f64; 3]) -> (f64, f64) {
    (red.min(green).min(blue), red.max(green).max(blue))
}

fn saturation(color: [f64; 3]) -> f64 {
    let (least, most) = extremes(color);
    most - least
}

fn with_luminosity(color: [f64; 3], wanted: f64) -> [f64; 3] {
    let shift = wanted - luminosity(color);
    let mut color = color.map(|value| value + shift);
    let (middle, (least, most)) = (luminosity(color), extremes(color));
    if least < 0.0 {
        color = color.map(|value| middle + (value - middle) * middle / (middle - least));
    }
    if most > 1.0 {
        color = color.map(|value| middle + (value - middle) * (1.0 - middle) / (most - middle));
    }
    color
}

fn with_saturation(color: [f64; 3], wanted: f64) -> [f64; 3] {
    let (least, most) = extremes(color);
    let range = most - least;
    color.map(|value| match value {
        _ if range == 0.0 => 0.0,
        _ if value == most => wanted,
        _ => (value - least) * wanted / range,
    })
}
