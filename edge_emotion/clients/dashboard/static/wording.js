// Values, in words.

export const LABELS = ["neutral", "happy", "sad", "angry", "fear", "disgust", "surprise"];

/** For each of State's conditions: a name, and what it means. */
export const CONDITIONS = {
  connecting: ["Connecting", "Waiting for the dashboard's server."],
  unlinked: ["Dashboard unreachable", "Its server does not answer, or has too many pages open. The device may still be reading."],
  lost: ["Daemon lost", "Nothing is known until it is back. The dashboard keeps trying."],
  silent: ["Daemon not answering", "It may hang, with its devices still on. If this lasts, restart it."],
  blind: ["No working camera or microphone", "Whether anyone is there is not known."],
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
  distorted: "The picture is squeezed or stretched.",
  uncertain: "Uncertain: no score is high enough, or a new label has not yet held.",
};

export const plain = (name) => String(name).replaceAll("_", " ");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const percent = (share) => `${Math.round(100 * share)}%`;
export const signed = (value) => `${value <= -0.005 ? "−" : "+"}${Math.abs(value).toFixed(2)}`;
export const verdict = (person) => (person.label ? `${person.label} ${percent(person.confidence)}` : "no label");
export const why = (reason) => reason && (REASONS[reason] ?? `${capital(plain(reason))}.`);
export const valenceAndArousal = (person) => `valence ${signed(person.valence)}, arousal ${signed(person.arousal)}`;
export const duration = (seconds) => (seconds < 100 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`);

/** For the header and the tab: the condition, and any device that does not work. */
export function headline({ condition, daemon }) {
  const [name] = CONDITIONS[condition];
  const dead = daemon?.dead_devices.join(" or ");
  if (condition === "blind") return `No working ${dead}`;
  return dead && ["live", "aggregate"].includes(condition) ? `${name}, no working ${dead}` : name;
}

/** The fields of a person that say what they are doing now, the most pressing first. */
export const DOINGS = ["upset", "facing", "speaking"];
export const doings = (person) => (person.scenery ? ["scenery"] : DOINGS.filter((name) => person[name]));

/** Where the head points, and whether that is at the device. Left and right are the picture's. */
export function pose({ head, facing }) {
  const attention = { true: "Facing the device.", false: "Not facing the device." }[facing] ?? "";
  if (!head) return attention;
  const angle = (degrees, positive, negative) => `${Math.abs(Math.round(degrees))}° ${degrees < 0 ? negative : positive}`;
  const angles = [angle(head.yaw, "right", "left"), angle(head.pitch, "up", "down")];
  return `${attention} Head ${angles.join(", ")}, tilted ${angle(head.roll, "left", "right")}.`.trim();
}

const GESTURES = { nod: "nodded", shake: "shook their head" };
const SOUNDS = { laugh: "laughed", cry: "cried", sigh: "sighed", gasp: "gasped", scream: "screamed" };

function stay({ seen, seconds, facing_seconds }) {
  if (!seen) return `was heard for ${duration(seconds)}`;
  return `stayed ${duration(seconds)}, facing the device for ${duration(facing_seconds)}`;
}

/** For each type of event that is news of a person, what they did. */
export const NEWS = {
  enter: () => "entered",
  leave: () => "left",
  change: ({ label }) => `now shows ${label}`,
  transcript: ({ text }) => `said “${text}”`,
  attention: ({ facing }) => (facing ? "turned to the device" : "turned away"),
  gesture: ({ name }) => GESTURES[name] ?? `made a gesture: ${plain(name)}`,
  sound: ({ name }) => SOUNDS[name] ?? `made a sound: ${plain(name)}`,
  mood: ({ state, channels }) => (state === "upset" ? `seems upset (${channels.join(", ")})` : "has settled"),
  visit: stay,
};
