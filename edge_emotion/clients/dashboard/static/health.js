// How the devices are, what the kernel enforces, and a banner at the top for each trouble.

import { find, mark, repeat, write, writeWithCode } from "./dom.js";
import { CONDITIONS, capital, plain } from "./wording.js";

const PRIVACY = { ok: "Locked down by the kernel", partial: "Locked down only in part", open: "Not locked down" };
const NO_TROUBLE = ["ok", "synthetic", "paused"];
const SHOWN_APART = ["daemon", "camera", "microphone", "privacy", "stream", "backend"];

const isBad = (status) => Boolean(status) && !NO_TROUBLE.includes(status.state);

function deviceText(state, source, measure) {
  const status = state.statuses[source];
  if (!state.connected || state.condition === "silent") return "not known";
  if (state.daemon.setup[source] === false) return "turned off";
  if (state.condition === "paused") return "paused";
  if (isBad(status)) return plain(status.state);
  return [status && "ok", measure].filter(Boolean).join(", ") || (state.reading ? "no input" : "not known");
}

function daemonText(state) {
  const { daemon } = state.statuses;
  if (state.condition === "silent") return "not answering";
  return state.connected ? `ok, version ${daemon.version}` : (daemon?.state ?? "not known");
}

/** For each row: a name, a value, and whether it is a trouble. */
function facts(state) {
  const { reading, statuses } = state;
  const rate = reading?.frame_rate != null && `${Math.round(reading.frame_rate)} frames a second`;
  const level = reading?.level_db != null && `${Math.round(reading.level_db)} dB`.replace("-", "−");
  const others = Object.values(statuses).filter(({ source }) => !SHOWN_APART.includes(source));
  return [
    ["Camera", deviceText(state, "camera", rate), isBad(statuses.camera)],
    ["Microphone", deviceText(state, "microphone", level), isBad(statuses.microphone)],
    ["Latency", reading ? `${Math.round(reading.latency_ms)} ms, ${reading.dropped} dropped` : "not known", false],
    ["Daemon", daemonText(state), ["lost", "silent"].includes(state.condition)],
    ["Back end", statuses.backend?.message ?? "not known", false],
    ...others.map((status) => [capital(plain(status.source)), plain(status.state), isBad(status)]),
  ];
}

export function drawHealth(state) {
  repeat(find("#health"), "fact", facts(state), (fact, [name, value, bad]) => {
    mark(fact, { bad });
    write(find("dt", fact), name);
    write(find("dd", fact), value);
  });
  const { privacy } = state.statuses;
  mark(find("#privacy-state"), { bad: isBad(privacy) });
  write(find("#privacy-state"), privacy ? (PRIVACY[privacy.state] ?? privacy.state) : "Not known");
  writeWithCode(find("#privacy-message"), privacy?.message ?? "The daemon tells this when it is connected.");
}

/** `failures` say why the buttons' last orders failed; each may be empty. */
export function drawNotes(state, failures) {
  const statuses = Object.values(state.statuses).filter((each) => each.source !== "privacy" && each.state !== "ok");
  const notes = statuses.map((status) => ({ text: status.message, calm: !isBad(status) }));
  if (["unlinked", "silent"].includes(state.condition)) notes.push({ text: CONDITIONS[state.condition].join(". ") });
  notes.push(...failures.filter(Boolean).map((text) => ({ text })));
  repeat(find("#notes"), "note", notes, (note, { text, calm }) => {
    note.className = calm ? "soft" : "banner";
    writeWithCode(note, text);
  });
}
