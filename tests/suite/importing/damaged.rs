//! Truncated, empty, mislabelled, oversized and randomly damaged files.

use image::ImageFormat;

use super::aseprite_file::{AsepriteFile, Layer, PLAIN};
use super::files::{self, RGB_PSD, encoded};
use super::project_of;
use super::psd_file::{PsdFile, PsdLayer};
use crate::sprites::art::*;
use crate::support::{Project, Random, Run};

const PACKED_JSON: &str = r#"{"frames":{"a1":{"frame":{"x":1,"y":2,"w":3,"h":4},"rotated":true,"spriteSourceSize":{"x":1,"y":1,"w":3,"h":4},"sourceSize":{"w":5,"h":6}}},"meta":{"image":"../page.png","frameTags":[{"name":"t","from":0,"to":0,"repeat":"2"}]}}"#;
const PACKED_XML: &str = "<TextureAtlas imagePath='../page.png'><SubTexture name='a' x='1' y='2' width='3' height='4' frameX='-1' frameY='0' frameWidth='5' frameHeight='6'/></TextureAtlas>";
const PACKED_TEXT: &str = "../page.png\npma: true\na\nrotate: 270\nindex: 1\noffsets: 1, 1, 5, 6\nsplit: 1, 1, 1, 1\nbounds: 1, 2, 3, 4";

fn samples() -> Vec<(&'static str, Vec<u8>)> {
    let image = patch([24, 16], 1);
    let mut aseprite = AsepriteFile::new([8, 8])
        .tileset(&speckled(2, 2, 1))
        .layer(Layer { kind: 1, ..PLAIN })
        .layer(Layer {
            depth: 1,
            mode: 12,
            ..PLAIN
        })
        .layer(Layer { kind: 2, ..PLAIN })
        .tag("all", 0, 1, 2)
        .slice([0, 0, 8, 8], [2, 2, 4, 4], [4, 8])
        .cel(1, [1, 1], 1, &speckled(3, 3, 2))
        .tilemap_cel(2, &[1, 0, 1])
        .end_frame(100);
    aseprite.flags = 3;
    let masked = PsdLayer {
        mask: Some(speckled(3, 3, 1)),
        mode: b"hue ",
        is_clipped: true,
        ..PsdLayer::new("masked", [-1, 1], speckled(4, 3, 2))
    };
    let base = PsdLayer::new("base", [0, 0], speckled(3, 3, 3));
    let layered = PsdFile::new([4, 4], PsdLayer::empty("group").around(vec![base, masked]));
    let large = PsdFile {
        is_large: true,
        sample_bytes: 2,
        compression: 3,
        ..layered.clone()
    };
    let drawing =
        "<g opacity='.5'><path d='M1 1L30 2Q9 9 3 14z' stroke='red' stroke-width='2'/></g>";
    vec![
        ("png", encoded(&image, ImageFormat::Png)),
        ("jpg", encoded(&image, ImageFormat::Jpeg)),
        ("tga", encoded(&image, ImageFormat::Tga)),
        ("bmp", encoded(&image, ImageFormat::Bmp)),
        ("webp", encoded(&image, ImageFormat::WebP)),
        ("webp", files::webp()),
        ("png", files::apng()),
        ("gif", files::gif()),
        ("psd", RGB_PSD.bytes()),
        ("ase", aseprite.linked_cel(1, 0).end_frame(100).bytes()),
        ("psd", layered.bytes()),
        ("psb", large.bytes()),
        ("svg", files::svg(drawing).into()),
        (
            "kra",
            files::zipped("mergedimage.png", &encoded(&image, ImageFormat::Png)),
        ),
        ("json", PACKED_JSON.into()),
        ("xml", PACKED_XML.into()),
        ("atlas", PACKED_TEXT.into()),
    ]
}

/// Builds each file on its own account, with too little memory for a runaway.
fn build_each(files: &[(&str, Vec<u8>)]) -> Run {
    let project = Project::new("");
    project.write_png("page.png", &speckled(8, 8, 1));
    let mut entries = String::new();
    for (index, (extension, bytes)) in files.iter().enumerate() {
        let path = format!("in/{index}.{extension}");
        project.write(&path, bytes);
        entries += &format!("{{ path = '{path}', name = '{index}' }},\n");
    }
    project.write("pipeline.toml", format!("[texture.t]\ninput = [{entries}]"));
    if !cfg!(target_os = "linux") {
        return project.run(&["build", "--json"]);
    }
    let mut shell = std::process::Command::new("sh");
    shell.args([
        "-c",
        "ulimit -d 4000000 && exec \"$0\" build --json",
        env!("CARGO_BIN_EXE_fxbake"),
    ]);
    shell
        .env("RAYON_NUM_THREADS", "2")
        .env_remove("FXBAKE_CACHE");
    shell.current_dir(project.path("")).output().unwrap().into()
}

/// Makes every PNG chunk's CRC right again, so that damage reaches the decoder.
fn mend_checksums(png: &mut [u8]) {
    let mut at = 8;
    while let Some(length) = png.get(at..at + 4) {
        let end = at + 8 + u32::from_be_bytes(length.try_into().unwrap()) as usize;
        if end + 4 > png.len() {
            return;
        }
        let checksum = crc32fast::hash(&png[at + 4..end]);
        png[end..end + 4].copy_from_slice(&checksum.to_be_bytes());
        at = end + 4;
    }
}

#[test]
fn a_file_cut_short_anywhere_is_refused() {
    let whole = samples();
    assert_eq!(build_each(&whole).finished()["baked"], whole.len());

    let mut cut = Vec::new();
    for (extension, bytes) in whole {
        let lengths = (1..8).map(|eighths| bytes.len() * eighths / 8);
        // A PNG or a GIF that lacks only its trailer still has all its pixels.
        // So has a file that is drawn from its layers, and lacks only the end of a blank flat picture.
        let lost = match extension {
            "png" | "gif" => 22,
            _ if bytes.windows(8).any(|mode| mode == b"8BIMhue ") => bytes.len() / 6,
            _ => 2,
        };
        let lengths = lengths.chain([bytes.len() - lost]);
        cut.extend(lengths.map(|length| (extension, bytes[..length].to_vec())));
    }
    let run = build_each(&cut);
    run.assert_failed(
        1,
        &[
            "in/3.png: the PNG file is truncated",
            "in/15.jpg: the JPEG file is truncated",
        ],
    );
    assert_eq!(run.finished()["failed"], cut.len(), "{}", run.stderr);
}

#[test]
fn a_jpeg_that_is_half_written_is_refused_although_its_thumbnail_is_whole() {
    let whole = encoded(&speckled(64, 64, 1), ImageFormat::Jpeg);
    let mut half = [
        &whole[..2],
        b"\xff\xe1\0\x06\xff\xd8\xff\xd9",
        &whole[2..whole.len() / 2],
    ]
    .concat();
    half.resize(whole.len(), 0);
    project_of("x.jpg", half, "")
        .run(&["build"])
        .assert_failed(1, &["in/x.jpg", "truncated"]);
}

#[test]
fn empty_and_mislabelled_files_are_named_with_the_cause() {
    let page = b"<!doctype html><title>404 Not Found</title>".to_vec();
    let run = build_each(&[("png", Vec::new()), ("png", page.clone()), ("tga", page)]);
    run.assert_failed(
        1,
        &[
            "in/0.png: the file is empty",
            "in/1.png",
            "not a picture",
            "in/2.tga",
        ],
    );
}

#[test]
fn a_picture_past_the_limits_is_refused_from_its_header() {
    let mut png = encoded(&solid(1, 1, RED), ImageFormat::Png);
    png[16..24].copy_from_slice(&[0, 1, 0, 0, 0, 1, 0, 0]);
    mend_checksums(&mut png);
    let mut gif = files::gif();
    gif[6..10].fill(0xff);
    let long = (0..9).fold(AsepriteFile::new([8192, 8192]), |file, _| file.end_frame(1));

    let run = build_each(&[("png", png), ("gif", gif), ("ase", long.bytes())]);
    run.assert_failed(
        1,
        &[
            "0.png: 65536 x 65536",
            "1.gif: 65535 x 65535",
            "2.ase: 9 frames",
            "limit",
        ],
    );
    let scaled = atlas_project("scale = 16", &[("x", &solid(2000, 1, RED))]);
    scaled
        .run(&["build"])
        .assert_failed(1, &["in/x.png", "limit"]);
}

#[test]
fn randomly_damaged_files_never_cause_a_panic_a_hang_or_runaway_memory() {
    let seed = std::env::var("FXBAKE_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut random = Random(seed);
    let mut files = Vec::new();
    for (extension, whole) in samples() {
        for _ in 0..if extension == "ase" { 300 } else { 100 } {
            let mut bytes = whole.clone();
            for _ in 0..=random.below(3) {
                let at = random.below(bytes.len() as u32) as usize;
                match random.below(8) {
                    0 => drop(bytes.remove(at)),
                    1 => bytes[at..].iter_mut().take(4).for_each(|byte| *byte = 0xff),
                    2 => bytes[at] = 0,
                    3 | 4 => bytes[at] ^= 1 << random.below(8),
                    _ => bytes[at] = random.bits() as u8,
                }
            }
            if extension == "png" {
                mend_checksums(&mut bytes);
            }
            files.push((extension, bytes));
        }
    }
    let run = build_each(&files);
    run.assert_failed(1, &[]);
    // This is how a panic reads once it has been caught.
    let caught: Vec<&str> = run
        .stderr
        .lines()
        .filter(|line| line.contains("the picture is damaged") || line.contains("cannot read it"))
        .collect();
    assert!(caught.is_empty(), "{caught:#?}");
    let [baked, cached, failed] =
        ["baked", "cached", "failed"].map(|key| run.finished()[key].as_u64().unwrap());
    assert_eq!(baked + cached + failed, files.len() as u64);
    assert!(baked > 100 && failed > 100);
}
