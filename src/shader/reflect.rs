//! What an effect's WGSL declares, and whether it is sound.

use std::ops::Range;
use std::sync::Arc;

use wgpu::naga::{AddressSpace, Expression, Function, Handle, Module, Span, TypeInner};

use super::declaration::{self, Doc};
use super::names::{self, Edit};
use super::param::{Kind, Param};
use super::parse::{self, Parsed, own_name};
use super::passes::{self, Pass};
use super::prelude::{PRELUDE, TYPES, WITHOUT_PLANES};
use super::usage::Usage;
use crate::diagnostic::{Diagnostic, Result};

/// What can be told without the bodies of its functions.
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
    /// Whether `fn image` has the tag `@moves`, and whether it has `@surrounds`.
    pub moves: bool,
    pub surrounds: bool,
    /// The names of its `override` constants that have no value of their own.
    pub overrides: Vec<String>,
}

/// What the bodies of its functions do.
#[derive(Debug)]
pub struct Analysis {
    /// Of `fn image` and its passes.
    pub image: Usage,
    pub surface: Usage,
    /// Where `params` means the uniform, and not a local of that name.
    pub(super) params_uses: Vec<Range<usize>>,
    /// The effect and the prelude. The effect's own names are those of a first step.
    pub module: Module,
    pub passes: Vec<Pass>,
    /// The effect's text, followed by the functions that read its passes.
    pub(super) text: String,
    renames: Vec<Edit>,
}

impl Analysis {
    /// The bytes of the effect's `text` that a span of `module` lies on, unless the span lies in the prelude.
    pub fn place(&self, text: &str, span: Span) -> Option<Range<usize>> {
        parse::place(&self.renames, text, span)
    }
}

/// How far the canvas grows, as the `@reach` tag of `fn image` says: a sum of pixels and of parameters.
#[derive(Debug, Default)]
pub struct Reach {
    pub pixels: u32,
    pub params: Vec<String>,
}

const SIGNATURES: &str = "write `fn image(pixel: Pixel) -> vec4f` or `fn surface(point: Surface) -> Surface`; a pass is like `fn image`";

/// Reads the declarations of a shader that is known to be sound. Every build does, so bodies are not parsed.
pub fn reflect(text: &Arc<str>) -> Result<Reflection> {
    let declarations = names::without_bodies(text).into();
    reflection(&Parsed::new(&declarations, &declarations, &TYPES)?)
}

/// Validates a shader and reads all of it. Errors point into `text`.
pub fn check(text: &Arc<str>) -> Result<(Reflection, Analysis)> {
    let passes = passes::find(text)?;
    let completed = format!("{text}\n{}", passes::readers(text, &passes));
    let parsed = Parsed::new(text, &completed, &[&PRELUDE, WITHOUT_PLANES].concat())?;
    let reflection = reflection(&parsed)?;
    check_interface(&parsed, &reflection, &passes)?;
    let (module, info) = (&parsed.module, parsed.validate()?);
    let taking = |argument: &str| {
        let takes = |function: &Function| {
            function
                .arguments
                .iter()
                .any(|known| module.types[known.ty].name.as_deref() == Some(argument))
        };
        let roots = module
            .functions
            .iter()
            .filter(|(_, function)| own_name(&function.name).is_some() && takes(function));
        Usage::of(module, &info, roots.map(|(handle, _)| handle).collect())
    };
    let is_params = |expression: &Expression| matches!(*expression, Expression::GlobalVariable(global) if module.global_variables[global].name.as_deref() == Some("params"));
    let mut params_uses = Vec::new();
    for (_, function) in module.functions.iter() {
        let uses = function
            .expressions
            .iter()
            .filter(|(_, expression)| is_params(expression));
        params_uses.extend(
            uses.filter_map(|(handle, _)| parsed.place(function.expressions.get_span(handle))),
        );
    }
    let analysis = Analysis {
        image: taking("Pixel"),
        surface: taking("Surface"),
        params_uses,
        module: parsed.module,
        passes,
        text: completed,
        renames: parsed.renames,
    };
    Ok((reflection, analysis))
}

fn reflection(parsed: &Parsed) -> Result<Reflection> {
    let Parsed {
        module, docs, text, ..
    } = parsed;
    let description = docs
        .module
        .iter()
        .map(|line| line.trim_matches(['/', '!', '*', ' ']));
    let mut reflection = Reflection {
        description: description.collect::<Vec<_>>().join(" ").trim().to_owned(),
        ..Reflection::default()
    };
    for (handle, declared) in module.types.iter() {
        let (Some("Params"), TypeInner::Struct { members, span }) =
            (own_name(&declared.name), &declared.inner)
        else {
            continue;
        };
        reflection.params_size = *span as usize;
        for (index, member) in members.iter().enumerate() {
            let comment = docs
                .struct_members
                .get(&(handle, index))
                .map_or(&[][..], Vec::as_slice);
            let param = declaration::param(member, &module.types[member.ty], comment);
            let name = member.name.as_deref().unwrap_or_default();
            reflection.params.push(
                param.map_err(|error| error.at(text, parsed.find(&["struct", "Params"], name)))?,
            );
        }
    }
    let unset = module
        .overrides
        .iter()
        .filter(|(_, constant)| constant.init.is_none());
    reflection.overrides = unset
        .filter_map(|(_, constant)| own_name(&constant.name).map(String::from))
        .collect();
    let function = |name| {
        module
            .functions
            .iter()
            .find(|(_, function)| own_name(&function.name) == Some(name))
    };
    reflection.has_surface = function("surface").is_some();
    if let Some((image, _)) = function("image") {
        reflection.has_image = true;
        read_tags(parsed, image, &mut reflection)
            .map_err(|error| error.at(text, parsed.find(&["fn", "image"], "image")))?;
    }
    Ok(reflection)
}

fn check_interface(parsed: &Parsed, reflection: &Reflection, passes: &[Pass]) -> Result<()> {
    let Parsed { module, text, .. } = parsed;
    for (handle, global) in module.global_variables.iter() {
        if global.space != AddressSpace::Private && own_name(&global.name).is_some() {
            let error = parsed.error_at(
                "an effect declares no bindings of its own",
                [module.global_variables.get_span(handle)],
            );
            return Err(
                error.hint("members of `struct Params`, pictures too, are read as `params.name`")
            );
        }
    }
    if let Some(entry) = module.entry_points.first() {
        let name = Some(entry.name.clone());
        let name = own_name(&name).unwrap_or_default();
        return Err(Diagnostic::new("an effect declares no entry points")
            .hint(SIGNATURES)
            .at(text, parsed.find(&["fn", name], name)));
    }
    if !reflection.has_image && !reflection.has_surface {
        return Err(
            Diagnostic::new("there is neither a `fn image` nor a `fn surface`").hint(SIGNATURES),
        );
    }
    let spelling = |handle| match &module.types[handle].inner {
        TypeInner::Vector { size, scalar } => format!("vec{}{:?}", *size as u8, scalar.kind),
        _ => module.types[handle].name.clone().unwrap_or_default(),
    };
    for (_, function) in module.functions.iter() {
        let (name, wanted) = match own_name(&function.name) {
            Some(name @ "image") => (name, ["Pixel", "vec4Float"]),
            Some(name @ "surface") => (name, ["Surface", "Surface"]),
            Some(name) if passes.iter().any(|pass| pass.name == name) => {
                (name, ["Pixel", "vec4Float"])
            }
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
            return Err(error.at(text, parsed.find(&["fn", name], name)));
        }
    }
    Ok(())
}

fn read_tags(parsed: &Parsed, image: Handle<Function>, reflection: &mut Reflection) -> Result<()> {
    let comment = parsed
        .docs
        .functions
        .get(&image)
        .map_or(&[][..], Vec::as_slice);
    let Doc { tags, .. } = Doc::parse(comment, &["reach", "moves", "surrounds"])?;
    reflection.moves = tags.contains_key("moves");
    reflection.surrounds = tags.contains_key("surrounds");
    reflection.reach = tags
        .get("reach")
        .map(|words| reach(words, &mut reflection.params))
        .transpose()?;
    Ok(())
}

/// A parameter that it names is thereby a length in pixels.
fn reach(words: &[String], params: &mut [Param]) -> Result<Reach> {
    let mut reach = Reach::default();
    for term in words.join(" ").split('+').map(str::trim) {
        let is_length = |param: &&mut Param| {
            param.name == term
                && matches!(
                    param.kind,
                    Kind::Number(_) | Kind::Integer(_) | Kind::Vector { .. }
                )
        };
        if let Ok(pixels) = term.parse() {
            reach.pixels = reach.pixels.saturating_add(pixels);
        } else if let Some(param) = params.iter_mut().find(is_length) {
            param.is_length = true;
            reach.params.push(term.into());
        } else {
            let error = Diagnostic::new(
                "`@reach` takes a whole number of pixels or the name of a number in `Params`",
            );
            return Err(error.hint("or a sum of those, such as `@reach radius + offset + 1`"));
        }
    }
    Ok(reach)
}
