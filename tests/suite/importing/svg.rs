//! SVG, Krita and OpenRaster.

use base64::prelude::*;
use image::{ImageFormat, RgbaImage};

use super::files::{encoded, svg, zipped};
use super::{imported, project_of};
use crate::sprites::art::*;
use crate::sprites::atlas::Atlas;

#[test]
fn a_disc_is_as_sharp_at_every_scale_and_resolution_as_the_formula_says() {
    let discs =
        svg("<circle cx='8' cy='8' r='6' fill='#f80'/><circle cx='24' cy='8' r='6' fill='#f80'/>");
    let project = project_of(
        "x.svg",
        discs,
        "cell = 16\nscale = 3\nresolutions = [1, 0.5, 2]",
    );
    project.build();
    for (stem, zoom) in [("a", 3.0), ("a@0.5x", 1.5), ("a@2x", 6.0)] {
        let side = (16.0 * zoom) as u32;
        let expected = RgbaImage::from_fn(side, side, |x, y| {
            let distance = (x as f32 + 0.5 - 8.0 * zoom).hypot(y as f32 + 0.5 - 8.0 * zoom);
            [255, 136, 0, ((6.0 * zoom - distance + 0.5) * 255.0) as u8].into()
        });
        let atlas = Atlas::read(&project, "output/a", stem);
        assert_eq!(atlas.pages[0].data["meta"]["filter"], "smooth");
        for (found, wanted) in atlas.frame("x/1").pixels().zip(expected.pixels()) {
            assert!(
                found[3].abs_diff(wanted[3]) < 64,
                "{stem}: {found:?} for {wanted:?}"
            );
            assert!(
                found[3] < 64 || found[1].abs_diff(136) <= 3,
                "{stem}: {found:?}"
            );
        }
    }
}

#[test]
fn a_picture_in_an_svg_is_embedded_or_linked_inside_the_project() {
    let showing = |href: &str| svg(&format!("<image width='32' height='16' href='{href}'/>"));
    let data = BASE64_STANDARD.encode(encoded(&solid(32, 16, RED), ImageFormat::Png));
    let embedded = imported(
        "x.svg",
        showing(&format!("data:image/png;base64,{data}")),
        "",
    );
    assert!(embedded.frame("x") == solid(32, 16, RED));

    let project = project_of("x.svg", showing("../my%20art/y.png"), "");
    project.run(&["build"]).assert_failed(1, &["my art/y.png"]);
    for color in [RED, BLUE] {
        project.write_png("my art/y.png", &solid(32, 16, color));
        assert!(Atlas::build(&project).frame("x") == solid(32, 16, color));
    }
    let by_whole_path = project.path("my art/y.png").display().to_string();
    for href in ["../../y.png", &by_whole_path] {
        project.write("in/x.svg", showing(href));
        project
            .run(&["build"])
            .assert_failed(1, &["in/x.svg", "outside the project"]);
    }
}

#[test]
fn what_an_svg_would_lose_is_an_error() {
    for (body, words) in [
        (
            "<text y='9'>Play <tspan>now</tspan></text>".into(),
            "`Play`",
        ),
        ("<use href='icons.svg#play'/>".into(), "icons.svg#play"),
        (
            "<image width='4' height='4' href='data:image/png;base64,AAAA'/>".into(),
            "a picture in it",
        ),
        (
            "<g>".repeat(5000) + &"</g>".repeat(5000),
            "nested past the limit",
        ),
        ("<svg>".into(), "damaged"),
    ] {
        project_of("x.svg", svg(&body), "")
            .run(&["build"])
            .assert_failed(1, &["in/x.svg", words]);
    }
    let huge = "<svg xmlns='http://www.w3.org/2000/svg' width='99999' height='9'/>";
    project_of("x.svg", huge, "")
        .run(&["build"])
        .assert_failed(1, &["99999 x 9", "limit"]);
    imported(
        "x.svg",
        svg("<text style='display: none'>Note</text><text> </text>"),
        "",
    );
}

#[test]
fn krita_and_openraster_files_give_their_merged_picture() {
    let art = patch([12, 12], 1);
    for file in ["x.kra", "x.ora"] {
        let bytes = zipped("mergedimage.png", &encoded(&art, ImageFormat::Png));
        assert!(imported(file, bytes, "").frame("x") == art);
    }
    let run = project_of("x.kra", zipped("preview.png", b""), "").run(&["build"]);
    run.assert_failed(1, &["in/x.kra", "no mergedimage.png"]);
}

#[test]
fn a_working_file_beside_its_export_is_passed_over() {
    let project = project_of("x.svg", svg(""), "");
    project.write_png("in/x.png", &solid(2, 2, RED));
    assert!(Atlas::build(&project).frame("x") == solid(2, 2, RED));
}
