// Privacy mode aggregate: a row for each time bucket, the newest first.

import { find } from "./dom.js";
import { LABELS, duration, percent } from "./wording.js";

const COLUMNS = ["visitors", ...LABELS, "median stay", "left happier"];

let newest = null;

function cell(row, tag, text) {
  const element = row.appendChild(document.createElement(tag));
  element.textContent = text;
  return element;
}

function period({ start, time, received }) {
  const format = { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" };
  if (time - start < 120) format.second = "2-digit";
  return new Intl.DateTimeFormat(undefined, format).formatRange(1000 * (received - (time - start)), 1000 * received);
}

/** Says for how much of a bucket nobody could have been counted. */
function gaps({ start, time, paused_seconds, blind_seconds }) {
  const shares = { paused: paused_seconds / (time - start), "no camera": blind_seconds / (time - start) };
  const told = Object.entries(shares).filter(([, share]) => share >= 0.005);
  return told.map(([name, share]) => `${name} ${percent(share)} of the time`).join(", ");
}

function whyEmpty({ start, time, paused_seconds, blind_seconds }) {
  if (!(paused_seconds + blind_seconds >= 0.99 * (time - start))) return "held back: too few visitors";
  return `nothing counted: ${paused_seconds > blind_seconds ? "paused" : "no working camera"}`;
}

function rowOf(aggregate) {
  const row = document.createElement("tr");
  const heading = cell(row, "th", period(aggregate));
  heading.scope = "row";
  cell(heading, "div", gaps(aggregate)).className = "soft";
  if (!aggregate.shares) {
    cell(row, "td", whyEmpty(aggregate)).colSpan = COLUMNS.length;
    return row;
  }
  const { visitors, median_seconds: stay, happier_share: happier } = aggregate;
  cell(row, "td", visitors).dataset.name = "visitors";
  for (const label of LABELS) {
    const share = cell(row, "td", percent(aggregate.shares[label]));
    share.dataset.name = share.dataset.label = label;
    share.style.setProperty("--share", share.textContent);
    cell(share, "div", "").className = "bar";
  }
  cell(row, "td", stay == null ? "–" : duration(stay)).dataset.name = "median stay";
  cell(row, "td", happier == null ? "–" : percent(happier)).dataset.name = "left happier";
  return row;
}

for (const name of COLUMNS) cell(find("#totals thead tr"), "th", name).scope = "col";

export function drawTotals(state, { aggregates }) {
  document.body.classList.toggle("aggregate", state.aggregating);
  find("#totals-panel").hidden = !state.aggregating;
  find("#totals-empty").hidden = aggregates.length > 0;
  find("#totals").hidden = aggregates.length === 0;
  if (aggregates.at(-1) !== newest) {
    newest = aggregates.at(-1);
    find("#totals tbody").replaceChildren(...aggregates.map(rowOf).reverse());
  }
}
