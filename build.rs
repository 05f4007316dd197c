//! Hashes the baking code, and the versions of the crates that it uses, into `FXBAKE_BAKER`, which is part of every cache key, so that no change to it can be forgotten.
//! It also chooses how the program links the C++ library.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// The folders of `src` that cannot change an output.
const NOT_BAKING: [&str; 3] = ["cli", "preview", "watch"];

/// The extensions of the baking code, and of the templates that it writes out.
const SOURCES: [&str; 7] = ["gd", "gdshader", "glsl", "hlsl", "js", "rs", "wgsl"];

/// How the names of those crates start.
const SHAPING: [&str; 37] = [
    "basis",
    "bevy_mikktspace",
    "csscolorparser",
    "ctt",
    "dds",
    "draco",
    "fast-surface-nets",
    "filtra",
    "flate2",
    "gif",
    "glam",
    "gltf",
    "half",
    "image",
    "ktx2",
    "kurbo",
    "libdeflate",
    "libm",
    "libwebp",
    "meshopt",
    "miniz",
    "moxcms",
    "naga",
    "oxipng",
    "png",
    "resvg",
    "serde_json",
    "svgtypes",
    "tiny-skia",
    "unicode-normalization",
    "usvg",
    "uvunwrap",
    "weezl",
    "wgpu",
    "zlib",
    "zstd",
    "zune",
];

fn main() -> io::Result<()> {
    // With a relative path, Cargo keeps the old hash when `cargo install` reuses a target folder for another version.
    let watched = std::path::absolute("src")?;
    println!("cargo::rerun-if-changed={}", watched.display());
    let mut sources = Vec::new();
    collect_sources(Path::new("src"), &mut sources)?;

    // The sum depends on neither the order of the files nor the system's line ends.
    let mut sum = 0_u64;
    for path in sources {
        let mut bytes = fs::read(path)?;
        bytes.retain(|&byte| byte != b'\r');
        sum = sum.wrapping_add(fnv_1a(&bytes));
    }
    sum = sum.wrapping_add(crate_versions()?);
    println!("cargo::rustc-env=FXBAKE_BAKER={sum:016x}");
    link_cpp_library_in()
}

/// On Linux, the program takes the little that the encoders need of the C++ library from its archive, where the compiler
/// has one. The program then runs on systems with an older library, and starts almost a millisecond sooner.
fn link_cpp_library_in() -> io::Result<()> {
    if !std::env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        return Ok(());
    }
    let compiler = cc::Build::new()
        .cpp(true)
        .cargo_metadata(false)
        .try_get_compiler();
    let answer = compiler.ok().and_then(|compiler| {
        compiler
            .to_command()
            .arg("-print-file-name=libstdc++.a")
            .output()
            .ok()
    });
    let answer = String::from_utf8(answer.map_or_else(Vec::new, |answer| answer.stdout));
    let archive = PathBuf::from(answer.unwrap_or_default().trim());
    if archive.is_file() {
        // The linker looks in this folder first, and finds no shared library there.
        fs::write(out_dir().join("libstdc++.a"), fs::read(archive)?)?;
        println!("cargo::rustc-link-arg-bins=-L{}", out_dir().display());
    }
    Ok(())
}

fn out_dir() -> PathBuf {
    std::env::var_os("OUT_DIR").unwrap_or_default().into()
}

/// Of the crates that shape pixels and bytes, as the lock file of whatever is being built has them.
fn crate_versions() -> io::Result<u64> {
    // A project that depends on fxbake has its own lock file, above its target folder.
    let out_dir = out_dir();
    let locks = out_dir
        .ancestors()
        .chain([Path::new(".")])
        .map(|folder| folder.join("Cargo.lock"));
    let mut locks = locks.filter_map(|path| Some((fs::read_to_string(&path).ok()?, path)));
    let Some((text, path)) = locks.find(|(text, _)| text.contains("name = \"fxbake\"")) else {
        return Ok(0);
    };
    println!(
        "cargo::rerun-if-changed={}",
        std::path::absolute(path)?.display()
    );
    let lines: Vec<&str> = text.lines().collect();
    let is_shaping = |line: &str| {
        SHAPING.iter().any(|name| {
            line.strip_prefix("name = \"")
                .is_some_and(|own| own.starts_with(name))
        })
    };
    let versions = lines.windows(2).filter(|pair| is_shaping(pair[0]));
    Ok(versions.fold(0, |sum, pair| sum ^ fnv_1a(pair.concat().as_bytes())))
}

fn collect_sources(folder: &Path, sources: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let is_code = path
            .extension()
            .is_some_and(|kind| SOURCES.iter().any(|known| kind == *known));
        if is_code && path.is_file() {
            sources.push(path);
        } else if path.is_dir()
            && !NOT_BAKING
                .iter()
                .any(|name| path == Path::new("src").join(name))
        {
            collect_sources(&path, sources)?;
        }
    }
    Ok(())
}

fn fnv_1a(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}
