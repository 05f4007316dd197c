//! What an effect's WGSL declares, and whether it is sound.

use std::error::Error;
use std::ops::Range;
use std::sync::Arc;

use wgpu::naga::front::wgsl::{Frontend, Options};
use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};
use wgpu::naga::{AddressSpace, DocComments, Module, Span, TypeInner};

use super::declaration::{self, Doc};
use super::{Kind, PRELUDE, Param, TYPES, names};
use crate::diagnostic::{Diagnostic, Result};

#[derive(Debug, Default)]
pub struct Reflection {
    pub description: String,
    pub params: Vec<Param>,
    /// The size of `struct Params`, in bytes.
    pub params_size: usize,
    /// Whether there is a `fn image`.
    pub has_image: bool,
    /// Whether there is a `fn surface`.
    pub has_surface: bool,
    pub reach: Option<Reach>,
    /// The names of its `override` constants.
    pub overrides: Vec<String>,
}

/// How far the canvas grows, as the `@reach` tag of `fn image` says.
#[derive(Debug)]
pub enum Reach {
    Pixels(u32),
    Param(String),
}

const SIGNATURES: &str =
    "write `fn image(pixel: Pixel) -> vec4f` or `fn surface(point: Surface) -> Surface`";

/// Reads the declarations of a shader that is known to be sound. Every build does, so bodies are not parsed.
pub fn reflect(text: &Arc<str>) -> Result<Reflection> {
    Parsed::new(&names::without_bodies(text).into(), TYPES)?.reflection()
}

/// Validates a shader and reads its declarations. Errors point into `text`.
pub fn check(text: &Arc<str>) -> Result<Reflection> {
    let parsed = Parsed::new(text, PRELUDE)?;
    let reflection = parsed.reflection()?;
    parsed.check_interface(&reflection)?;
    parsed.validate()?;
    Ok(reflection)
}

struct Parsed<'a> {
    text: &'a Arc<str>,
    module: Module,
    docs: DocComments,
}

impl<'a> Parsed<'a> {
    fn new(text: &'a Arc<str>, prelude: &str) -> Result<Self> {
        let own = names::declared(text);
        // The effect's own names win, so the prelude can grow without breaking anyone's shader.
        let prelude = names::rename(prelude, |name| {
            own.contains(&name).then(|| format!("prelude_{name}"))
        });
        let binding = match own.contains(&"Params") && !own.contains(&"params") {
            true => "@group(0) @binding(0) var<uniform> params: Params;",
            false => "",
        };
        let options = Options {
            parse_doc_comments: true,
            ..Options::new()
        };
        let whole = format!("{text}\n{binding} const STEP = 0;\n{prelude}");
        let mut module = Frontend::new_with_options(options)
            .parse(&whole)
            .map_err(|error| {
                let mut diagnostic =
                    error_at(text, error.message(), error.labels().map(|(span, _)| span));
                let labels = error
                    .labels()
                    .map(|(_, label)| label)
                    .filter(|label| !error.message().contains(label));
                diagnostic
                    .hints
                    .extend(labels.chain(error.notes()).map(String::from));
                diagnostic
            })?;
        let docs = module
            .doc_comments
            .take()
            .map(|docs| *docs)
            .unwrap_or_default();
        Ok(Self { text, module, docs })
    }

    fn reflection(&self) -> Result<Reflection> {
        let description = self
            .docs
            .module
            .iter()
            .map(|line| line.trim_matches(['/', '!', '*', ' ']));
        let mut reflection = Reflection {
            description: description.collect::<Vec<_>>().join(" ").trim().to_owned(),
            ..Reflection::default()
        };
        for (handle, declared) in self.module.types.iter() {
            let (Some("Params"), TypeInner::Struct { members, span }) =
                (declared.name.as_deref(), &declared.inner)
            else {
                continue;
            };
            reflection.params_size = *span as usize;
            for (index, member) in members.iter().enumerate() {
                let comment = self
                    .docs
                    .struct_members
                    .get(&(handle, index))
                    .map_or(&[][..], Vec::as_slice);
                let param = declaration::param(member, &self.module.types[member.ty], comment);
                let name = member.name.as_deref().unwrap_or_default();
                reflection.params.push(param.map_err(|error| {
                    error.at(self.text, self.find(&["struct", "Params"], name))
                })?);
            }
        }
        let overrides = &self.module.overrides;
        let own = overrides
            .iter()
            .filter(|&(handle, _)| within(self.text, overrides.get_span(handle)).is_some());
        reflection.overrides = own
            .filter_map(|(_, constant)| constant.name.clone())
            .collect();
        for (handle, function) in self.module.functions.iter() {
            reflection.has_surface |= function.name.as_deref() == Some("surface");
            if function.name.as_deref() == Some("image") {
                reflection.has_image = true;
                let comment = self
                    .docs
                    .functions
                    .get(&handle)
                    .map_or(&[][..], Vec::as_slice);
                reflection.reach = reach(comment, &reflection.params)
                    .map_err(|error| error.at(self.text, self.find(&["fn", "image"], "image")))?;
            }
        }
        Ok(reflection)
    }

    /// The first `word` at or after the two words of `declaration`.
    fn find(&self, declaration: &[&str; 2], word: &str) -> Range<usize> {
        let spans = names::tokens(self.text);
        let words: Vec<&str> = spans.iter().map(|span| &self.text[span.clone()]).collect();
        let start = words
            .windows(2)
            .position(|pair| pair == declaration)
            .unwrap_or(0);
        (start..words.len())
            .find(|&index| words[index] == word)
            .map_or(0..0, |index| spans[index].clone())
    }

    fn check_interface(&self, reflection: &Reflection) -> Result<()> {
        for (handle, global) in self.module.global_variables.iter() {
            let span = self.module.global_variables.get_span(handle);
            if global.space != AddressSpace::Private && within(self.text, span).is_some() {
                return Err(error_at(
                    self.text,
                    "an effect declares no bindings of its own",
                    [span],
                )
                .hint("members of `struct Params`, pictures too, are read as `params.name`"));
            }
        }
        if let Some(entry) = self.module.entry_points.first() {
            let error = Diagnostic::new("an effect declares no entry points").hint(SIGNATURES);
            return Err(error.at(self.text, self.find(&["fn", &entry.name], &entry.name)));
        }
        if !reflection.has_image && !reflection.has_surface {
            return Err(
                Diagnostic::new("there is neither a `fn image` nor a `fn surface`")
                    .hint(SIGNATURES),
            );
        }
        let types = &self.module.types;
        let spelling = |handle| match &types[handle].inner {
            TypeInner::Vector { size, scalar } => format!("vec{}{:?}", *size as u8, scalar.kind),
            _ => types[handle].name.clone().unwrap_or_default(),
        };
        for (_, function) in self.module.functions.iter() {
            let (name, wanted) = match function.name.as_deref() {
                Some(name @ "image") => (name, ["Pixel", "vec4Float"]),
                Some(name @ "surface") => (name, ["Surface", "Surface"]),
                _ => continue,
            };
            let arguments = function.arguments.iter().map(|argument| argument.ty);
            if !arguments
                .chain(function.result.as_ref().map(|result| result.ty))
                .map(spelling)
                .eq(wanted)
            {
                let error =
                    Diagnostic::new(format!("`{name}` has the wrong signature")).hint(SIGNATURES);
                return Err(error.at(self.text, self.find(&["fn", name], name)));
            }
        }
        Ok(())
    }

    fn validate(&self) -> Result<()> {
        let mut validator = Validator::new(ValidationFlags::all(), Capabilities::empty());
        let Err(error) = validator.validate(&self.module) else {
            return Ok(());
        };
        // The innermost cause and the narrowest span say the most.
        let causes = std::iter::successors(Some(error.as_inner() as &dyn Error), |&cause| {
            cause.source()
        });
        let mut spans: Vec<Span> = error.spans().map(|(span, _)| *span).collect();
        spans.reverse();
        Err(error_at(
            self.text,
            &causes.last().map(ToString::to_string).unwrap_or_default(),
            spans,
        ))
    }
}

fn reach(comment: &[String], params: &[Param]) -> Result<Option<Reach>> {
    let Some(words) = Doc::parse(comment, &["reach"])?.tags.remove("reach") else {
        return Ok(None);
    };
    let word = words.join(" ");
    let is_length = |param: &Param| {
        param.name == word && matches!(param.kind, Kind::Number(_) | Kind::Integer(_))
    };
    match word.parse() {
        Ok(pixels) => Ok(Some(Reach::Pixels(pixels))),
        Err(_) if params.iter().any(is_length) => Ok(Some(Reach::Param(word))),
        Err(_) => Err(Diagnostic::new(
            "`@reach` takes a whole number of pixels or the name of a number in `Params`",
        )),
    }
}

fn within(text: &str, span: Span) -> Option<Range<usize>> {
    span.to_range().filter(|range| range.start < text.len())
}

/// Points at the first span in the effect's own text. An unclosed bracket is only noticed past its end.
fn error_at(text: &Arc<str>, message: &str, spans: impl IntoIterator<Item = Span>) -> Diagnostic {
    let end = text.trim_end().len();
    let span = spans.into_iter().find_map(|span| within(text, span));
    Diagnostic::new(message).at(text, span.unwrap_or(end.saturating_sub(1)..end))
}
