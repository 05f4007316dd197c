//! There is one test for pixel art.

use image::{Rgba, RgbaImage};

use super::{SIDE, figure, with_fade};
use crate::sprites::art::*;
use crate::sprites::atlas::Atlas;
use crate::support::Random;

#[test]
fn art_is_scaled_and_outlined_as_its_data_file_says() {
    let mut random = Random(1);
    let slope = 1 + random.below(6);
    let gradient = RgbaImage::from_fn(9, 9, |x, y| Rgba([(x * slope) as u8, y as u8, 90, 255]));
    for (art, filter) in [
        (figure(&mut random), "nearest"),
        (with_fade(figure(&mut random), 2, 90), "nearest"),
        (with_fade(figure(&mut random), 8, 30), "smooth"),
        (placed(&gradient, [3, 3], [SIDE; 2]), "smooth"),
    ] {
        let baked = |keys: &str| {
            let recipe = "recipe = [{ effect = 'outline', width = 3 }, { effect = 'shadow' }]";
            Atlas::build(&atlas_project(
                &format!("scale = 1.5\n{recipe}\n{keys}"),
                &[("x", &art)],
            ))
        };
        let (judged, told) = (baked(""), baked(&format!("filter = '{filter}'")));
        assert_eq!(judged.pages[0].data["meta"]["filter"], filter);
        assert!(judged.frame("x") == told.frame("x"), "{filter}");
    }
}
