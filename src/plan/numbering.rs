//! Numbered files, such as `walk_1` and `walk_2`, which play as an animation.

use crate::settings::DEFAULT_FPS;

/// A name, cut around its frame number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Numbered<'a> {
    /// What comes before the number and after it. Names that agree in both are one animation.
    pub series: (&'a str, &'a str),
    /// The number of digits and the digits, without leading zeros, which sort as the number does.
    order: Option<(usize, &'a str)>,
    /// In seconds, as GIF splitters put it: `frame_01_delay-0.1s`.
    delay: Option<&'a str>,
}

impl<'a> Numbered<'a> {
    pub fn new(name: &'a str) -> Self {
        let is_decimal = |text: &str| {
            text.parse::<f32>().is_ok_and(f32::is_finite)
                && text.starts_with(|digit: char| digit.is_ascii_digit())
        };
        let cut = |name: &'a str, mark: &str, unit: char| {
            let (rest, value) = name.strip_suffix(unit)?.rsplit_once(mark)?;
            is_decimal(value).then_some((rest, value))
        };
        let (whole, delay) =
            cut(name, "_delay-", 's').map_or((name, None), |(rest, delay)| (rest, Some(delay)));
        let unscaled = cut(whole, "@", 'x').map_or(whole, |(rest, _)| rest);
        let numbered = unscaled.strip_suffix([')', ']']).unwrap_or(unscaled);
        let before = numbered.trim_end_matches(|digit: char| digit.is_ascii_digit());
        if before.len() == numbered.len() {
            return Self {
                series: (name, ""),
                order: None,
                delay: None,
            };
        }
        let digits = numbered[before.len()..].trim_start_matches('0');
        Self {
            series: (before, &whole[numbered.len()..]),
            order: Some((digits.len(), digits)),
            delay,
        }
    }

    pub fn has_number(&self) -> bool {
        self.order.is_some()
    }

    /// How long it shows: as `fps` says, or else as its name does.
    pub fn duration_ms(&self, fps: Option<f32>) -> f32 {
        let named = self.delay.and_then(|delay| delay.parse::<f32>().ok());
        match (fps, named) {
            (None, Some(seconds)) if seconds > 0.0 => seconds * 1000.0,
            _ => 1000.0 / fps.unwrap_or(DEFAULT_FPS),
        }
    }

    /// What its animation is called, best first, without end: `walk`, then `walk_`, `walk__`, ...
    pub fn animation_names(&self, target: &str) -> impl Iterator<Item = String> + use<> {
        let (before, after) = self.series;
        let scale = after.trim_start_matches([')', ']']);
        let before = before.trim_end_matches(['(', '[']);
        let [short, whole] = [before.trim_end_matches(['_', '-', ' ', '.', '/']), before]
            .map(|stem| format!("{}{scale}", if stem.is_empty() { target } else { stem }));
        std::iter::once(short)
            .chain((0..).map(move |count| format!("{whole}{}", "_".repeat(count))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_may_be_followed_by_a_bracket_a_scale_or_a_delay() {
        for (name, animation) in [
            ("walk_02", "walk"),
            ("Jump (2)", "Jump"),
            ("a/idle_2@1.5x", "a/idle@1.5x"),
            ("frame_02_delay-0.1s", "frame"),
            ("2", "target"),
        ] {
            let numbered = Numbered::new(name);
            assert_eq!(numbered.order, Some((1, "2")), "{name}");
            assert_eq!(
                numbered.animation_names("target").next().unwrap(),
                animation
            );
        }
        for name in ["p1_front", "icon@2x", "door (open)"] {
            assert!(!Numbered::new(name).has_number(), "{name}");
        }
    }
}
