// The recent past: a lane of labels for each person, and the latest news as a list.

import { find, mark, repeat, write } from "./dom.js";
import { SECONDS } from "./history.js";
import { NEWS } from "./wording.js";

const LETTER_PIXELS = 7.5;

let lanePixels = 0;
new ResizeObserver(([axis]) => (lanePixels = axis.contentRect.width)).observe(find("#axis"));

const described = (span) => `${span.label ?? "no label"} for ${(span.end - span.start).toFixed(1)} s`;

/** As much of the label as fits. One letter would not tell sad from surprise. */
function shortened(label, share) {
  const letters = Math.floor((share * lanePixels) / LETTER_PIXELS);
  if (letters >= label.length) return label;
  return letters < 2 ? "" : label.slice(0, Math.min(letters, 3));
}

export function drawTimeline(history) {
  const shareAgo = (time) => Math.min((history.time - time) / SECONDS, 1);
  find("#lanes-empty").hidden = history.lanes.size > 0;

  repeat(find("#lanes"), "lane", [...history.lanes.values()], (row, lane) => {
    write(find("b", row), lane.id);
    find(".spans", row).setAttribute("aria-label", lane.spans.slice(-8).map(described).join(", then "));
    repeat(find(".spans", row), "span", lane.spans, (element, span) => {
      const [from, to] = [shareAgo(span.start), shareAgo(span.end)];
      element.style.left = `${100 * (1 - from)}%`;
      element.style.right = `${100 * to}%`;
      element.title = described(span);
      mark(element, { label: span.label });
      write(element, shortened(span.label ?? "", from - to));
    }, (span) => span.start);
  }, (lane) => lane.id);

  repeat(find("#news"), "item", history.news.length ? [...history.news].reverse() : [null], (item, event) => {
    write(find(".soft", item), event ? `${Math.max(Math.round(history.time - event.time), 0)} s ago` : "–");
    write(find(".what", item), event ? `${event.id ?? "Someone"} ${NEWS[event.type](event)}` : "Nothing to show");
  });
}
