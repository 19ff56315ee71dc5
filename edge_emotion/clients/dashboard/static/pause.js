// The Pause button: sends one order at a time, and says at once what it is doing.

import { write } from "./dom.js";

const SETTLE_MS = 1000; // The daemon obeys so fast that a second click or key press would otherwise land on Resume.
const ANSWER_MS = 5000; // The server gives up on the daemon sooner, so this is for a server that hangs.
const LABELS = { pause: "Pause", resume: "Resume" };
const BUSY_LABELS = { pause: "Pausing…", resume: "Resuming…" };

export class PauseButton {
  #button;
  #state;
  #redraw;
  /** The order that is under way, or was carried out a moment ago. The button takes no other meanwhile. */
  #pending = null;
  #settling = null;
  #failure = null;

  constructor(button, state, redraw) {
    this.#button = button;
    this.#state = state;
    this.#redraw = redraw;
    button.onclick = (click) => this.#click(click);
    button.onkeydown = (key) => {
      if (key.repeat && key.key === "Enter") key.preventDefault();
    };
  }

  /** Why the last order failed, for as long as that is news. */
  get failure() {
    return this.#failure?.text ?? "";
  }

  get #order() {
    return this.#state.daemon?.state === "paused" ? "resume" : "pause";
  }

  draw() {
    const { connected } = this.#state;
    if (!connected || this.#failure?.order !== this.#order) this.#failure = null;
    write(this.#button, BUSY_LABELS[this.#pending] ?? LABELS[this.#order]);
    this.#button.setAttribute("aria-disabled", !connected || Boolean(this.#pending));
  }

  async #click({ detail: clicks }) {
    if (this.#settling) this.#settle(); // Someone who keeps pressing means the same order.
    if (!this.#state.connected || this.#pending || clicks > 1) return;
    const order = this.#order;
    this.#pending = order;
    this.#failure = null;
    this.#redraw();
    try {
      const answer = await fetch(`/${order}`, { method: "POST", signal: AbortSignal.timeout(ANSWER_MS) });
      if (!answer.ok) this.#failure = { order, text: `Could not ${order}. ${await answer.text()}` };
    } catch {
      this.#failure = { order, text: `Could not ${order}. The dashboard does not answer.` };
    }
    if (this.#failure) this.#release();
    else this.#settle();
  }

  #settle() {
    clearTimeout(this.#settling);
    this.#settling = setTimeout(() => this.#release(), SETTLE_MS);
  }

  #release() {
    this.#pending = null;
    this.#settling = null;
    this.#redraw();
  }
}
