// What is so now, as far as the events tell.

const STALE_MS = 3000;
const DEVICES = ["camera", "microphone", "scheduler", "board", "words"];

export class State {
  linked = null;
  statuses = new Map();
  #reading = null;
  #readAt = 0;

  take(event) {
    if (event.type === "reading") {
      [this.#reading, this.#readAt] = [event, performance.now()];
    } else if (event.type === "reset" || event.type === "unlinked") {
      this.linked = event.type === "reset";
      this.#forget([...this.statuses.keys()]);
    } else if (event.type === "status" && event.source !== "client") {
      if (event.source === "daemon") this.#forget([...this.statuses.keys()]);
      if (event.state === "paused") this.#forget(DEVICES);
      this.statuses.set(event.source, event);
    }
  }

  #forget(sources) {
    this.#reading = null;
    for (const source of sources) this.statuses.delete(source);
  }

  get aggregating() {
    return this.statuses.get("daemon")?.privacy === "aggregate";
  }

  get condition() {
    const daemon = this.statuses.get("daemon");
    if (this.linked === false) return "unlinked";
    if (!daemon) return "connecting";
    if (daemon.state !== "ok") return "lost";
    if (this.statuses.get("stream")?.state === "paused") return "paused";
    if (this.aggregating) return "aggregate";
    return this.#reading && performance.now() - this.#readAt < STALE_MS ? "live" : "waiting";
  }

  /** Null unless it is fresh: an old reading is never shown as the present. */
  get reading() {
    return this.condition === "live" ? this.#reading : null;
  }
}
