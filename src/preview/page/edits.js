// Sends edits to the server's queue, and shows each one that was not saved.

import * as api from "./api.js";
import { find, make, messageOf, smallButton } from "./dom.js";

/** @import { Change, Refusal, Status } from "./protocol.js" */

const NOTICE_MILLISECONDS = 8000;

export class Edits {
  /** @type {Promise<unknown>} They are sent one after another, and each is taken on at once. */
  #sending = Promise.resolve();
  #unsent = 0;
  /** The id of the last that was taken on. */
  #sent = 0;
  /** @type {Status | null} */
  #status = null;
  /** @type {Refusal[]} Those that the server cannot tell of, since it was gone. */
  #lost = [];
  #shown = "";
  #noticeTimer = 0;
  #onChange;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
    // The first is on its way already.
    addEventListener("beforeunload", (event) => this.#unsent > 1 && event.preventDefault());
  }

  /** Whether the server has yet to hear of an edit. */
  get isSending() {
    return this.#unsent > 0;
  }

  /** How many are neither written nor refused. */
  get waiting() {
    const { waiting = [], accepted = Infinity } = this.#status ?? {};
    return this.#unsent + waiting.length + Number(this.#sent > accepted);
  }

  get refusals() {
    return [...this.#lost, ...(this.#status?.refusals ?? [])];
  }

  /** @param {Change | "undo" | "redo"} edit */
  send(edit) {
    this.#unsent += 1;
    this.#lost = [];
    find("notice", HTMLElement).replaceChildren();
    this.#sending = this.#sending.then(async () => {
      try {
        this.#sent = (await api.submit(edit)).id;
      } catch (error) {
        const { at = [], file = null, key = [] } = typeof edit === "string" ? {} : edit;
        const what = typeof edit === "string" ? `the ${edit}` : `the change to \`${key.join(".")}\``;
        this.#lost.push({ job: { id: -this.#lost.length, what, at, file, key }, reason: messageOf(error) });
      }
      this.#unsent -= 1;
      this.#update();
    });
    this.#update();
  }

  /** @param {Status | null} status */
  follow(status) {
    const { waiting = [], refusals = [], notice } = this.#status ?? {};
    if (!status) this.#lost.push(...refusals, ...waiting.map((job) => ({ job, reason: "fxbake stopped meanwhile" })));
    // If only the connection was gone, the server knows better.
    else this.#lost = this.#lost.filter(({ job }) => job.id <= 0 || job.id < status.first_id);
    if (this.#status && status?.notice && status.notice.id !== notice?.id) this.#notify(status.notice.what);
    this.#status = status;
    this.#showRefusals();
  }

  #update() {
    this.#showRefusals();
    this.#onChange();
  }

  #showRefusals() {
    const shown = JSON.stringify(this.refusals);
    if (shown === this.#shown) return;
    this.#shown = shown;
    const elements = this.refusals.map((refusal) => {
      const dismiss = () => {
        if (!this.#lost.includes(refusal)) api.dismiss(refusal.job.id);
        this.#lost = this.#lost.filter((other) => other !== refusal);
        this.#update();
      };
      const text = make("p", {}, make("b", {}, `Not saved: ${refusal.job.what}. `), refusal.reason);
      return make("div", {}, text, smallButton("×", "Dismiss", dismiss));
    });
    find("refusals", HTMLElement).replaceChildren(...elements);
  }

  /** @param {string} text */
  #notify(text) {
    const notice = find("notice", HTMLElement);
    notice.textContent = text;
    clearTimeout(this.#noticeTimer);
    this.#noticeTimer = window.setTimeout(() => notice.replaceChildren(), NOTICE_MILLISECONDS);
  }
}
