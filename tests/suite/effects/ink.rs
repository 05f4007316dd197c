use glam::{Affine3A, Vec3};

use super::*;
use crate::support::gltf::Mesh;

const WHITE: [f32; 4] = [1.0; 4];

/// How much black ink covers a pixel of a white model.
fn ink(pixel: &Rgba<u8>) -> f32 {
    f32::from(pixel[3]) / 255.0 * (1.0 - to_linear(pixel[0]))
}

/// The width of each line that a row crosses.
fn line_widths(frame: &RgbaImage, y: u32) -> Vec<f32> {
    let row: Vec<f32> = (0..frame.width()).map(|x| ink(&frame[(x, y)])).collect();
    row.split(|&ink| ink < 0.01)
        .filter(|line| !line.is_empty())
        .map(|line| line.iter().sum())
        .collect()
}

fn inked(model: &Gltf, camera: &str, settings: &str) -> RgbaImage {
    view(
        model,
        &format!(
            "camera = {{ {camera} }}\nrecipe = [{{ effect = 'ink', color = 'black', {settings} }}]"
        ),
    )
}

fn card(x: f32, z: f32, scale: f32) -> Mesh {
    Mesh::quad().moved(
        Affine3A::from_translation(Vec3::new(x, 0.0, z)) * Affine3A::from_scale(Vec3::splat(scale)),
    )
}

#[test]
fn a_floor_at_a_grazing_angle_has_only_its_silhouette_inked() {
    let floor = Gltf::of(&Mesh::floor(), unlit(WHITE));
    for camera in [
        "pitch = 4",
        "pitch = 4, antialias = false",
        "pitch = 5, projection = 'perspective'",
    ] {
        let middle = |settings| {
            let frame = inked(&floor, camera, settings);
            let column: Vec<&Rgba<u8>> = (0..frame.height())
                .map(|y| &frame[(128, y)])
                .filter(|pixel| pixel[3] > 0)
                .collect();
            assert!(column.len() > 12 && ink(column[0]) + ink(column[1]) > 0.5);
            column[3..column.len() - 3]
                .iter()
                .map(|pixel| ink(pixel))
                .fold(0.0, f32::max)
        };
        assert_eq!(middle("width = 1"), 0.0, "{camera}");
        assert!(
            middle("width = 1, grazing = 0") > 0.7,
            "{camera} must smear without the correction"
        );
    }
}

#[test]
fn lines_thin_linearly_with_distance() {
    let cards = Gltf::of(
        &card(-0.8, 3.0, 1.0).join(card(1.0, -3.0, 1.0)),
        unlit(WHITE),
    );
    let camera = "pitch = 0, distance = 5, pixels_per_unit = 50";
    for (width_far, near, far) in [(1, 5.0, 2.0), (6, 6.0, 6.0)] {
        let frame = inked(
            &cards,
            camera,
            &format!("width = 6, width_far = {width_far}, far = 10"),
        );
        let widths = line_widths(&frame, frame.height() / 2);
        assert_eq!(widths.len(), 4);
        assert!(
            widths
                .iter()
                .zip([near, near, far, far])
                .all(|(found, wanted)| (found - wanted).abs() < 0.15),
            "{widths:?}"
        );
    }
}

#[test]
fn a_line_has_one_width_on_both_sides_of_a_depth_edge() {
    let mut model = Gltf::of(&card(0.0, -3.0, 3.0), unlit(WHITE));
    model.add(&card(0.0, 3.0, 1.0), unlit([1.0, 0.0, 0.0, 1.0]), json!({}));
    let camera = "pitch = 0, distance = 5, pixels_per_unit = 60";
    let frame = inked(&model, camera, "width = 12, width_far = 2, far = 10");
    // The near card's edge is 30 pixels from the middle. At its depth a line is 10 wide; at the wall's, 4.
    let (edge, y) = (frame.width() / 2 - 30, frame.height() / 2);
    let [on_wall, on_card] = [edge - 10..edge, edge..edge + 10]
        .map(|side| side.map(|x| ink(&frame[(x, y)])).sum::<f32>());
    assert!(
        (on_wall - 5.0).abs() < 0.4 && (on_card - 5.0).abs() < 0.4,
        "{on_wall} and {on_card}"
    );
}

#[test]
fn creases_are_inked_above_the_normal_threshold_and_curves_are_not() {
    let lines = |mesh: Mesh, settings| {
        let frame = inked(
            &Gltf::of(&mesh, unlit(WHITE)),
            "size = 96, yaw = 45, pitch = 0",
            settings,
        );
        line_widths(&frame, frame.height() / 2).len()
    };
    assert_eq!(lines(Mesh::cube(), "width = 2"), 3);
    assert_eq!(lines(Mesh::cube(), "normal_threshold = 100"), 2);
    assert_eq!(lines(Mesh::sphere(24), "width = 2"), 2);
}

#[test]
fn without_antialiasing_lines_are_whole_pixels() {
    for width in [1, 2, 3] {
        let cube = Gltf::of(&Mesh::cube(), unlit(WHITE));
        let frame = inked(
            &cube,
            "size = 48, yaw = 30, pitch = 0, antialias = false",
            &format!("width = {width}"),
        );
        assert!(
            frame
                .pixels()
                .all(|pixel| matches!(pixel.0, [0, 0, 0, 0 | 255] | [255, 255, 255, 255]))
        );
        assert_eq!(line_widths(&frame, 24), [width as f32; 3]);
    }
}
