//! The fuzz targets for the parsers that fxbake has of its own. `tools/fuzz/run` builds them into the library.

use std::sync::LazyLock;

use crate::import::picture::{self, palette};
use crate::pixels::RgbaImage;
use crate::settings::{Pick, PictureSettings, Resolution, Unpacking};

/// A picture may rightly be much larger than this, but then each try takes seconds.
const MOST_PIXELS: u64 = 1 << 16;

/// libFuzzer's entry. `FXBAKE_FUZZ` names the format.
///
/// # Safety
///
/// `data` must point to `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMFuzzerTestOneInput(data: *const u8, size: usize) -> i32 {
    static FORMAT: LazyLock<String> =
        LazyLock::new(|| std::env::var("FXBAKE_FUZZ").expect("tools/fuzz/run sets it"));
    // SAFETY: the caller promises it.
    let bytes = unsafe { std::slice::from_raw_parts(data, size) };
    let path = format!("input.{}", *FORMAT);
    match FORMAT.as_str() {
        "palette" => drop(palette::of_file(bytes)),
        "json" | "xml" | "atlas" => packed(&path, bytes),
        _ => layered(&path, bytes),
    }
    0
}

fn layered(path: &str, bytes: &[u8]) {
    let whole = PictureSettings::default();
    let apart = PictureSettings {
        layers: Pick::Globs(vec!["*".into()]),
        slices: Pick::All(true),
        ..whole.clone()
    };
    let is_small = |([width, height], count): ([u32; 2], usize)| {
        (u64::from(width) * u64::from(height)).saturating_mul(count as u64) <= MOST_PIXELS
    };
    if picture::measure(path, bytes, &whole, Resolution::FULL).is_none_or(is_small) {
        read(path, &whole, &|_| bytes);
        read(path, &apart, &|_| bytes);
    }
}

fn packed(path: &str, bytes: &[u8]) {
    static PAGE: LazyLock<Vec<u8>> = LazyLock::new(|| {
        crate::export::encode::png::encode(&RgbaImage::from_pixel(64, 64, [200; 4].into()))
    });
    let mut settings = PictureSettings::default();
    settings.implied.unpacking = Some(Unpacking::ByAnimation);
    for link in picture::links(path, bytes).unwrap_or_default() {
        let page = "page.png".into();
        settings.implied.links.insert(link.key().into(), page);
    }
    read(path, &settings, &|wanted| match wanted == path {
        true => bytes,
        false => &PAGE,
    });
}

/// The decoders turn a panic into this error, which is a fault all the same.
fn read(path: &str, settings: &PictureSettings, bytes_of: picture::BytesOf) {
    if let Err(error) = picture::read(path, settings, bytes_of) {
        let has_panicked = error.message.starts_with("the picture is damaged");
        assert!(!has_panicked, "{error}");
    }
}
