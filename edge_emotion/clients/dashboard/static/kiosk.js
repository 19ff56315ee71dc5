// The kiosk view. It shows no label and no score, and has no controls.

import { find, mark, write } from "./dom.js";
import { listen } from "./link.js";
import { Manner, addressee } from "./manner.js";
import { State } from "./state.js";

const SENSING = {
  live: "It is on now.",
  aggregate: "It is on now, and gives only totals for groups of visitors.",
  paused: "It is paused. Nothing is being estimated.",
};
const UNKNOWN = "This screen has no news from the device. It may still be on.";
const [BLINK_EVERY_MS, BLINK_MS] = [5000, 130];

const [state, manner, avatar] = [new State(), new Manner(), find("#avatar")];

function draw() {
  const person = addressee(state.reading?.people ?? []);
  const [name, words] = manner.at(performance.now(), state.condition, person);
  mark(avatar, { manner: name });
  avatar.setAttribute("aria-label", `A robot that looks ${name === "waiting" ? "welcoming" : name}`);
  write(find("#words"), words);
  write(find("#sensing"), SENSING[state.condition] ?? UNKNOWN);

  // The screen faces the visitor, so the camera's left is its right.
  const [x, y, width, height] = person?.box ?? [0.5, 0.5, 0, 0];
  avatar.style.setProperty("--gaze-x", (1 - 2 * x - width).toFixed(1));
  avatar.style.setProperty("--gaze-y", (2 * y + height - 1).toFixed(1));

  const promise = find("#promise"); // Not in an operator's own notice.
  if (promise) promise.hidden = state.statuses.get("privacy")?.state !== "ok";
}

listen((event) => {
  state.take(event);
  draw();
});
setInterval(draw, 1000);
// By a timer, as a CSS animation would keep a small board drawing all day.
setInterval(() => {
  avatar.classList.add("blink");
  setTimeout(() => avatar.classList.remove("blink"), BLINK_MS);
}, BLINK_EVERY_MS);
