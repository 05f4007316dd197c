//! One effect: its shader, what that declares and does, and its behaviour.

use std::sync::{Arc, OnceLock};

use super::behaviour::{Behaviour, Subject};
use super::built_in::BUILT_IN;
use crate::diagnostic::{Diagnostic, Result, contain_panic};
use crate::shader::{self, Analysis, Param, Reach, Reflection, Usage, Values};

#[derive(Debug)]
pub struct Effect {
    /// A built-in name, or the path of a user's shader.
    pub name: String,
    pub description: String,
    pub params: Vec<Param>,
    pub text: Arc<str>,
    /// The size of `struct Params`, in bytes.
    pub params_size: usize,
    /// The names of the `override` constants that the renderer must set.
    pub overrides: Vec<String>,
    pub behaviour: Behaviour,
    pub is_built_in: bool,
    /// Whether `fn image` moves the art, so that the art's maps must move with it.
    pub moves: bool,
    /// Whether `fn image` draws around the art's shape.
    pub surrounds: bool,
    pub(super) has_image: bool,
    has_surface: bool,
    declared_reach: Option<Reach>,
    /// Left until it is needed, so that a build with nothing to draw parses no built-in function.
    analysis: OnceLock<Analysis>,
}

impl Effect {
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|(name, ..)| *name)
    }

    pub fn built_in(name: &str) -> Option<Arc<Self>> {
        static READ: [OnceLock<Arc<Effect>>; BUILT_IN.len()] = [const { OnceLock::new() }; _];
        let index = Self::built_in_names().position(|known| known == name)?;
        let (name, text, behaviour) = BUILT_IN[index];
        Some(
            READ[index]
                .get_or_init(|| Self::own(name, text, behaviour))
                .clone(),
        )
    }

    /// Starts to read, on other threads, each built-in effect whose name is somewhere in `manifest`. Reading one takes
    /// longer than reading the manifest does.
    pub fn read_ahead(manifest: &str) {
        for name in Self::built_in_names().filter(|name| manifest.contains(name)) {
            rayon::spawn(move || _ = Self::built_in(name));
        }
    }

    /// One of fxbake's own shaders, which the tests have checked.
    pub fn own(name: &str, text: &str, behaviour: Behaviour) -> Arc<Self> {
        // Git may have changed the line ends, and keys must not depend on that.
        let text = text.replace("\r\n", "\n").into();
        let reflection = expect_sound(name, shader::reflect(&text));
        Arc::new(Self::new(name, text, reflection, behaviour))
    }

    /// Checks a user's shader. An error points at a line of `text`.
    pub fn from_shader(path: &str, text: &Arc<str>) -> Result<Arc<Self>> {
        let checked = contain_panic("the shader cannot be compiled", || shader::check(text));
        let (reflection, analysis) = checked.map_err(|error| error.in_file(path))?;
        let is_unset = |name: &&String| {
            !reflection
                .params
                .iter()
                .any(|param| param.name.to_uppercase() == **name)
        };
        if let Some(name) = reflection.overrides.iter().find(is_unset) {
            return Err(Diagnostic::new(format!("`override {name}` has no value"))
                .in_file(path)
                .hint("give it one, or make it a member of `struct Params`"));
        }
        Ok(Arc::new(Self {
            is_built_in: false,
            analysis: analysis.into(),
            ..Self::new(path, text.clone(), reflection, Behaviour::PLAIN)
        }))
    }

    fn new(name: &str, text: Arc<str>, reflection: Reflection, behaviour: Behaviour) -> Self {
        let Reflection {
            description,
            params,
            params_size,
            has_image,
            has_surface,
            reach,
            moves,
            surrounds,
            overrides,
        } = reflection;
        Self {
            name: name.to_owned(),
            is_built_in: true,
            moves,
            surrounds,
            description,
            params,
            text,
            params_size,
            overrides,
            behaviour,
            has_image,
            has_surface,
            declared_reach: reach,
            analysis: OnceLock::new(),
        }
    }

    pub fn analysis(&self) -> &Analysis {
        self.analysis
            .get_or_init(|| expect_sound(&self.name, shader::check(&self.text)).1)
    }

    /// What `fn image` and its passes do.
    pub fn image(&self) -> &Usage {
        &self.analysis().image
    }

    /// What `fn surface` does.
    pub fn surface(&self) -> &Usage {
        &self.analysis().surface
    }

    pub fn works_on(&self, subject: Subject) -> bool {
        match subject {
            Subject::Picture => self.has_image && !self.behaviour.needs_camera,
            Subject::View => true,
            Subject::Texture => self.has_surface && !self.behaviour.needs_camera,
        }
    }

    pub fn works_on_surface(&self) -> bool {
        self.has_surface
    }

    /// Whether `fn surface` may make a solid surface translucent.
    pub fn fades_surface(&self) -> bool {
        !self.behaviour.keeps_opacity && self.surface().writes("alpha")
    }

    /// The pixels by which `fn image` grows the canvas on every side.
    pub fn reach(&self, values: &Values) -> u32 {
        match &self.declared_reach {
            Some(Reach { pixels, params }) => params
                .iter()
                .map(|name| values.extent(name).ceil() as u32)
                .fold(*pixels, u32::saturating_add),
            None => (self.behaviour.reach)(values).ceil() as u32,
        }
    }
}

fn expect_sound<T>(name: &str, result: Result<T>) -> T {
    result.unwrap_or_else(|error| panic!("{}", error.in_file(name).render(false)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_shader_is_valid_and_describes_itself() {
        for effect in Effect::built_in_names().filter_map(Effect::built_in) {
            assert!(effect.image().calls("fx_0_image") || effect.surface().calls("fx_0_surface"));
            assert!(effect.description.ends_with('.'), "{}", effect.name);
            for param in &effect.params {
                assert!(
                    param.description.ends_with('.'),
                    "{}.{}",
                    effect.name,
                    param.name
                );
            }
        }
    }

    #[test]
    fn what_a_shader_does_comes_from_its_code_and_not_its_words() {
        let usage = |body: &str| {
            let text = format!(
                "fn hide(flag: ptr<function, Surface>) {{ (*flag).gone = true; }}\nfn surface(before: Surface) -> Surface {{ var point = before; {body} return point; }}"
            );
            Effect::from_shader("a.wgsl", &text.into()).unwrap()
        };
        let words = usage("let time = 1.0; let alpha = time; point.emission *= alpha;");
        let words = words.surface();
        assert!(!words.reads("time") && !words.writes("alpha") && !words.writes("gone"));
        assert!(words.writes("emission") && !words.sets("emission") && !words.reads("emission"));
        let code = usage("hide(&point); point.color.r = before.time + border(point);");
        let code = code.surface();
        assert!(
            code.writes("gone") && code.sets("color") && code.reads("time") && code.reads("view")
        );
        assert!(usage("point = Surface();").surface().writes("alpha"));
    }
}
