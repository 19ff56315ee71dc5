// Values, in words.

export const LABELS = ["neutral", "happy", "sad", "angry", "fear", "disgust", "surprise"];

/** For each of State's conditions: a name, and what it means. */
export const CONDITIONS = {
  connecting: ["Connecting", "Waiting for the dashboard's server."],
  unlinked: ["Dashboard unreachable", "Its server does not answer, or has too many pages open. The device may still be reading."],
  lost: ["Daemon lost", "Nothing is known until it is back. The dashboard keeps trying."],
  paused: ["Paused", "Nothing is being read, and what was shown is wiped."],
  waiting: ["Waiting for readings", "The daemon has sent none in the last few seconds."],
  aggregate: ["Live, totals only", ""],
  live: ["Live", ""],
};

const REASONS = {
  no_face: "The face is out of sight.",
  no_speech: "No speech is heard.",
  no_evidence: "There is neither a face nor speech.",
  low_quality: "The face is too small, turned, blurred or dark, or the speech too short, faint or noisy.",
  uncertain: "Uncertain: no score is high enough, or a new label has not yet held.",
};

export const plain = (name) => String(name).replaceAll("_", " ");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const percent = (share) => `${Math.round(100 * share)}%`;
export const signed = (value) => `${value <= -0.005 ? "−" : "+"}${Math.abs(value).toFixed(2)}`;
export const verdict = (person) => (person.label ? `${person.label} ${percent(person.confidence)}` : "no label");
export const why = (reason) => reason && (REASONS[reason] ?? `${capital(plain(reason))}.`);
export const mood = (person) => `valence ${signed(person.valence)}, arousal ${signed(person.arousal)}`;
