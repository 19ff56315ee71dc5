// People as boxes, where the camera has them; or why there are none.

import { find, mark, repeat, write } from "./dom.js";
import { placeApart } from "./placement.js";
import { CONDITIONS, doings, verdict } from "./wording.js";

const TAG_LIFT = 4;
const DEAD_CAMERA = {
  missing: "The camera is missing",
  waiting: "The camera is waiting for a picture",
  stalled: "The camera has stalled",
  lost: "The camera is lost",
  frozen: "The picture is frozen",
  black: "The picture is black",
};

/** A title and a sentence that say why no box is shown. */
function emptiness(state) {
  const { camera } = state.statuses;
  if (["live", "blind"].includes(state.condition) && state.daemon.dead_devices.includes("camera")) {
    return [DEAD_CAMERA[camera.state] ?? `The camera is ${camera.state}`, "Whether anyone is in view is not known."];
  }
  if (!state.reading) return CONDITIONS[state.condition];
  if (state.reading.frame_rate === null) return ["No picture", "Only voices can be read."];
  return ["Nobody in view", "A box appears for each face."];
}

/** In a crowd a tag is narrow, with a word on each line. */
function tagText(person, crowd) {
  if (crowd) return [person.id, person.label ?? "no label", ...doings(person)].join("\n");
  return [`${person.id} ${verdict(person)}`, doings(person).join(", ")].join("\n").trim();
}

/** Put each tag over its box, or as near as it can be without covering another, and join the two with a line. */
function placeTags(people) {
  const { width, height, x: left, y: top } = find("#stage").getBoundingClientRect();
  const items = people.map((person) => [...find("#boxes").children].find((item) => item.dataset.key === person.id));
  const boxes = people.map(({ box }) => new DOMRect(box[0] * width, box[1] * height, box[2] * width, box[3] * height));
  const wanted = items.map((item, index) => {
    const size = find(".tag", item).getBoundingClientRect();
    const box = boxes[index];
    const y = box.y >= size.height + TAG_LIFT ? box.y - size.height - TAG_LIFT : box.bottom + TAG_LIFT;
    return { x: box.x + (box.width - size.width) / 2, y, width: size.width, height: size.height };
  });
  const unseen = find("#unseen").getBoundingClientRect();
  const obstacle = { x: unseen.x - left, y: unseen.y - top, width: unseen.width, height: unseen.height };
  const places = placeApart(wanted, { x: 0, y: 0, width, height }, unseen.height ? [...boxes, obstacle] : boxes);

  places.forEach((place, index) => {
    const box = boxes[index];
    const tag = find(".tag", items[index]);
    tag.style.translate = `${place.x - box.x}px ${place.y - box.y}px`;
    const line = find("line", items[index]);
    line.setAttribute("x1", box.width / 2);
    line.setAttribute("y1", place.y < box.y ? 0 : box.height);
    line.setAttribute("x2", place.x + place.width / 2 - box.x);
    line.setAttribute("y2", place.y + place.height / 2 - box.y);
  });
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
    mark(box, { label: person.label, upset: person.upset, facing: person.facing });
    write(find(".tag", box), tagText(person, crowd));
  }, (person) => person.id);

  repeat(find("#unseen"), "note", people.filter((person) => !person.box), (note, person) => {
    mark(note, { label: person.label, upset: person.upset });
    write(note, `${[`${person.id} ${verdict(person)}`, ...doings(person)].join(", ")}: heard, not seen`);
  });
  if (seen.length) placeTags(seen);
}
