//! The blend modes of the W3C's "Compositing and Blending", in sRGB and rounded as Aseprite rounds them.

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
}

impl Mode {
    /// In the order that files number them.
    pub const ALL: [Self; 19] = {
        use Mode::*;
        [
            Normal, Multiply, Screen, Overlay, Darken, Lighten, ColorDodge, ColorBurn, HardLight,
            SoftLight, Difference, Exclusion, Hue, Saturation, Color, Luminosity, Addition,
            Subtract, Divide,
        ]
    };
}

pub fn blend(mode: Mode, backdrop: Pixel, source: Pixel, opacity: u8) -> Pixel {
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
        Mode::Normal | Mode::Hue | Mode::Saturation | Mode::Color | Mode::Luminosity => front,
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
