// The kiosk view. It shows no label and no score, and has no controls.

import { find, mark, write } from "./dom.js";
import { listen } from "./link.js";
import { Manner, addressee } from "./manner.js";
import { drawNotice } from "./notice.js";
import { State } from "./state.js";

const BLINK_EVERY_MS = 5000;
const BLINK_MS = 130;

const state = new State();
const manner = new Manner();
const avatar = find("#avatar");

function draw() {
  const people = state.reading?.people ?? [];
  const person = addressee(people);
  const [name, words] = manner.at(performance.now(), state.condition, people, person);
  mark(avatar, { manner: name });
  avatar.setAttribute("aria-label", `A robot that looks ${name === "waiting" ? "welcoming" : name}`);
  write(find("#words"), words);

  // The screen faces the visitor, so the camera's left is its right.
  const [x, y, width, height] = person?.box ?? [0.5, 0.5, 0, 0];
  avatar.style.setProperty("--gaze-x", (1 - 2 * x - width).toFixed(1));
  avatar.style.setProperty("--gaze-y", (2 * y + height - 1).toFixed(1));
  drawNotice(state);
}

listen((event) => {
  state.take(event);
  draw();
});
draw();
setInterval(draw, 1000);
// By a timer, as a CSS animation would keep a small board drawing all day.
setInterval(() => {
  avatar.classList.add("blink");
  setTimeout(() => avatar.classList.remove("blink"), BLINK_MS);
}, BLINK_EVERY_MS);
