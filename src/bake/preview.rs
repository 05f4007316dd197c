//! Bakes that are only to be looked at.

use std::sync::{Arc, Mutex};

use super::context::Context;
use super::device::Device;
use super::encoder::CachedEncoder;
use super::{atlas, pipeline, survey};
use crate::diagnostic::{Diagnostic, Result};
use crate::export::encode::{Encoding, Page, decode, png};
use crate::export::{Encoded, OutputFile};
use crate::files::lock;
use crate::plan::Target;
use crate::settings::{EngineTraits, ImageFormat, TargetKind};

/// A preview encodes only plain PNG.
#[derive(Clone, Copy)]
pub struct Preview {
    /// Its pixels are first taken through this format, as it is written with the settings below.
    pub through: Option<ImageFormat>,
    pub engine: &'static EngineTraits,
    pub premultiply: bool,
}

/// The files, and the name and error of each input that is not among them.
pub type Previewed = (Vec<OutputFile>, Vec<(String, Diagnostic)>);

impl Preview {
    pub(super) fn encode(
        &self,
        page: &Page,
        encoding: &Encoding,
        encode: impl Fn(&Encoding) -> Result<Option<Encoded>>,
    ) -> Result<Option<Encoded>> {
        match self.through {
            _ if encoding.format != ImageFormat::PNG => Ok(None),
            None => encode(encoding),
            Some(format) => {
                let lossy = Encoding::new(page, format, self.engine, false, self.premultiply);
                let Some(Encoded { key, bytes }) = encode(&lossy)? else {
                    return Ok(None);
                };
                Ok(Some(Encoded {
                    key,
                    bytes: Arc::new(png::encode(&decode(&bytes, page.size, &lossy)?)),
                }))
            }
        }
    }
}

pub(super) fn bake(
    context: &Context,
    device: &mut Device,
    target: &Target,
    is_whole: bool,
) -> Result<Previewed> {
    let tasks = match is_whole {
        true => survey::tasks(context, target),
        false => target
            .inputs
            .iter()
            .map(|input| survey::task(context, target, input))
            .collect(),
    };
    let results = Mutex::new(Vec::new());
    let deliver = |index: usize, result| lock(&results).push((index, result));
    pipeline::bake(context, device, &Vec::from_iter(&tasks), &deliver);
    device.finish_build();
    let mut results = std::mem::take(&mut *lock(&results));
    results.sort_by_key(|(index, _)| *index);

    let (mut files, mut members, mut errors) = (Vec::new(), Vec::new(), Vec::new());
    for (input, (_, result)) in target.inputs.iter().zip(&results) {
        match result {
            Ok(baked) => {
                files.extend_from_slice(&baked.product.bundle.files);
                members.push((input, &baked.product.drawings[..]));
            }
            Err(error) => errors.push((input.name.clone(), error.clone())),
        }
    }
    if let TargetKind::Atlas(settings) = &target.kind
        && !members.is_empty()
    {
        if is_whole && errors.is_empty() {
            atlas::check_only(&members)?;
        }
        files = atlas::pack(
            &CachedEncoder::new(context),
            target,
            settings,
            &members,
            &mut Vec::new(),
        )?
        .files;
    }
    Ok((files, errors))
}
