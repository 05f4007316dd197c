// Plays a clip's frames on the stage, each for its own duration.

import { find } from "./dom.js";
import { extentOf } from "./stage.js";

/** @import { Layer, Stage } from "./stage.js" */

/** For frames that have no duration, such as a still model's directions. */
const SLIDE_MILLISECONDS = 400;

export class Player {
  #button = find("play", HTMLButtonElement);
  #scrubber = find("scrubber", HTMLInputElement);
  #counter = find("counter", HTMLElement);
  /** @type {Layer[]} */
  #results = [];
  /** @type {Layer[]} */
  #sources = [];
  #index = 0;
  #playing = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  #timer = 0;
  #stage;

  /** @param {Stage} stage */
  constructor(stage) {
    this.#stage = stage;
    this.#button.onclick = () => this.toggle();
    this.#scrubber.oninput = () => this.step(this.#scrubber.valueAsNumber - this.#index);
  }

  /**
   * Keeps its place, so that a new bake does not restart the animation.
   * @param {Layer[]} results
   * @param {Layer[]} sources
   */
  show(results, sources) {
    [this.#results, this.#sources] = [results, sources];
    this.#stage.extent = extentOf(results.length && results[0].caption ? results : sources);
    if (this.#index >= results.length) this.#index = 0;
    for (const control of [this.#button, this.#scrubber, this.#counter]) control.hidden = results.length < 2;
    this.#scrubber.max = String(results.length - 1);
    this.#present(performance.now());
  }

  toggle() {
    this.#playing = !this.#playing;
    this.#present(performance.now());
  }

  /** @param {number} frames */
  step(frames) {
    const count = this.#results.length || 1;
    this.#playing = false;
    this.#index = (this.#index + frames + count) % count;
    this.#present(performance.now());
  }

  /** @param {number} due When this frame should have appeared, so that late timers do not add up. */
  #present(due) {
    clearTimeout(this.#timer);
    const [result, count] = [this.#results[this.#index], this.#results.length];
    this.#stage.show(result, this.#sources[this.#index % this.#sources.length]);
    this.#button.textContent = this.#playing ? "Pause" : "Play";
    this.#scrubber.value = String(this.#index);
    this.#counter.textContent = `${this.#index + 1} / ${count}`;
    if (!this.#playing || count < 2) return;
    const next = Math.max(due + (result.duration ?? SLIDE_MILLISECONDS), performance.now());
    this.#timer = window.setTimeout(() => {
      this.#index = (this.#index + 1) % count;
      this.#present(next);
    }, next - performance.now());
  }
}
