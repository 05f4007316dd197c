use image::{Rgba, RgbaImage};

use crate::support::Project;

fn project(manifest: &str) -> Project {
    let project = Project::new(manifest);
    project.write_png(
        "input/tree/new.png",
        &RgbaImage::from_pixel(4, 4, Rgba([9, 99, 199, 255])),
    );
    project
}

#[test]
fn one_run_reports_every_error_with_its_line_and_the_nearest_word() {
    let project = project(
        r#"[recipes]
glow = [{ effect = "outlin" }]
edge = [{ effect = "outline", colour = "red" }]
wide = [{ effect = "outline", width = -1, shape = "rond", color = "whte" }]

[atlas.trees]
input = ["input/tree", "input/tre"]
recipe = "edg"
max_size = "1024"
pading = 2
"#,
    );
    let run = project.run(&["build", "--json"]);
    run.assert_failed(2, &["pipeline.toml:3", "colour = \"red\""]);
    let events = run
        .stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap());
    let errors: Vec<serde_json::Value> = events
        .filter(|event: &serde_json::Value| event["event"] == "error")
        .collect();
    let expected = [
        (2, "`outline`"),
        (3, "`color`"),
        (4, "from 0 to"),
        (4, "`round`"),
        (4, "`white`"),
        (7, "`input/tree`"),
        (8, "`edge`"),
        (9, "without quotes"),
        (10, "`padding`"),
    ];
    assert_eq!(errors.len(), expected.len(), "{}", run.stderr);
    for (error, (line, words)) in errors.iter().zip(expected) {
        assert!(
            error["line"] == line && error.to_string().contains(words),
            "{error}"
        );
    }
    assert!(!project.path("output").exists());
}

#[test]
fn each_kind_of_mistake_is_named_before_anything_is_baked() {
    let atlas = |more: &str| format!("[atlas.a]\ninput = 'input'\n{more}");
    let entry = |more: &str| format!("[atlas.a]\ninput = {{ path = 'input', {more} }}");
    let doubling = (0..40).map(|level| format!("r{} = ['r{level}', 'r{level}']\n", level + 1));
    let doubling = format!(
        "[recipes]\nr0 = {{ effect = 'tint' }}\n{}",
        String::from_iter(doubling)
    );
    for (manifest, words) in [
        (String::new(), "no targets"),
        (
            "[atlases.a]\ninput = 'input'".into(),
            "did you mean `atlas`",
        ),
        ("[atlas]\ninput = 'input'".into(), "[atlas.heroes]"),
        ("[atlas.a]\ntrim = false".into(), "no `input`"),
        ("[atlas.'../a']\ninput = 'input'".into(), "another folder"),
        ("[atlas.con]\ninput = 'input'".into(), "Windows"),
        (
            "[atlas.a]\ninput = 'input/*.png'".into(),
            "`input/**/*.png`",
        ),
        ("[atlas.a]\ninput = 'pipeline.toml'".into(), ".aseprite"),
        ("[atlas.a]\ninput = “input”".into(), "straight quotes"),
        (atlas("[texture.A]\ninput = 'input'"), "on line 1"),
        (atlas("frames = 4"), "[flipbook.<name>]"),
        (atlas("yaw = 4"), "`camera = { yaw"),
        (atlas("output = 'out'"), "top of the file"),
        (atlas("padding = 1.5"), "whole number"),
        (
            atlas("rotate = true\nformats = ['godot']"),
            "pipeline.toml:3",
        ),
        (atlas("recipe = 'outline'"), "{ effect = \"outline\" }"),
        (
            atlas("recipe = [{ effect = 'tint', color = #fff }]"),
            "in quotes",
        ),
        (
            atlas("recipe = [{ effect = 'outline', width = nan }]"),
            "a number from",
        ),
        (
            atlas("recipe = [{ effect = 'outline', width = { from = 0, to = 2 } }]"),
            "only in a flipbook",
        ),
        (
            atlas("recipe = [\n{ effect = 'tint' },\n{ effect = 'ink' }]"),
            "pipeline.toml:5",
        ),
        (atlas("[recipes]\nx = ['y']\ny = ['x']"), "x -> y -> x"),
        (atlas(&doubling), "limit of 64 steps"),
        (entry("clips = 'Walk'"), "matches only pictures"),
    ] {
        let project = project(&manifest);
        project.run(&["build"]).assert_failed(2, &[words]);
        assert!(!project.path("output").exists(), "{manifest}");
    }
}

#[test]
fn a_manifest_saved_on_windows_is_the_same_manifest() {
    let clean = "[atlas.a]\ninput = \"input/tree/new.png\"\npadding = 2\nformats = [\"json\"]\n";
    let project = project(clean);
    project.build();
    let typed = clean
        .replace("input/tree/", "Input\\tree\\")
        .replace('2', "2.0")
        .replace("json", "JSON");
    project.write(
        "pipeline.toml",
        format!("\u{feff}{}", typed.replace('\n', "\r\n")),
    );
    let finished = project.build().finished();
    assert_eq!(
        [
            &finished["cached"],
            &finished["baked"],
            &finished["written"]
        ],
        [1, 0, 0]
    );
}
