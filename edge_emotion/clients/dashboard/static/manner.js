// How the avatar answers what is seen. It meets distress with calm, and never tells anyone what they feel.

const ANSWERS = new Map([
  ["neutral", ["friendly", "Hello. Good to see you."]],
  ["happy", ["glad", "Lovely to have you here!"]],
  ["sad", ["gentle", "Take all the time you need."]],
  ["angry", ["calm", "Let’s take it one step at a time."]],
  ["fear", ["reassuring", "There’s no hurry. Go at your own pace."]],
  ["disgust", ["calm", "Not quite right? We can try another way."]],
  ["surprise", ["curious", "Oh! Hello there."]],
]);
const [WAITING, RESTING] = [["waiting", "Welcome."], ["resting", "Taking a rest."]];
const LISTENING = ["listening", "Go on, I’m with you."];
const HOLD_MS = 2000; // Long enough to read the words.

const area = ({ box }) => (box ? box[2] * box[3] : 0);

/** Whoever speaks, or else the nearest. */
export function addressee(people) {
  return people.find((person) => person.speaking) ?? [...people].sort((one, other) => area(other) - area(one))[0];
}

function answerTo(person) {
  if (!person) return WAITING;
  if (person.speaking && (person.label ?? "neutral") === "neutral") return LISTENING;
  return ANSWERS.get(person.label) ?? ANSWERS.get("neutral");
}

export class Manner {
  #answer = WAITING;
  #since = -Infinity;

  /** The manner and the words for this moment, in milliseconds. */
  at(now, condition, person) {
    const wanted = condition === "paused" ? RESTING : answerTo(person);
    const free = condition !== "live" || [WAITING, RESTING].includes(this.#answer) || now - this.#since >= HOLD_MS;
    if (wanted !== this.#answer && free) [this.#answer, this.#since] = [wanted, now];
    return this.#answer;
  }
}
