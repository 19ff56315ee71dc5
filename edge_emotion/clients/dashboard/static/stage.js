// People as boxes, where the camera has them; or why there are none.

import { find, mark, repeat, write } from "./dom.js";
import { CONDITIONS, verdict } from "./wording.js";

const DEAD_CAMERA = {
  missing: "The camera is missing",
  stalled: "The camera has stalled",
  lost: "The camera is lost",
  frozen: "The picture is frozen",
  black: "The picture is black",
};

function emptiness(state) {
  const camera = state.statuses.get("camera");
  if (!state.reading) return CONDITIONS[state.condition];
  if (camera && camera.state !== "ok") {
    return [DEAD_CAMERA[camera.state] ?? `The camera is ${camera.state}`, "Whether anyone is in view is not known."];
  }
  if (state.reading.frame_rate === null) return ["No picture", "Only voices can be read."];
  return ["Nobody in view", "A box appears for each face."];
}

export function drawStage(state) {
  const people = state.reading?.people ?? [];
  const seen = people.filter((person) => person.box);
  const crowd = seen.length > 2;
  const [title, detail] = seen.length ? ["", ""] : emptiness(state);
  write(find("#stage-empty strong"), title);
  write(find("#stage-empty p"), detail);
  mark(find("#boxes"), { crowd });

  repeat(find("#boxes"), "box", seen, (box, person) => {
    const [x, y, width, height] = person.box;
    box.style.inset = [y, 1 - x - width, 1 - y - height, x].map((share) => `${100 * share}%`).join(" ");
    mark(box, { label: person.label, right: x > 0.6, high: y < 0.12, low: y + height > 0.88 });
    write(find(".tag", box), crowd ? `${person.id}\n${person.label ?? "no label"}` : `${person.id} ${verdict(person)}`);
    write(find(".doing", box), person.speaking ? "speaking" : "");
  }, (person) => person.id);

  repeat(find("#unseen"), "note", people.filter((person) => !person.box), (note, person) => {
    mark(note, { label: person.label });
    write(note, `${person.id} ${verdict(person)}: heard, not seen`);
  });
}
