//! Brings a manifest's text to new values through `toml_edit`, with its layout and comments kept.

use serde_json::{Map, Value as Json};
use toml_edit::{
    Array, ArrayOfTables, Decor, DocumentMut, InlineTable, Item, Key, RawString, Table, Value,
};

use super::address::{Start, align, items};
use super::literal;

type Fields = Map<String, Json>;

/// Stands for a backslash, since we allow Windows paths in double quotes and TOML does not.
const BACKSLASH: &str = "\u{fdd0}";

/// A new list of tables that is longer than this is not written on one line.
const LONGEST_LIST: usize = 100;

/// `text`, which says `old`, changed to say `new`.
pub fn rewritten(text: &str, old: &Json, new: &Json) -> Option<String> {
    let body = text.trim_start_matches('\u{feff}');
    let masked = body.replace("\r\n", "\n").replace('\\', BACKSLASH);
    let pair = BACKSLASH.repeat(2);
    let escaped_quotes = masked
        .split(&pair)
        .map(|part| part.replace(&format!("{BACKSLASH}\""), "\\\""));
    let mut document: DocumentMut = Vec::from_iter(escaped_quotes).join(&pair).parse().ok()?;
    let (mut old, new) = (old.as_object()?.clone(), new.as_object()?);
    for (key, _) in new.iter().filter(|(_, value)| value.is_object()) {
        if !old.contains_key(key) {
            // The first target of its kind, whose heading names the kind too.
            let mut family = Table::new();
            family.set_implicit(true);
            document.insert(key, Item::Table(family));
            old.insert(key.clone(), Fields::new().into());
        }
    }
    let headings = preambles_of_removed_targets(&document, new);
    update_table(document.as_table_mut(), &old, new, &mut Vec::new())?;
    for (position, preamble) in headings {
        keep_preamble(&mut document, position, &preamble);
    }

    // `toml_edit` writes no byte order mark, and ends every line with LF.
    let mut edited = document.to_string().replace(BACKSLASH, "\\");
    if !body.ends_with('\n') {
        edited.truncate(edited.trim_end_matches('\n').len());
    }
    if body.contains("\r\n") {
        edited = edited.replace('\n', "\r\n");
    }
    Some(text[..text.len() - body.len()].to_owned() + &edited)
}

/// Whether it is, or holds, a step or a target. The comments of those go with them, where a setting's stay.
fn owns_comments(json: &Json) -> bool {
    match json {
        Json::Array(items) => items.iter().any(owns_comments),
        Json::Object(fields) => {
            ["effect", "recipe", "input"]
                .iter()
                .any(|key| fields.contains_key(*key))
                || fields.values().any(owns_comments)
        }
        _ => false,
    }
}

/// What stands above a key or a heading but is parted from it by a blank line, and so is not about it.
fn preamble(decor: &Decor) -> &str {
    let above = text(decor.prefix());
    above.rfind("\n\n").map_or("", |end| &above[..end + 2])
}

fn preambles_of_removed_targets(root: &Table, new: &Fields) -> Vec<(Option<isize>, String)> {
    let mut all = Vec::new();
    for (family, targets) in root
        .iter()
        .filter_map(|(key, item)| Some((key, item.as_table()?)))
    {
        let is_removed = |name: &str| {
            new.get(family)
                .and_then(|targets| targets.get(name))
                .is_none()
        };
        let removed = targets.iter().filter(|(name, _)| is_removed(name));
        let tables = removed
            .filter_map(|(_, item)| item.as_table().filter(|table| table.contains_key("input")));
        all.extend(tables.map(|table| (table.position(), preamble(table.decor()).to_owned())));
    }
    all.retain(|(_, preamble)| preamble.contains('#'));
    all
}

/// Puts it above the first heading after `position`.
fn keep_preamble(document: &mut DocumentMut, position: Option<isize>, preamble: &str) {
    let mut later = Vec::new();
    each_table(document.as_table_mut(), &mut |table| {
        later.extend(table.position().filter(|&own| Some(own) > position))
    });
    let Some(next) = later.into_iter().min() else {
        let end = format!(
            "{}\n{}",
            preamble.trim_end(),
            text(Some(document.trailing()))
        );
        return document.set_trailing(end);
    };
    each_table(document.as_table_mut(), &mut |table| {
        if table.position() == Some(next) {
            let above = format!(
                "{preamble}{}",
                text(table.decor().prefix()).trim_start_matches('\n')
            );
            table.decor_mut().set_prefix(above);
        }
    });
}

fn fresh(json: &Json) -> Option<Value> {
    let mut value = literal::toml(json).parse().ok()?;
    unfold(&mut value);
    Some(value)
}

/// Gives each step of a long recipe a line of its own.
fn unfold(value: &mut Value) {
    match value {
        Value::Array(steps)
            if steps.iter().all(Value::is_inline_table)
                && steps.to_string().len() > LONGEST_LIST =>
        {
            steps
                .iter_mut()
                .for_each(|step| *step.decor_mut() = Decor::new("\n  ", ""));
            steps.set_trailing_comma(true);
            steps.set_trailing("\n");
        }
        Value::InlineTable(table) => table.iter_mut().for_each(|(_, field)| unfold(field)),
        _ => {}
    }
}

/// Here and below, `gone` collects the comments that went with what they were about.
fn update_item(item: &mut Item, old: &Json, new: &Json, gone: &mut Vec<String>) -> Option<()> {
    let are_tables = new
        .as_array()
        .is_some_and(|new| !new.is_empty() && new.iter().all(Json::is_object));
    match (&mut *item, old, new) {
        _ if old == new => Some(()),
        (Item::Value(value), ..) => update_value(value, old, new, gone),
        (Item::Table(table), Json::Object(old), Json::Object(new)) => {
            update_table(table, old, new, gone)
        }
        (Item::ArrayOfTables(tables), ..) if are_tables => {
            update_tables(tables, items(old), items(new), gone)
        }
        (Item::Table(table), ..) if are_tables && !table.is_dotted() => {
            *item = Item::ArrayOfTables(ArrayOfTables::from_iter([std::mem::take(table)]));
            update_tables(item.as_array_of_tables_mut()?, items(old), items(new), gone)
        }
        _ => {
            *item = Item::Value(fresh(new)?);
            Some(())
        }
    }
}

fn update_table(
    table: &mut Table,
    old: &Fields,
    new: &Fields,
    gone: &mut Vec<String>,
) -> Option<()> {
    for (key, before) in old
        .iter()
        .filter(|(key, value)| new.get(*key) != Some(value))
    {
        let comments_of = |table: &Table| {
            table
                .get_key_value(key)
                .map(|(key, item)| field_comments(key, item))
                .unwrap_or_default()
        };
        let (place, comments) = (
            table.iter().position(|(name, _)| name == key)?,
            comments_of(table),
        );
        let was_value = table[key].is_value();
        let earlier = gone.len();
        match new.get(key) {
            Some(after) => update_item(&mut table[key], before, after, gone)?,
            None => {
                let (key, _) = table.remove_entry(key)?;
                if owns_comments(before) {
                    let apart = RawString::from(preamble(key.leaf_decor()));
                    gone.extend(without(
                        comments.clone(),
                        comments_in(Some(&apart)).collect(),
                    ));
                }
            }
        }
        if !was_value && table.get(key).is_some_and(Item::is_value) {
            table.key_mut(key)?.fmt();
        }
        let lost = without(
            without(comments, comments_of(table)),
            gone[earlier..].into(),
        );
        keep_comments(table, place, &lost);
    }
    for (key, value) in new.iter().filter(|(key, _)| !old.contains_key(*key)) {
        let item = Item::Value(fresh(value)?);
        let has_headings = table.is_implicit() && !table.is_dotted();
        if value.is_object() && (has_headings || key == "variants") {
            let mut inner = item.into_table().ok()?;
            inner.set_dotted(!has_headings);
            table.insert(key, Item::Table(inner));
            continue;
        }
        let values = table.get_values();
        let lead = values
            .last()
            .and_then(|(path, _)| path.last())
            .map_or("", |last| text(last.leaf_decor().prefix()));
        let key = Key::new(key).with_leaf_decor(Decor::new(last_line(lead), " "));
        table.insert_formatted(&key, item);
    }
    Some(())
}

/// Puts comments that have lost their place on lines of their own, before the field at `place`.
fn keep_comments(table: &mut Table, place: usize, comments: &[String]) {
    if comments.is_empty() {
        return;
    }
    let lines = comments.join("\n");
    let values = table
        .iter()
        .enumerate()
        .filter(|(_, (_, item))| item.is_value());
    let nearest = values.min_by_key(|(index, _)| (*index >= place, index.abs_diff(place)));
    let decor = match nearest.map(|(index, (key, _))| (index < place, key.to_owned())) {
        Some((true, key)) => table[&key]
            .as_value_mut()
            .expect("it is a value")
            .decor_mut(),
        Some((false, key)) => {
            let mut key = table.key_mut(&key).expect("it is there");
            let lead = format!("{lines}\n{}", text(key.leaf_decor().prefix()));
            return key.leaf_decor_mut().set_prefix(lead);
        }
        None => table.decor_mut(),
    };
    decor.set_suffix(format!("{}\n{lines}", text(decor.suffix())));
}

fn update_tables(
    tables: &mut ArrayOfTables,
    old: &[Json],
    new: &[Json],
    gone: &mut Vec<String>,
) -> Option<()> {
    let places = align(old, new, Start::Front);
    let is_in_order = places
        .iter()
        .enumerate()
        .all(|(index, place)| *place == Some(index));
    let first_position = tables.get(0)?.position();
    let mut updated = ArrayOfTables::new();
    for (place, json) in new.iter().enumerate() {
        let mut table = match places.iter().position(|known| *known == Some(place)) {
            Some(index) => {
                let mut table = tables.get(index)?.clone();
                update_table(&mut table, old[index].as_object()?, json.as_object()?, gone)?;
                table
            }
            None => fresh(json)?.as_inline_table()?.clone().into_table(),
        };
        if !is_in_order {
            // A table with no position is written after the one before it.
            each_table(&mut table, &mut |table| table.set_position(None));
            table.set_position(first_position.filter(|_| place == 0));
        }
        updated.push(table);
    }
    let removed = tables
        .iter()
        .zip(&places)
        .filter(|(_, place)| place.is_none());
    gone.extend(removed.flat_map(|(table, _)| table_comments(table)));
    *tables = updated;
    Some(())
}

fn each_table(table: &mut Table, visit: &mut dyn FnMut(&mut Table)) {
    visit(table);
    for (_, item) in table.iter_mut() {
        match item {
            Item::Table(inner) => each_table(inner, visit),
            Item::ArrayOfTables(inner) => {
                inner.iter_mut().for_each(|table| each_table(table, visit))
            }
            _ => {}
        }
    }
}

fn update_value(value: &mut Value, old: &Json, new: &Json, gone: &mut Vec<String>) -> Option<()> {
    if old == new {
        return Some(());
    }
    let (decor, comments) = (std::mem::take(value.decor_mut()), value_comments(value));
    let earlier = gone.len();
    let holder = |table: &Json, part: &Json| {
        Some(
            table
                .as_object()?
                .iter()
                .find(|(_, field)| *field == part)?
                .0
                .clone(),
        )
    };
    match (&mut *value, old, new) {
        (Value::InlineTable(table), Json::Object(old), Json::Object(new)) => {
            update_inline_table(table, old, new, gone)?
        }
        (Value::Array(array), _, Json::Array(new)) => {
            update_array(array, items(old), new)?;
            gone.extend(without(comments.clone(), value_comments(value)));
        }
        // A value that becomes part of a keyframe, an entry or a list stays as it is written, and so on the way back.
        _ if let Some(key) = holder(new, old) => {
            let mut table = fresh(new)?;
            let field = table.as_inline_table_mut()?.get_mut(&key)?;
            *value.decor_mut() = field.decor().clone();
            std::mem::swap(field, value);
            *value = table;
        }
        (Value::InlineTable(table), ..) if let Some(key) = holder(old, new) => {
            *value = table.remove(&key)?
        }
        (Value::Array(array), Json::Array(old), _)
            if let Some(index) = old.iter().position(|item| item == new) =>
        {
            *value = array.remove(index)
        }
        (_, _, Json::Array(new)) => {
            let mut array = Array::from_iter([value.clone()]);
            update_array(&mut array, items(old), new)?;
            *value = array.into();
        }
        _ => *value = fresh(new)?,
    }
    value.decor_mut().clear();
    let lost = without(
        without(comments, value_comments(value)),
        gone[earlier..].into(),
    );
    *value.decor_mut() = decor;
    if !lost.is_empty() {
        let suffix = format!(" {}\n{}", lost.join("\n"), text(value.decor().suffix()));
        value.decor_mut().set_suffix(suffix);
    }
    Some(())
}

fn update_inline_table(
    table: &mut InlineTable,
    old: &Fields,
    new: &Fields,
    gone: &mut Vec<String>,
) -> Option<()> {
    // The space before the closing brace belongs to whichever value is last.
    let last = |table: &mut InlineTable, suffix: &str| {
        let decor = table.iter_mut().last()?.1.decor_mut();
        let former = text(decor.suffix()).to_owned();
        decor.set_suffix(suffix);
        Some(former)
    };
    let end = last(table, "");
    table.retain(|key, value| {
        if !new.contains_key(key) && owns_comments(&old[key]) {
            gone.extend(value_comments(value));
        }
        new.contains_key(key)
    });
    for (key, after) in new {
        match old.get(key) {
            Some(before) => update_value(table.get_mut(key)?, before, after, gone)?,
            None => drop(table.insert(key, fresh(after)?.decorated(" ", ""))),
        }
    }
    let inner = last(table, "").unwrap_or_default();
    last(table, &(inner + &end.unwrap_or(" ".into())));
    Some(())
}

fn update_array(array: &mut Array, old: &[Json], new: &[Json]) -> Option<()> {
    let places = align(old, new, Start::Front);
    let mut values = Vec::from_iter(array.iter().cloned());
    let mut gaps = Vec::from_iter(
        values
            .iter()
            .map(|value| text(value.decor().prefix()).to_owned()),
    );
    let mut tail = text(Some(array.trailing())).to_owned();
    if let Some(last) = values.last_mut().filter(|_| !array.trailing_comma()) {
        tail.insert_str(0, text(last.decor().suffix()));
        last.decor_mut().set_suffix("");
    }
    gaps.push(tail);
    // Up to its first line break, a gap is a remark on the item before it.
    let split = Vec::from_iter(
        gaps.iter()
            .map(|gap| gap.split_at(gap.find('\n').unwrap_or(0))),
    );
    let line_break = gaps[..values.len()]
        .iter()
        .rfind(|gap| gap.contains('\n'))
        .map(|gap| format!("\n{}", last_line(gap)));

    array.clear();
    let mut remark = split[0].0;
    for (place, json) in new.iter().enumerate() {
        let index = places.iter().position(|known| *known == Some(place));
        let mut value = index.map_or_else(|| fresh(json), |index| Some(values[index].clone()))?;
        update_value(
            &mut value,
            index.map_or(json, |index| &old[index]),
            json,
            &mut Vec::new(),
        )?;
        let lead = match index.map(|index| split[index].1) {
            Some(lead) if lead.contains('\n') => lead,
            None if let Some(line_break) = &line_break => line_break,
            _ if remark.contains('#') => line_break.as_deref().unwrap_or("\n"),
            _ if place == 0 && !values.is_empty() => split[0].1,
            _ if place == 0 => "",
            _ if index == Some(place) => split[place].1,
            _ => " ",
        };
        value.decor_mut().set_prefix(format!("{remark}{lead}"));
        remark = index.map_or("", |index| split[index + 1].0);
        array.push_formatted(value);
    }
    let end = split[values.len()].1;
    let end = if remark.contains('#') && !end.contains('\n') {
        "\n"
    } else {
        end
    };
    array.set_trailing(format!("{remark}{end}"));
    Some(())
}

fn text(raw: Option<&RawString>) -> &str {
    raw.and_then(RawString::as_str).unwrap_or_default()
}

fn last_line(text: &str) -> &str {
    text.rsplit('\n').next().unwrap_or_default()
}

fn without(mut all: Vec<String>, kept: Vec<String>) -> Vec<String> {
    for comment in kept {
        all.iter()
            .position(|known| *known == comment)
            .map(|index| all.remove(index));
    }
    all
}

fn comments_in(raw: Option<&RawString>) -> impl Iterator<Item = String> {
    text(raw)
        .lines()
        .map(str::trim)
        .filter(|line| line.starts_with('#'))
        .map(String::from)
}

fn decor_comments(decor: &Decor) -> Vec<String> {
    comments_in(decor.prefix())
        .chain(comments_in(decor.suffix()))
        .collect()
}

fn value_comments(value: &Value) -> Vec<String> {
    let inside = match value {
        Value::Array(array) => array
            .iter()
            .flat_map(value_comments)
            .chain(comments_in(Some(array.trailing())))
            .collect(),
        Value::InlineTable(table) => {
            let of_field = |(name, value)| {
                [
                    table
                        .key(name)
                        .map(|key| decor_comments(key.leaf_decor()))
                        .unwrap_or_default(),
                    value_comments(value),
                ]
                .concat()
            };
            table
                .iter()
                .flat_map(of_field)
                .chain(comments_in(Some(table.trailing())))
                .collect()
        }
        _ => Vec::new(),
    };
    [inside, decor_comments(value.decor())].concat()
}

fn field_comments(key: &Key, item: &Item) -> Vec<String> {
    let inside = match item {
        Item::Value(value) => value_comments(value),
        Item::Table(table) => table_comments(table),
        Item::ArrayOfTables(tables) => tables.iter().flat_map(table_comments).collect(),
        Item::None => Vec::new(),
    };
    [decor_comments(key.leaf_decor()), inside].concat()
}

fn table_comments(table: &Table) -> Vec<String> {
    let fields = table
        .iter()
        .filter_map(|(name, _)| table.get_key_value(name));
    decor_comments(table.decor())
        .into_iter()
        .chain(fields.flat_map(|(key, item)| field_comments(key, item)))
        .collect()
}
