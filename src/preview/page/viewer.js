// The middle of the page: which view and clip of the selection is on the stage, and from which files.

import { bakedBundle, nameOf, outputBundle, subjectOf, suffixOf } from "./api.js";
import { bytes, find, isSame, make, messageOf, offer } from "./dom.js";
import { scaled } from "./pictures.js";
import { Player } from "./player.js";
import { MODES, Stage } from "./stage.js";
import { dropperView, viewsOf } from "./views.js";

/** @import { Bundle, Selection } from "./api.js" */
/** @import { Change, Size, StepPlace, Target } from "./protocol.js" */
/** @import { View } from "./views.js" */

/**
 * @typedef {object} Host
 * @property {(input: string) => void} pick Told of a click on a page's frame.
 * @property {(problem: string | null) => void} fail Told why the picture is not current, or that it is.
 * @property {import("./handles.js").Own} own
 *
 * @typedef {{ label: string, resolution: number, caveat: string }} Look The caveat says how it differs from the outputs.
 * @typedef {Look & { bundle: Promise<Bundle> }} Showing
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
  /** @type {StepPlace | null} The step whose selection stands in the result's place. */
  #step = null;
  /** @type {View | null} What stands in the place of every view while a colour is picked. */
  #dropper = null;
  /** @type {string | null} A variant to turn to as soon as it is there. */
  #wanted = null;
  /** @type {Look} What `#views` are. */
  #look = { label: "Result", resolution: 1, caveat: "" };
  /** What the server is working on, and how many pictures the page waits for. */
  #work = { server: "", pictures: 0 };
  #builds = 0;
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
    this.#against.onchange = () => {
      this.#chosen.against = this.#against.value;
      this.show(this.#selection);
    };
    addEventListener("keydown", (event) => event.key === "Escape" && this.#dropper && this.#setDropper(null));
    this.#bounds.onchange = () => {
      this.#chosen.bounds[this.#view?.isPage ? "page" : "frame"] = this.#bounds.checked;
      this.stage.showBounds(this.#bounds.checked);
    };
    find("animation", HTMLElement).oninput = () => this.stage.redraw();
    find("played", HTMLElement).oninput = () => this.stage.redraw();
    find("fit", HTMLElement).onclick = () => this.stage.fit();
    find("actual", HTMLElement).onclick = () => this.stage.actualSize();
    offerBackgrounds();
  }

  /** After a build any source may have changed, even if no output has. What is on show stays until it is replaced. */
  outdate() {
    this.#builds += 1;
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
    if (isNew) this.#other = this.#dropper = this.#wanted = null;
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
      await this.#load((selection) => this.#trial(selection, change), false);
    }
    this.#isTrying = false;
  }

  /**
   * Turns to the same clip of another variant.
   * @param {string} variant
   */
  reveal(variant) {
    this.#wanted = variant;
    if (this.#turnToWanted()) this.#present(false);
  }

  /** @param {StepPlace | null} step */
  showSelected(step) {
    if (isSame(step, this.#step)) return;
    this.#step = step;
    this.show(this.#selection);
  }

  /** @param {(color: string) => void} take */
  pickColor(take) {
    const finish = (/** @type {string} */ color) => {
      this.#setDropper(null);
      take(color);
    };
    this.#setDropper(this.#selection && dropperView(this.#selection, finish));
  }

  /** @param {string} work What the server is doing, if anything. */
  showWork(work) {
    this.#work.server = work;
    const { caveat } = this.#view?.isTool ? { caveat: "" } : this.#look;
    const busy = work || (this.#work.pictures ? "Baking the picture" : "");
    const text = [busy && `${busy}…`, caveat].filter(Boolean).join("  ");
    Object.assign(find("pending", HTMLElement), { textContent: text, ariaBusy: String(!!busy) });
  }

  /** @param {View | null} dropper */
  #setDropper(dropper) {
    this.#dropper = dropper;
    this.stage.fit();
    this.#present(true);
  }

  /** Says whether that changed the clip. */
  #turnToWanted() {
    const ending = `@${this.#wanted}`;
    const isIt = (/** @type {{ name: string }} */ { name }) => name.endsWith(ending);
    const view = this.#wanted && [this.#view, ...this.#views].find((view) => view?.clips.some(isIt));
    if (!view) return false;
    this.#wanted = null;
    if (this.#clip && isIt(this.#clip)) return false;
    const clip = view.clips.find(({ name }) => name === this.#clip?.plainName + ending) ?? view.clips.find(isIt);
    Object.assign(this.#chosen, { view: view.label, clip: clip?.name });
    return true;
  }

  /**
   * Says that a picture is on its way for as long as `work` takes.
   * @template Value
   * @param {Promise<Value>} work
   */
  #waitFor(work) {
    const count = (/** @type {number} */ more) => {
      this.#work.pictures += more;
      this.showWork(this.#work.server);
    };
    count(1);
    return work.finally(() => count(-1));
  }

  /** Drops a change that has not been tried, as it is about to be baked for good. */
  settle() {
    this.#untried = null;
  }

  /** @returns {View | undefined} */
  get #view() {
    return this.#dropper ?? this.#views.find((view) => view.label === this.#chosen.view) ?? this.#views[0];
  }

  get #clip() {
    return this.#view?.clips.find((clip) => clip.name === this.#chosen.clip) ?? this.#view?.clips[0];
  }

  /** The picture format that is set against the lossless picture, if one is. */
  get #size() {
    const sizes = this.#view?.isTool || this.#step ? [] : this.#selection?.target.sizes;
    return sizes?.find((size) => labelOf(size) === this.#chosen.against);
  }

  /**
   * Files that the page cannot read are composed again as PNG, in the same layout and with the pixels that were written.
   * @param {Selection} selection
   * @returns {Showing}
   */
  #outputs(selection) {
    if (this.#step) return this.#trial(selection, null);
    const { target, input } = selection;
    const outputs = [...target.outputs, ...(input?.outputs ?? [])];
    const isLossless = !!target.sizes.find((size) => labelOf(size) === this.#chosen.against);
    const image = isLossless || target.is_encoding ? null : target.image;
    const resolution = isLossless ? 1 : target.resolution;
    const trial = { subject: wholeSubject(selection), image, resolution };
    const digests = JSON.stringify([trial, target.is_plain, outputs, target.is_encoding && this.#builds]);
    if (digests !== this.#saved?.digests) {
      const bundle = target.is_plain ? Promise.resolve(outputBundle(selection, outputs)) : bakedBundle("result", trial);
      this.#saved = { digests, bundle };
    }
    const isEncoded = image || resolution !== 1;
    const label = isEncoded ? `Result: ${labelOf({ image: image ?? "png", resolution })}` : "Result";
    const caveat = target.is_encoding ? "Still encoding: this is the lossless picture" : "";
    return { bundle: this.#saved.bundle, label, resolution, caveat };
  }

  /**
   * @param {Selection} selection
   * @param {Change | null} change
   * @returns {Showing}
   */
  #trial(selection, change) {
    const [{ image, resolution }, step] = [selection.target, this.#step];
    const bundle = bakedBundle("trial", { subject: subjectOf(selection), change, selection: step, resolution });
    if (step)
      return {
        bundle,
        label: "Selection",
        resolution,
        caveat: "The step acts on what is magenta, or with no selector on everything",
      };
    return { bundle, label: "Preview", resolution, caveat: `A preview${image ? ", lossless" : ""}: not written yet` };
  }

  /**
   * @param {(selection: Selection) => Showing} start
   * @param {boolean} isNew Whether the picture on the stage is of something else.
   */
  async #load(start, isNew) {
    const [turn, selection] = [++this.#turns.load, this.#selection];
    if (isNew) {
      [this.#views, this.#look.caveat] = [[], ""];
      this.#turns.present += 1;
      this.player.show([], []);
      this.stage.fit();
    }
    /** @type {string | null} */
    let problem = null;
    let [views, look] = [this.#views, this.#look];
    try {
      if (selection) {
        const showing = start(selection);
        views = await this.#waitFor(showing.bundle.then((bundle) => viewsOf(bundle, selection, this.#host.own)));
        look = showing;
      }
    } catch (error) {
      problem = messageOf(error);
    }
    if (turn !== this.#turns.load) return;
    if (problem) this.forget();
    [this.#views, this.#look] = [views, look];
    this.#host.fail(problem);
    this.#turnToWanted();
    await this.#present(isNew);
  }

  /** @param {{ view?: string, clip?: string, mode?: string }} choice */
  #choose(choice) {
    Object.assign(this.#chosen, choice);
    if ("view" in choice) this.stage.fit();
    if ("view" in choice) this.#dropper = null;
    this.#present("view" in choice);
  }

  /** @param {boolean} isNew Whether the picture on the stage is of something else. */
  async #present(isNew) {
    const turn = ++this.#turns.present;
    const [view, clip, size] = [this.#view, this.#clip, this.#size];
    const compares = !!size || (view?.hasSource && this.#chosen.mode !== "Result");
    if (compares) this.#fetchOther(size);
    const otherView = compares ? this.#other?.views?.find(({ label }) => label === view?.label) : undefined;
    // The source has each timed variant too, with the frames that it was made from.
    const [otherClip] = [clip?.name, clip?.plainName].flatMap(
      (wanted) => otherView?.clips.find(({ name }) => name === wanted) ?? [],
    );
    if (isNew) this.player.show([], []);
    try {
      const [layers = [], loaded = []] = await this.#waitFor(Promise.all([clip?.load(), otherClip?.load()]));
      if (turn !== this.#turns.present) return;
      const own = layers.map((layer) => scaled(layer, view?.isTool ? 1 : 1 / this.#look.resolution));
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
      ? bakedBundle("other", { subject: wholeSubject(selection), image: size.image, resolution: size.resolution })
      : bakedBundle("other", { subject: subjectOf(selection), stage: "source" });
    // A source that cannot be read is already shown as the input's error.
    other.views = await this.#waitFor(baked)
      .then((bundle) => viewsOf(bundle, selection, this.#host.own))
      .catch((error) => {
        if (size && other === this.#other) this.#host.fail(messageOf(error));
        return other.views ?? [];
      });
    if (other === this.#other) await this.#present(false);
  }

  /** @param {number} frames */
  #showChoices(frames) {
    const [view, size, target] = [this.#view, this.#size, this.#selection?.target];
    const labels = [...this.#views, ...(this.#dropper ? [this.#dropper] : [])].map(({ label }) => label);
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
    this.#against.options[0].text = view?.hasSource ? "Against the source" : this.#look.label;
    this.#against.hidden = !view || !!view.isTool || (!!target?.is_plain && others.length < 3);
    find("compare", HTMLElement).hidden = !view?.hasSource && !size;
    find("naming", HTMLElement).hidden = view?.label !== "Cells";
    find("played", HTMLElement).hidden = !view?.hasSliders;
    this.#clips.hidden = names.length < 2;
    find("transport", HTMLElement).hidden = names.length < 2 && frames < 2;
    find("sizes", HTMLElement).replaceChildren(...(target ? describeSize(target, size ?? resultSize(target)) : []));
    this.#bounds.checked = this.#chosen.bounds[view?.isPage ? "page" : "frame"];
    this.stage.showBounds(this.#bounds.checked);
    this.stage.compare(this.#chosen.mode, size ? ["Lossless", labelOf(size)] : [SOURCE, this.#look.label]);
  }
}

/**
 * An atlas's pages depend on all of its inputs.
 * @param {Selection} selection
 */
function wholeSubject(selection) {
  return selection.target.kind === "atlas" ? { target: selection.target.name } : subjectOf(selection);
}

/** @param {Target} target */
function resultSize({ sizes, image, resolution }) {
  return sizes.find((size) => size.image === (image ?? "png") && size.resolution === resolution);
}

/** @param {{ image: string, resolution: number }} size */
function labelOf({ image, resolution }) {
  return resolution === 1 ? image : `${image} ${suffixOf(resolution)}`;
}

/**
 * @param {Target} target
 * @param {Size | undefined} size
 */
function describeSize(target, size) {
  if (!size) return [];
  const part = (/** @type {"download" | "video_memory"} */ key) => {
    const limit = target[`most_${key}`];
    const text = `${bytes(size[key])}${limit === null ? "" : ` of ${bytes(limit)}`} ${key.replace("_", " ")}`;
    return make("span", { className: limit !== null && size[key] > limit ? "over" : "" }, text);
  };
  return [`${target.name} as ${labelOf(size)}: `, part("download"), ", ", part("video_memory")];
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
