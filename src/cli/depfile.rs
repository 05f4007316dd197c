//! A build's dependencies in the Makefile syntax that Make, Ninja and CMake read.

use std::path::{Path, PathBuf};

use crate::bake::Report;
use crate::diagnostic::{Diagnostic, Result, bail};
use crate::files::{is_blank, replace_files};

/// Fails if a file that is not one of our depfiles is at `path`.
pub fn check_path(path: &Path) -> Result<()> {
    match std::fs::read(path) {
        Ok(bytes) if !is_blank(&bytes) && !str::from_utf8(&bytes).is_ok_and(is_ours) => {
            let error = Diagnostic::new(format!(
                "`--depfile` would overwrite {}, which is not a depfile of fxbake's",
                path.display()
            ));
            Err(error.hint("name another path, or delete that file"))
        }
        _ => Ok(()),
    }
}

fn is_ours(text: &str) -> bool {
    let Some((made, rest)) = text.split_once(": \\\n") else {
        return false;
    };
    let needed = rest.lines().map_while(|line| line.strip_prefix("  "));
    let needed: Vec<_> = needed.map(|word| word.trim_end_matches(" \\")).collect();
    !made.contains('\n') && text == rules(made, &needed)
}

fn rules(made: &str, needed: &[&str]) -> String {
    // A rule without a recipe for each file lets Make go on when one has been deleted.
    let empty_rules: String = needed.iter().map(|word| format!("\n{word}:\n")).collect();
    format!("{made}: \\\n  {}\n{empty_rules}", needed.join(" \\\n  "))
}

/// Folders are listed too, so that a new file starts a build.
pub fn write(path: &Path, target: Option<&Path>, report: &Report) -> Result<()> {
    let needed: Vec<_> = report.dependencies().filter(|path| path.exists()).collect();
    let made: Vec<_> = match target {
        Some(target) => vec![target.to_owned()],
        None => [path.to_owned()]
            .into_iter()
            .chain(report.outputs())
            .collect(),
    };

    let here = std::env::current_dir().unwrap_or_default();
    let word = |(index, path): (usize, &PathBuf)| match path.strip_prefix(&here) {
        // The caller's own spelling of the target is the one that its rule has.
        Ok(inside) if index > 0 => escape(if inside == "" { Path::new(".") } else { inside }),
        _ => escape(path),
    };
    let words = made
        .iter()
        .chain(&needed)
        .enumerate()
        .map(word)
        .collect::<Result<Vec<_>>>()?;
    let (made, needed) = words.split_at(made.len());
    let text = rules(
        &made.join(" "),
        &Vec::from_iter(needed.iter().map(String::as_str)),
    );
    // The build may have just written an output there.
    check_path(path)?;
    let failed = |error| Diagnostic::new(format!("cannot write {}: {error}", path.display()));
    replace_files(&[(path.to_owned(), text.as_bytes())]).map_err(|(_, error)| failed(error))?;
    // The rename has just made its folder newer than it, and that folder may be listed.
    let file = std::fs::File::options().write(true).open(path);
    file.and_then(|file| file.set_modified(std::time::SystemTime::now()))
        .map_err(failed)
}

fn escape(path: &Path) -> Result<String> {
    let text = path
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/");
    let mut word = String::new();
    for (index, letter) in text.char_indices() {
        match letter {
            ':' if cfg!(windows) && index == 1 => {}
            ' ' | '#' | ':' => word.push('\\'),
            '$' => word.push('$'),
            // Make would read the rest of the line as a recipe, a variable or more rules.
            ';' | '=' | '|' | '\\' | '\0'..' ' => {
                bail!("a depfile cannot name {text:?}, because of its {letter:?}")
            }
            _ => {}
        }
        word.push(letter);
    }
    Ok(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_one_word_or_is_refused() {
        assert_eq!(
            escape(Path::new("my art/#1 $(x).png")).unwrap(),
            r"my\ art/\#1\ $$(x).png"
        );
        for name in ["a;b.png", "a\nb.png", "a=b.png"] {
            assert!(escape(Path::new(name)).is_err(), "{name}");
        }
    }
}
