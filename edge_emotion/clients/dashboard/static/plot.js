// Each person on the plane of valence and arousal, with a short trail.

import { find, mark, repeat, write } from "./dom.js";
import { mood } from "./wording.js";

const RADIUS = 100;
const place = ([valence, arousal]) => [RADIUS * valence, -RADIUS * arousal];

export function drawPlot(state, history) {
  const people = (state.reading?.people ?? []).filter((person) => person.scores);
  const told = people.map((person) => `${person.id}: ${mood(person)}`).join("; ");
  find("#plot").setAttribute("aria-label", told || "Nobody to plot");

  repeat(find("#points"), "point", people, (point, person) => {
    const [x, y] = place([person.valence, person.arousal]);
    const turn = 0.75 * Math.PI * people.indexOf(person); // Names stay apart where points meet.
    mark(point, { label: person.label });
    find("polyline", point).setAttribute("points", history.lanes.get(person.id).trail.map(place).join(" "));
    find("circle", point).setAttribute("transform", `translate(${x} ${y})`);
    find("text", point).setAttribute("transform", `translate(${x + 15 * Math.sin(turn)} ${y - 12 * Math.cos(turn)})`);
    write(find("text", point), person.id);
  }, (person) => person.id);
}
