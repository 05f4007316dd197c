//! Every way of running a recipe gives the same picture.

use std::borrow::Cow;

use super::random_shader;
use super::steps::{Executor, ImageSteps};
use crate::dataflow::Optimizations;
use crate::effects::{Effect, Recipe, Step, StepContext, Subject};
use crate::graph::{FrameSpec, Graph, Kind, RankTables, Setup, Source, Texels};
use crate::keyframe::Keyed;
use crate::pixels::{Color, RgbaImage, Style};
use crate::random::Random;
use crate::render::LoadedRecipe;
use crate::render::device::adapter;
use crate::shader::Value;
use crate::shader::interface::FrameInfo;

const TIMES: [f32; 3] = [0.0, 0.25, 0.75];

/// Discs of several colours with soft rims, on a canvas that is mostly clear.
fn art(random: &mut Random, [width, height]: [u32; 2]) -> RgbaImage {
    let mut image = RgbaImage::new(width, height);
    for _ in 0..4 {
        let [x, y, radius] =
            [width, height, width.min(height) / 3].map(|limit| random.below(limit + 1) as f32);
        let [red, green, blue] = [(); 3].map(|()| random.below(256) as u8);
        for (column, row, pixel) in image.enumerate_pixels_mut() {
            let alpha = ((radius + 1.0 - (column as f32 - x).hypot(row as f32 - y)).clamp(0.0, 1.0)
                * 255.0) as u8;
            if alpha > pixel[3] {
                *pixel = [red, green, blue, alpha].into();
            }
        }
    }
    image
}

fn step(name: &str, values: &[(&str, Keyed<Value>)]) -> Step {
    let values = values
        .iter()
        .map(|(name, value)| ((*name).to_owned(), value.clone()))
        .collect();
    Step {
        values,
        ..Step::with_defaults(Effect::built_in(name).unwrap())
    }
}

fn between(from: f64, to: f64) -> Keyed<Value> {
    Keyed::between(Value::Number(from), Value::Number(to))
}

/// Each effect that works on pictures with its defaults, and some with values that take other paths.
fn built_in_steps() -> Vec<Step> {
    let colors = Keyed::Fixed(Value::Stops(vec![
        Color::WHITE,
        Color([0.8, 0.2, 0.1, 1.0]),
        Color([0.0, 0.0, 0.2, 1.0]),
    ]));
    let plain = Effect::built_in_names()
        .filter(|&name| name != "palette")
        .map(|name| step(name, &[]));
    let center = Keyed::Fixed(Value::Choice("center".into()));
    let others = [
        step("palette", &[("colors", colors)]),
        step(
            "outline",
            &[("width", between(3.0, 30.0)), ("position", center)],
        ),
        step("glow", &[("radius", between(2.0, 40.0))]),
        step("adjust", &[("hue", between(10.0, 200.0))]),
        step("dissolve", &[("embers", Keyed::Fixed(Value::Number(1.0)))]),
        step(
            "transform",
            &[
                ("rotation", between(10.0, 100.0)),
                ("shake", between(0.0, 2.0)),
            ],
        ),
    ];
    plain
        .filter(|step| step.effect.works_on(Subject::Picture))
        .chain(others)
        .collect()
}

fn generated_step(random: &mut Random) -> Step {
    let effect = Effect::from_shader("random.wgsl", &random_shader::shader(random).into());
    let effect = effect.unwrap_or_else(|error| panic!("{}", error.render(false)));
    let values = [
        ("shift".into(), between(0.0, 8.0)),
        ("gain".into(), between(1.0, 0.5)),
    ]
    .into();
    Step {
        values,
        ..Step::with_defaults(effect)
    }
}

fn context(is_pixel_art: bool) -> StepContext {
    let style = Style {
        has_hard_edges: is_pixel_art,
        has_palette: is_pixel_art,
    };
    StepContext {
        is_timed: true,
        art_size: 32.0,
        style,
        resolution: 1.0,
        ..StepContext::default()
    }
}

fn draw(
    steps: &[Step],
    context: StepContext,
    art: &RgbaImage,
    optimizations: Optimizations,
    executor: Executor,
) -> Vec<RgbaImage> {
    let recipe = LoadedRecipe::new(Recipe::new(steps.to_vec()), Default::default());
    let prepared = recipe.recipe.prepare(context).image;
    let steps = ImageSteps::new(
        &recipe,
        context,
        &prepared,
        Setup {
            times: TIMES.into(),
            optimizations,
            ..Setup::default()
        },
    );
    let canvas = crate::effects::Canvas::new(art.dimensions().into(), [0.5, 0.7]);
    let (growths, ranks) = (steps.growths(&[canvas]), RankTables::default());
    let source = Source {
        art: Texels::Color(Cow::Borrowed(art)),
        aux: None,
        masks: Vec::new(),
        info: FrameInfo {
            art_bounds: [0.0, 0.0, canvas.size.x, canvas.size.y],
            pivot: canvas.pivot.into(),
            ..FrameInfo::default()
        },
        growths: &growths,
    };
    let frames: Vec<_> = (0..TIMES.len())
        .map(|moment| FrameSpec {
            source: &source,
            moment,
            ranks: Some(&ranks),
        })
        .collect();
    steps
        .run(executor, &frames)
        .unwrap_or_else(|error| panic!("{}", error.render(false)))
}

/// Every built-in step alone, then generated shaders alone, then mixtures.
fn recipes(random: &mut Random, generated: usize) -> Vec<Vec<Step>> {
    let built_in = built_in_steps();
    let mut recipes: Vec<Vec<Step>> = built_in.iter().map(|step| vec![step.clone()]).collect();
    recipes.extend((0..generated).map(|_| vec![generated_step(random)]));
    for _ in 0..generated / 4 {
        let mut any = || built_in[random.below(built_in.len() as u32) as usize].clone();
        recipes.push(vec![any(), any(), any()]);
    }
    recipes
}

fn describe(steps: &[Step]) -> String {
    let one = |step: &Step| {
        if step.effect.is_built_in {
            format!("{} {:?}", step.effect.name, step.values)
        } else {
            step.effect.text.to_string()
        }
    };
    steps.iter().map(one).collect::<Vec<_>>().join("\n")
}

#[test]
#[ignore = "needs an optimised build"]
fn no_optimization_changes_a_byte() {
    let turns_off: [fn(&mut Optimizations); 9] = [
        |all| all.unroll_loops = false,
        |all| all.fixed_offsets = false,
        |all| all.guard_branches = false,
        |all| all.tabulate_steps = false,
        |all| all.rewrite_code = false,
        |all| all.skip_clear_tiles = false,
        |all| all.share_moments = false,
        |all| all.fuse_steps = false,
        |all| all.wide_vectors = false,
    ];
    let mut random = Random(1);
    for (index, steps) in recipes(&mut random, 40).iter().enumerate() {
        let size = [3 + random.below(40), 3 + random.below(30)];
        let (art, context) = (art(&mut random, size), context(index % 4 == 3));
        let expected = draw(
            steps,
            context,
            &art,
            Optimizations::default(),
            Executor::Cpu,
        );
        for (which, turn_off) in turns_off.iter().enumerate() {
            let mut optimizations = Optimizations::default();
            turn_off(&mut optimizations);
            assert!(
                draw(steps, context, &art, optimizations, Executor::Cpu) == expected,
                "optimization {which} on\n{}",
                describe(steps)
            );
        }
    }
}

#[test]
#[ignore = "needs an optimised build"]
fn sharing_rows_between_a_blurs_cells_changes_no_byte() {
    let mut random = Random(3);
    // Cells of each side from 2 to 9.
    for radius in (20..80).step_by(8) {
        let radius = Keyed::Fixed(Value::Number(radius.into()));
        let steps = [step("blur", &[("radius", radius)])];
        let size = [9 + random.below(40), 9 + random.below(30)];
        let art = art(&mut random, size);
        let [shared, plain] = [true, false].map(|rewrite_code| {
            let optimizations = Optimizations {
                rewrite_code,
                ..Optimizations::default()
            };
            draw(&steps, context(false), &art, optimizations, Executor::Cpu)
        });
        assert!(shared == plain, "{}", describe(&steps));
    }
}

#[test]
#[ignore = "needs an optimised build"]
fn bands_and_threads_change_no_byte() {
    let mut random = Random(2);
    // Only a little of each poster is visible, which keeps the test quick. The first has art in every band, and the second
    // has rows that are wholly clear.
    let posters = [(260, [0, 0, 0]), (60, [0, 50, 200])].map(|(height, tops)| {
        let mut poster = RgbaImage::new(2100, 260);
        for (left, top) in [0, 700, 2040].into_iter().zip(tops) {
            image::imageops::replace(&mut poster, &art(&mut random, [60, height]), left, top);
        }
        poster
    });
    let [high, low] = [0.0, 90.0].map(|down| Value::Vector([0.0, down].into()));
    let recipes = [
        // `wave` needs the whole of the plane before it, and the art leaves some rows of that plane as it falls.
        vec![
            step("transform", &[("offset", Keyed::between(high, low))]),
            step("wave", &[]),
        ],
        vec![step("dissolve", &[]), step("bloom", &[])],
        vec![
            step("tint", &[]),
            step("outline", &[("width", between(2.0, 12.0))]),
            step("shadow", &[]),
        ],
    ];
    for (steps, poster) in recipes
        .iter()
        .flat_map(|steps| posters.iter().map(move |poster| (steps, poster)))
    {
        let whole = draw(
            steps,
            context(false),
            poster,
            Optimizations {
                bands: false,
                ..Optimizations::default()
            },
            Executor::Cpu,
        );
        for threads in [1, 3] {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap();
            let banded = pool.install(|| {
                draw(
                    steps,
                    context(false),
                    poster,
                    Optimizations::default(),
                    Executor::Cpu,
                )
            });
            assert!(banded == whole, "{threads} threads on {}", describe(steps));
        }
    }
}

#[test]
#[ignore = "needs an optimised build"]
fn the_processor_and_the_adapter_agree() {
    let ((gpu, _), mut random) = (adapter::open(None).unwrap(), Random(3));
    for (index, steps) in recipes(&mut random, 24).iter().enumerate() {
        let (art, context) = (art(&mut random, [45, 38]), context(index % 4 == 3));
        let on_cpu = draw(
            steps,
            context,
            &art,
            Optimizations::default(),
            Executor::Cpu,
        );
        let on_gpu = gpu
            .guard(|| {
                Ok(draw(
                    steps,
                    context,
                    &art,
                    Optimizations::default(),
                    Executor::Gpu(&gpu),
                ))
            })
            .unwrap();
        let pairs: Vec<_> = on_cpu
            .iter()
            .zip(&on_gpu)
            .flat_map(|(one, other)| one.pixels().zip(other.pixels()))
            .collect();
        let shown = |pixel: &image::Rgba<u8>, channel: usize| {
            u32::from(pixel[channel])
                * if channel < 3 {
                    u32::from(pixel[3])
                } else {
                    255
                }
        };
        let apart = pairs.iter().filter(|(one, other)| {
            (0..4).any(|channel| shown(one, channel).abs_diff(shown(other, channel)) > 2 * 255)
        });
        // A built-in effect compares floats, so a few pixels may lie on a threshold.
        let allowed = if steps[0].effect.is_built_in {
            pairs.len() / 500
        } else {
            0
        };
        let count = apart.count();
        assert!(
            count <= allowed,
            "{count} of {} pixels differ on\n{}",
            pairs.len(),
            describe(steps)
        );
    }
}

#[test]
fn only_what_changes_over_time_is_drawn_again_and_pointwise_steps_are_fused() {
    let steps = vec![
        step("outline", &[]),
        step("dissolve", &[]),
        step("tint", &[]),
        step("adjust", &[]),
    ];
    let prepared = Recipe::new(steps).prepare(context(false)).image;
    let setup = Setup {
        times: TIMES.into(),
        resolution: 1.0,
        ..Setup::default()
    };
    let Ok(graph) = Graph::new(&prepared, &Default::default(), setup) else {
        panic!("the recipe is sound")
    };
    assert_eq!(
        Vec::from_iter(graph.stages.iter().map(|stage| stage.steps.len())),
        [1, 3]
    );
    let versions: Vec<usize> = graph
        .planes
        .iter()
        .map(|plane| plane.versions.len())
        .collect();
    assert!(graph.planes.iter().any(|plane| plane.kind == Kind::Ranks));
    assert_eq!(
        versions.split_last(),
        Some((&TIMES.len(), &vec![1; versions.len() - 1][..]))
    );
}
