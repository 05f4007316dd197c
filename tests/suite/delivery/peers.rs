//! Size and quality beside pngquant, cwebp and Intel's BC7 encoder. `--nocapture` shows the figures.

use std::process::Command;

use super::*;
use crate::sprites::art::{atlas_project, visible};
use crate::support::{Project, corpus, output_of, repository};

const PAGE: &str = "output/a/a.png";

fn blocks(project: &Project, command: &str, path: &str) -> RgbaImage {
    output_of(
        Command::new("python3")
            .arg(repository("tests/clients/blocks.py"))
            .args([command, path, "decoded.png"])
            .current_dir(project.path("")),
    );
    project.image("decoded.png")
}

#[test]
#[ignore = "needs the corpus, pngquant, cwebp and the Python packages of tests/clients"]
fn each_encoder_keeps_up_with_its_peer() {
    for art in [
        corpus("sprites/smooth"),
        corpus("sprites/pixel"),
        repository("input/icons"),
    ] {
        let keys = "images = ['png', 'webp', 'bc7', 'astc']";
        let project = atlas_project(
            &format!(
                "{keys}\n[texture.indexed]\ninput = 'page.png'\nimages = [{{ format = 'png', colors = 256, dither = 0 }}]"
            ),
            &[],
        );
        project.copy_in(&art, "in");
        project.write_png("page.png", &blob([8, 8], 0));
        project.build();
        project.write("page.png", project.read(PAGE));
        project.build();
        let (page, bytes) = (project.image(PAGE), |path: &str| {
            project.read(path).len() as f64
        });
        let run = |words: &[&str]| {
            output_of(
                Command::new(words[0])
                    .args(&words[1..])
                    .current_dir(project.path("")),
            )
        };
        run(&["pngquant", "--nofs", "--output", "peer.png", PAGE]);
        run(&["cwebp", "-quiet", "-lossless", PAGE, "-o", "peer.webp"]);
        run(&["dwebp", "-quiet", "output/a/a.webp", "-o", "ours.png"]);
        assert!(visible(&project.image("ours.png")) == visible(&page));

        let indexed = ["output/indexed/page.png", "peer.png"]
            .map(|path| (psnr(&project.image(path), &page), bytes(path)));
        let webp = ["output/a/a.webp", "peer.webp"].map(bytes);
        let [bc7, ispc, astc] = [
            ("decode", "output/a/a.bc7.dds"),
            ("ispc", PAGE),
            ("decode", "output/a/a.astc.ktx2"),
        ]
        .map(|(command, path)| psnr(&blocks(&project, command, path), &page));
        println!(
            "{art:?} {:?}, {} bytes: indexed {indexed:.1?}, WebP {webp:?}, BC7 {bc7:.2} and {ispc:.2} dB, ASTC {astc:.2} dB",
            page.dimensions(),
            bytes(PAGE)
        );
        assert!(indexed[0].0 >= indexed[1].0 - 1.0 && indexed[0].1 <= 1.1 * indexed[1].1);
        assert!(webp[0] <= 1.05 * webp[1] && bc7 >= ispc - 0.5 && astc >= ispc - 3.0);
    }
}

#[test]
#[ignore = "needs the Python packages of tests/clients"]
fn astc_of_every_block_size_decodes_to_the_page() {
    for block in [4, 5, 6, 8] {
        let project = atlas_project(
            &format!("images = ['png', {{ format = 'astc', block = {block} }}]"),
            &[("one", &blob([50, 41], 1)), ("other", &blob([33, 60], 2))],
        );
        project.build();
        assert!(
            psnr(
                &blocks(&project, "decode", "output/a/a.astc.ktx2"),
                &project.image(PAGE)
            ) > 33.0,
            "{block}"
        );
    }
}
