//! The steps that a game plays, as GLSL in the part of that language which Godot's shaders share, and HLSL has other words for.
//!
//! Each effect's maths is in a file of `shaders`. This file writes the calls, which each engine's wrapper puts in its own entry point.

use crate::effects::{RAY_STEP, Runtime, Step, Surface};
use crate::pixels::Color;
use crate::shader::{Kind, Value, Values};

pub struct Program {
    pub uniforms: Vec<Uniform>,
    /// Each with a name, so that two shaders in one Unity graph can tell that they share it.
    pub functions: Vec<(&'static str, &'static str)>,
    /// Statements. They read `runtime_map`, `uv` and the uniforms, and call the wrapper's `fx_color` to take a colour into linear light.
    ///
    /// A sprite's statements also read `texel`, and change the premultiplied `color`.
    /// A model's change `color`, `light` and `rough`, and set `bare` and `left`. They declare `opened`, which is 1 once the inside shows.
    pub body: String,
}

pub struct Uniform {
    /// `<effect>_<parameter>`
    pub name: String,
    pub description: &'static str,
    pub start: Start,
    /// Set where pixel art has another default.
    pub pixel_art_start: Option<Start>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    Number { value: f32, range: [f32; 2] },
    Color(Color),
}

macro_rules! function {
    ($name:literal) => {
        ($name, include_str!(concat!("shaders/", $name, ".glsl")))
    };
}

/// A number as every one of the languages reads it.
pub fn literal(number: f32) -> String {
    format!("{:?}", (f64::from(number) * 1e4).round() / 1e4 + 0.0)
}

impl Start {
    /// One number, or a colour's four with commas between.
    pub fn numbers(self) -> String {
        match self {
            Self::Number { value, .. } => literal(value),
            Self::Color(Color(channels)) => channels.map(literal).join(", "),
        }
    }
}

impl Program {
    pub fn new(runtime: &Runtime, surface: Surface) -> Self {
        let write = |is_pixel_art| {
            let mut writer = Writer {
                runtime,
                program: Self {
                    uniforms: Vec::new(),
                    functions: vec![function!("common")],
                    body: String::new(),
                },
            };
            match surface {
                Surface::Sprite => writer.sprite(&runtime.on_sprites(is_pixel_art)),
                Surface::Model => writer.model(&runtime.on_models()),
            }
            writer.program
        };
        let mut program = write(false);
        for other in write(true).uniforms {
            let differs = |own: &&mut Uniform| own.name == other.name && own.start != other.start;
            if let Some(own) = program.uniforms.iter_mut().find(differs) {
                own.pixel_art_start = Some(other.start);
            }
        }
        program
    }

    pub fn all_functions(&self) -> String {
        let texts = Vec::from_iter(self.functions.iter().map(|(_, text)| *text));
        super::with_unix_line_ends(&texts.join("\n"))
    }
}

struct Writer<'a> {
    runtime: &'a Runtime,
    program: Program,
}

impl Writer<'_> {
    fn uses(&mut self, function: (&'static str, &'static str)) {
        if !self.program.functions.contains(&function) {
            self.program.functions.push(function);
        }
    }

    fn write(&mut self, lines: &str) {
        for line in lines.lines() {
            let indent = if line.is_empty() { "" } else { "\t" };
            self.program.body += &format!("{indent}{line}\n");
        }
    }

    fn declare(&mut self, name: String, description: &'static str, start: Start) {
        self.program.uniforms.push(Uniform {
            name,
            description,
            start,
            pixel_art_start: None,
        });
    }

    /// Declares a uniform for each of a step's parameters that are named, each with its description.
    fn parameters(&mut self, step: &Step, parameters: &[(&str, &'static str)]) {
        let values = step.at(0.0);
        for &(name, description) in parameters {
            let param = step.effect.params.iter().find(|param| param.name == name);
            let start = match (param.map(|param| &param.kind), values.get(name)) {
                (_, Some(Value::Color(color))) => Start::Color(*color),
                (Some(Kind::Number(bounds)), _) => {
                    let (value, [least, most]) =
                        (values.number(name), bounds.slider.map(|end| end as f32));
                    // The map has room for no wider a stroke or halo than the listed one.
                    let range = match matches!(name, "width" | "softness" | "radius") {
                        true => [0.0, value],
                        false => [least.min(value), most.max(value)],
                    };
                    Start::Number { value, range }
                }
                _ => unreachable!("{name} is a number or a colour"),
            };
            self.declare(format!("{}_{name}", step.effect.name), description, start);
        }
    }

    fn sprite(&mut self, steps: &[Step]) {
        self.write(
            "// Pixel art reads the middle of a texel. `pixel` is a pixel of the screen, in texels.
float pixel = mix(max(0.7071 * length(fwidth(uv / texel)), 1.0), 1.0, runtime_pixel_art);
uv = mix(uv, (floor(uv / texel) + 0.5) * texel, runtime_pixel_art);
vec3 stored = textureLod(runtime_map, uv, 0.0).rgb;",
        );
        if self.runtime.shape_step().is_some() {
            self.uses(function!("distance"));
            self.write(&format!(
                "float from_edge = fx_edge_distance(stored.g, {} * runtime_resolution + 3.0, runtime_pixel_art);",
                literal(self.runtime.distance_range())
            ));
        }
        for step in steps {
            self.write(&format!("\n// {}", step.effect.name));
            match &*step.effect.name {
                "dissolve" => self.sprite_dissolve(step),
                "outline" => self.outline(step),
                "glow" => self.glow(step),
                "fill" => self.fill(step),
                _ => self.adjust(step),
            }
        }
    }

    /// Writes the call of a function that takes the colour and then `arguments`.
    fn apply(&mut self, step: &Step, function: &str, arguments: &str) {
        self.write(&match (&step.selection, step.effect.surrounds) {
            (None, _) => format!("color = {function}(color, {arguments});"),
            (_, false) => format!("color = mix(color, {function}(color, {arguments}), stored.b);"),
            (_, true) => format!(
                "color = fx_surround(color, stored.b, {function}(color * stored.b, {arguments}));"
            ),
        });
    }

    fn fill(&mut self, step: &Step) {
        self.uses(function!("fill"));
        let parameters = [
            ("amount", "How far the art turns into `fill_color`."),
            ("color", "What the art turns into."),
        ];
        self.parameters(step, &parameters);
        self.apply(step, "fx_fill", "fx_color(fill_color), fill_amount");
    }

    fn adjust(&mut self, step: &Step) {
        self.uses(function!("adjust"));
        let parameters = [
            ("hue", "Degrees around the colour wheel."),
            ("saturation", "0 is grey, and 1 changes nothing."),
            ("brightness", "Multiplies the sRGB values."),
            ("contrast", "Spreads the sRGB values around mid grey."),
        ];
        self.parameters(step, &parameters);
        let arguments = "adjust_hue, adjust_saturation, adjust_brightness, adjust_contrast";
        self.apply(step, "fx_adjust", arguments);
    }

    /// A length that the game sets, in texels, and no more than the map has room for.
    fn length(step: &Step, name: &str) -> String {
        let most = literal(step.at(0.0).number(name));
        let uniform = format!("{}_{name}", step.effect.name);
        format!("fx_texels(clamp({uniform}, 0.0, {most}), runtime_resolution)")
    }

    fn outline(&mut self, step: &Step) {
        self.uses(function!("outline"));
        let values = step.at(0.0);
        let parameters = [
            ("width", "In pixels, up to the width that was baked for."),
            ("color", "The stroke's colour."),
            ("softness", "Pixels over which the stroke fades out."),
        ];
        let is_soft = values.number("softness") > 0.0;
        self.parameters(step, &parameters[..2 + usize::from(is_soft)]);
        let width = Self::length(step, "width");
        self.write(&format!(
            "float stroke = fx_snap({width}, runtime_pixel_art);"
        ));
        if is_soft {
            self.write(&format!("float fade = {};", Self::length(step, "softness")));
        }
        let fade = if is_soft { "fade" } else { "0.0" };
        let (outer, softness) = match () {
            _ if values.is("position", "inside") => ("0.0", format!("0.0, {fade}")),
            _ if values.is("position", "center") => (
                "fx_snap(0.5 * stroke, runtime_pixel_art)",
                format!("{fade}, {fade}"),
            ),
            _ => ("stroke", format!("{fade}, 0.0")),
        };
        self.write(&format!("float outside = {outer};"));
        let art = literal(f32::from(values.get("only") != Some(&Value::Toggle(true))));
        let arguments = format!(
            "from_edge, vec2(outside, stroke - outside), vec2({softness}), fx_color(outline_color), {art}, pixel, runtime_pixel_art"
        );
        self.apply(step, "fx_outline", &arguments);
    }

    fn glow(&mut self, step: &Step) {
        self.uses(function!("glow"));
        let parameters = [
            ("intensity", "The halo's strength. 0 hides it."),
            ("radius", "In pixels, up to the radius that was baked for."),
            ("color", "The halo's colour."),
        ];
        self.parameters(step, &parameters);
        self.write(&format!("float halo = {};", Self::length(step, "radius")));
        let function = match step.at(0.0).is("position", "inside") {
            true => "fx_glow_inside",
            false => "fx_glow_outside",
        };
        let start = match self.runtime.glows_around_outline() {
            true => "from_edge - outside",
            false => "from_edge",
        };
        let arguments =
            format!("{start}, halo, fx_color(glow_color), glow_intensity, runtime_pixel_art");
        self.apply(step, function, &arguments);
    }

    /// Declares a dissolve's uniforms. Gives the statements that find `edge`, the edge's colour at `along`.
    fn burn(&mut self, step: &Step, pixel_art: &str) -> String {
        self.uses(function!("dissolve"));
        let values = step.at(0.0);
        let width = match values.get("edge") {
            Some(_) => ("edge", "The share of what is visible that is edge."),
            None => ("edge_width", "The edge's width in pixels."),
        };
        let parameters = [
            ("amount", "0 is whole, and 1 is gone."),
            width,
            ("edge_intensity", "The edge's brightness."),
            ("char", "How dark the band behind the edge is."),
        ];
        self.parameters(step, &parameters);
        let (stops, mut text) = (stops(&values), String::new());
        for (index, &stop) in stops.iter().enumerate() {
            if index == 0 {
                let description = "The edge's colour at the cut.";
                self.declare(
                    "dissolve_edge_color".into(),
                    description,
                    Start::Color(stop),
                );
                text += "\tvec4 edge = fx_color(dissolve_edge_color);\n";
                continue;
            }
            let name = format!("dissolve_edge_color_{}", index + 1);
            let [index, count] = [index, stops.len()].map(|number| literal(number as f32));
            text += &format!(
                "\tedge = fx_next_stop(edge, fx_color({name}), {index}, {count}, along, {pixel_art});\n"
            );
            self.declare(name, "The next colour inwards.", Start::Color(stop));
        }
        text
    }

    fn sprite_dissolve(&mut self, step: &Step) {
        let (ramp, values) = (self.burn(step, "runtime_pixel_art"), step.at(0.0));
        let has_blocks = values.is("edge_style", "pixel");
        let place = match has_blocks {
            true => "textureLod(runtime_map, (floor(uv / texel) + 0.5) * texel, 0.0).r",
            false => "stored.r",
        };
        let measure = if values.get("edge").is_some() {
            "\tfloat along = (place - dissolve_amount) / max(dissolve_edge, 0.00001);
	float lit = step(along, 1.0);"
                .into()
        } else {
            self.uses(function!("ring"));
            format!(
                "\t// Rays look for the cut, as far as the scorched band reaches. Each stops at a gap between frames.
	float side = mix(1.0, max(floor(runtime_resolution), 1.0), runtime_pixel_art);
	float width = max(fx_snap(fx_texels(min(dissolve_edge_width, 64.0), runtime_resolution) / side, runtime_pixel_art), 0.001);
	float reach = fx_snap(2.75 * width, runtime_pixel_art);
	float stride = mix(reach / ceil(reach / ({} * max(runtime_resolution, 1.0))), 1.0, runtime_pixel_art);
	float away = fx_to_cut(0.0, 0.0, place, place, dissolve_amount, width, runtime_pixel_art);
	for (float ray = 0.0; ray < 16.0; ray += 1.0 + runtime_pixel_art) {{
		float last = place;
		for (float gone = stride; gone < min(away, reach - 0.01) + stride; gone += stride) {{
			float next = textureLod(runtime_map, uv + fx_ring(ray, gone, runtime_pixel_art) * side * texel, 0.0).r;
			if (next > 0.998) {{
				break;
			}}
			away = min(away, fx_to_cut(gone, stride, last, next, dissolve_amount, width, runtime_pixel_art));
			last = next;
		}}
	}}
	float along = away / width;
	float lit = fx_lit(along, pixel / width);",
                literal(RAY_STEP)
            )
        };
        let (span, sparkle) = match has_blocks {
            true => ("0.0", " * step(fract(place * 157.6), 0.5)"),
            false => ("span * (1.0 - runtime_pixel_art)", ""),
        };
        let result = match step.selection {
            Some(_) => "mix(color, burnt, stored.b)",
            None => "burnt",
        };
        self.write(&format!(
            "if (dissolve_amount > 0.0) {{
	float place = {place};
	float span = max(0.8 * fwidth(place), 0.002);
{measure}
{ramp}	vec3 rgb = fx_scorch(color.rgb, color.a, along, dissolve_char * fx_unit(25.0 * dissolve_amount));
	rgb = mix(rgb, edge.rgb * dissolve_edge_intensity * color.a, lit * edge.a{sparkle});
	vec4 burnt = vec4(rgb, color.a) * fx_left(place, {span}, dissolve_amount);
	color = {result};
}}"
        ));
    }

    fn model(&mut self, steps: &[Step]) {
        self.write(
            "vec3 stored = textureLod(runtime_map, uv, 0.0).rgb;
vec3 spans = fwidth(stored);
float opened = 0.0;
bare = 1.0;
left = 1.0;",
        );
        for step in steps {
            self.write(&format!("\n// {}", step.effect.name));
            match &*step.effect.name {
                "dissolve" => self.model_dissolve(step),
                _ => self.snow(step),
            }
        }
    }

    fn snow(&mut self, step: &Step) {
        self.uses(function!("snow"));
        let parameters = [
            ("amount", "0 is bare, and 1 is all of the snow."),
            ("color", "The snow's colour."),
            ("roughness", "The snow's roughness."),
        ];
        self.parameters(step, &parameters);
        self.write(
            "vec2 snow = fx_snow(stored.g, spans.g, snow_amount);
bare = 1.0 - snow.x * snow_color.a;
color = mix(fx_snow_color(fx_color(snow_color).rgb, snow.y), color, bare);
rough = mix(snow_roughness, rough, bare);
light *= bare;",
        );
    }

    fn model_dissolve(&mut self, step: &Step) {
        let ramp = self.burn(step, "0.0");
        let listed = self.runtime.step("dissolve").map(|step| &step.values);
        let (remark, evenness) = match listed.is_some_and(|values| values.contains_key("edge")) {
            true => ("", ""),
            false => (
                "\t// Places change slowly near their two ends, where a share of them would be a wide edge.\n",
                " * pow(max(4.0 * stored.r * (1.0 - stored.r), 0.02), 0.75)",
            ),
        };
        self.write(&format!(
            "if (dissolve_amount > 0.0) {{
{remark}	float width = max(dissolve_edge{evenness}, 0.00001);
	float along = (stored.r - dissolve_amount) / width;
{ramp}	float lit = fx_lit(along, max(spans.r / width, 0.1)) * edge.a * stored.b;
	color = fx_scorch(color, 1.0, along, dissolve_char * fx_unit(25.0 * dissolve_amount) * stored.b) * (1.0 - lit);
	light = mix(light, edge.rgb * dissolve_edge_intensity, lit);
	rough = mix(rough, 1.0, lit);
	bare *= 1.0 - lit;
	opened = step(0.5, stored.b);
	left = 1.0 - opened * (1.0 - fx_left(stored.r, 0.0, dissolve_amount));
}}"
        ));
    }
}

fn stops(values: &Values) -> Vec<Color> {
    match values.get("edge_color") {
        Some(Value::Stops(stops)) => stops.clone(),
        Some(Value::Color(color)) => vec![*color],
        _ => unreachable!("the plan refuses a picture"),
    }
}
