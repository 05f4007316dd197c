// The middle of the page: which view and clip of the selection is on the stage, and from which files.

import { bakedBundle, outputBundle, subjectOf, suffixOf } from "./api.js";
import { bytes, find, isSame, make, messageOf, offer } from "./dom.js";
import { scaled } from "./pictures.js";
import { Player } from "./player.js";
import { MODES, Stage } from "./stage.js";
import { viewsOf } from "./views.js";

/** @import { Bundle, Change, Selection, Size, Target } from "./api.js" */
/** @import { View } from "./views.js" */

/**
 * @typedef {object} Host
 * @property {(input: string) => void} pick Told of a click on a page's frame.
 * @property {(problem: string | null) => void} fail Told why the picture is not current, or that it is.
 * @property {import("./handles.js").Own} own
 */

/** @type {import("./stage.js").Picture} Keeps the other side's place while it is baked. */
const BLANK = { width: 1, height: 1, caption: "", draw() {} };
const BACKGROUNDS = ["checks", "black", "grey", "white", "grass", "magenta"];
const SOURCE = "Source";

export class Viewer {
  #clips = find("clip", HTMLSelectElement);
  #against = find("against", HTMLSelectElement);
  #bounds = find("bounds", HTMLInputElement);
  /** @type {Selection | null} */
  #selection = null;
  /** @type {{ digests: string, bundle: Promise<Bundle> } | null} The selection's outputs. */
  #saved = null;
  /** @type {View[]} */
  #views = [];
  /** @type {{ label: string, isCurrent: boolean, views?: View[] } | null} The same views of the source, or of a picture format. */
  #other = null;
  #chosen = { view: "", clip: "", mode: MODES[1], against: SOURCE, bounds: { page: true, frame: false } };
  /** Each counts requests, so that a slow answer to an old one is dropped. */
  #turns = { load: 0, present: 0 };
  /** @type {Change | null} The latest change that has not been tried. */
  #untried = null;
  #offered = "";
  #isTrying = false;
  #host;

  /** @param {Host} host */
  constructor(host) {
    this.#host = host;
    this.stage = new Stage(host.pick);
    this.player = new Player(this.stage);
    offer(find("compare", HTMLElement), MODES, this.#chosen.mode, (mode) => this.#choose({ mode }));
    this.#clips.onchange = () => this.#choose({ clip: this.#clips.value });
    this.#against.onchange = () => this.#choose({ against: this.#against.value });
    this.#bounds.onchange = () => {
      this.#chosen.bounds[this.#view?.isPage ? "page" : "frame"] = this.#bounds.checked;
      this.stage.showBounds(this.#bounds.checked);
    };
    find("animation", HTMLElement).oninput = () => this.stage.redraw();
    find("fit", HTMLElement).onclick = () => this.stage.fit();
    find("actual", HTMLElement).onclick = () => this.stage.actualSize();
    offerBackgrounds();
  }

  /** After a build any source may have changed, even if no output has. What is on show stays until it is replaced. */
  outdate() {
    if (this.#other) this.#other.isCurrent = false;
  }

  forget() {
    this.#saved = null;
  }

  /**
   * Shows the selection's outputs as they are on disk.
   * @param {Selection | null} selection
   */
  async show(selection) {
    const isNew = nameOf(selection) !== nameOf(this.#selection);
    [this.#selection, this.#untried] = [selection, null];
    if (isNew) this.#other = null;
    await this.#load((selection) => this.#outputs(selection), isNew);
  }

  /**
   * Shows the selected input with one value changed. While the baker is busy, only the latest change waits.
   * @param {Change} change
   */
  async tryOut(change) {
    this.#untried = change;
    if (this.#isTrying) return;
    this.#isTrying = true;
    while (this.#untried) {
      const change = this.#untried;
      this.#untried = null;
      await this.#load((selection) => bakedBundle({ ...subjectOf(selection), change }), false);
    }
    this.#isTrying = false;
  }

  /**
   * Turns to the same clip of another variant.
   * @param {string} variant
   */
  reveal(variant) {
    const name = `${this.#clip?.plainName}@${variant}`;
    if (this.#view?.clips.some((clip) => clip.name === name)) this.#choose({ clip: name });
  }

  /** Drops a change that has not been tried, as it is about to be baked for good. */
  settle() {
    this.#untried = null;
  }

  /** @returns {View | undefined} */
  get #view() {
    return this.#views.find((view) => view.label === this.#chosen.view) ?? this.#views[0];
  }

  get #clip() {
    return this.#view?.clips.find((clip) => clip.name === this.#chosen.clip) ?? this.#view?.clips[0];
  }

  /** The picture format that is set against the lossless picture, if one is. */
  get #size() {
    const sizes = this.#view?.isTool ? [] : this.#selection?.target.sizes;
    return sizes?.find((size) => labelOf(size) === this.#chosen.against);
  }

  /**
   * Files that the page cannot read are composed again as plain PNG, in the same layout.
   * @param {Selection} selection
   */
  #outputs(selection) {
    const { target, input } = selection;
    const outputs = [...target.outputs, ...(input?.outputs ?? [])];
    const digests = JSON.stringify([wholeSubject(selection), target.plain, outputs]);
    if (digests !== this.#saved?.digests) {
      const bundle = target.plain
        ? Promise.resolve(outputBundle(target, outputs))
        : bakedBundle(wholeSubject(selection));
      this.#saved = { digests, bundle };
    }
    return this.#saved.bundle;
  }

  /**
   * @param {(selection: Selection) => Promise<Bundle>} fetchBundle
   * @param {boolean} isNew Whether the picture on the stage is of something else.
   */
  async #load(fetchBundle, isNew) {
    const [turn, selection] = [++this.#turns.load, this.#selection];
    if (isNew) {
      this.#views = [];
      this.stage.fit();
    }
    /** @type {string | null} */
    let problem = null;
    let views = this.#views;
    try {
      if (selection) views = await viewsOf(await fetchBundle(selection), selection, this.#host.own);
    } catch (error) {
      problem = messageOf(error);
      this.forget();
    }
    if (turn !== this.#turns.load) return;
    this.#views = views;
    this.#host.fail(problem);
    await this.#present(isNew);
  }

  /** @param {{ view?: string, clip?: string, mode?: string, against?: string }} choice */
  #choose(choice) {
    Object.assign(this.#chosen, choice);
    if ("view" in choice) this.stage.fit();
    this.#present("view" in choice);
  }

  /** @param {boolean} isNew Whether the picture on the stage is of something else. */
  async #present(isNew) {
    const turn = ++this.#turns.present;
    const [view, clip, size] = [this.#view, this.#clip, this.#size];
    const compares = !!size || (view?.hasSource && this.#chosen.mode !== "Result");
    if (compares) this.#fetchOther(size);
    const otherView = compares ? this.#other?.views?.find(({ label }) => label === view?.label) : undefined;
    const otherClip = otherView?.clips.find(({ name }) => name === ((!size && clip?.plainName) || clip?.name));
    try {
      const [own = [], loaded = []] = await Promise.all([clip?.load(), otherClip?.load()]);
      if (turn !== this.#turns.present) return;
      const others = compares && !this.#other?.views ? [BLANK] : loaded;
      this.#showChoices(own.length);
      if (!size) return this.player.show(own, others);
      const lossy = others.map((layer) => scaled(layer, 1 / size.resolution));
      this.player.show(lossy, own);
    } catch (error) {
      // A build may have removed the file meanwhile, so the next one loads everything again.
      this.forget();
      if (turn !== this.#turns.present) return;
      this.#host.fail(messageOf(error));
      if (!isNew) return;
      this.#showChoices(0);
      this.player.show([], []);
    }
  }

  /** @param {Size | undefined} size With none, the source. */
  async #fetchOther(size) {
    const [selection, label] = [this.#selection, size ? labelOf(size) : SOURCE];
    const last = this.#other?.label === label ? this.#other : null;
    if (!selection || last?.isCurrent) return;
    const other = (this.#other = { label, isCurrent: true, views: last?.views });
    const baked = size
      ? bakedBundle({ ...wholeSubject(selection), image: size.image, resolution: size.resolution })
      : bakedBundle({ ...subjectOf(selection), stage: "source" });
    // A source that cannot be read is already shown as the input's error.
    other.views = await baked
      .then((bundle) => viewsOf(bundle, selection, this.#host.own))
      .catch((error) => {
        if (size) this.#host.fail(messageOf(error));
        return other.views ?? [];
      });
    if (other === this.#other) await this.#present(false);
  }

  /** @param {number} frames */
  #showChoices(frames) {
    const [view, size, target] = [this.#view, this.#size, this.#selection?.target];
    const labels = this.#views.map(({ label }) => label);
    const names = view?.clips.map(({ name }) => name) ?? [];
    const others = [SOURCE, ...(target?.sizes.map(labelOf) ?? [])];
    const options = (/** @type {string[]} */ values) => values.map((value) => new Option(value, value));
    // Making them again would close an open menu each time a bake lands.
    const choices = JSON.stringify([names, others]);
    if (choices !== this.#offered) {
      this.#clips.replaceChildren(...options(names));
      this.#against.replaceChildren(...options(others));
    }
    this.#offered = choices;
    const tabs = find("views", HTMLElement);
    const shown = [...tabs.children].map((tab) => [tab.textContent, tab.ariaPressed === "true"]);
    const wanted = labels.map((label) => [label, label === view?.label]);
    if (!isSame(shown, wanted)) offer(tabs, labels, view?.label, (view) => this.#choose({ view }));

    this.#clips.value = this.#clip?.name ?? "";
    this.#against.value = size ? labelOf(size) : SOURCE;
    this.#against.options[0].text = view?.hasSource ? "Against the source" : "Lossless";
    this.#against.hidden = !view || !!view.isTool || (!!target?.plain && others.length < 3);
    find("compare", HTMLElement).hidden = !view?.hasSource && !size;
    find("naming", HTMLElement).hidden = view?.label !== "Cells";
    this.#clips.hidden = names.length < 2;
    find("transport", HTMLElement).hidden = names.length < 2 && frames < 2;
    find("sizes", HTMLElement).replaceChildren(...(target ? describeSize(target, size ?? target.sizes[0]) : []));
    this.#bounds.checked = this.#chosen.bounds[view?.isPage ? "page" : "frame"];
    this.stage.showBounds(this.#bounds.checked);
    this.stage.compare(this.#chosen.mode, size ? ["Lossless", labelOf(size)] : [SOURCE, "Result"]);
  }
}

/** @param {Selection | null} selection */
export function nameOf(selection) {
  const names = selection ? [selection.target.name, selection.input?.name] : [];
  return names.filter(Boolean).join("/");
}

/**
 * An atlas's pages depend on all of its inputs.
 * @param {Selection} selection
 */
function wholeSubject(selection) {
  return selection.target.kind === "atlas" ? { target: selection.target.name } : subjectOf(selection);
}

/** @param {Size} size */
function labelOf({ image, resolution }) {
  return resolution === 1 ? image : `${image} ${suffixOf(resolution)}`;
}

/**
 * @param {Target} target
 * @param {Size | undefined} size
 */
function describeSize({ name, budget }, size) {
  if (!size) return [];
  const part = (/** @type {"download" | "video_memory"} */ key) => {
    const limit = budget[key];
    const text = `${bytes(size[key])}${limit === null ? "" : ` of ${bytes(limit)}`} ${key.replace("_", " ")}`;
    return make("span", { className: limit !== null && size[key] > limit ? "over" : "" }, text);
  };
  return [`${name} as ${labelOf(size)}: `, part("download"), ", ", part("video_memory")];
}

function offerBackgrounds() {
  const scene = find("scene", HTMLElement);
  const choose = (/** @type {string} */ background) => {
    scene.dataset.background = background;
    localStorage.setItem("background", background);
  };
  choose(localStorage.getItem("background") ?? BACKGROUNDS[0]);
  for (const button of offer(find("backgrounds", HTMLElement), BACKGROUNDS, scene.dataset.background, choose)) {
    Object.assign(button, { title: `Background: ${button.value}`, textContent: "" });
    button.dataset.background = button.value;
  }
}
