// The kiosk's notice: says only what is true of this daemon, and is sized so that all of it fits the screen.

import { find, mark, write, writeOrHide } from "./dom.js";

const SENSING = {
  live: "It is on now.",
  aggregate: "It is on now, and gives only totals for groups of visitors.",
  blind: "It is on now, but cannot see or hear at the moment.",
  paused: "It is paused. Nothing is being estimated.",
};
const UNKNOWN = "This screen has no news from the device. It may still be on.";

/** From the layout with the largest avatar to the one with the most room for text. See kiosk.css. */
const LAYOUTS = ["roomy", "tight", "full", "columns"];
const LEAST_PIXELS = 4;
const GOOD_SHARE = 0.85; // A layout will do if the text keeps this share of its usual size.

const notice = find("#notice");
let fittedText = null;

function whatIsUsed({ camera, microphone, words }) {
  const heard = words ? "voice and words" : "voice";
  if (camera && microphone) {
    const where = words ? "face, voice and words" : "face and voice";
    return `A camera and a microphone are used to estimate, automatically, the expression in your ${where}, such as a smile.`;
  }
  if (camera) return "A camera is used to estimate, automatically, the expression in your face, such as a smile.";
  return `A microphone is used to estimate, automatically, the expression in your ${heard}, such as a laugh.`;
}

function aboutWords({ setup, aggregating }) {
  if (!setup.microphone || !setup.words) return "";
  const isShown = (setup.transcripts || setup.writer) && !aggregating;
  return `What you say is turned into text on this device${isShown ? ", and its operator may see that text" : ""}.`;
}

/** Until a daemon has told its setup, the general wording of kiosk.html stays. */
function drawBuiltInText(state) {
  find("#promise").hidden = state.statuses.privacy?.state !== "ok";
  if (state.daemon && "camera" in state.daemon.setup) {
    write(find("#used"), whatIsUsed(state.daemon.setup));
    writeOrHide(find("#about-words"), aboutWords(state.daemon));
  }
}

function fitsAt(pixels) {
  notice.style.fontSize = `${pixels}px`;
  return notice.scrollHeight <= notice.clientHeight && notice.scrollWidth <= notice.clientWidth;
}

/** The largest size of type, up to `usual`, at which the notice fits in the layout. */
function largestSize(layout, usual) {
  mark(document.body, { layout });
  if (fitsAt(usual)) return usual;
  let fitting = LEAST_PIXELS;
  let tooLarge = usual;
  while (tooLarge - fitting > 0.25) {
    const middle = (fitting + tooLarge) / 2;
    if (fitsAt(middle)) fitting = middle;
    else tooLarge = middle;
  }
  return fitting;
}

function fit() {
  const usual = 0.9 * parseFloat(getComputedStyle(document.body).fontSize);
  let best = { size: 0 };
  for (const layout of LAYOUTS) {
    const size = largestSize(layout, usual);
    if (size > 1.03 * best.size) best = { layout, size };
    if (size >= GOOD_SHARE * usual) break;
  }
  mark(document.body, { layout: best.layout });
  fitsAt(best.size);
}

export function drawNotice(state) {
  if (find("#promise")) drawBuiltInText(state); // An operator's own notice has none of these parts.
  write(find("#sensing"), SENSING[state.condition] ?? UNKNOWN);
  const text = notice.textContent + find("#promise")?.hidden;
  if (text !== fittedText) {
    fittedText = text;
    fit();
  }
}

addEventListener("resize", fit);
