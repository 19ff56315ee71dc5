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
const WAITING = ["waiting", "Welcome."];
const RESTING = ["resting", "Taking a rest."];
const LISTENING = ["listening", "Go on, I’m with you."];
const HOLD_MS = 2000; // Long enough to read the words.

const area = ({ box }) => (box ? box[2] * box[3] : 0);

/** Among those who face the device, or among all if nobody does: whoever speaks, or else the nearest. */
export function addressee(people) {
  const facing = people.filter((person) => person.facing);
  const nearestFirst = [...(facing.length ? facing : people)].sort((one, other) => area(other) - area(one));
  return nearestFirst.find((person) => person.speaking) ?? nearestFirst[0];
}

function answerTo(person, isUpset) {
  if (!person) return WAITING;
  if (isUpset && (person.label ?? "neutral") === "neutral") return ANSWERS.get("angry");
  if (person.speaking && (person.label ?? "neutral") === "neutral") return LISTENING;
  return ANSWERS.get(person.label) ?? ANSWERS.get("neutral");
}

export class Manner {
  #answer = WAITING;
  #since = -Infinity;

  /** The manner and the words for this moment, in milliseconds. */
  at(now, condition, person, isUpset) {
    const wanted = condition === "paused" ? RESTING : answerTo(person, isUpset);
    const free = condition !== "live" || [WAITING, RESTING].includes(this.#answer) || now - this.#since >= HOLD_MS;
    if (wanted !== this.#answer && free) {
      this.#answer = wanted;
      this.#since = now;
    }
    return this.#answer;
  }
}
