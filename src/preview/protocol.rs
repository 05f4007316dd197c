//! Every message between the page and the server. `page/protocol.d.ts` is made from this file.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use super::typescript::protocol;
use crate::manifest::Address;

protocol! {
    requests {
        /// What the page has picked.
        Subject {
            target: String,
            input: Option<String>,
        }
        Question {
            subject: Subject,
            /// From the last answer, so that each section can say where it was then.
            seen: Option<Json>,
        }
        /// A new value for one key. See [`crate::manifest::Change`].
        Change {
            at: Address,
            file: Option<String>,
            key: Vec<String>,
            was: Json,
            value: Json,
            seen: Json,
        }
        /// A bake that is only looked at.
        Trial {
            subject: Subject,
            /// With none, the result.
            stage: Option<Stage>,
            /// A change to try without writing it.
            change: Option<Change>,
            /// A step whose selection is shown in place of the result.
            selection: Option<StepPlace>,
            /// One of the target's picture formats, to see the pixels as it gives them back.
            image: Option<String>,
            resolution: Option<f32>,
        }
        StepPlace {
            variant: Option<String>,
            /// Counted over the input's own steps and then the variant's.
            step: usize,
        }
        Dismissal {
            id: u64,
        }
    }
    answers {
        Status {
            project: String,
            /// When the last build ended, which tells it from those of an earlier run too.
            revision: u64,
            /// While a build runs: how many inputs have been baked, of how many.
            baking: Option<[usize; 2]>,
            /// The edits that are not written yet, in order.
            waiting: Vec<Job>,
            /// The id from which this run counts its edits.
            first_id: u64,
            /// The id of the last edit that was taken on.
            accepted: u64,
            /// Whether an edit is written, and its build has not ended.
            is_unbuilt: bool,
            refusals: Vec<Refusal>,
            /// What the last edit undid or redid, if it did.
            notice: Option<Job>,
            /// What would be undone.
            undo: Option<String>,
            redo: Option<String>,
        }
        /// An edit, an undo or a redo.
        Job {
            id: u64,
            what: String,
            at: Address,
            file: Option<String>,
            key: Vec<String>,
        }
        Refusal {
            job: Job,
            reason: String,
        }
        Build {
            errors: Vec<String>,
            warnings: Vec<String>,
            targets: Vec<Target>,
            seconds: f64,
            adapter: Option<String>,
            /// How many pages are left to slow encoders.
            encoding: usize,
        }
        Target {
            name: String,
            kind: &'static str,
            variants: Vec<String>,
            inputs: Vec<Input>,
            outputs: Vec<Output>,
            /// Whether the page can show the outputs themselves.
            is_plain: bool,
            /// Whether some of its outputs may still be those of an earlier build.
            is_encoding: bool,
            /// The format of the result, unless a lossless PNG is written.
            image: Option<&'static str>,
            /// The resolution of the result.
            resolution: f32,
            /// Which way its rotated frames are turned.
            is_anticlockwise: bool,
            is_green_down: bool,
            sizes: Vec<Size>,
            most_download: Option<u64>,
            most_video_memory: Option<u64>,
        }
        Input {
            name: String,
            path: String,
            is_model: bool,
            is_cut: bool,
            /// For a numbered file, the name of the first of its series.
            series: Option<String>,
            is_baked: bool,
            error: Option<String>,
            outputs: Vec<Output>,
        }
        Output {
            name: String,
            digest: String,
        }
        Size {
            image: String,
            resolution: f32,
            download: u64,
            video_memory: u64,
        }
        /// One of the files that follow in the answer to a trial.
        Part {
            name: String,
            length: usize,
        }
        /// What is inside the picked inputs.
        Names {
            clips: Vec<String>,
            /// Nodes and layers.
            nodes: Vec<String>,
            materials: Vec<String>,
            slices: Vec<String>,
        }
        /// What a new variant or target can start from.
        Starters {
            kinds: Vec<&'static str>,
            gallery: Vec<Starter>,
            folders: Vec<String>,
        }
        Starter {
            name: String,
            variant: Json,
        }
        Panel {
            /// The recipes and targets, with the waiting edits made.
            seen: Json,
            sections: Vec<Section>,
            recipes: Vec<Recipe>,
            /// The tables to which a variant can be added.
            variants: Vec<Slot>,
            effects: Vec<Effect>,
        }
        /// A step, or a table of settings.
        Section {
            role: Role,
            title: String,
            description: String,
            /// What a change to it affects.
            reach: String,
            at: Address,
            file: Option<String>,
            /// Where it was in the last answer.
            former: Option<Address>,
            fields: Vec<Field>,
            variant: Option<String>,
            step: Option<Step>,
            /// The variant or target that it stands for.
            whole: Option<Slot>,
        }
        Step {
            index: usize,
            line: Option<usize>,
            is_broken: bool,
            is_runtime: bool,
            /// The lists that it lies in, from the innermost.
            lists: Vec<ListPlace>,
        }
        ListPlace {
            list: Slot,
            index: usize,
        }
        Recipe {
            variant: Option<String>,
            /// Whether it is the target's `runtime`.
            is_runtime: bool,
            /// The lists to which a step can be added.
            lists: Vec<Slot>,
        }
        /// A key that has no control of its own.
        Slot {
            at: Address,
            file: Option<String>,
            key: Vec<String>,
            written: Json,
            /// What holds without the key. Null if the key must stay.
            inherited: Json,
            reach: String,
        }
        Field {
            declared: Declared,
            key: Vec<String>,
            written: Json,
            is_movable: bool,
            /// The reach of a later entry that sets the same key, and so wins for the picked input.
            overridden_by: Option<String>,
        }
        Declared {
            name: String,
            description: String,
            control: Control,
            /// The value in force while the key is not written, where that is known.
            default: Json,
        }
        Bounds {
            range: [f64; 2],
            slider: [f64; 2],
        }
        Effect {
            name: String,
            description: String,
            /// Whether an engine can play it.
            is_runtime: bool,
        }
    }
    unions {
        Control {
            Number { bounds: Bounds, is_whole: bool },
            Toggle,
            Choice { words: Vec<String> },
            Words { words: Vec<String> },
            Color,
            Vector { labels: Vec<&'static str>, is_whole: bool, bounds: Option<Bounds> },
            Direction,
            Pivot { words: Vec<&'static str> },
            Pictures,
            Sides { labels: Vec<&'static str>, range: [f64; 2] },
            Frame { range: [f64; 2] },
            Ramp,
            Palette,
            Text { names: Option<NameKind> },
            Globs { names: Option<NameKind> },
            ToggleOrGlobs { names: Option<NameKind> },
            Numbers,
            List { fields: Vec<Declared>, required: usize, options: Option<BTreeMap<String, Vec<&'static str>>> },
            Named { fields: Vec<Declared> },
        }
    }
    words {
        Stage {
            /// With no steps.
            Source,
            /// That, with no variants, at the size of the file.
            Unscaled,
            /// That, and not cut into cells.
            Uncut,
            /// That, with a model's base colour as its albedo map.
            Colors,
        }
        Role {
            Step,
            Variant,
            Input,
            /// The numbered files that play with the input.
            Series,
            Entry,
            Target,
            /// Such as the camera.
            Table,
        }
        /// What the page can offer in place of typing.
        NameKind {
            Clips,
            Nodes,
            Materials,
            Slices,
            Variants,
            Inputs,
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_page_has_the_same_types() {
        let head = "// Made from ../protocol.rs by `FXBAKE_UPDATE_DOCS=1 cargo test --lib preview::protocol`.\n";
        let text = format!("{head}\n{}", super::declarations().join("\n"));
        let file = concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/src/preview/page/protocol.d.ts"
        );
        if std::env::var_os("FXBAKE_UPDATE_DOCS").is_some() {
            std::fs::write(file, &text).unwrap();
        }
        let found = std::fs::read_to_string(file).unwrap();
        assert_eq!(found.replace('\r', ""), text);
    }
}
