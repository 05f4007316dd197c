//! What cannot be left to the engine.

use super::blob;
use crate::support::Project;
use crate::support::gltf::{Gltf, Mesh};

#[test]
fn a_step_that_no_engine_can_play_is_refused_with_the_reason() {
    let sprites = "`dissolve`, `outline`, `glow`, `fill`, `adjust`";
    #[rustfmt::skip]
    let cases = [
        ("atlas", "art.png", "runtime = [{ effect = 'bloom' }]", &["`bloom` cannot be left to the engine", sprites, "pipeline.toml:3"][..]),
        ("atlas", "art.png", "runtime = [{ effect = 'snow' }]", &["`snow` cannot be left to the engine on a sprite"]),
        ("atlas", "art.png", "runtime = [{ effect = 'fill.wgsl' }]", &["cannot be left to the engine"]),
        ("texture", "cube.glb", "runtime = [{ effect = 'outline' }]", &["on a model", "`dissolve`, `snow`"]),
        ("atlas", "art.png", "runtime = [{ effect = 'fill' }, { effect = 'fill' }]", &["twice"]),
        ("atlas", "art.png", "runtime = [{ effect = 'dissolve', embers = 1 }]", &["`embers`"]),
        ("atlas", "art.png", "runtime = [{ effect = 'fill', amount = { from = 0, to = 1 } }]", &["the game sets its values"]),
        ("atlas", "art.png", "runtime = [{ effect = 'outline', width = 0 }]", &["the most that the game can set"]),
        ("atlas", "art.png", "runtime = true", &["`runtime` must be"]),
        ("atlas", "art.png", "runtime = [{ effect = 'fill', where = { hue = [0, 9] } }, { effect = 'adjust', where = { hue = [9, 99] } }]", &["only one selection"]),
        ("texture", "cube.glb", "runtime = [{ effect = 'snow', form = 'mesh' }]", &["adds no geometry"]),
        ("texture", "cube.glb", "runtime = [{ effect = 'snow' }]\nmaps = ['normal']", &["`maps` must include `glb`"]),
        ("flipbook", "art.png", "runtime = [{ effect = 'fill' }]", &["runtime"]),
    ];
    for (kind, input, keys, words) in cases {
        let project = Project::new(&format!("[{kind}.a]\ninput = '{input}'\n{keys}"));
        project.write_png("art.png", &blob([32; 2], true, 1));
        project.write(
            "cube.glb",
            Gltf::of(&Mesh::cube(), serde_json::json!({})).glb(),
        );
        project.write(
            "fill.wgsl",
            "fn image(pixel: Pixel) -> vec4f { return pixel.color; }",
        );
        let run = project.run(&["build"]);
        assert_ne!(run.status, Some(0), "{keys}");
        run.assert_failed(run.status.unwrap(), words);
    }
}
