//! Shadows, occlusion, environments and the maps that let a game light a sprite.

use glam::Affine3A;

use super::*;
use crate::support::gltf::Mesh;

const WHITE: [f32; 4] = [1.0; 4];
/// From straight above, at 20 pixels to a unit.
const ABOVE: &str = "camera = { size = 100, pitch = 90, pixels_per_unit = 20 }";

fn block(scale: [f32; 3], place: [f32; 3]) -> Mesh {
    Mesh::cube()
        .moved(Affine3A::from_translation(place.into()) * Affine3A::from_scale(scale.into()))
}

/// A unit cube on a floor of side 4.
fn cube_on_floor() -> Gltf {
    Gltf::of(
        &block([1.0; 3], [0.0, 0.5, 0.0]).join(block([4.0, 0.1, 4.0], [0.0, -0.05, 0.0])),
        matte([0.8, 0.8, 0.8, 1.0]),
    )
}

#[test]
fn a_cubes_shadow_is_as_long_as_the_sun_makes_it_with_no_acne_or_leak() {
    let light = |more: &str| {
        format!(
            "{ABOVE}\nlight = {{ direction = [-1, 0, 1], intensity = 1, ambient = 0, occlusion = 0{more} }}"
        )
    };
    let [shadowed, plain] =
        [light(""), light(", shadows = false")].map(|settings| view(&cube_on_floor(), &settings));
    for (x, y, pixel) in shadowed.enumerate_pixels() {
        let is_within = |margin: i32| {
            (60 - margin..80 + margin).contains(&(x as i32))
                && (40 - margin..60 + margin).contains(&(y as i32))
        };
        let is_at_the_foot = (38..60).contains(&x) && [38, 39, 60, 61].contains(&y);
        assert!(
            if is_within(-2) || (x, y) == (60, 50) {
                pixel[1] < 16
            } else {
                is_within(2) || is_at_the_foot || *pixel == plain[(x, y)]
            },
            "{pixel:?} at {x}, {y}"
        );
    }
    assert!(plain[(70, 50)][1] > 150);
}

#[test]
fn occlusion_darkens_a_crease_and_nothing_flat_or_convex() {
    let settings = |occlusion: f32| {
        format!(
            "camera = {{ size = 128, pitch = 45, pixels_per_unit = 30 }}\nlight = {{ intensity = 0, ambient = 1, occlusion = {occlusion} }}"
        )
    };
    let [dark, plain] = [1.0, 0.0].map(|occlusion| view(&cube_on_floor(), &settings(occlusion)));
    let shares = Vec::from_iter(
        (0..128)
            .filter(|&y| plain[(64, y)][3] == 255)
            .map(|y| to_linear(dark[(64, y)][1]) / to_linear(plain[(64, y)][1])),
    );
    let darkest = shares.iter().copied().fold(1.0, f32::min);
    assert!(
        (0.3..0.7).contains(&darkest) && shares.iter().filter(|&&share| share > 0.99).count() > 50,
        "{shares:?}"
    );
    let ball = Gltf::of(&Mesh::sphere(24), matte(WHITE));
    assert!(view(&ball, &settings(1.0)) == view(&ball, &settings(0.0)));
}

#[test]
fn toon_takes_a_shadow_into_its_darkest_band() {
    let frame = view(
        &cube_on_floor(),
        &format!(
            "{ABOVE}\nlight = {{ direction = [-1, 0, 1] }}\nrecipe = [{{ effect = 'toon', shadow_color = 'blue' }}]"
        ),
    );
    assert_eq!(
        [frame[(70, 50)].0, frame[(30, 50)].0],
        [[0, 0, 231, 255], [231, 231, 231, 255]]
    );
}

#[test]
fn the_ground_shadow_lies_under_the_frame_or_in_a_map_and_takes_no_outline() {
    let keys = format!(
        "{ABOVE}\ntrim = false\nmaps = ['shadow']\nlight = {{ direction = [-1, 0, 1], ground_shadow = 0.4 }}\nrecipe = [{{ effect = 'outline', color = 'red' }}]"
    );
    let project = model_project(
        "atlas",
        &Gltf::of(&block([1.0; 3], [0.0, 0.5, 0.0]), matte(WHITE)),
        &keys,
    );
    project.build();
    let (frame, map) = (
        frames(&project, "m/m").remove(0),
        frames_of_page(&project, "m/m", &result(&project, "m/m_shadow")).remove(0),
    );
    let edge = (0..104).rfind(|&x| frame[(x, 52)] == RED).unwrap() - 1;
    assert_eq!(
        [frame[(edge + 8, 52)].0, map[(edge + 8, 52)].0],
        [[0, 0, 0, 102], [0, 0, 0, 255]]
    );
    let length = (edge..104)
        .map(|x| f32::from(map[(x, 52)][3]) / 255.0)
        .sum::<f32>();
    assert!(
        (length - 20.0).abs() < 2.0
            && (edge + 10..104)
                .filter(|&x| (10..245).contains(&map[(x, 52)][3]))
                .count()
                >= 3,
        "{length}"
    );
}

#[test]
fn an_environment_lights_a_matte_ball_and_shows_in_a_mirror() {
    let seen = |material: Value, file: &str| {
        let project = model_project(
            "atlas",
            &Gltf::of(&Mesh::sphere(32), material),
            &format!(
                "camera = {{ size = 64, pitch = 0, yaw = 70 }}\nlight = {{ intensity = 0, ambient = 0.5, environment = '{file}' }}"
            ),
        );
        let sky = image::Rgb32FImage::from_fn(64, 32, |x, y| {
            if y < 16 {
                [2.0, 0.0, 0.0]
            } else {
                [0.0, f32::from(u8::from(x < 32)), 0.0]
            }
            .into()
        });
        sky.save(project.path("sky.hdr")).unwrap();
        project.write_png("sky.png", &RgbaImage::from_pixel(2, 1, Rgba([255; 4])));
        project.build();
        frames(&project, "m/m").remove(0)
    };
    let mirror = seen(
        json!({"pbrMetallicRoughness": {"roughnessFactor": 0}}),
        "sky.hdr",
    );
    for (at, color) in [
        ((32, 16), RED.0),
        ((20, 48), [0, 188, 0, 255]),
        ((44, 48), [0, 0, 0, 255]),
    ] {
        assert_near(mirror[at], color, 1);
    }
    for (pixel, normal) in sphere_normals(&seen(matte([0.8, 0.8, 0.8, 1.0]), "sky.hdr"), 31.0) {
        assert!(
            (to_linear(pixel[0]) - 0.8 * (1.0 + normal.y) / 2.0).abs() < 0.06,
            "{pixel:?} at {normal}"
        );
    }
    assert_near(
        seen(matte([0.8, 0.8, 0.8, 1.0]), "sky.png")[(32, 32)],
        [173, 173, 173, 255],
        3,
    );
}

#[test]
fn albedo_emissive_and_depth_describe_a_flipbooks_frames() {
    let mut material = matte([0.5, 0.2, 0.0, 1.0]);
    material["emissiveFactor"] = json!([0, 0, 0.5]);
    let keys = "frames = 2\npadding = 0\nmaps = ['albedo', 'emissive', 'depth']\ncamera = { size = 32, pitch = 0 }\nrecipe = [{ effect = 'outline', color = 'red' }]";
    let project = model_project("flipbook", &Gltf::of(&Mesh::sphere(16), material), keys);
    project.build();
    let (albedo, emissive) = (
        result(&project, "m/m_albedo"),
        result(&project, "m/m_emissive"),
    );
    assert_near(albedo[(18, 18)], [188, 124, 0, 255], 1);
    assert_near(emissive[(18, 18)], [0, 0, 188, 255], 1);
    assert_eq!(
        [albedo[(18, 2)].0, albedo[(0, 0)].0, emissive[(18, 2)].0],
        [RED.0, CLEAR.0, [0, 0, 0, 255]]
    );
    let range = [0, 1].map(|end| {
        project.json("output/m/m.json")["frames"]["m/0"]["depthRange"][end]
            .as_f64()
            .unwrap()
    });
    assert!(
        (range[0] + 1.0).abs() < 0.01 && (range[1] - 1.0).abs() < 0.01,
        "{range:?}"
    );
}

#[test]
fn a_blade_thinner_than_a_pixel_is_one_unbroken_line() {
    for roll in [0, 17, 45, 80] {
        let blade = Gltf::of(&block([0.02, 1.0, 0.02], [0.0; 3]), unlit(WHITE));
        let frame = view(
            &blade,
            &format!(
                "camera = {{ size = 32, pitch = 0, roll = {roll}, pixels_per_unit = 24, antialias = false }}"
            ),
        );
        let lines = Vec::from_iter((0..32).map(|along| {
            (0..32)
                .filter(|&across| {
                    frame[if roll > 45 {
                        (along, across)
                    } else {
                        (across, along)
                    }][3]
                        == 255
                })
                .count()
        }));
        let drawn = Vec::from_iter(
            lines
                .iter()
                .skip_while(|&&count| count == 0)
                .take_while(|&&count| count > 0),
        );
        // The blunt tip of a blade may straddle two pixels.
        let (tips, shaft) = (2, &drawn[1..drawn.len() - 1]);
        assert!(
            shaft.len() + tips >= 15
                && shaft.iter().all(|&&count| count == 1)
                && drawn.iter().copied().sum::<usize>() == visible(&frame)
                && visible(&frame) <= drawn.len() + 1,
            "{lines:?} at {roll} degrees"
        );
    }
}

#[test]
fn hard_pixels_do_not_crawl_in_an_idle() {
    let mut model = Gltf::of(&Mesh::sphere(24), matte([0.8, 0.5, 0.2, 1.0]));
    model.clip(
        "idle",
        0,
        "translation",
        &[(0.0, [0.0; 3]), (0.5, [0.02, 0.1, 0.0]), (1.0, [0.0; 3])],
    );
    let project = model_project(
        "atlas",
        &model,
        "clips = '*'\ncamera = { height = 24, antialias = false }\nrecipe = [{ effect = 'toon' }, { effect = 'ink' }]",
    );
    let atlas = {
        project.build();
        crate::sprites::atlas::Atlas::read(&project, "output/m", "m")
    };
    let played = atlas.animation("m/idle/0");
    assert!(
        played.len() == 12
            && played
                .iter()
                .all(|name| atlas.rect(name) == atlas.rect(played[0])),
        "every frame has the same pixels"
    );
    assert!(atlas.frame(played[0]) != atlas.frame(played[6]));
}

#[test]
fn one_layer_of_glass_hides_the_insides() {
    let mut model = Gltf::of(&Mesh::sphere(16), unlit(WHITE));
    model.add(&Mesh::cube(), unlit([1.0, 0.0, 0.0, 1.0]), json!({}));
    let middle = |layers: &str| {
        view(
            &model,
            &format!(
                "camera = {{ size = 33, pitch = 0 }}\nrecipe = [{{ effect = 'glass', color = 'white'{layers} }}]"
            ),
        )[(16, 16)]
    };
    assert_near(middle(", layers = 1"), [255, 255, 255, 64], 2);
    assert!(middle("")[1] < 220);
}

#[test]
fn ink_leaves_the_holes_of_a_dissolve_alone() {
    let frame = view(
        &Gltf::of(&Mesh::sphere(24), unlit(WHITE)),
        "camera = { size = 96 }\nrecipe = [{ effect = 'dissolve', amount = 0.4 }, { effect = 'ink', color = 'blue' }]",
    );
    let inked = Vec::from_iter(
        frame
            .enumerate_pixels()
            .filter(|(.., pixel)| pixel[3] > 0 && pixel[2] > pixel[0].saturating_add(40)),
    );
    let middle = frame.width() as f32 / 2.0 - 0.5;
    let inside = inked
        .iter()
        .filter(|(x, y, _)| (*x as f32 - middle).hypot(*y as f32 - middle) < 40.0)
        .count();
    assert!(
        inked.len() > 50 && inside == 0,
        "{inside} of {}",
        inked.len()
    );
}
