// Made from ../protocol.rs by `FXBAKE_UPDATE_DOCS=1 cargo test --lib preview::protocol`.

export interface Subject {
  target: string;
  input?: string | null;
}

export interface Question {
  subject: Subject;
  seen?: any | null;
}

export interface Change {
  at: string[];
  file?: string | null;
  key: string[];
  was: any;
  value: any;
  seen: any;
}

export interface Trial {
  subject: Subject;
  stage?: Stage | null;
  change?: Change | null;
  selection?: StepPlace | null;
  image?: string | null;
  resolution?: number | null;
}

export interface StepPlace {
  variant?: string | null;
  step: number;
}

export interface Dismissal {
  id: number;
}

export interface Status {
  project: string;
  revision: number;
  baking: number[] | null;
  waiting: Job[];
  first_id: number;
  accepted: number;
  is_unbuilt: boolean;
  refusals: Refusal[];
  notice: Job | null;
  undo: string | null;
  redo: string | null;
}

export interface Job {
  id: number;
  what: string;
  at: string[];
  file: string | null;
  key: string[];
}

export interface Refusal {
  job: Job;
  reason: string;
}

export interface Build {
  errors: string[];
  warnings: string[];
  targets: Target[];
  seconds: number;
  adapter: string | null;
  encoding: number;
}

export interface Target {
  name: string;
  kind: string;
  variants: string[];
  inputs: Input[];
  outputs: Output[];
  is_plain: boolean;
  is_encoding: boolean;
  image: string | null;
  resolution: number;
  is_anticlockwise: boolean;
  is_green_down: boolean;
  sizes: Size[];
  most_download: number | null;
  most_video_memory: number | null;
}

export interface Input {
  name: string;
  path: string;
  is_model: boolean;
  is_cut: boolean;
  series: string | null;
  is_baked: boolean;
  error: string | null;
  outputs: Output[];
}

export interface Output {
  name: string;
  digest: string;
}

export interface Size {
  image: string;
  resolution: number;
  download: number;
  video_memory: number;
}

export interface Part {
  name: string;
  length: number;
}

export interface Names {
  clips: string[];
  nodes: string[];
  materials: string[];
  slices: string[];
}

export interface Starters {
  kinds: string[];
  gallery: Starter[];
  folders: string[];
}

export interface Starter {
  name: string;
  variant: any;
}

export interface Panel {
  seen: any;
  sections: Section[];
  recipes: Recipe[];
  variants: Slot[];
  effects: Effect[];
}

export interface Section {
  role: Role;
  title: string;
  description: string;
  reach: string;
  at: string[];
  file: string | null;
  former: string[] | null;
  fields: Field[];
  variant: string | null;
  step: Step | null;
  whole: Slot | null;
}

export interface Step {
  index: number;
  line: number | null;
  is_broken: boolean;
  is_runtime: boolean;
  lists: ListPlace[];
}

export interface ListPlace {
  list: Slot;
  index: number;
}

export interface Recipe {
  variant: string | null;
  is_runtime: boolean;
  lists: Slot[];
}

export interface Slot {
  at: string[];
  file: string | null;
  key: string[];
  written: any;
  inherited: any;
  reach: string;
}

export interface Field {
  declared: Declared;
  key: string[];
  written: any;
  is_movable: boolean;
  overridden_by: string | null;
}

export interface Declared {
  name: string;
  description: string;
  control: Control;
  default: any;
}

export interface Bounds {
  range: number[];
  slider: number[];
}

export interface Effect {
  name: string;
  description: string;
  is_runtime: boolean;
}

export type Control =
  | { type: "number"; bounds: Bounds; is_whole: boolean }
  | { type: "toggle" }
  | { type: "choice"; words: string[] }
  | { type: "words"; words: string[] }
  | { type: "color" }
  | { type: "vector"; labels: string[]; is_whole: boolean; bounds: Bounds | null }
  | { type: "direction" }
  | { type: "pivot"; words: string[] }
  | { type: "pictures" }
  | { type: "sides"; labels: string[]; range: number[] }
  | { type: "frame"; range: number[] }
  | { type: "ramp" }
  | { type: "palette" }
  | { type: "text"; names: NameKind | null }
  | { type: "globs"; names: NameKind | null }
  | { type: "toggle_or_globs"; names: NameKind | null }
  | { type: "numbers" }
  | { type: "list"; fields: Declared[]; required: number; options: Record<string, string[]> | null }
  | { type: "named"; fields: Declared[] };

export type Stage = "source" | "unscaled" | "uncut" | "colors";

export type Role = "step" | "variant" | "input" | "series" | "entry" | "target" | "table";

export type NameKind = "clips" | "nodes" | "materials" | "slices" | "variants" | "inputs";
