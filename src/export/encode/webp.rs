//! WebP, through libwebp.

use std::ffi::c_int;

use libwebp_sys::{WebPConfig, WebPEncode, WebPPicture, WebPPictureFree, WebPPictureImportRGBA};

use super::clear;
use super::encoding::{Encoding, ShouldStop};
use crate::diagnostic::{Diagnostic, Result, bail};
use crate::pixels::RgbaImage;
use crate::settings::Effort;

const LARGEST_SIDE: u32 = 16_383;

pub fn encode(mut image: RgbaImage, encoding: &Encoding, stop: ShouldStop) -> Result<Vec<u8>> {
    if image.width().max(image.height()) > LARGEST_SIDE {
        let message = format!(
            "{} x {} is past WebP's limit of {LARGEST_SIDE} a side",
            image.width(),
            image.height()
        );
        return Err(Diagnostic::new(message).about("images"));
    }
    let (Ok(mut config), Ok(mut picture)) = (WebPConfig::new(), WebPPicture::new()) else {
        bail!("libwebp is of another version")
    };
    // Left to itself, libwebp would choose the colour under clear pixels with no thought for filtering.
    config.exact = 1;
    match encoding.format.quality {
        Some(quality) => (config.quality, config.use_sharp_yuv) = (quality.into(), 1),
        None => config.lossless = 1,
    }
    // In a lossless file, `quality` is how hard the encoder searches.
    match (encoding.format.effort, config.lossless == 1) {
        (None, _) => {}
        (Some(Effort::Low), true) => (config.method, config.quality) = (0, 0.0),
        (Some(Effort::High), true) => (config.method, config.quality) = (5, 90.0),
        (Some(Effort::Low), false) => config.method = 1,
        (Some(Effort::High), false) => config.method = 6,
    }
    if encoding.premultiplies {
        image = clear::premultiplied(image);
    } else if encoding.may_change_hidden_color() && config.lossless == 1 {
        let color = clear::edge_color(&image);
        clear::flatten(&mut image, color);
        config.exact = encoding.keeps_border_color.into();
    }

    let mut file = Vec::new();
    (picture.width, picture.height, picture.use_argb) =
        (image.width() as c_int, image.height() as c_int, 1);
    picture.writer = Some(append);
    picture.custom_ptr = (&raw mut file).cast();
    picture.progress_hook = Some(goes_on);
    picture.user_data = std::ptr::from_ref(&stop).cast_mut().cast();
    // SAFETY: the picture has the size of the pixels, and both of its pointers outlive the calls.
    let is_done = unsafe {
        let is_done = WebPPictureImportRGBA(&mut picture, image.as_ptr(), 4 * picture.width) != 0
            && WebPEncode(&config, &mut picture) != 0;
        WebPPictureFree(&mut picture);
        is_done
    };
    if !is_done {
        bail!("cannot encode WebP: {:?}", picture.error_code);
    }
    Ok(file)
}

unsafe extern "C" fn append(bytes: *const u8, length: usize, picture: *const WebPPicture) -> c_int {
    if length > 0 {
        // SAFETY: libwebp passes `length` bytes and our picture, whose `custom_ptr` is the file.
        unsafe {
            (*(*picture).custom_ptr.cast::<Vec<u8>>())
                .extend_from_slice(std::slice::from_raw_parts(bytes, length))
        };
    }
    1
}

unsafe extern "C" fn goes_on(_percent: c_int, picture: *const WebPPicture) -> c_int {
    // SAFETY: libwebp passes our picture, whose `user_data` is the `stop` of `encode`.
    let stop = unsafe { &*(*picture).user_data.cast::<ShouldStop>() };
    (!stop()).into()
}
