// Wires the events to the panels, and the buttons to the server.

import { find, mark, write } from "./dom.js";
import { drawGlance } from "./glance.js";
import { drawHealth, drawNotes } from "./health.js";
import { History } from "./history.js";
import { listen } from "./link.js";
import { PauseButton } from "./pause.js";
import { drawPeople } from "./people.js";
import { drawPlot } from "./plot.js";
import { signOut } from "./sign-out.js";
import { drawStage } from "./stage.js";
import { State } from "./state.js";
import { drawTimeline } from "./timeline.js";
import { drawTotals } from "./totals.js";
import { headline } from "./wording.js";

const STALE_CHECK_MS = 100;

const state = new State();
const history = new History();
const pause = new PauseButton(find("#pause"), state, drawSoon);
const hold = find("#hold");
let held = false;
let wasLive = false;
let frame = null;
let signOutFailure = "";

const conditionText = () => headline(state) + (held ? ", view held" : "");

function drawHeader() {
  const isReading = ["live", "aggregate"].includes(state.condition);
  write(find("#condition"), conditionText());
  mark(find("#condition"), { reading: isReading && !held && !state.daemon.dead_devices.length });
  pause.draw();
  hold.setAttribute("aria-pressed", held);
  hold.setAttribute("aria-disabled", state.condition !== "live");
  find("#sign-out").hidden = !state.site.has_token;
}

function draw() {
  frame = null;
  wipeIfNoLongerLive();
  drawHeader();
  drawNotes(state, [pause.failure, signOutFailure]);
  if (held) return;
  drawGlance(state);
  drawStage(state);
  drawPlot(state, history);
  drawPeople(state, history);
  drawTimeline(history);
  drawTotals(state, history);
  drawHealth(state);
  document.body.dataset.time = state.reading?.time ?? "";
}

/** Draws at most once for each frame of the screen. In a hidden tab only the title changes. */
function drawSoon() {
  write(find("title"), `${conditionText()} · edge-emotion`);
  frame ??= requestAnimationFrame(draw);
}

/** When readings stop, for whatever reason, nothing about people stays on the page, even if it is held. */
function wipeIfNoLongerLive() {
  const isLive = state.condition === "live";
  if (wasLive && !isLive) {
    history.forgetPeople();
    held = false;
    drawSoon();
  }
  wasLive = isLive;
}

hold.onclick = ({ detail: clicks }) => {
  if (clicks > 1 || state.condition !== "live") return;
  held = !held;
  drawSoon();
};

find("#sign-out").onclick = async () => {
  signOutFailure = (await signOut()) ? "" : "Could not sign out. The dashboard did not end the session.";
  drawSoon();
};

listen((event) => {
  state.take(event);
  history.take(event);
  wipeIfNoLongerLive();
  drawSoon();
});
setInterval(wipeIfNoLongerLive, STALE_CHECK_MS); // A reading goes stale with no event to say so.
