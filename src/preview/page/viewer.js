// The middle of the page: which view and clip of the selection is on the stage, and from which files.

import { bakedBundle, outputBundle } from "./api.js";
import { find, make, messageOf, offer } from "./dom.js";
import { Player } from "./player.js";
import { MODES, Stage } from "./stage.js";
import { viewsOf } from "./views.js";

/** @import { Bundle, Change, Selection } from "./api.js" */
/** @import { View } from "./views.js" */

/** @type {import("./stage.js").Picture} Keeps the source's place while it is baked. */
const BLANK = { width: 1, height: 1, caption: "", draw() {} };
const BACKGROUNDS = ["checks", "black", "grey", "white", "grass", "magenta"];

export class Viewer {
  #clips = find("clip", HTMLSelectElement);
  #bounds = find("bounds", HTMLInputElement);
  /** @type {Selection | null} */
  #selection = null;
  /** The selection's outputs, and their digests. */
  #saved = { digests: "", bundle: outputBundle("", []) };
  /** @type {View[]} */
  #views = [];
  /** @type {{ views?: View[] } | null} The same views with no recipe: null until asked for, and empty if that failed. */
  #source = null;
  #chosen = { view: "", clip: "", mode: MODES[1], bounds: { page: true, frame: false } };
  /** Each counts requests, so that a slow answer to an old one is dropped. */
  #turns = { load: 0, present: 0 };
  /** @type {Change | null} The latest change that has not been tried. */
  #untried = null;
  #offered = "";
  #isTrying = false;
  #showsTrial = false;
  #fail;

  /**
   * @param {(input: string) => void} pick Told of a click on a page's frame.
   * @param {(problem: string | null) => void} fail Told why the picture is not current, or that it is.
   */
  constructor(pick, fail) {
    this.#fail = fail;
    this.stage = new Stage(pick);
    this.player = new Player(this.stage);
    offer(find("compare", HTMLElement), MODES, this.#chosen.mode, (mode) => this.#choose({ mode }));
    this.#clips.onchange = () => this.#choose({ clip: this.#clips.value });
    this.#bounds.onchange = () => {
      this.#chosen.bounds[this.#view?.isPage ? "page" : "frame"] = this.#bounds.checked;
      this.stage.showBounds(this.#bounds.checked);
    };
    find("fit", HTMLElement).onclick = () => this.stage.fit();
    find("actual", HTMLElement).onclick = () => this.stage.actualSize();
    offerBackgrounds();
  }

  /**
   * Shows the selection's outputs as they are on disk.
   * @param {Selection | null} selection
   * @param {boolean} keepsSource Whether only the recipe can have changed since the last call.
   */
  async show(selection, keepsSource) {
    const isSame = nameOf(selection) === nameOf(this.#selection);
    const wasFailed = this.#selection?.input?.state === "failed" || this.#source?.views?.length === 0;
    this.#selection = selection;
    const { target, input } = selection ?? {};
    const outputs = [...(target?.outputs ?? []), ...(input?.outputs ?? [])];
    const digests = JSON.stringify([target?.name, outputs]);
    const hasChanged = digests !== this.#saved.digests;
    if (isSame && !hasChanged && !wasFailed && !this.#showsTrial) return;
    if (hasChanged) this.#saved = { digests, bundle: outputBundle(target?.name ?? "", outputs) };
    if (!isSame || ((wasFailed || !keepsSource) && input?.state !== "failed")) this.#source = null;
    this.#untried = null;
    this.#showsTrial = false;
    await this.#load(() => this.#bundleOnDisk(), !isSame);
  }

  /**
   * Shows the selected input with one value changed. While the baker is busy, only the latest change waits.
   * @param {Change} change
   */
  async tryOut(change) {
    this.#untried = change;
    if (this.#isTrying) return;
    this.#isTrying = true;
    while (this.#untried && this.#subject) {
      const job = { ...this.#subject, change: this.#untried };
      this.#untried = null;
      this.#showsTrial = true;
      await this.#load(() => bakedBundle(job), false);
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

  get #subject() {
    const { target, input } = this.#selection ?? {};
    return target && input ? { target: target.name, input: input.name } : null;
  }

  /** @returns {View | undefined} */
  get #view() {
    return this.#views.find((view) => view.label === this.#chosen.view) ?? this.#views[0];
  }

  get #clip() {
    return this.#view?.clips.find((clip) => clip.name === this.#chosen.clip) ?? this.#view?.clips[0];
  }

  /** Frames are found through the `json` format, so a target that does not write it is baked again with it. */
  async #bundleOnDisk() {
    const { bundle } = this.#saved;
    const { target, input } = this.#selection ?? {};
    const stem = target?.kind === "atlas" ? target.name : input?.name;
    const lacksFrames = target?.kind !== "texture" && !bundle.names.includes(`${stem}.json`);
    return lacksFrames && this.#subject ? bakedBundle(this.#subject) : bundle;
  }

  /**
   * @param {() => Promise<Bundle>} fetchBundle
   * @param {boolean} isNew Whether the picture on the stage is of something else.
   */
  async #load(fetchBundle, isNew) {
    const turn = ++this.#turns.load;
    const selection = this.#selection;
    /** @type {string | null} */
    let problem = null;
    const views = await fetchBundle()
      .then((bundle) => (selection ? viewsOf(bundle, selection) : []))
      .catch((error) => {
        problem = messageOf(error);
        return isNew ? [] : this.#views;
      });
    if (turn !== this.#turns.load) return;
    this.#views = views;
    this.#fail(problem);
    await this.#present(isNew);
  }

  /** @param {{ view?: string, clip?: string, mode?: string }} choice */
  #choose(choice) {
    Object.assign(this.#chosen, choice);
    this.#present("view" in choice);
  }

  /** @param {boolean} refits */
  async #present(refits) {
    const turn = ++this.#turns.present;
    const [view, clip] = [this.#view, this.#clip];
    const compares = view?.hasSource && this.#chosen.mode !== "Result";
    if (compares) this.#fetchSource();
    const sourceView = compares ? this.#source?.views?.find(({ label }) => label === view.label) : undefined;
    const sourceClip = sourceView?.clips.find(({ name }) => name === (clip?.plainName ?? clip?.name));
    if (refits) this.stage.fit();
    try {
      const [results = [], sources = []] = await Promise.all([clip?.load(), sourceClip?.load()]);
      if (turn !== this.#turns.present) return;
      this.#showChoices(view, clip?.name, results.length);
      this.player.show(results, compares && !this.#source?.views ? [BLANK] : sources);
    } catch (error) {
      // A build may have removed the file meanwhile, so the next one loads everything again.
      this.#saved.digests = "";
      if (turn !== this.#turns.present) return;
      this.#fail(messageOf(error));
      if (!refits) return;
      this.#showChoices(view, clip?.name, 0);
      this.player.show([], []);
    }
  }

  async #fetchSource() {
    const [selection, subject] = [this.#selection, this.#subject];
    if (this.#source || !selection || !subject) return;
    /** @type {{ views?: View[] }} */
    const source = (this.#source = {});
    // A source that cannot be read is already shown as the input's error.
    const bundle = await bakedBundle({ ...subject, plain: true }).catch(() => null);
    source.views = bundle ? await viewsOf(bundle, selection) : [];
    if (source === this.#source) await this.#present(false);
  }

  /**
   * @param {View | undefined} view
   * @param {string | undefined} clip
   * @param {number} frames
   */
  #showChoices(view, clip, frames) {
    const labels = this.#views.map(({ label }) => label);
    const names = view?.clips.map(({ name }) => name) ?? [];
    // Making them again would close an open menu each time a bake lands.
    const choices = JSON.stringify([labels, view?.label, names]);
    if (choices !== this.#offered) {
      offer(find("views", HTMLElement), labels, view?.label, (view) => this.#choose({ view }));
      this.#clips.replaceChildren();
      for (const name of names) this.#clips.append(make("option", { value: name }, name));
    }
    this.#offered = choices;
    this.#clips.value = clip ?? "";
    find("compare", HTMLElement).hidden = !view?.hasSource;
    this.#clips.hidden = names.length < 2;
    find("transport", HTMLElement).hidden = names.length < 2 && frames < 2;
    this.#bounds.checked = this.#chosen.bounds[view?.isPage ? "page" : "frame"];
    this.stage.showBounds(this.#bounds.checked);
    this.stage.compare(this.#chosen.mode);
  }
}

/** @param {Selection | null} selection */
export function nameOf(selection) {
  const names = selection ? [selection.target.name, selection.input?.name] : [];
  return names.filter(Boolean).join("/");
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
