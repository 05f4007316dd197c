//! Seeded shaders with branches, loops, calls and gathers, for comparing ways of running them.
//!
//! Every decision is made in integers, so that no pixel lies on a threshold where rounding could tip it.

use std::fmt::Write;

use crate::random::Random;

const START: &str = "struct Params { shift: i32, gain: f32 }
var<private> tally: i32 = 3;
const TABLE = array(5, -2, 7, 1, 0, 9, -4, 3);
fn bump(value: ptr<function, i32>, by: i32) { if (by & 3) == 0 { return; } *value += by & 7; tally += 1; }
fn first_set(bits: i32) -> i32 { for (var bit = 0u; bit < 6u; bit++) { if ((bits >> bit) & 1) == 1 { return i32(bit); } } return -1; }
fn level(at: vec2i) -> i32 { return i32(original(at).a * 255.0 + 0.5); }
fn steps(x: f32) -> vec4f { let step = floor(clamp(x, 1.0, 12.0) * 0.75 - 2.0); return vec4(step * step / 64.0, f32(TABLE[i32(step) & 7] + 4) / 16.0, x / 16.0, 1.0); }
";

struct Writer<'a> {
    random: &'a mut Random,
    /// The planes that the function may read.
    readers: Vec<String>,
    counters: usize,
}

pub fn shader(random: &mut Random) -> String {
    let mut writer = Writer {
        random,
        readers: vec!["source".into(), "original".into()],
        counters: 0,
    };
    let mut text = START.to_owned();
    for pass in 0..writer.random.below(3) {
        let shrink = writer.random.pick(&["", "", " 2", " 3"]);
        let _ = writeln!(
            text,
            "/// @pass{shrink}\nfn pass{pass}(pixel: Pixel) -> vec4f {}",
            writer.body()
        );
        writer.readers.push(format!("pass{pass}_at"));
    }
    let reach = writer.random.below(6);
    let _ = writeln!(
        text,
        "/// @reach {reach}\nfn image(pixel: Pixel) -> vec4f {}",
        writer.body()
    );
    text
}

impl Writer<'_> {
    fn body(&mut self) -> String {
        let variables = "var a = pixel.at.x; var b = level(pixel.at); var c = 2; var slots = array(1, 2, 3, 4); var color = pixel.color;";
        format!(
            "{{\n{variables}\n{}return color;\n}}",
            self.statements(3, false)
        )
    }

    fn statements(&mut self, depth: u32, is_in_loop: bool) -> String {
        (0..1 + self.random.below(3))
            .map(|_| self.statement(depth, is_in_loop) + "\n")
            .collect()
    }

    fn statement(&mut self, depth: u32, is_in_loop: bool) -> String {
        let variable = self.random.pick(&["a", "b", "c", "tally"]);
        match self.random.below(if depth == 0 { 7 } else { 14 }) {
            0 => format!("{variable} = {};", self.whole(2)),
            1 => format!("slots[{} & 3] = {};", self.whole(1), self.whole(1)),
            2 => format!("bump(&c, {});", self.whole(1)),
            3 if is_in_loop => format!(
                "if {} {{ {}; }}",
                self.condition(),
                self.random.pick(&["break", "continue"])
            ),
            4 => format!("if {} {{ return color * 0.75; }}", self.condition()),
            3..7 => format!(
                "color = mix(color, {}, f32({} & 7) / 8.0);",
                self.color(),
                self.whole(1)
            ),
            7 | 8 => {
                let [accept, reject] = [(); 2].map(|()| self.statements(depth - 1, is_in_loop));
                format!("if {} {{\n{accept}}} else {{\n{reject}}}", self.condition())
            }
            9 => {
                let [first, second, other] =
                    [(); 3].map(|()| self.statements(depth - 1, is_in_loop));
                format!(
                    "switch {} & 7 {{ case 0, 3: {{\n{first}}} case 5: {{\n{second}}} default: {{\n{other}}} }}",
                    self.whole(1)
                )
            }
            kind => {
                let (counter, count) = (
                    format!("i{}", self.counters),
                    if kind < 12 {
                        "3".into()
                    } else {
                        format!("({} & 3)", self.whole(1))
                    },
                );
                self.counters += 1;
                let body = self.statements(depth - 1, true);
                self.counters -= 1;
                format!("for (var {counter} = 0; {counter} < {count}; {counter}++) {{\n{body}}}")
            }
        }
    }

    fn condition(&mut self) -> String {
        let (left, comparison) = (self.whole(1), self.random.pick(&["<", "==", ">=", "!="]));
        let simple = format!("({left} & 7) {comparison} ({} & 7)", self.whole(1));
        match self.random.below(4) {
            0 => format!("({simple}) && level(pixel.at) > 100"),
            1 => format!("({simple}) || a > 30"),
            _ => simple,
        }
    }

    fn whole(&mut self, depth: u32) -> String {
        if depth == 0 {
            let leaves = [
                "a",
                "b",
                "c",
                "tally",
                "pixel.at.x",
                "pixel.at.y",
                "pixel.size.x",
                "params.shift",
                "i32(pixel.time * 4.0)",
            ];
            return match self.random.below(4) {
                0 if self.counters > 0 => format!("i{}", self.random.below(self.counters as u32)),
                _ => self.random.pick(&leaves).into(),
            };
        }
        let [left, right] = [(); 2].map(|()| self.whole(depth - 1));
        match self.random.below(10) {
            0 => format!("TABLE[{left} & 7]"),
            1 => format!("slots[{left} & 3]"),
            2 => format!("first_set({left})"),
            3 => format!("level({})", self.place()),
            4 => format!(
                "(({left} & 1023) {} (({right} & 7) + 1))",
                self.random.pick(&["/", "%"])
            ),
            5 => format!("{}({left}, {right})", self.random.pick(&["min", "max"])),
            _ => format!(
                "({left} {} {right})",
                self.random.pick(&["+", "-", "*", "^"])
            ),
        }
    }

    fn place(&mut self) -> String {
        let [x, y] = [(); 2].map(|()| self.random.below(9) as i32 - 4);
        match self.random.below(7) {
            0 => "pixel.size - 1 - pixel.at".into(),
            1 => "pixel.at / 2".into(),
            2 => format!("pixel.at + vec2({} & 7, {y})", self.whole(0)),
            3 => format!("vec2({}, {}) & vec2(31)", self.whole(0), self.whole(0)),
            _ => format!("pixel.at + vec2({x}, {y})"),
        }
    }

    fn color(&mut self) -> String {
        match self.random.below(11) {
            10 => format!("steps(f32({} & 15))", self.whole(1)),
            0 => "vec4(0.25, 0.5, 0.125, 0.5) * params.gain".into(),
            1 => format!("blurred(pixel.at, {})", self.random.pick(&["2.5", "13.0"])),
            2 => "vec4(saturate(1.0 - 0.25 * edge_distance(pixel.at)))".into(),
            _ => {
                let reader = self.random.below(self.readers.len() as u32) as usize;
                format!("{}({})", self.readers[reader].clone(), self.place())
            }
        }
    }
}
