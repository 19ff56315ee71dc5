// Each person on the plane of valence and arousal, with a short trail.

import { find, mark, repeat, write } from "./dom.js";
import { placeApart } from "./placement.js";
import { valenceAndArousal } from "./wording.js";

// All sizes are in the units of the plot's viewBox.
const RADIUS = 100;
const BOUNDS = { x: -118, y: -108, width: 236, height: 216 };
const DOT = 10;
const LETTER_WIDTH = 6;
const LINE_HEIGHT = 10;

const place = ([valence, arousal]) => [RADIUS * valence, -RADIUS * arousal];

/** Each name goes above its dot, or as near as it can without covering another name or dot. */
function placeNames(people) {
  const points = people.map((person) => place([person.valence, person.arousal]));
  const dots = points.map(([x, y]) => ({ x: x - DOT / 2, y: y - DOT / 2, width: DOT, height: DOT }));
  const wanted = points.map(([x, y], index) => {
    const width = LETTER_WIDTH * people[index].id.length;
    return { x: x - width / 2, y: y - DOT - LINE_HEIGHT + 2, width, height: LINE_HEIGHT };
  });
  return placeApart(wanted, BOUNDS, dots);
}

export function drawPlot(state, history) {
  const people = (state.reading?.people ?? []).filter((person) => person.scores);
  const described = people.map((person) => `${person.id}: ${valenceAndArousal(person)}`).join("; ");
  find("#plot").setAttribute("aria-label", described || "Nobody to plot");
  const names = placeNames(people);

  repeat(find("#points"), "point", people, (point, person) => {
    const [x, y] = place([person.valence, person.arousal]);
    const name = names[people.indexOf(person)];
    mark(point, { label: person.label });
    find("polyline", point).setAttribute("points", history.lanes.get(person.id).trail.map(place).join(" "));
    find("circle", point).setAttribute("transform", `translate(${x} ${y})`);
    find("text", point).setAttribute("transform", `translate(${name.x + name.width / 2} ${name.y + name.height / 2})`);
    write(find("text", point), person.id);
  }, (person) => person.id);
}
