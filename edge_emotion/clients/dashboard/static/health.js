// How the devices are, what the kernel enforces, and a note at the top for each trouble.

import { find, mark, repeat, write } from "./dom.js";
import { CONDITIONS, capital, plain } from "./wording.js";

const PRIVACY = { ok: "Locked down by the kernel", partial: "Locked down only in part", open: "Not locked down" };
const NO_TROUBLE = ["ok", "synthetic", "paused"];
const SHOWN_APART = ["daemon", "camera", "microphone", "privacy", "stream", "backend"];

const isBad = (status) => Boolean(status) && !NO_TROUBLE.includes(status.state);

function device(state, source, measure) {
  const status = state.statuses.get(source);
  if (state.condition === "paused") return "paused";
  if (isBad(status)) return plain(status.state);
  return [status && "ok", measure].filter(Boolean).join(", ") || (state.reading ? "no input" : "not known");
}

/** A name, a value, and the source whose trouble it would be. */
function facts(state) {
  const { reading, statuses } = state;
  const daemon = statuses.get("daemon");
  const rate = reading?.frame_rate != null && `${Math.round(reading.frame_rate)} frames a second`;
  const level = reading?.level_db != null && `${Math.round(reading.level_db)} dB`.replace("-", "−");
  const others = [...statuses.values()].filter(({ source }) => !SHOWN_APART.includes(source));
  return [
    ["Camera", device(state, "camera", rate), "camera"],
    ["Microphone", device(state, "microphone", level), "microphone"],
    ["Latency", reading ? `${Math.round(reading.latency_ms)} ms, ${reading.dropped} dropped` : "not known"],
    ["Daemon", daemon?.state === "ok" ? `ok, version ${daemon.version}` : (daemon?.state ?? "not known"), "daemon"],
    ["Back end", statuses.get("backend")?.message ?? "not known"],
    ...others.map((status) => [capital(plain(status.source)), plain(status.state), status.source]),
  ];
}

export function drawHealth(state) {
  repeat(find("#health"), "fact", facts(state), (fact, [name, value, source]) => {
    mark(fact, { bad: isBad(state.statuses.get(source)) });
    write(find("dt", fact), name);
    write(find("dd", fact), value);
  });
  const privacy = state.statuses.get("privacy");
  mark(find("#privacy-state"), { bad: isBad(privacy) });
  write(find("#privacy-state"), privacy ? (PRIVACY[privacy.state] ?? privacy.state) : "Not known");
  write(find("#privacy-message"), privacy?.message ?? "The daemon tells this when it is connected.");
}

/** `refusal` is why the last order failed. */
export function drawNotes(state, refusal) {
  const statuses = [...state.statuses.values()].filter(({ source }) => source !== "privacy");
  const notes = statuses.filter((status) => status.state !== "ok").map((status) => [status.message, !isBad(status)]);
  if (state.condition === "unlinked") notes.push([CONDITIONS.unlinked.join(". "), false]);
  if (refusal) notes.push([refusal, false]);
  repeat(find("#notes"), "note", notes, (note, [text, calm]) => {
    mark(note, { calm });
    write(note, text);
  });
}
