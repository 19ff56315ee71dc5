// Privacy mode aggregate: a row for each time bucket, the newest first.

import { find } from "./dom.js";
import { LABELS, percent } from "./wording.js";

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

function rowOf(aggregate) {
  const row = document.createElement("tr");
  cell(row, "th", period(aggregate)).scope = "row";
  if (!aggregate.shares) {
    cell(row, "td", "held back: too few visitors").colSpan = 1 + LABELS.length;
    return row;
  }
  cell(row, "td", aggregate.visitors);
  for (const label of LABELS) {
    const share = cell(row, "td", percent(aggregate.shares[label]));
    share.dataset.label = label;
    share.style.setProperty("--share", share.textContent);
    cell(share, "div", "").className = "bar";
  }
  return row;
}

for (const label of LABELS) cell(find("#totals thead tr"), "th", label).scope = "col";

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
