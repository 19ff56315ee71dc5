// What is so now. The server keeps the daemon's state and sends it in each heartbeat; this adds the latest reading.

const STALE_MS = 3000;

export class State {
  /** Whether the page reaches its server, or null before the first try. */
  linked = null;
  /** The daemon's state from the latest heartbeat, or null. */
  daemon = null;
  site = {};
  #reading = null;
  #readAt = 0;

  take(event) {
    if (event.type === "reading") {
      this.#reading = event;
      this.#readAt = performance.now();
    } else if (event.type === "heartbeat") {
      this.daemon = event.daemon;
      this.site = event.site;
      if (!["live", "waiting"].includes(this.condition)) this.#reading = null;
    } else if (event.type === "reset" || event.type === "unlinked") {
      this.linked = event.type === "reset";
      this.daemon = null;
      this.#reading = null;
    }
  }

  get statuses() {
    return this.daemon?.statuses ?? {};
  }

  get connected() {
    return Boolean(this.daemon) && this.daemon.state !== "lost";
  }

  get aggregating() {
    return this.connected && this.daemon.aggregating;
  }

  /** One of the keys of CONDITIONS in wording.js. */
  get condition() {
    if (this.linked === false) return "unlinked";
    if (!this.statuses.daemon) return "connecting";
    if (!this.connected) return "lost";
    if (!this.daemon.answering) return "silent";
    if (this.daemon.state === "paused") return "paused";
    if (this.daemon.blind) return "blind";
    if (this.aggregating) return "aggregate";
    return this.#reading && performance.now() - this.#readAt < STALE_MS ? "live" : "waiting";
  }

  /** Null unless it is fresh: an old reading is never shown as the present. */
  get reading() {
    return this.condition === "live" ? this.#reading : null;
  }
}
