// Wires the events to the panels, and the buttons to the server.

import { find, mark, write } from "./dom.js";
import { drawHealth, drawNotes } from "./health.js";
import { History } from "./history.js";
import { listen } from "./link.js";
import { drawPeople } from "./people.js";
import { drawPlot } from "./plot.js";
import { drawStage } from "./stage.js";
import { State } from "./state.js";
import { drawTimeline } from "./timeline.js";
import { drawTotals } from "./totals.js";
import { CONDITIONS } from "./wording.js";

const [state, history] = [new State(), new History()];
const [pause, hold] = [find("#pause"), find("#hold")];
let [held, refusal, shown, frame] = [false, "", "", null];

const isConnected = () => state.statuses.get("daemon")?.state === "ok";

function draw() {
  const { condition } = state;
  frame = null;
  held &&= condition === "live"; // What a pause wipes must not stay on a page that is held.
  if (condition !== shown) [shown, refusal] = [condition, ""];
  const name = held ? "Live, view held" : CONDITIONS[condition][0];
  write(find("title"), `${name} · edge-emotion`);
  write(find("#condition"), name);
  mark(find("#condition"), { reading: !held && ["live", "aggregate"].includes(condition) });
  write(pause, condition === "paused" ? "Resume" : "Pause");
  pause.setAttribute("aria-disabled", !isConnected());
  hold.setAttribute("aria-pressed", held);
  hold.setAttribute("aria-disabled", condition !== "live");
  drawNotes(state, refusal);
  if (held) return;
  drawStage(state);
  drawPlot(state, history);
  drawPeople(state, history);
  drawTimeline(history);
  drawTotals(state, history);
  drawHealth(state);
  document.body.dataset.time = state.reading?.time ?? "";
}

/** At most once for each frame of the screen, and never in a tab that is hidden. */
function drawSoon() {
  frame ??= requestAnimationFrame(draw);
}

pause.onclick = async () => {
  if (!isConnected()) return;
  const order = state.condition === "paused" ? "resume" : "pause";
  const answer = await fetch(`/${order}`, { method: "POST" }).catch(() => null);
  refusal = answer?.ok ? "" : `Could not ${order}. ${(await answer?.text()) ?? "The dashboard does not answer."}`;
  drawSoon();
};

hold.onclick = () => {
  held = !held;
  drawSoon();
};

listen((event) => {
  state.take(event);
  history.take(event);
  drawSoon();
});
setInterval(drawSoon, 1000); // A reading goes stale with no event to say so.
