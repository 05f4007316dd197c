//! A variant's `hold` and `over`, against the plain recipes that they stand for.

use super::{SIDE, figure, sheet};
use crate::sprites::atlas::Atlas;
use crate::support::{Project, Random};

const BLUE: &str = "{ effect = 'adjust', hue = 200 }";
const FLASH: &str = "{ effect = 'fill', amount = { from = 0.2, to = 1 } }";

/// A sheet whose first four cells are `walk` and whose last two are `idle`. `rest` follows the atlas's own keys.
fn project(rest: &str) -> Project {
    let project = Project::new(&format!(
        "[atlas.a]\ninput = 'x.png'\ncell = {SIDE}\nanimations = {{ walk.cells = '0-3', idle.cells = '4-5' }}\n{rest}"
    ));
    let mut random = Random(3);
    project.write_png("x.png", &sheet(&[(); 6].map(|()| figure(&mut random)), 3));
    project
}

#[test]
fn a_held_variant_plays_as_it_does_on_a_still_of_that_frame() {
    let variant = format!("recipe = [{FLASH}], frames = 5");
    for (hold, walk, idle) in [("true", 0, 4), ("1", 1, 5), ("3", 3, 5)] {
        let project = project(&format!(
            "variants.v = {{ {variant}, hold = {hold} }}
            [atlas.b]
            input = [{{ path = 'x.png', name = 'walk', frame = {walk} }}, {{ path = 'x.png', name = 'idle', frame = {idle} }}]
            cell = {SIDE}
            variants.v = {{ {variant} }}"
        ));
        let (held, stills) = (
            Atlas::build(&project),
            Atlas::read(&project, "output/b", "b"),
        );
        for name in ["walk@v", "idle@v"] {
            let frames = held.played(&format!("x/{name}"));
            assert!(
                frames.len() == 5 && frames == stills.played(name),
                "{hold} {name}"
            );
        }
    }
}

#[test]
fn a_variant_over_another_is_their_recipes_in_turn() {
    let project = project(&format!(
        "[atlas.a.variants]
        blue = [{BLUE}]
        hit = {{ recipe = [{FLASH}], frames = 3, hold = true, over = 'blue' }}
        edged = {{ recipe = [{{ effect = 'outline' }}], over = ['hit', 'blue'], only = 'x/idle' }}
        blue_hit = {{ recipe = [{BLUE}, {FLASH}], frames = 3, hold = true }}
        hit_edged = {{ recipe = [{FLASH}, {{ effect = 'outline' }}], frames = 3, hold = true }}
        blue_edged = [{BLUE}, {{ effect = 'outline' }}]"
    ));
    let atlas = Atlas::build(&project);
    for name in ["walk@blue@hit", "idle@hit@edged", "idle@blue@edged"] {
        let (animation, pair) = name.split_once('@').unwrap();
        let spelled_out = format!("x/{animation}@{}", pair.replace('@', "_"));
        assert!(
            atlas.played(&format!("x/{name}")) == atlas.played(&spelled_out),
            "{name}"
        );
    }
    assert!(atlas.played("x/walk@hit") != atlas.played("x/walk@blue@hit"));
    assert!(!project.text("output/a/a.json").contains("walk@blue@edged"));
}

#[test]
fn a_wrong_hold_or_over_is_an_error_on_its_line() {
    for (keys, status, words) in [
        ("hold = -1", 2, "a frame's number"),
        ("hold = 4", 1, "only 4 frames"),
        ("over = 'bleu'", 2, "`blue`"),
        ("over = 'v'", 2, "itself"),
    ] {
        let variants =
            format!("variants.blue = []\nvariants.v = {{ recipe = [], frames = 2, {keys} }}");
        let run = project(&variants).run(&["build"]);
        run.assert_failed(status, &["pipeline.toml:6", words]);
    }
}
