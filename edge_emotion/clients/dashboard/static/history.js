// The recent past, within fixed bounds. A pause or a lost daemon wipes all that is about people.

import { NEWS } from "./wording.js";

export const SECONDS = 30;
const SAMPLE_SECONDS = 0.3;
const MOST = { lanes: 12, spans: 120, samples: SECONDS / SAMPLE_SECONDS, trail: 25, news: 8, aggregates: 96 };

function keep(list, item, most) {
  list.push(item);
  if (list.length > most) list.shift();
}

export class History {
  time = 0;
  lanes = new Map();
  news = [];
  aggregates = [];

  take(event) {
    if (event.type === "reading") {
      this.#read(event);
    } else if (event.type === "aggregate") {
      keep(this.aggregates, event, MOST.aggregates);
    } else if (Object.hasOwn(NEWS, event.type)) {
      keep(this.news, event, MOST.news);
      if (event.type === "transcript" && this.lanes.has(event.id)) this.lanes.get(event.id).said = event.text;
    } else if (event.type === "reset") {
      this.aggregates = [];
    } else if (event.type === "heartbeat" && event.daemon.state !== "running") {
      this.forgetPeople();
    }
  }

  forgetPeople() {
    this.lanes.clear();
    this.news = [];
  }

  #read({ time, people }) {
    this.time = time;
    for (const person of people) {
      if (!this.lanes.has(person.id)) this.lanes.set(person.id, { id: person.id, spans: [], samples: [], trail: [] });
      const lane = this.lanes.get(person.id);
      const last = lane.spans.at(-1);
      if (last) last.end = time;
      if (!last || last.label !== person.label) keep(lane.spans, { start: time, end: time, label: person.label }, MOST.spans);
      if (time - (lane.samples.at(-1)?.time ?? -Infinity) > SAMPLE_SECONDS - 0.01) {
        keep(lane.samples, { time, scores: person.scores }, MOST.samples);
      }
      if (person.scores) keep(lane.trail, [person.valence, person.arousal], MOST.trail);
    }
    for (const lane of this.lanes.values()) {
      const gone = !people.some((person) => person.id === lane.id);
      lane.spans = lane.spans.filter((span) => span.end > time - SECONDS);
      if (!lane.spans.length || (gone && this.lanes.size > MOST.lanes)) this.lanes.delete(lane.id);
    }
    this.news = this.news.filter((event) => event.time > time - SECONDS);
  }
}
