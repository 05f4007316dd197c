//! The effects, and recipes of them, as plain data.

mod behaviour;
mod bloom;
mod dissolve;
mod ink;
mod outline;
mod recipe;
mod snow;

use std::sync::{Arc, OnceLock};

use behaviour::Form;
pub use behaviour::{Behaviour, Pass};
pub use recipe::{Recipe, Step, Subject};

use crate::diagnostic::{Result, contain_panic};
use crate::shader::{self, Param, Reach, Reflection, Values};

const GLASS: Behaviour = Behaviour {
    shows_inside: true,
    is_translucent: true,
    ..LIGHTING
};
const LIGHTING: Behaviour = Behaviour {
    needs_camera: true,
    ..Behaviour::PLAIN
};
const TINT: Behaviour = Behaviour {
    form_on_meshes: Form::ImageIfLast,
    is_translucent: true,
    is_even: true,
    ..Behaviour::PLAIN
};

const BUILT_IN: [(&str, &str, Behaviour); 10] = [
    ("outline", include_str!("outline.wgsl"), outline::BEHAVIOUR),
    (
        "dissolve",
        include_str!("dissolve.wgsl"),
        dissolve::BEHAVIOUR,
    ),
    ("snow", include_str!("snow.wgsl"), snow::BEHAVIOUR),
    ("ink", include_str!("ink.wgsl"), ink::BEHAVIOUR),
    ("glass", include_str!("glass.wgsl"), GLASS),
    ("rim", include_str!("rim.wgsl"), LIGHTING),
    ("toon", include_str!("toon.wgsl"), LIGHTING),
    ("tint", include_str!("tint.wgsl"), TINT),
    ("bloom", include_str!("bloom.wgsl"), bloom::BEHAVIOUR),
    ("vignette", include_str!("vignette.wgsl"), Behaviour::PLAIN),
];

#[derive(Debug)]
pub struct Effect {
    /// A built-in name, or the path of a studio's shader.
    pub name: String,
    pub description: String,
    pub params: Vec<Param>,
    pub text: Arc<str>,
    /// The size of `struct Params`, in bytes.
    pub params_size: usize,
    /// The names of its `override` constants.
    pub overrides: Vec<String>,
    pub behaviour: Behaviour,
    /// Whether it comes from a studio's own file.
    pub is_studios: bool,
    has_image: bool,
    has_surface: bool,
    declared_reach: Option<Reach>,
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

    /// One of fxbake's own shaders, which the tests have checked.
    pub fn own(name: &str, text: &str, behaviour: Behaviour) -> Arc<Self> {
        // Git may have changed the line ends, and keys must not depend on that.
        let text = text.replace("\r\n", "\n").into();
        let reflection = shader::reflect(&text)
            .unwrap_or_else(|error| panic!("{}", error.in_file(name).render(false)));
        Arc::new(Self::new(name, text, reflection, behaviour))
    }

    /// Checks a studio's shader. An error points at a line of `text`.
    pub fn from_shader(path: &str, text: &Arc<str>) -> Result<Arc<Self>> {
        let checked = contain_panic("the shader cannot be compiled", || shader::check(text));
        let reflection = checked.map_err(|error| error.in_file(path))?;
        let mentions = |word| shader::mentions(text, word);
        let behaviour = Behaviour {
            reads_time: mentions("time"),
            shows_inside: mentions("culled"),
            is_translucent: reflection.has_image || mentions("alpha"),
            cuts_holes: mentions("gone"),
            ..Behaviour::PLAIN
        };
        Ok(Arc::new(Self {
            is_studios: true,
            ..Self::new(path, text.clone(), reflection, behaviour)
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
            overrides,
        } = reflection;
        let name = name.to_owned();
        Self {
            name,
            is_studios: false,
            description,
            params,
            text,
            params_size,
            overrides,
            behaviour,
            has_image,
            has_surface,
            declared_reach: reach,
        }
    }

    pub fn works_on(&self, subject: Subject) -> bool {
        match subject {
            Subject::Picture => self.has_image && !self.behaviour.needs_camera,
            Subject::View => true,
            Subject::Texture => self.has_surface && !self.behaviour.needs_camera,
        }
    }

    /// The pixels by which `fn image` grows the canvas on every side.
    pub fn reach(&self, values: &Values) -> u32 {
        match &self.declared_reach {
            Some(Reach::Pixels(pixels)) => *pixels,
            Some(Reach::Param(name)) => values.number(name).abs().ceil() as u32,
            None => (self.behaviour.reach)(values).ceil() as u32,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_shader_is_valid_and_describes_itself() {
        for (name, text, _) in BUILT_IN {
            let effect = Effect::from_shader(name, &text.into())
                .unwrap_or_else(|error| panic!("{}", error.render(false)));
            assert!(effect.description.ends_with('.'), "{name}");
            for param in &effect.params {
                assert!(param.description.ends_with('.'), "{name}.{}", param.name);
            }
        }
    }
}
