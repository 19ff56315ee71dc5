// One row above the panels that names who is upset, who faces the device and who speaks, seen or not.

import { find, mark, write } from "./dom.js";
import { DOINGS, doings } from "./wording.js";

const named = (person) => (person.box ? person.id : `${person.id} (heard, not seen)`);

export function drawGlance({ reading }) {
  for (const doing of DOINGS) {
    const names = (reading?.people ?? []).filter((person) => doings(person).includes(doing)).map(named);
    const fact = find(`#glance [data-doing="${doing}"]`);
    const isKnown = reading && (doing !== "facing" || reading.frame_rate !== null);
    mark(fact, { anyone: names.length > 0 });
    write(find("dd", fact), names.join(", ") || (isKnown ? "nobody" : "not known"));
  }
}
