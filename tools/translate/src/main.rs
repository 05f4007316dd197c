//! Translates each pipeline that `FXBAKE_DUMP_SHADERS` wrote into a folder to HLSL and MSL, as Direct3D 12 and Metal would.

use std::error::Error;
use std::process::ExitCode;

use naga::ShaderStage;
use naga::back::{hlsl, msl, pipeline_constants};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use serde_json::Value;

fn translate(text: &str) -> Result<(), Box<dyn Error>> {
    let header: Value = serde_json::from_str(
        text.lines()
            .next()
            .unwrap_or_default()
            .trim_start_matches('/'),
    )?;
    let module = naga::front::wgsl::parse_str(text)?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module)?;
    let constants: Vec<(String, f64)> = serde_json::from_value(header["constants"].clone())?;
    let constants = constants.into_iter().collect();
    for (stage, key) in [
        (ShaderStage::Vertex, "vertex"),
        (ShaderStage::Fragment, "fragment"),
        (ShaderStage::Compute, "compute"),
    ] {
        let Some(name) = header[key].as_str() else {
            continue;
        };
        let (module, info) =
            pipeline_constants::process_overrides(&module, &info, Some((stage, name)), &constants)?;
        let entry_point = Some((stage, name.to_owned()));

        let (options, pipeline) = (
            hlsl::Options::default(),
            hlsl::PipelineOptions {
                entry_point: entry_point.clone(),
                ..Default::default()
            },
        );
        let written = hlsl::Writer::new(&mut String::new(), &options, &pipeline)
            .write(&module, &info, None)?;
        written
            .entry_point_names
            .into_iter()
            .collect::<Result<Vec<_>, _>>()?;

        let options = msl::Options {
            lang_version: (2, 3),
            ..Default::default()
        };
        let (_, written) = msl::write_string(
            &module,
            &info,
            &options,
            &msl::PipelineOptions {
                entry_point,
                ..Default::default()
            },
        )?;
        written
            .entry_point_names
            .into_iter()
            .collect::<Result<Vec<_>, _>>()?;
    }
    Ok(())
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let folder = std::env::args().nth(1).ok_or("usage: translate FOLDER")?;
    let (mut count, mut failed) = (0, 0);
    for entry in std::fs::read_dir(folder)? {
        let path = entry?.path();
        count += 1;
        if let Err(error) = translate(&std::fs::read_to_string(&path)?) {
            eprintln!("{}: {error}", path.display());
            failed += 1;
        }
    }
    println!("{count} pipelines, of which {failed} failed");
    Ok(ExitCode::from(u8::from(count == 0 || failed > 0)))
}
