//! Declares a message once, as a Rust type and as the page's TypeScript type.

/// Takes structs under `requests` and `answers`, enums with a `type` tag under `unions`, and plain enums under `words`.
macro_rules! protocol {
    (
        requests { $($(#[doc = $request_doc:literal])* $request:ident $request_fields:tt)* }
        answers { $($(#[doc = $answer_doc:literal])* $answer:ident $answer_fields:tt)* }
        unions { $($(#[doc = $union_doc:literal])* $union:ident {
            $($case:ident $({ $($field:ident: $type:ty),* })?,)*
        })* }
        words { $($(#[doc = $words_doc:literal])* $words:ident { $($(#[doc = $word_doc:literal])* $word:ident,)* })* }
    ) => {
        $(protocol!(@struct [$($request_doc)*] serde::Deserialize, $request $request_fields);)*
        $(protocol!(@struct [$($answer_doc)*] serde::Serialize, $answer $answer_fields);)*
        $(
            $(#[doc = $union_doc])*
            #[derive(Clone, serde::Serialize)]
            #[serde(tag = "type", rename_all = "snake_case")]
            pub enum $union { $($case $({ $($field: $type),* })?,)* }
        )*
        $(
            $(#[doc = $words_doc])*
            #[derive(Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
            #[serde(rename_all = "snake_case")]
            pub enum $words { $($(#[doc = $word_doc])* $word,)* }
        )*

        #[cfg(test)]
        fn declarations() -> Vec<String> {
            use $crate::preview::typescript::text;
            vec![
                $(text::interface(stringify!($request), $request::FIELDS, true),)*
                $(text::interface(stringify!($answer), $answer::FIELDS, false),)*
                $(text::union(stringify!($union), &[
                    $((stringify!($case), &[$($((stringify!($field), stringify!($type))),*)?]),)*
                ]),)*
                $(text::words(stringify!($words), &[$(stringify!($word)),*]),)*
            ]
        }
    };
    (@struct [$($doc:literal)*] $way:path, $name:ident { $($(#[doc = $field_doc:literal])* $field:ident: $type:ty,)* }) => {
        $(#[doc = $doc])*
        #[derive(Clone, $way)]
        pub struct $name { $($(#[doc = $field_doc])* pub $field: $type,)* }

        #[cfg(test)]
        impl $name {
            const FIELDS: &[(&str, &str)] = &[$((stringify!($field), stringify!($type)),)*];
        }
    };
}
pub(super) use protocol;

#[cfg(test)]
pub mod text {
    /// Each name, with its type in Rust.
    type Fields<'a> = &'a [(&'a str, &'a str)];

    /// A request may leave out what is optional.
    pub fn interface(name: &str, fields: Fields, is_request: bool) -> String {
        let line = |(field, rust): &(&str, &str)| {
            let is_optional = is_request && rust.starts_with("Option");
            let mark = if is_optional { "?" } else { "" };
            format!("  {field}{mark}: {};\n", translated(rust))
        };
        let lines: String = fields.iter().map(line).collect();
        format!("export interface {name} {{\n{lines}}}\n")
    }

    pub fn union(name: &str, cases: &[(&str, Fields)]) -> String {
        let field = |(field, rust): &(&str, &str)| format!("; {field}: {}", translated(rust));
        let case = |(case, fields): &(&str, Fields)| {
            let fields: String = fields.iter().map(field).collect();
            format!("\n  | {{ type: {}{fields} }}", word(case))
        };
        let cases: String = cases.iter().map(case).collect();
        format!("export type {name} ={cases};\n")
    }

    pub fn words(name: &str, words: &[&str]) -> String {
        let words = Vec::from_iter(words.iter().copied().map(word));
        format!("export type {name} = {};\n", words.join(" | "))
    }

    /// As serde writes a variant's name.
    fn word(variant: &str) -> String {
        let parts = variant.chars().map(|letter| match letter.is_uppercase() {
            true => format!("_{}", letter.to_lowercase()),
            false => letter.into(),
        });
        format!("\"{}\"", &String::from_iter(parts)[1..])
    }

    fn translated(rust: &str) -> String {
        let rust: String = rust.split_whitespace().collect();
        let inside = |start| rust.strip_prefix(start)?.strip_suffix('>').map(translated);
        match &*rust {
            "String" | "&'staticstr" => "string".into(),
            "bool" => "boolean".into(),
            "usize" | "u64" | "f32" | "f64" => "number".into(),
            "Json" => "any".into(),
            "Address" => "string[]".into(),
            _ if let Some(item) = inside("Option<") => format!("{item} | null"),
            _ if let Some(item) = inside("Vec<") => format!("{item}[]"),
            _ if let Some(item) = inside("BTreeMap<String,") => format!("Record<string, {item}>"),
            _ if let Some((item, _)) = rust[1..].split_once(';') => translated(item) + "[]",
            name => name.into(),
        }
    }
}
